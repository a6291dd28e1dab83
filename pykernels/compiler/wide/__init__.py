"""Rewrites 64-bit types, which no GPU in a browser has, as 32-bit ones.

The types are `double`, `int64_t` and `uint64_t`, with `dvec`, `i64vec` and `u64vec` of 2 to 4.
A scalar becomes a uvec2 of its bits, a pair becomes a uvec4, and a longer vector becomes a struct.
"""

import collections
import functools
import hashlib
import struct
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .. import tree
from ..builtins import COMPARISONS
from ..errors import Mistake
from ..glsl import operand, print_glsl
from ..lexer import names_in, rename
from ..parser import parse
from ..tree import Expression, Signature, Statement
from ..types import BOOL, DOUBLE, INT, TYPES, Type, vector
from ..walk import replaced, rewritten, with_parts
from . import floats, integers
from .spelling import OPERATIONS, converted

_HOLDERS = ("uvec2", "uvec4", "pk64_Three", "pk64_Four")
_NARROWED = {name: _HOLDERS[type.size - 1] for name, type in TYPES.items() if type.is_wide}
_LIBRARY = {
    "pk64_Three": "struct pk64_Three { uvec2 x; uvec2 y; uvec2 z; };",
    "pk64_Four": "struct pk64_Four { uvec2 x; uvec2 y; uvec2 z; uvec2 w; };",
    **integers.DEFINITIONS,
    **floats.DEFINITIONS,
}
_PRECISION = ("precision highp float;", "precision highp int;")

# From the text of each argument, to that of the result.
_Body = Callable[[Sequence[str]], str]


@functools.lru_cache(maxsize=256)
def narrowed(text: str) -> str:
    """The same shader in plain GLSL ES, with only the arithmetic that it needs."""
    shader = parse(text)
    counts = collections.Counter(signature.name for signature in shader.reached)
    overloaded = frozenset(name for name, count in counts.items() if count > 1)
    definitions, library = [], dict(_LIBRARY)
    try:
        for node in shader.used_definitions():
            definition, helpers = _narrowed(node, overloaded.intersection(_functions_named(node)))
            definitions.append(definition)
            library |= helpers
    except Mistake as mistake:
        raise mistake.at(text, 1) from None
    reached = {node.signature: node for node in definitions if isinstance(node, tree.Function)}
    plain = print_glsl(tree.Shader(shader.version, [], definitions, reached))
    version, _, code = plain.partition("\n")
    code = rename(code, _NARROWED)
    return "\n".join([version, *shader.directives, *_PRECISION, "", *_needed(code, library), code])


@functools.lru_cache(maxsize=1024)
def _narrowed(node: Statement, overloaded: frozenset[str]) -> tuple[Statement, dict[str, str]]:
    narrower = _Narrower(overloaded)
    return narrower.statement(node), narrower.helpers


def _functions_named(node: Statement) -> list[str]:
    if isinstance(node, tree.Function):
        return [signature.name for signature in (node.signature, *node.callees)]
    return [node.signature.name] if isinstance(node, tree.Prototype) else []


def _needed(code: str, unused: dict[str, str]) -> Iterator[str]:
    for name in names_in(code):
        if definition := unused.pop(name, None):
            yield from _needed(definition, unused)
            yield _laid_out(definition)


@functools.lru_cache(maxsize=256)
def _laid_out(definition: str) -> str:
    return textwrap.dedent(definition).strip("\n") + "\n"


def _lanes(text: str, type: Type) -> list[str]:
    if type.is_scalar:
        return [text]
    letters = ("xy", "zw") if type.is_wide and type.size == 2 else "xyzw"[: type.size]
    return [f"{text}.{each}" for each in letters]


def _joined(lanes: Sequence[str], type: Type) -> str:
    return lanes[0] if type.is_scalar else f"{type}({', '.join(lanes)})"


def _literal(value: Any, type: Type) -> str:
    bits = struct.pack("<d", value) if type is DOUBLE else struct.pack("<Q", value % 2**64)
    return "uvec2({:#x}u, {:#x}u)".format(*struct.unpack("<II", bits))


def _is_wide(type: Type) -> bool:
    return (type.element or type).is_wide


