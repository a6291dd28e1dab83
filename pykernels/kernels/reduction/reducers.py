"""What a reduction combines, apart from how it walks the array."""

import functools
from dataclasses import dataclass

from ...dtypes import BOOL, COMPLEX64, FLOAT32, FLOAT64, INT32, INT64, UINT8, UINT32, UINT64, DType
from ...glsl.source import function, lines, sections
from ...glsl.types import SCALAR_TYPE, TEXEL_TYPE
from ...primitives import reduction, statistics
from ..elementwise import skipping_nan


@dataclass(frozen=True)
class Combiner:
    """The GLSL of a reducer, for one dtype.

    Each snippet is scalar GLSL: an expression, or a function's body. `State` is the type of a
    partial result, which is an element's type unless `pair` is given.

    Attributes:
        dtype: The dtype of the elements.
        combine: The state that two states `a` and `b` make.
        identity: An expression for the state of no elements.
        pair: Makes the state a vector of two numbers of this dtype.
        lift: The state of an element `x` at `position` along the axis.
        finish: The result of the last state `a`.
        result: The dtype of the result, if not that of the elements.
        combine_in_order: A cheaper `combine` for when all of `a` lies before `b`.
        definitions: GLSL that the snippets need.
        divides: Whether `finish` takes a `divisor`, from an array of the result's shape.
    """

    name: str
    dtype: DType
    combine: str
    identity: str
    pair: DType | None = None
    lift: str = "x"
    finish: str = "a"
    result: DType | None = None
    combine_in_order: str | None = None
    definitions: str = ""
    divides: bool = False

    @property
    def state_type(self) -> str:
        return SCALAR_TYPE[self.dtype] if self.pair is None else f"{TEXEL_TYPE[self.pair][:-1]}2"

    def declare(self) -> str:
        """GLSL that defines `State`, `IDENTITY` and `combine`."""
        return sections(
            f"// {self.name}\n#define State {self.state_type}\n#define IDENTITY {self.identity}",
            self.definitions,
            snippet_function("State combine(State a, State b)", self.combine),
        )


def snippet_function(signature: str, snippet: str) -> str:
    return function(signature, snippet if "return" in snippet else f"return {snippet};")


_INTEGERS = (INT32, UINT32, UINT8, INT64, UINT64)
_NUMBERS = (FLOAT32, *_INTEGERS)
_LOWEST = {FLOAT32: "-pk_inf", INT32: "int(0x80000000u)", UINT32: "0u", UINT8: "0u"}
_HIGHEST = {FLOAT32: "pk_inf", INT32: "0x7fffffff", UINT32: "0xffffffffu", UINT8: "255u"}
_LOWEST |= {FLOAT64: "double(-INFINITY)", INT64: "(1l << 63)", UINT64: "0ul"}
_HIGHEST |= {FLOAT64: "double(INFINITY)", INT64: "~(1l << 63)", UINT64: "~0ul"}


def _by_dtype(*reducers: Combiner) -> dict[DType, Combiner]:
    return {reducer.dtype: reducer for reducer in reducers}


_ANY = Combiner("any", BOOL, "a || b", "false")
_ALL = Combiner("all", BOOL, "a && b", "true")

_SUM = _by_dtype(_ANY, *(Combiner("sum", t, "a + b", "State(0)") for t in (*_NUMBERS, COMPLEX64)))
_PROD = _by_dtype(
    _ALL,
    *(Combiner("prod", t, "a * b", "State(1)") for t in _NUMBERS),
    Combiner("prod", COMPLEX64, "complexMultiply(a, b)", "vec2(1.0, 0.0)"),
)
_MAX = _by_dtype(
    _ANY,
    *(Combiner("max", t, "max(a, b)", _LOWEST[t]) for t in _INTEGERS),
    Combiner("max", FLOAT32, "safeMax(a, b)", _LOWEST[FLOAT32]),
)
_MIN = _by_dtype(
    _ALL,
    *(Combiner("min", t, "min(a, b)", _HIGHEST[t]) for t in _INTEGERS),
    Combiner("min", FLOAT32, "safeMin(a, b)", _HIGHEST[FLOAT32]),
)
_NANMAX = _MAX | _by_dtype(
    Combiner("nanmax", FLOAT32, skipping_nan("max(a, b)", "a", "b"), "pk_nan")
)
_NANMIN = _MIN | _by_dtype(
    Combiner("nanmin", FLOAT32, skipping_nan("min(a, b)", "a", "b"), "pk_nan")
)


