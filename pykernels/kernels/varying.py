"""Numbers that change from one run of a plan to the next, such as a view's offset.

A lowering rule computes with them as with any number, and that arithmetic is noted, to be done
again at each run. Whatever the rule learns of one, by a test or a conversion, becomes a condition
for using the plan.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..symbols.sizes import is_multiple, varies
from ..symbols.straight_line import Writer


class _Line(NamedTuple):
    expression: str
    uses: tuple[int, ...]
    is_condition: bool


class Script:
    """Straight-line Python, from a graph's nodes to the numbers that its plan needs."""

    def __init__(self) -> None:
        self._lines: list[_Line] = []
        self._writer = Writer()

    def read(self, expression: str, value: Any) -> Any:
        """A stand-in for what an expression of `nodes` gives, which is now `value`."""
        if type(value) is tuple:
            return tuple([self.read(f"{expression}[{k}]", each) for k, each in enumerate(value)])
        return Varying(self, self._add(expression, ()), value)

    def compute(self, template: str, value: Any, *operands: Any) -> "Varying":
        return Varying(self, self._add(template, operands), value)

    def require(self, template: str, *operands: Any) -> None:
        self._add(template, operands, is_condition=True)

    def finish(self, results: Sequence["Varying"]) -> Callable[[Any], tuple[Any, ...] | None]:
        """The function of the nodes. It gives None where a condition fails."""
        needed, statements = {result.line for result in results}, []
        for number, (expression, uses, is_condition) in reversed(list(enumerate(self._lines))):
            if is_condition or number in needed:
                needed.update(uses)
                test, assignment = f"if not ({expression}): return", f"v{number} = {expression}"
                statements.append(test if is_condition else assignment)
        returned = "".join(f"v{result.line}, " for result in results)
        return self._writer.define("nodes", [*statements[::-1], f"return ({returned})"])

    def _add(self, template: str, operands: Sequence[Any], *, is_condition: bool = False) -> int:
        uses = tuple(operand.line for operand in operands if type(operand) is Varying)
        expression = template.format(*map(self._name_of, operands))
        self._lines.append(_Line(expression, uses, is_condition))
        return len(self._lines) - 1

    def _name_of(self, operand: Any) -> str:
        return f"v{operand.line}" if type(operand) is Varying else self._writer.name(operand)


def _operator(template: str, method: Callable[[Any, Any], Any]) -> Callable[..., "Varying"]:
    def operate(self: "Varying", other: Any) -> "Varying":
        return self.script.compute(template, method(self.value, _value_of(other)), self, other)

    return operate


def _test(template: str, method: Callable[[Any, Any], Any]) -> Callable[..., bool]:
    operate = _operator(template, method)
    return lambda self, other: bool(operate(self, other))


class Varying:
    __slots__ = ("line", "script", "value")

    def __init__(self, script: Script, line: int, value: Any) -> None:
        self.script, self.line, self.value = script, line, value

    __add__ = __radd__ = _operator("{} + {}", operator.add)
    __mul__ = __rmul__ = _operator("{} * {}", operator.mul)
    __sub__ = _operator("{} - {}", operator.sub)
    __mod__ = _operator("{} % {}", operator.mod)
    __getitem__ = _operator("{}[{}]", operator.getitem)
    __eq__ = _test("{} == {}", operator.eq)
    __gt__ = _test("{} > {}", operator.gt)
    __ge__ = _test("{} >= {}", operator.ge)

    def __bool__(self) -> bool:
        self.script.require("{}" if self.value else "not {}", self)
        return bool(self.value)

    def __int__(self) -> int:
        return int(self._fixed())

    def __float__(self) -> float:
        return float(self._fixed())

    def _fixed(self) -> Any:
        self.script.require("{} == {}", self, self.value)
        return self.value


def derive(function: Callable[..., Any], *arguments: Any) -> Any:
    """The result of a pure function, which each run calls again if an argument varies."""
    value = function(*map(_value_of, arguments))
    if varying := [argument for argument in arguments if type(argument) is Varying]:
        template = f"{{}}({', '.join(['{}'] * len(arguments))})"
        return varying[0].script.compute(template, value, function, *arguments)
    return value


def starts_texel(offset: Any) -> bool:
    """Whether it is a multiple of 4; and if it is a trace's free size, whether it always is."""
    return bool(derive(is_multiple, offset, 4) if varies(_value_of(offset)) else offset % 4 == 0)


def _value_of(operand: Any) -> Any:
    return operand.value if type(operand) is Varying else operand
