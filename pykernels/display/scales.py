"""The range of values that a figure spans, and numbers with the digits to tell its ends apart."""

import math
from fractions import Fraction
from typing import Any

from ..dtypes import FLOAT32, FLOAT64, INTEGER_RANGES
from ..ops import reduction
from ..ops.array import Array
from ..ops.elementwise import clip, where
from ..ops.manipulation import stack
from ..schedule.evaluate import evaluate

_Limits = tuple[float, float]  # or integers, which may have more digits

# Of its ends' size. Across a narrower range, float32 has under 4,096 steps.
_NARROW = 2.0**-11
_EXACT_IN_FLOAT32 = 2**24


def finite_range(x: Array) -> _Limits:
    """It reads back."""
    evaluate([x._node])  # or its work would be fused into each reduction
    if x.dtype.kind != "f":
        low, high = stack([reduction.min(x), reduction.max(x)]).tolist()
        return int(low), int(high)
    is_finite = abs(x) < math.inf
    ends = [reduction.max(where(is_finite, signed, -math.inf)) for signed in (-x, x)]
    negated_low, high = stack(ends).tolist()
    return (0.0 - negated_low, high) if math.isfinite(high) else (0.0, 1.0)


def is_narrow(low: float, high: float, share: float) -> bool:
    return abs(high - low) < share * max(abs(low), abs(high))


def within_float32(x: Array, limits: _Limits) -> tuple[Array, _Limits]:
    """Values and limits that give the same colours, and that the shader's float32 can resolve."""
    low, high = limits
    size = max(abs(low), abs(high))
    if x.dtype is FLOAT64 and (is_narrow(low, high, _NARROW) or not 1e-30 < size < 1e30):
        gain = 1.0 if math.isfinite(high - low) else 0.5
        span = gain * high - gain * low
        levels = (gain * x - gain * low) / (span or 1)
        return levels.astype(FLOAT32), (0, 1 if span else 0)
    if x.dtype.kind in "iu" and size > _EXACT_IN_FLOAT32 and is_narrow(low, high, _NARROW):
        held = INTEGER_RANGES[x.dtype]
        ends = math.floor(min(limits)), math.ceil(max(limits))
        least, most = (min(max(end, held[0]), held[-1]) for end in ends)
        low, high = (float(Fraction(end) - least) for end in limits)
        return clip(x, least, most) - least, (low, high)
    return x, (float(low), float(high))


def format_ends(low: float, high: float) -> list[str]:
    if low == high or not is_narrow(low, high, 0.01):
        return [f"{low:.4g}", f"{high:.4g}"]
    digits = min(3 + math.ceil(math.log10(abs(low) / abs(high - low))), 17)
    return [str(end) if isinstance(end, int) else f"{end:.{digits}g}" for end in (low, high)]


def format_number(value: Any) -> str:
    """A NumPy scalar. A float64 has all of its digits."""
    if value.dtype.kind != "f":
        return str(value)
    text = str(value).removesuffix(".0") if value.dtype == FLOAT64 else f"{value:.6g}"
    return text.replace("nan", "NaN")
