"""Turns an expression into a value. Whatever has an effect is written out as a statement first."""

import ast
import builtins
import cmath
import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..faults import unbound
from ..vectors import Vector, swizzle
from . import arithmetic, calls, checks, complex_arithmetic, sequences
from .arithmetic import negation, truth
from .comparisons import compare
from .frame import Block, Frame
from .number_types import RANGES, ULONG, element_of, of_width
from .terms import Need, opposite
from .unit import check_length, constant
from .values import (
    Conflict,
    Group,
    Input,
    Number,
    Static,
    Unsupported,
    Value,
    describe,
    infix,
    join,
    literal,
    number,
    select,
)

SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.MatMult: "@",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.UAdd: "+",
    ast.USub: "-",
    ast.Invert: "~",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_NO_STRINGS = "kernels have no strings; use an int to stand for each case"
_NO_COMPREHENSIONS = "kernels have no comprehensions; write a for loop"
_ADVICE: dict[type[ast.AST], str] = {
    **dict.fromkeys([ast.ListComp, ast.SetComp, ast.DictComp], _NO_COMPREHENSIONS),
    ast.GeneratorExp: _NO_COMPREHENSIONS,
    ast.Dict: "kernels have no dicts; use a tuple indexed by an int, or if and elif",
    ast.Set: "kernels have no sets; use a tuple",
    ast.JoinedStr: _NO_STRINGS,
    ast.Lambda: "kernels cannot make functions; define it outside with def, and call it",
    ast.NamedExpr: "kernels have no :=; assign in a statement of its own",
    ast.Slice: "kernels read one element at a time; loop over a range of indices",
}
# The low bits of their results depend only on the low bits of their operands.
_KEEPING_LOW_BITS = (ast.Add, ast.Sub, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor)
_LONGEST_EXPRESSION = 200  # characters; compilers limit how deeply an expression may nest


@contextlib.contextmanager
def blaming(frame: Frame, node: ast.expr | ast.stmt | ast.arg) -> Iterator[None]:
    """Give checks, and what is unsupported, a place in the user's source."""
    outer, frame.node = frame.node, node
    try:
        yield
    except Unsupported as problem:
        if frame.is_library:
            raise
        raise frame.source.error(node, str(problem)) from None
    finally:
        frame.node = outer


def evaluate(frame: Frame, node: ast.expr) -> Value:
    with blaming(frame, node):
        value = _evaluate(frame, node)
    if isinstance(value, Number):
        value = frame.unit.weakened(value)
    frame.note_type(node, value)
    if isinstance(value, Number) and len(value.code) > _LONGEST_EXPRESSION:
        return frame.copy(value)
    return value


def evaluate_all(frame: Frame, nodes: Sequence[ast.expr]) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            with blaming(frame, node):
                values += sequences.items(frame, evaluate(frame, node.value))
        else:
            values.append(evaluate(frame, node))
    return values


def condition(frame: Frame, node: ast.expr) -> Number:
    """Only whether an expression is true, which frees `and` and `or` from matching types."""
    if isinstance(node, ast.BoolOp):
        operands = [functools.partial(condition, frame, value) for value in node.values]
        return number(_short_circuit(frame, isinstance(node.op, ast.And), operands))
    with blaming(frame, node):
        return truth(evaluate(frame, node))


def operate(frame: Frame, a: Value, operator: ast.operator, b: Value) -> Number:
    if isinstance(operator, ast.MatMult):
        raise Unsupported("kernels have no @; use v.dot(w), or a loop")
    return arithmetic.binary(frame, number(a), SYMBOLS[type(operator)], number(b))