_BITS = {
    FLOAT32: ("floatBitsToInt", "intBitsToFloat"),
    FLOAT64: ("doubleBitsToInt64", "int64BitsToDouble"),
}


def _first_extreme(name: str, dtype: DType, sign: str, worst: str) -> Combiner:
    """The state is an element's bits and its position. A NaN beats every number.

    The identity's position, 0, can only win where all elements are equal, and then it is right.
    """
    scalar = SCALAR_TYPE[dtype]
    pair = INT64 if dtype.itemsize == 8 else INT32
    to_bits, from_bits = _BITS.get(dtype, (SCALAR_TYPE[pair], scalar))
    beats = f"a {sign} b"
    if dtype.kind == "f":
        beats = f"all(bvec2(any(bvec2({beats}, isnan(a))), !isnan(b)))"  # || and && would branch
    return Combiner(
        name,
        dtype,
        pair=pair,
        result=INT32,
        definitions=function(
            "bool beats(State challenger, State holder)",
            f"{scalar} a = {from_bits}(challenger.x), b = {from_bits}(holder.x);",
            f"return {beats};",
        ),
        identity=f"State({to_bits}({worst}), 0)",
        lift=f"State({to_bits}(x), position)",
        combine="""
            bool aWins = beats(a, b), bWins = beats(b, a);
            return bWins || (!aWins && b.y < a.y) ? b : a;
        """,
        combine_in_order="beats(b, a) ? b : a",
        finish="a.y" if pair is INT32 else "int(a.y)",
    )


_ARGMAX = _by_dtype(*(_first_extreme("argmax", t, ">", _LOWEST[t]) for t in _LOWEST))
_ARGMIN = _by_dtype(*(_first_extreme("argmin", t, "<", _HIGHEST[t]) for t in _HIGHEST))


def _wide_sum(dtype: DType, high_word: str) -> Combiner:
    """Adds 32-bit integers in two words, so that every pass but the last stays in 32 bits."""
    return Combiner(
        "wide_sum",
        dtype,
        pair=UINT32,
        result=INT64,
        identity="State(0)",
        lift=f"State(x, {high_word})",
        combine="State(a.x + b.x, a.y + b.y + uint(a.x + b.x < a.x))",
        finish="int64_t(packUint2x32(a))",
    )


_WIDE_SUM = _by_dtype(_wide_sum(INT32, "x >> 31"), _wide_sum(UINT32, "0"))

# The state is the largest element, and the sum of exp(element - largest) without its own 1.
_LOGSUMEXP = Combiner(
    "logsumexp",
    FLOAT32,
    pair=FLOAT32,
    identity="State(-pk_inf, -1.0)",
    lift="State(x, 0.0)",
    combine="""
        float decay = a.x == b.x ? 1.0 : exp(max(-abs(a.x - b.x), -800.0));
        vec2 rests = a.x > b.x ? vec2(a.y, b.y) : vec2(b.y, a.y);
        return State(safeMax(a.x, b.x), rests.x + (1.0 + rests.y) * decay);
    """,
    finish="a.x + safeLog1p(a.y)",
)

# The state is the sum, and that of x / 2 ** 32 for when the first overflows.
_MEAN = Combiner(
    "mean",
    FLOAT32,
    pair=FLOAT32,
    divides=True,
    identity="State(0.0)",
    lift="State(x, opaque(x * (1.0 / 4294967296.0)))",
    combine="a + b",
    finish="""
        bool overflows = isinf(a.x) || isnan(a.x);
        return safeDivide(overflows ? a.y : a.x, divisor) * (overflows ? 4294967296.0 : 1.0);
    """,
)

