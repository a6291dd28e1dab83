"""Imitates a compiler that assumes there is no NaN and no infinity, as Metal's and WGSL's may.

Wherever such a compiler has a choice, each invocation tosses a coin. So one shader, given the same
values many times, tries many compilers. Arithmetic, `isnan` and `isinf` are left as hardware has
them.
"""

import contextlib
import itertools
from unittest import mock

from pykernels.backends.current import get_device
from pykernels.compiler import tree
from pykernels.compiler.glsl import expression, print_glsl
from pykernels.compiler.parser import parse
from pykernels.compiler.types import FLOAT, UINT
from pykernels.compiler.walk import rewritten, with_parts
from pykernels.schedule.evaluate import forget_plans

OPERATORS = {"<": "less", "<=": "atMost", ">": "more", ">=": "atLeast", "==": "same", "!=": "other"}
RELATIONS = ("lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual")
PLACE = {300: "uint(gl_FragCoord.x) + 4099u * uint(gl_FragCoord.y)", 310: "gl_GlobalInvocationID.x"}
COIN = """
bool coin(uint site) {{
  uint mixed = ({place} + 7919u * site) * 0x9e3779b1u;
  return (mixed ^ (mixed >> 15)) * 0x85ebca6bu > 0x7fffffffu;
}}
"""


def helper(name, result, types):
    """GLSL for a loose operator or built-in function, whose last argument says where it stands."""
    operands = "abc"[: len(types)]
    wide = max(types, key=lambda type: type.size)
    nans = " + ".join(f"{wide}(isnan({each}))" for each in operands)
    if name in OPERATORS:
        unordered = f"dot({nans}, {wide}(1.0)) > 0.0"
        body = (
            f"bool exact = a {name} b, chosen = coin(site);\nreturn {unordered} ? chosen : exact;"
        )
    elif name in RELATIONS:
        chosen = f"mix({wide}({name}(a, b)), {wide}(coin(site)), bvec{wide.size}({nans}))"
        body = f"return {result}({chosen});"
    else:
        # Either operand, or for `sign` and `step` a number.
        first, last = ("0.0", "1.0") if name in ("sign", "step") else ("a", operands[-1])
        mask = f"bvec{wide.size}" if wide.size > 1 else "bool"
        chosen = f"mix({wide}({first}), {wide}({last}), {mask}(coin(site)))"
        body = f"return mix({name}({', '.join(operands)}), {chosen}, {mask}({nans}));"
    parameters = ", ".join(f"{type} {each}" for type, each in zip(types, operands, strict=True))
    return f"{result} loose_{OPERATORS.get(name, name)}({parameters}, uint site) {{\n{body}\n}}\n"


def is_zero(node):
    return node.value is not None and not any(node.value)


def folded(node):
    """What the algebra of finite numbers makes of a float expression, if that is a constant."""
    if isinstance(node, tree.Binary):
        is_repeated = expression(node.left) == expression(node.right)
        if node.operator == "*" and (is_zero(node.left) or is_zero(node.right)):
            return "0.0"
        return {"-": "0.0", "/": "1.0"}.get(node.operator) if is_repeated else None
    if isinstance(node, tree.Call) and node.signature.name.endswith("BitsToFloat"):
        bits = node.arguments[0].value
        return "0.0" if bits and bits[0] & 0x7F800000 == 0x7F800000 else None
    return None


def loosened(text):
    shader, helpers, sites = parse(text), {}, itertools.count()

    def loose(name, node, operands):
        types = tuple(each.type for each in operands)
        if types[0].scalar is not FLOAT or not node.traits:
            return node
        helpers[name, types] = helper(name, node.type, types)
        signature = tree.Signature(f"loose_{OPERATORS.get(name, name)}", node.type, (), (), None)
        return tree.Call(signature, [*operands, tree.Literal(f"{next(sites)}u", UINT, None)], 1)

    def change(node):
        if node.type.scalar is FLOAT and (constant := folded(node)):
            return tree.Construct(node.type, [tree.Literal(constant, FLOAT, None)])
        if isinstance(node, tree.Binary) and node.operator in OPERATORS:
            return loose(node.operator, node, [node.left, node.right])
        name = node.signature.name if isinstance(node, tree.Call) else ""
        if name in (*RELATIONS, "min", "max", "clamp", "sign", "step"):
            return loose(name, node, node.arguments)
        return node

    def statement(node):
        return with_parts(node, lambda e: rewritten(e, change), lambda b: list(map(statement, b)))

    printed = print_glsl(shader.with_functions(statement))
    split = printed.index("\n", printed.rindex("\nprecision ") + 1)
    added = COIN.format(place=PLACE[shader.version]) + "".join(helpers.values())
    return printed[:split] + added + printed[split:]


@contextlib.contextmanager
def compiling():
    """Every shader that runs within the block has gone through `loosened`."""
    device = get_device()
    start = device.start_compiling
    forget_plans()
    with mock.patch.object(
        device, "start_compiling", lambda source: start(source._replace(text=loosened(source.text)))
    ):
        try:
            yield
        finally:
            forget_plans()