def _evaluate(frame: Frame, node: ast.expr) -> Value:
    match node:
        case ast.Constant(value=str() | bytes()):
            raise Unsupported(_NO_STRINGS)
        case ast.Constant():
            return constant(node.value, frame.unit.python_float)
        case ast.Name():
            return _variable(frame, node.id)
        case ast.Attribute():
            return _attribute(frame, evaluate(frame, node.value), node.attr)
        case ast.Subscript():
            return _subscript(frame, evaluate(frame, node.value), node.slice)
        case ast.Tuple():
            return Group(tuple(evaluate_all(frame, node.elts)))
        case ast.List():
            return sequences.list_of(frame, evaluate_all(frame, node.elts))
        case ast.BinOp(left=ast.List() as pattern, op=ast.Mult(), right=count):
            return _repeated_list(frame, pattern, count)
        case ast.BinOp():
            _note_masking(frame, node)
            return operate(frame, evaluate(frame, node.left), node.op, evaluate(frame, node.right))
        case ast.UnaryOp(op=ast.Not()):
            return negation(condition(frame, node.operand))
        case ast.UnaryOp():
            return arithmetic.unary(
                frame, SYMBOLS[type(node.op)], number(evaluate(frame, node.operand))
            )
        case ast.BoolOp():
            operands = [functools.partial(evaluate, frame, value) for value in node.values]
            return _short_circuit(frame, isinstance(node.op, ast.And), operands)
        case ast.Compare():
            return _chain(frame, _operand(frame, node.left), node.ops, node.comparators)
        case ast.IfExp():
            options = (functools.partial(evaluate, frame, x) for x in (node.body, node.orelse))
            return _choose(frame, condition(frame, node.test), *options)
        case ast.Call():
            return _call(frame, node)
    raise Unsupported(_ADVICE.get(type(node), "this is outside the kernel language"))


def _note_masking(frame: Frame, node: ast.BinOp) -> None:
    """In `(a * b + c) & 0xFFFF`, ints may wrap: the result is Python's all the same."""
    if not isinstance(node.op, ast.BitAnd):
        return
    for operand, mask in ((node.left, node.right), (node.right, node.left)):
        if isinstance(mask, ast.Constant | ast.Name) and hasattr(operand, "op"):
            with frame.writing([]):
                bits = getattr(evaluate(frame, mask), "constant", None)
            if isinstance(bits, int) and 0 <= bits < RANGES[ULONG].stop:
                for operation in _low_bit_operations(operand):
                    frame.wrapping[operation] = min(bits, frame.wrapping.get(operation, bits))


