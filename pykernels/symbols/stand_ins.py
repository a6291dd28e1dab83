"""What the stand-ins for floats and for sizes share: any use that is not followed pins them."""

from collections.abc import Callable
from typing import Any

import numpy as np


class NeedsRealNumbers(BaseException):
    """The function does something that depends on a number's exact type."""


class StandIn:
    """It is no subclass of float or int, whose value compiled code would take without a word."""

    __slots__ = ("_value",)
    _value: Any

    def _pinned(self) -> Any:
        raise NotImplementedError

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # for isinstance
        return type(self._value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not hasattr(self._value, name):
            raise AttributeError(f"{self.__class__.__name__!r} object has no attribute {name!r}")
        return getattr(self._pinned(), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self._pinned(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(map(is_on_gpu, inputs)):
            return NotImplemented
        return getattr(ufunc, method)(*map(pinned, inputs), **within(pinned, options))

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if any(map(is_on_gpu, types)):
            return NotImplemented
        if function in (np.shape, np.ndim, np.size):
            return function(self._value)
        return function._implementation(*within(pinned, args), **within(pinned, kwargs))

    def __format__(self, spec: str) -> str:
        return format(self._pinned(), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.__class__, (self._pinned(),)

    def __copy__(self) -> "StandIn":
        return self

    def __deepcopy__(self, memo: object) -> "StandIn":
        return self


def pinned(value: Any) -> Any:
    """The number itself, which a replay must then be given again."""
    return value._pinned() if issubclass(type(value), StandIn) else value


def pinning(function: Callable[..., Any]) -> Any:
    return lambda *operands: function(*map(pinned, operands))


def is_on_gpu(value: Any) -> bool:
    return hasattr(value, "numpy_async")


def within(convert: Callable[[Any], Any], value: Any) -> Any:
    """The same lists, tuples and dicts, with all else in them converted."""
    if type(value) is dict:
        return dict(within(convert, pair) for pair in value.items())
    if type(value) in (list, tuple):
        return type(value)(within(convert, item) for item in value)
    return convert(value)


for _function in (float, complex, str, repr):
    setattr(StandIn, f"__{_function.__name__}__", pinning(_function))
