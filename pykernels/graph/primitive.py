"""The one door through which kernels build nodes, and the gradient rule of each."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeAlias, TypeVar, cast

from ..glsl.group import CONSTANT
from . import tape
from .build import renew
from .node import Node
from .tape import Record

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# `rule(dy, y, *inputs, **attrs)` gives one input's gradient, or None for zero. `y` is the result
# and `dy` its gradient; each is a sequence if the result is.
Rule: TypeAlias = Callable[..., Node | None]

_rules: dict[Callable[..., Any], Rule] = {}  # these take the input's position first


def apply(build: Callable[..., Any], inputs: tuple[Any, ...], attrs: dict[str, Any]) -> Any:
    """Run a primitive, and record it on the tapes that track one of its inputs.

    Callers go straight to `build` while no tape is active, which saves every operation a call.
    """
    tapes, rule = tape.tracking(inputs), _rules.get(build)
    if rule is None or not tapes:
        # Other tapes must not listen: a kernel may look through a stopped gradient's reshape.
        with tape.listening(tapes):
            return _apply_by_parts(build, inputs, attrs, tapes)
    with tape.listening(()):
        result = build(*inputs, **attrs)
        if result in inputs:
            return result
        # A result that other work could share would gather that work's gradients too.
        newest = max(node.serial for node in inputs)
        outputs = [
            renew(node) if node.serial <= newest or node.operation is CONSTANT else node
            for node in _as_sequence(result)
        ]
    is_single = isinstance(result, Node)
    result = outputs[0] if is_single else type(result)(outputs)

    def pullback(gradients: Sequence[Node], positions: Sequence[int]) -> list[Node | None]:
        dy = gradients[0] if is_single else gradients
        return [rule(position, dy, result, *inputs, **attrs) for position in positions]

    for each in tapes:
        each.add(Record(_name_of(build), inputs, outputs, pullback))
    return result


def _apply_by_parts(
    build: Callable[..., Any],
    inputs: tuple[Node, ...],
    attrs: dict[str, Any],
    tapes: list[tape.Tape],
) -> Any:
    """A primitive needs no rule of its own if it is made of primitives that have theirs."""
    starts = [len(each.records) for each in tapes]
    result = build(*inputs, **attrs)
    name = _name_of(build)
    for each, start in zip(tapes, starts, strict=True):
        each.records[start:] = [
            record if record.pullback else record._replace(name=name)
            for record in each.records[start:]
        ]
        # These went through integers, as sorted floats do, and must not pass for constants.
        lost = [x for x in _as_sequence(result) if x not in each.tracked and x not in inputs]
        if any(map(tape.is_differentiable, lost)):
            each.add(Record(name, inputs, lost, None))
    return result


def _as_sequence(result: Node | Sequence[Node]) -> Sequence[Node]:
    return [result] if isinstance(result, Node) else result


def _name_of(build: Callable[..., Any]) -> str:
    return str(getattr(getattr(build, "__self__", None), "name", build.__name__))


def primitive(build: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Mark a function of nodes, given by position, and attributes, given by keyword."""

    @functools.wraps(build)
    def call(*inputs: Any, **attrs: Any) -> Any:
        return apply(build, inputs, attrs) if tape.active else build(*inputs, **attrs)

    return cast(Callable[_Parameters, _Result], call)


def define_gradient(operation: Callable[..., Any], *rules: Rule | None) -> None:
    """Give a primitive one rule for each input: None where the gradient is always zero."""

    def choose(position: int, *arguments: Any, **attrs: Any) -> Node | None:
        rule = rules[position]
        return rule(*arguments, **attrs) if rule else None

    define_gradient_by_position(operation, choose)


def define_gradient_by_position(operation: Callable[..., Any], rule: Rule) -> None:
    """For any number of inputs: `rule(position, dy, y, *inputs, **attrs)`."""
    _rules[getattr(operation, "__wrapped__", operation)] = rule