def _low_bit_operations(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.BinOp(op=ast.LShift() | ast.Pow()):
            operands = [node.left]
        case ast.BinOp() if isinstance(node.op, _KEEPING_LOW_BITS):
            operands = [node.left, node.right]
        case ast.UnaryOp(op=ast.USub() | ast.Invert()):
            operands = [node.operand]
        case _:
            return
    yield node
    for operand in operands:
        yield from _low_bit_operations(operand)


def _check_set(frame: Frame, name: str) -> None:
    """The fact is True, or a claim that the loop which sets the variable makes a pass."""
    if (fact := frame.ledger.facts.get(("set", name))) is not True:
        frame.ledger.steps.append(Need(site := frame.unset_site(name), fact))
        if site in frame.unit.doubts:
            checks.report(frame, unbound(name), Number("bool", f"!{frame.flag_for(name)}"))


def _operand(frame: Frame, node: ast.expr) -> Value:
    """A string can name an option, in a call or a comparison."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return Static(node.value)
    return evaluate(frame, node)


def _variable(frame: Frame, name: str) -> Value:
    function, code = frame.function, frame.function.__code__
    if isinstance(value := frame.variables.get(name), Conflict):
        raise Unsupported(f"{name} has no single type here: {value.reason}; use two variables")
    if value is not None:
        _check_set(frame, name)
        return value
    if name in (*code.co_varnames, *code.co_cellvars):
        raise Unsupported(f"{name} has no value yet; give it one earlier, before any loop")

    def fetch() -> Any:
        if name in code.co_freevars and function.__closure__:
            return function.__closure__[code.co_freevars.index(name)].cell_contents
        scope = function.__globals__
        return scope[name] if name in scope else vars(builtins)[name]

    try:
        found = fetch()
    except (KeyError, ValueError):
        raise Unsupported(f"the name {name} is not defined") from None
    if frame.is_library:
        return constant(found, frame.unit.python_float)
    owner = function if name in code.co_freevars else function.__globals__
    return frame.unit.capture(name, (id(owner), name), fetch)


def _attribute(frame: Frame, owner: Value, name: str) -> Value:
    if frame.unit.dialect and (own := frame.unit.dialect.attribute(owner, name)) is not None:
        return own
    match owner:
        case Input() if name in ("shape", "ndim", "size"):
            sizes = sequences.shape_of(owner)
            if name == "size":
                return functools.reduce(lambda a, b: arithmetic.binary(frame, a, "*", b), sizes)
            return Group(tuple(sizes)) if name == "shape" else literal(len(sizes))
        case Input():
            raise Unsupported(
                f"in a kernel an array has only .shape, .ndim and .size; compute .{name} outside "
                "and pass it in, or loop over the elements"
            )
        case Number() if owner.width > 1 and (chosen := swizzle(name, owner.width)):
            type = of_width(element_of(owner.type), len(chosen))
            return Number(type, f"{owner.within()}.{''.join('xyzw'[k] for k in chosen)}")
        case Number() if owner.width == 1 and name in ("real", "imag"):
            return complex_arithmetic.parts(frame, owner)[name == "imag"]
        case Static(object=source) if hasattr(source, name):
            if source is math or source is cmath or source is np:
                return constant(getattr(source, name), frame.unit.python_float)
            return frame.unit.capture(name, (owner, name), lambda: getattr(source, name))
    raise Unsupported(f"{describe(owner)} has no attribute {name} in a kernel")


def _subscript(frame: Frame, container: Value, key: ast.expr) -> Value:
    if isinstance(key, ast.Slice) and isinstance(container, Group):
        parts = (key.lower, key.upper, key.step)
        ends = [_fixed_int(frame, part, "a slice's bound") if part else None for part in parts]
        return Group(container.items[slice(*ends)])
    return sequences.item(frame, container, evaluate(frame, key))


def _fixed_int(frame: Frame, node: ast.expr, purpose: str) -> int:
    with blaming(frame, node):
        if not isinstance(value := number(evaluate(frame, node)).constant, int):
            raise Unsupported(
                f"{purpose} must be fixed: a literal int, or one from outside the kernel"
            )
    return value


def _repeated_list(frame: Frame, pattern: ast.List, count: ast.expr) -> Value:
    items = [frame.pin(number(item)) for item in evaluate_all(frame, pattern.elts)]
    repeats = _fixed_int(frame, count, "a list's length")
    check_length(len(items) * repeats)
    return sequences.list_of(frame, items * repeats)


def _choose(frame: Frame, test: Number, *options: Callable[[], Value]) -> Value:
    """The first option if the test holds, or else the second. Only the chosen one runs."""
    if test.constant is not None:
        return options[not test.constant]()
    blocks: tuple[Block, Block] = ([], [])
    before, paths = frame.ledger.facts, []
    for block, option, claim in zip(
        blocks, options, (test.claim, opposite(test.claim)), strict=True
    ):
        with frame.writing(block):
            frame.ledger.assume(claim)
            paths.append((option(), frame.ledger.facts))
        frame.ledger.facts = before
    values = [value for value, _ in paths]
    for value in values:
        frame.check_unshared(value)
    result = frame.any_of(join(values), paths)
    if isinstance(result, Number):
        for k, (block, (value, facts)) in enumerate(zip(blocks, paths, strict=True)):
            with frame.back_on(block, facts):
                values[k] = frame.stored_as(number(value), result.type)
        a, b = map(number, values)
        written = select(test, a, b)
        if a.type == "bool" and b.constant is False:
            result = result._replace(claim=("and", test.claim, a.claim))
            written = infix("bool", test, "&&", a)
        elif a.type == "bool" and a.constant is True:
            result = result._replace(claim=("or", test.claim, b.claim))
            written = infix("bool", test, "||", b)
        if not any(blocks):
            return written._replace(term=result.term, claim=result.claim)
    result = frame.declare(result)
    for opening, block, value in zip(
        (f"if ({test.code}) {{", "} else {"), blocks, values, strict=True
    ):
        frame.emit(opening)
        frame.block.append(block)
        frame.store(result, value)
    frame.emit("}")
    return result


def _short_circuit(frame: Frame, is_and: bool, operands: Sequence[Callable[[], Value]]) -> Value:
    first = operands[0]()
    if len(operands) == 1:
        return first
    if isinstance(first, Number) and first.type != "bool":
        first = frame.pin(first)
    decided = literal(not is_and) if isinstance(first, Number) and first.type == "bool" else first
    options = [lambda: decided, lambda: _short_circuit(frame, is_and, operands[1:])]
    return _choose(frame, truth(first), *(reversed(options) if is_and else options))


def _chain(
    frame: Frame, left: Value, operators: Sequence[ast.cmpop], operands: Sequence[ast.expr]
) -> Value:
    right = _operand(frame, operands[0])
    if len(operands) == 1:
        return _compare(frame, left, operators[0], right)
    middle = frame.pin(number(right))
    return _choose(
        frame,
        _compare(frame, left, operators[0], middle),
        lambda: _chain(frame, middle, operators[1:], operands[1:]),
        lambda: literal(False),
    )


def _compare(frame: Frame, a: Value, operator: ast.cmpop, b: Value) -> Number:
    if isinstance(operator, ast.In | ast.NotIn):
        a = frame.pin(number(a))
        tests = [_compare(frame, a, ast.Eq(), item) for item in sequences.items(frame, b)]
        found = calls.combine_truths(frame, "|", tests)
        return found if isinstance(operator, ast.In) else negation(found)
    statics = [value for value in (a, b) if isinstance(value, Static)]
    if isinstance(operator, ast.Is | ast.IsNot):
        if Static(None) not in statics:
            raise Unsupported("in a kernel, `is` compares only with None; use ==")
        return literal((len(statics) == 2 and a == b) == isinstance(operator, ast.Is))
    if len(statics) == 2 and isinstance(operator, ast.Eq | ast.NotEq):
        is_same = bool(statics[0].object == statics[1].object)
        return literal(is_same == isinstance(operator, ast.Eq))
    if isinstance(a, Group) and isinstance(b, Group) and isinstance(operator, ast.Eq | ast.NotEq):
        tests = [_compare(frame, x, ast.Eq(), y) for x, y in zip(a.items, b.items, strict=False)]
        same = calls.combine_truths(frame, "&", tests)
        same = same if len(a.items) == len(b.items) else literal(False)
        return same if isinstance(operator, ast.Eq) else negation(same)
    return compare(frame, number(a), SYMBOLS[type(operator)], number(b))


def _call(frame: Frame, node: ast.Call) -> Value:
    arguments: list[Value] = []
    if isinstance(node.func, ast.Attribute):
        owner = evaluate(frame, node.func.value)
        method = vars(Vector).get(node.func.attr)
        if isinstance(owner, Number) and owner.width > 1 and method:
            callee, arguments = Static(method), [owner]
        elif isinstance(owner, Number) and owner.width == 1 and node.func.attr == "conjugate":
            callee, arguments = Static(complex.conjugate), [owner]
        else:
            callee = _callable(_attribute(frame, owner, node.func.attr))
    else:
        callee = _callable(evaluate(frame, node.func))
    if callee.object in (print, breakpoint):  # they act only in simulate
        return Static(None)
    for argument in node.args:
        is_starred = isinstance(argument, ast.Starred)
        arguments += evaluate_all(frame, [argument]) if is_starred else [_operand(frame, argument)]
    if any(keyword.arg is None for keyword in node.keywords):
        raise Unsupported("kernels have no ** in calls; name each argument")
    keywords = {str(keyword.arg): _operand(frame, keyword.value) for keyword in node.keywords}
    return calls.call_function(frame, callee.object, arguments, keywords)


def _callable(value: Value) -> Static:
    if not isinstance(value, Static) or not callable(value.object):
        raise Unsupported(f"{describe(value)} cannot be called")
    return value