# Scaling by these is exact, so it changes no digit of a result that was in range without it.
POWERS_OF_TWO = """
    int exponentOf(float x) {
      return clamp((floatBitsToInt(x) >> 23 & 255) - 127, -126, 126);
    }
    float twoTo(int exponent) {
      return intBitsToFloat((127 + exponent) << 23);
    }
"""

# The state is a fraction and an exponent of two.
_WIDE_PROD = Combiner(
    "prod",
    FLOAT32,
    pair=FLOAT32,
    definitions=lines(
        POWERS_OF_TWO,
        """
        vec2 splitExponent(float x) {
          int exponent = exponentOf(x);
          return vec2(opaque(x * twoTo(-exponent)), exponent);
        }
        """,
    ),
    identity="State(1.0, 0.0)",
    lift="splitExponent(x)",
    combine="splitExponent(a.x * b.x) + State(0.0, a.y + b.y)",
    finish="pk_scaleByPowerOfTwo(a.x, int(clamp(a.y, -300.0, 300.0)))",
)


def _of_squares(name: str, finish: str) -> Combiner:
    """The state is the sum of (x / unit) ** 2, and the largest element's power of two, `unit`."""
    return Combiner(
        name,
        FLOAT32,
        pair=FLOAT32,
        divides=True,
        definitions="""
            float ratio(float unit, float larger) {
              int bits = floatBitsToInt(unit) - floatBitsToInt(larger) + floatBitsToInt(1.0);
              return intBitsToFloat(max(bits, 0));
            }
        """,
        identity="State(0.0, LEAST_NORMAL)",
        lift="""
            int bits = clamp(floatBitsToInt(x) & 0x7f800000, 0x00800000, 0x7e800000);
            float fraction = opaque(x * intBitsToFloat(0x7f000000 - bits));
            return State(fraction * fraction, intBitsToFloat(bits));
        """,
        combine="""
            float unit = max(a.y, b.y), ofA = ratio(a.y, unit), ofB = ratio(b.y, unit);
            return State(a.x * ofA * ofA + b.x * ofB * ofB, unit);
        """,
        finish=finish,
    )


_MEAN_SQUARE = _of_squares("mean_square", "opaque(opaque(safeDivide(a.x, divisor)) * a.y) * a.y")
_ROOT_MEAN_SQUARE = _of_squares(
    "root_mean_square", "opaque(safeSqrt(safeDivide(a.x, divisor))) * a.y"
)

COMBINERS = {
    reduction.SUM: _SUM,
    reduction.PROD: _PROD,
    reduction.MAX: _MAX,
    reduction.MIN: _MIN,
    reduction.NANMAX: _NANMAX,
    reduction.NANMIN: _NANMIN,
    reduction.ARGMAX: _ARGMAX,
    reduction.ARGMIN: _ARGMIN,
    reduction.WIDE_SUM: _WIDE_SUM,
    reduction.WIDE_PROD: _by_dtype(_WIDE_PROD),
    reduction.LOGSUMEXP: _by_dtype(_LOGSUMEXP),
    statistics.MEAN: _by_dtype(_MEAN),
    statistics.MEAN_SQUARE: _by_dtype(_MEAN_SQUARE),
    statistics.ROOT_MEAN_SQUARE: _by_dtype(_ROOT_MEAN_SQUARE),
}


@functools.lru_cache(maxsize=256)
def combiner_for(reducer: reduction.Reducer, dtype: DType) -> Combiner:
    if isinstance(reducer.kernel, Combiner):
        return reducer.kernel
    if dtype in COMBINERS[reducer]:
        return COMBINERS[reducer][dtype]
    from .doubles import in_doubles

    return in_doubles(reducer, is_complex=dtype.kind == "c")
