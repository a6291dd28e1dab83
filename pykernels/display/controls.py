"""Sliders, toggles and menus. Each call declares the control and returns its present value."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar, overload

from .stages import current_stage, refuse_under_jit

_Option = TypeVar("_Option")


@overload
def slider(name: str, low: int, high: int, value: int | None = ..., *, step: int) -> int: ...
@overload
def slider(
    name: str, low: float, high: float, value: float | None = ..., *, step: float | None = ...
) -> float: ...
def slider(
    name: str, low: float, high: float, value: float | None = None, *, step: float | None = None
) -> float:
    """Show a slider, and return its position: an int if `step` is one, and otherwise a float.

    It starts at `value`, or midway. Call it inside an animation's function, so that each frame
    reads it afresh. Elsewhere, moving it runs the playground's script or the notebook's cell again.
    """
    if not -math.inf < low < high < math.inf:
        raise ValueError(f"slider {name!r}: low must be below high and finite, not {low}, {high}")
    if step is not None and not 0 < step <= high - low:
        raise ValueError(f"slider {name!r}: step must be in (0, {high - low}], not {step}")
    if value is None:
        value = (low + high) / 2 if step is None else low + round((high - low) / step) // 2 * step
    if not low <= value <= high:
        raise ValueError(f"slider {name!r}: the value {value} is not between {low} and {high}")
    is_whole = isinstance(step, int) and low == int(low) and value == int(value)
    span = {"low": float(low), "high": float(high), "step": float(step or 0)}
    position = _declare("slider", name, float(value), **span)
    return round(position) if is_whole else float(position)


def toggle(name: str, value: bool = False) -> bool:
    """Show a switch, and return whether it is on. It is used as `slider` is."""
    return bool(_declare("toggle", name, bool(value)))


def menu(name: str, options: Iterable[_Option] | Mapping[str, _Option]) -> _Option:
    """Show a menu, and return the chosen option, at first the first. It is used as `slider` is.

    Given a dict, it shows the keys and returns the chosen key's value.
    """
    if isinstance(options, str):
        raise TypeError(f"menu {name!r}: options must be a list or a dict, not one string")
    choices: list[Any] = list(options.values() if isinstance(options, Mapping) else options)
    if not choices:
        raise ValueError(f"menu {name!r} has no options")
    labels = options if isinstance(options, Mapping) else choices
    names = [str(getattr(label, "__name__", label)) for label in labels]
    chosen: _Option = choices[int(_declare("menu", name, 0, options=names))]
    return chosen


def _declare(kind: Literal["slider", "toggle", "menu"], name: str, value: Any, **more: Any) -> Any:
    refuse_under_jit(kind, "call it outside, and pass its value as an argument")
    if not isinstance(name, str):
        raise TypeError(f"{kind} takes its name first, as a string, not {name!r}")
    return current_stage().control({"kind": kind, "name": name, "value": value, **more})