class _Narrower:
    """It prints each expression that it changes, and leaves that text in the tree as a literal."""

    def __init__(self, overloaded: frozenset[str]) -> None:
        self.helpers: dict[str, str] = {}  # functions of whole vectors
        self._overloaded = overloaded

    def statement(self, node: Statement) -> Statement:
        node = with_parts(
            node,
            lambda expression: rewritten(expression, self._expression),
            lambda body: [self.statement(each) for each in body],
        )
        if isinstance(node, tree.Function | tree.Prototype):
            return replaced(node, signature=self._renamed(node.signature))
        return node

    def _renamed(self, signature: Signature) -> Signature:
        """Overloads that differ only in their wide types would no longer differ."""
        if signature.name in self._overloaded and any(map(_is_wide, signature.types)):
            return signature._replace(name=f"{signature.name}W{signature.overload}")
        return signature

    def _expression(self, node: Expression) -> Expression:
        if node.type.is_wide and node.value is not None:
            assert node.type.scalar
            text: str | None = _joined(
                [_literal(x, node.type.scalar) for x in node.value], node.type
            )
        else:
            text = self._text(node)
        if text is None:
            return node
        printed = tree.Literal(text, node.type, node.value)
        printed.traits = node.traits
        return printed

    def _text(self, node: Expression) -> str | None:
        match node:
            case tree.Unary() if node.type.is_wide:
                return self._operation(f"{node.operator}x", [node.operand], node.type)
            case tree.Binary() if node.operator != ",":
                return self._binary(node.operator, node.left, node.right, node.type)
            case tree.Assignment() if node.type.is_wide:
                return self._assignment(node)
            case tree.Increment() if node.type.is_wide:
                raise Mistake(node.operator * 2, f"does not take '{node.type}'; use += 1")
            case tree.Conditional() if node.type.is_wide and node.type.size > 2:
                if node.traits & tree.WRITES:
                    raise Mistake("?", f"cannot choose a '{node.type}' if either side writes")
                return self._operation(
                    "mix", [node.otherwise, node.then, node.condition], node.type
                )
            case tree.Call():
                return self._call(node)
            case tree.Construct() if node.type.scalar:
                return self._construct(node.arguments, node.type)
            case tree.Swizzle() if node.base.type.is_wide:
                return self._swizzle(node.base, node.lanes, node.type)
            case tree.Index() if node.base.type.is_wide:
                if node.index.value:
                    return self._swizzle(node.base, node.index.value, node.type)
                return self._subscript(node)
        return None

    def _binary(self, operator: str, left: Expression, right: Expression, type: Type) -> str | None:
        if operator in ("<<", ">>") and (left.type.is_wide or right.type.is_wide):
            counts = vector(INT, right.type.size)
            text = self._construct([right], counts) or f"{counts}({operand(right)})"
            right = tree.Literal(text, counts, None)
            if not left.type.is_wide:
                return f"({operand(left)} {operator} {text})"
        if not left.type.is_wide:
            return None
        if type is BOOL and left.type.is_vector:
            lanes = self._operation("==", [left, right], vector(BOOL, left.type.size))
            return f"all({lanes})" if operator == "==" else f"(!all({lanes}))"
        return self._operation(operator, [left, right], type)

    def _assignment(self, node: tree.Assignment) -> str | None:
        target = operand(node.target)
        if target.startswith("pk64_") or (node.operator and node.target.traits & tree.EFFECTS):
            raise Mistake("=", f"write a '{node.type}' whole, or one fixed lane of it")
        if not node.operator:
            return None
        return f"({target} = {self._binary(node.operator, node.target, node.source, node.type)})"

    def _call(self, node: tree.Call) -> str | None:
        name, arguments = node.signature.name, node.arguments
        if node.signature.overload is not None:
            own = self._renamed(node.signature).name
            return None if own == name else f"{own}({', '.join(map(operand, arguments))})"
        if not (node.type.is_wide or any(each.type.is_wide for each in arguments)):
            return None
        if name in ("packUint2x32", "unpackUint2x32"):
            return operand(arguments[0])
        if name != "dot":
            return self._operation(COMPARISONS.get(name, name), arguments, node.type)

        def body(texts: Sequence[str]) -> str:
            pairs = zip(*(_lanes(text, arguments[0].type) for text in texts), strict=True)
            total, *terms = (OPERATIONS[DOUBLE]["*"].format(*pair) for pair in pairs)
            for term in terms:
                total = OPERATIONS[DOUBLE]["+"].format(total, term)
            return total

        return self._helper("dot", arguments, node.type, body)

    def _operation(self, name: str, arguments: Sequence[Expression], type: Type) -> str:
        spelling = OPERATIONS[arguments[0].type.scalar][name]
        if type.is_scalar:
            text = spelling.format(*map(operand, arguments))
            return text if spelling.startswith("pk64_") else f"({text})"

        def body(texts: Sequence[str]) -> str:
            pairs = zip(texts, arguments, strict=True)
            spread = (_lanes(text, x.type) * (type.size // x.type.size) for text, x in pairs)
            return _joined([spelling.format(*each) for each in zip(*spread, strict=True)], type)

        return self._helper(name if name.isalnum() else "lanes", arguments, type, body)

    def _construct(self, arguments: Sequence[Expression], type: Type) -> str | None:
        if not (type.is_wide or any(each.type.is_wide for each in arguments)):
            return None

        def body(texts: Sequence[str]) -> str:
            lanes = [
                converted(lane, x.type.scalar or x.type, type.scalar or type)
                for text, x in zip(texts, arguments, strict=True)
                for lane in _lanes(text, x.type)
            ]
            return _joined(lanes * type.size if len(lanes) == 1 else lanes[: type.size], type)

        if type.is_scalar or len(arguments) == type.size:  # no argument is repeated
            return body(list(map(operand, arguments)))
        return self._helper("make", arguments, type, body)

    def _swizzle(self, base: Expression, lanes: Sequence[int], type: Type) -> str:
        def body(texts: Sequence[str]) -> str:
            return _joined([_lanes(texts[0], base.type)[lane] for lane in lanes], type)

        return body([operand(base)]) if type.is_scalar else self._helper("pick", [base], type, body)

    def _subscript(self, node: tree.Index) -> str:
        def body(texts: Sequence[str]) -> str:
            *lanes, last = _lanes(texts[0], node.base.type)
            return "".join(f"int({texts[1]}) == {k} ? {x} : " for k, x in enumerate(lanes)) + last

        return self._helper("at", [node.base, node.index], node.type, body)

    def _helper(self, label: str, arguments: Sequence[Expression], type: Type, body: _Body) -> str:
        """A call of a function that is written for these types."""
        names = "abcd"[: len(arguments)]
        parameters = ", ".join(f"{x.type} {name}" for x, name in zip(arguments, names, strict=True))
        text = rename(f"{type} @({parameters}) {{\n  return {body(names)};\n}}", _NARROWED)
        # Named by its text, so that a definition narrows alike in every shader.
        name = f"pk64_{label}_{hashlib.sha256(text.encode()).hexdigest()[:12]}"
        self.helpers[name] = text.replace("@", name)
        return f"{name}({', '.join(map(operand, arguments))})"
