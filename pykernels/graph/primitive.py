"""The one door through which kernels build nodes."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def apply(build: Callable[..., Any], inputs: tuple[Any, ...], attrs: dict[str, Any]) -> Any:
    """Run a primitive. A transform of whole functions can observe every operation from here."""
    return build(*inputs, **attrs)


def primitive(build: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Mark a function of nodes, given by position, and attributes, given by keyword."""

    @functools.wraps(build)
    def call(*inputs: Any, **attrs: Any) -> Any:
        return apply(build, inputs, attrs)

    return cast(Callable[_Parameters, _Result], call)
