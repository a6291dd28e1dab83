"""Stand-ins for the float arguments of a traced function.

Arithmetic among them is noted, and each replay does it again on the host, in Python's own floats.
Whatever else the function learns of one becomes a condition for a replay.
"""

import dis
import math
import operator
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import FLOAT32, FLOAT64, DType, real_part
from ..graph.node import Node
from ..primitives.core import constant
from ..primitives.unary import cast
from ..symbols.stand_ins import NeedsRealNumbers, StandIn, is_on_gpu, pinned
from .recording import Recorder, recorder

_SCALARS = (int, float, np.integer, np.floating, np.bool_)
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")


class Calculation(NamedTuple):
    """Its result is the stand-in's new value, or else must be the same as in the trace."""

    function: Callable[..., Any]
    operands: tuple[Any, ...]
    result: Any


class Arithmetic:
    """What one trace did with its floats."""

    def __init__(self, tracing: Recorder) -> None:
        self.tracing = tracing
        self.calculations: list[Calculation] = []

    def calculate(self, function: Callable[..., Any], *operands: Any) -> Any:
        """A float result is a stand-in too."""
        operands = tuple(each if self.owns(each) else pinned(each) for each in operands)
        values = [each._value if type(each) is TracedFloat else each for each in operands]
        if not self.tracing:
            return function(*values)
        try:
            result = function(*values)
        except (ArithmeticError, ValueError):  # which the function may catch
            for operand in operands:
                pinned(operand)
            raise
        if function is not _itself and isinstance(result, float | np.floating):
            result = TracedFloat(self, result)
        self.calculations.append(Calculation(function, operands, result))
        return result

    def owns(self, value: Any) -> bool:
        return type(value) is TracedFloat and value._arithmetic is self


class TracedFloat(StandIn):
    __slots__ = ("_arithmetic", "_ranges", "_stand_ins")

    def __init__(self, arithmetic: Arithmetic, value: Any) -> None:
        self._arithmetic, self._value = arithmetic, value
        self._stand_ins: dict[DType, Node] = {}
        self._ranges: dict[tuple[float, float], bool] = {}

    def _pinned(self) -> Any:
        return self._arithmetic.calculate(_itself, self)

    def as_node(self, dtype: DType) -> Node:
        """Of a float or complex dtype."""
        tracing = self._arithmetic.tracing
        if not (tracing and recorder.get() is tracing):
            return constant(pinned(self), (), dtype)
        held = FLOAT32 if real_part(dtype) is FLOAT32 else FLOAT64
        if held not in self._stand_ins:
            (self._stand_ins[held],) = tracing.scalars_from(self, 1, held)
        return cast(self._stand_ins[held], dtype)

    def is_beyond(self, least: float, most: float) -> bool:
        if (least, most) not in self._ranges:
            self._ranges[least, most] = self._arithmetic.calculate(is_beyond, self, least, most)
        return self._ranges[least, most]

    def through(self, ufunc: np.ufunc, *operands: Any) -> Any:
        """A NumPy function of numbers, among which this is."""
        return self._arithmetic.calculate(ufunc, *operands)

    def compares_with_integers_as_float32(self) -> bool:
        return bool(self._arithmetic.calculate(_rounds_past_no_integer, self))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__" and not options and all(isinstance(x, _SCALARS) for x in inputs):
            return self._arithmetic.calculate(ufunc, *inputs)
        return super().__array_ufunc__(ufunc, method, *inputs, **options)

    def __round__(self, digits: int | None = None) -> Any:
        return self._arithmetic.calculate(round, self, digits)

    def __hash__(self) -> int:
        return hash(self._pinned())


def is_same_number(now: Any, before: Any) -> bool:
    """NaN is the same as itself, and the two zeros differ."""
    if type(now) is not type(before):
        return False
    is_plain = type(now) is not tuple and not isinstance(now, complex | np.complexfloating)
    return bool(is_plain and now and now == before) or repr(now) == repr(before)


def is_beyond(value: float, least: float, most: float) -> bool:
    """Whether a dtype that holds sizes from `least` to `most` would make it zero or infinite."""
    return bool(0 < abs(value) < least or most < abs(value) < math.inf)


def _rounds_past_no_integer(value: float) -> bool:
    if not abs(value) < 2**24:
        return not math.isfinite(value)
    return float(value).is_integer() or not np.float32(value).is_integer()


def _itself(value: Any) -> Any:
    return value


def _check_added_plainly(caller: FrameType) -> None:
    """Compiled code, as `sum` and `math.sumprod` are, may round less when it adds true floats."""
    is_library = str(caller.f_globals.get("__name__")).startswith("pykernels.")
    if not is_library and dis.opname[caller.f_code.co_code[caller.f_lasti]] != "BINARY_OP":
        raise NeedsRealNumbers


def _binary(function: Callable[[Any, Any], Any], *, is_reflected: bool = False) -> Any:
    def method(self: TracedFloat, other: Any) -> Any:
        if is_on_gpu(other):
            return NotImplemented
        if isinstance(other, _SCALARS):
            is_exact = type(other) is int and not other
            if function is operator.add and self._arithmetic.tracing and not is_exact:
                _check_added_plainly(sys._getframe(1))
            operands = (other, self) if is_reflected else (self, other)
            return self._arithmetic.calculate(function, *operands)
        return function(other, pinned(self)) if is_reflected else function(pinned(self), other)

    return method


def _calculating(function: Callable[[Any], Any]) -> Any:
    return lambda self: self._arithmetic.calculate(function, self)


for _function in (*(getattr(operator, name) for name in _ARITHMETIC), divmod):
    setattr(TracedFloat, f"__{_function.__name__}__", _binary(_function))
    setattr(TracedFloat, f"__r{_function.__name__}__", _binary(_function, is_reflected=True))
for _function in (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne):
    setattr(TracedFloat, f"__{_function.__name__}__", _binary(_function))
for _function in (operator.neg, operator.pos, abs, bool, int, math.floor, math.ceil, math.trunc):
    setattr(TracedFloat, f"__{_function.__name__}__", _calculating(_function))
