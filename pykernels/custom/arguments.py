"""A kernel's arguments: what of them shapes the translation, and what goes to the GPU."""

import ast
import contextlib
import inspect
import operator
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from ..defaults import default_float
from ..dtypes import FLOAT64, complex_for
from ..flags import flags
from ..ops.array import Array
from ..ops.conversion import host_data
from ..schedule.floats import TracedFloat
from .source import find_source
from .translator.number_types import WEAK, complex_type, of_width, type_of_int
from .translator.unit import Unit, array_type, check_length
from .translator.values import INT_MAX, ArrayType, Group, Static, Value
from .vectors import Vector

DEFAULT_MAX_ITERATIONS = 100_000
_ACCEPTED_KINDS = {"complex": "biufc", "float": "biuf", "int": "biu", "bool": "b"}


class Parameters:
    """Matches a call to a function's parameters, and holds scalars to their annotations."""

    def __init__(self, function: Any, reserved: Sequence[str] = ()) -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"a kernel is made from a plain Python function, not {function!r}")
        source = find_source(function)
        declared = source.tree.args
        if starred := declared.vararg or declared.kwarg:
            raise source.error(starred, "a kernel cannot take *args or **kwargs; name each one")
        self._title = source.name
        self._signature = inspect.signature(function, follow_wrapped=False)
        self._all_positional = not declared.kwonlyargs
        self._annotations = {}
        self.names = tuple(self._signature.parameters)
        for parameter in (*declared.posonlyargs, *declared.args, *declared.kwonlyargs):
            if parameter.arg in reserved:
                message = f"{parameter.arg}= is the kernel's own option; rename this parameter"
                raise source.error(parameter, message)
            if (
                parameter.annotation
                and (text := ast.unparse(parameter.annotation)) in _ACCEPTED_KINDS
            ):
                self._annotations[parameter.arg] = text

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """Each parameter's value: an array, a Python number, a vector, an option, or a tuple."""
        if self._all_positional and len(args) == len(self.names) and not kwargs:
            given = dict(zip(self.names, args, strict=True))
        else:
            try:
                bound = self._signature.bind(*args, **kwargs)
            except TypeError as error:
                raise TypeError(f"{self._title}(): {error}") from None
            bound.apply_defaults()
            given = bound.arguments
        with _keeping_digits(given.values()):
            values = {name: self._normalized(name, value) for name, value in given.items()}
        for name, annotation in self._annotations.items():
            values[name] = self._as_annotated(name, values[name], annotation)
        return values

    def declare(self, types: Sequence[Hashable], unit: Unit) -> dict[str, Value]:
        """Each parameter, as an argument of its type in a translation."""
        pairs = zip(self.names, types, strict=True)
        return {name: _declare(unit, name, type) for name, type in pairs}

    def _normalized(self, name: str, value: Any) -> Any:
        if type(value) is TracedFloat:
            return value
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, Array | int | float | complex | Vector | str | None) or callable(
            value
        ):
            return value
        if isinstance(value, tuple):
            return tuple(self._normalized(name, item) for item in value)
        if isinstance(value, list | range) or hasattr(value, "__array__"):
            return host_data(value)
        raise TypeError(
            f"{self._title}: {name} is a {type(value).__name__}, but a kernel takes arrays, "
            "numbers, vectors and tuples of them"
        )

    def _as_annotated(self, name: str, value: Any, annotation: str) -> Any:
        if type(value).__name__ == annotation or value is None:
            return value
        if annotation == "complex" and isinstance(value, int | float):
            return complex(value)
        if type(value) is TracedFloat:
            if annotation == "float":
                return value
            raise TypeError(f"{self._title}: {name} is declared {annotation}, but is a float")
        if isinstance(value, int) and annotation != "bool":
            return float(value) if annotation == "float" else int(value)
        if not is_array(value) or value.dtype.kind not in _ACCEPTED_KINDS[annotation]:
            shown = f"an array of {value.dtype}" if is_array(value) else repr(value)
            raise TypeError(f"{self._title}: {name} is declared {annotation}, but is {shown}")
        if annotation == "complex" and value.dtype.kind != "c":
            return value.astype(
                complex_for(value.dtype if value.dtype.kind == "f" else default_float())
            )
        is_converted = annotation == "float" and value.dtype.kind != "f"
        return value.astype(default_float()) if is_converted else value


def _keeping_digits(values: Collection[Any]) -> contextlib.AbstractContextManager[Any]:
    """Beside an array of doubles, a list of Python's floats becomes one too."""
    if list in map(type, values) and any(
        is_array(x) and x.ndim and x.dtype == FLOAT64 for x in values
    ):
        return flags.override(DEFAULT_FLOAT=FLOAT64)
    return contextlib.nullcontext()


def is_array(value: Any) -> bool:
    return isinstance(value, Array | np.ndarray)


def type_of(value: Any) -> Hashable:
    """A uniform's GLSL type, an ArrayType, a Static, or a tuple of those."""
    if isinstance(value, Array | np.ndarray):
        return array_type(value.shape, value.dtype)
    if type(value) is TracedFloat:
        return array_type((), FLOAT64)
    if isinstance(value, float):
        return WEAK
    if isinstance(value, complex):
        return complex_type(WEAK)
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, int):
        if (found := type_of_int(value)) is None:
            raise OverflowError(f"the integer {value} does not fit in 64 bits; pass it as a float")
        return found
    if isinstance(value, Vector):
        return of_width(WEAK, len(value))
    return tuple(map(type_of, value)) if isinstance(value, tuple) else Static(value)


def _declare(unit: Unit, name: str, type: Hashable) -> Value:
    """An argument of that type, with an input or a uniform for each of its parts."""
    if isinstance(type, ArrayType):
        return unit.input(name, type)
    if isinstance(type, tuple):
        check_length(len(type))
        return Group(tuple(_declare(unit, name, item) for item in type))
    return type if isinstance(type, Static) else unit.uniform(name, str(type))


def parts(values: Any) -> Iterator[Any]:
    """The arrays, numbers and vectors among some arguments, in the order of their declaration."""
    for value in values:
        if isinstance(value, tuple):
            yield from parts(value)
        elif isinstance(value, Array | np.ndarray | int | float | complex | Vector):
            yield value


def arrays_and_numbers(values: Any) -> tuple[list[Any], list[Any]]:
    """Those `parts` that are a translation's inputs, as a traced float is, and its uniforms."""
    arrays: list[Any] = []
    numbers: list[Any] = []
    for x in parts(values):
        (arrays if is_array(x) or type(x) is TracedFloat else numbers).append(x)
    return arrays, numbers


def as_uniform(value: Any) -> Any:
    if isinstance(value, complex | np.complexfloating):
        return value.real, value.imag
    return tuple(value) if isinstance(value, Vector) else value


def checked_cap(max_iterations: int) -> int:
    if not 0 < operator.index(max_iterations) <= INT_MAX:
        raise ValueError(f"max_iterations must be from 1 to {INT_MAX}, not {max_iterations}")
    return operator.index(max_iterations)
