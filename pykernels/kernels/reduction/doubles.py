"""The combiners of 64-bit floats. A pass over them is the float32 one with doubles for floats."""

from dataclasses import replace

from ...dtypes import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64
from ...primitives import reduction, statistics
from .reducers import COMBINERS, Combiner

_EXPONENT_OF = """
    int exponentOf(double x) {
      return clamp(int(doubleBitsToUint64(x) >> 52) & 2047, 1, 2046) - 1023;
    }
"""
# A state's exponent of two is kept in the bits of its second number, which needs no conversion.
_SCALED = """
    State scaled(double fraction, int exponent) {
      return State(fraction, int64BitsToDouble(int64_t(exponent)));
    }

    int scaleOf(State a) {
      return int(doubleBitsToInt64(a.y));
    }
"""
_PRODUCT = {
    "identity": "scaled(1.0, 0)",
    "lift": "scaled(ldexp64(x, -exponentOf(x)), exponentOf(x))",
    "combine": """
        double x = a.x * b.x;
        int exponent = clamp(scaleOf(a) + scaleOf(b) + exponentOf(x), -0x20000000, 0x20000000);
        return scaled(ldexp64(x, -exponentOf(x)), exponent);
    """,
    "finish": "ldexp64(a.x, scaleOf(a))",
}
_SQUARES = {
    "identity": "scaled(0.0, -1022)",
    "lift": """
        double fraction = ldexp64(x, -exponentOf(x));
        return scaled(fraction * fraction, exponentOf(x));
    """,
    "combine": """
        int gap = scaleOf(a) - scaleOf(b);
        State large = gap > 0 ? a : b, small = gap > 0 ? b : a;
        return State(large.x + ldexp64(small.x, -2 * abs(gap)), large.y);
    """,
}
# What depends on a float's bits or range.
_OWN_PARTS = {
    reduction.WIDE_PROD: _PRODUCT,
    statistics.MEAN_SQUARE: _SQUARES | {"finish": "ldexp64(a.x / divisor, 2 * scaleOf(a))"},
    statistics.ROOT_MEAN_SQUARE: _SQUARES | {"finish": "ldexp64(sqrt(a.x / divisor), scaleOf(a))"},
}


def in_doubles(reducer: reduction.Reducer, *, is_complex: bool) -> Combiner:
    if is_complex:
        return replace(COMBINERS[reducer][COMPLEX64], dtype=COMPLEX128)
    single = COMBINERS[reducer][FLOAT32]
    double = replace(single, dtype=FLOAT64, pair=None if single.pair is None else FLOAT64)
    if parts := _OWN_PARTS.get(reducer):
        return replace(double, definitions=_EXPONENT_OF + _SCALED, **parts)  # type: ignore[arg-type]
    return double
