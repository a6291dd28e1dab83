"""Stockham's FFT in doubles, where arithmetic in software takes longer than any fetch.

The data lies as in `stockham`, but each pass multiplies its results by the twiddles that the next
one needs, from a table. So a result of radix 4 takes one sum of four and one product.
"""

import math

from ...dtypes import COMPLEX128
from ...glsl.program import Program
from ...glsl.source import function, lines, sections
from ...graph.node import Node
from ...primitives.views import reshape
from ..build import launch, specialize
from ..partial_sums import steps_per_term
from .fixed_point import FIXED_POINT
from .roots import DOUBLE_ROOT_OF_UNITY
from .stockham import prime_factors

_HELPERS = """
    // z * i ** quarters
    dvec2 turned(dvec2 z, int quarters) {
      z = (quarters & 1) != 0 ? dvec2(-z.y, z.x) : z;
      return (quarters & 2) != 0 ? -z : z;
    }

    // z * exp(2 pi i direction phase / points). No turn is no product, which keeps an infinity.
    dvec2 twiddled(dvec2 z, int phase) {
      int quarters = phase, within = splitOff(quarters, RootsSize);
      dvec2 root = getRootsFlat(within);
      dvec2 product = timesRoot(z, dvec2(root.x, direction < 0 ? -root.y : root.y));
      return turned(within == 0 ? z : product, direction * quarters);
    }
"""
_LOCATE = """
    int batch = getOutputIndex();
    int column = splitOff(batch, columns), frequency = splitOff(batch, outputRows);
    int turns = frequency, row = splitOff(turns, inputPeriod);
    bool isMirrored = row >= inputRows;
    row = isMirrored ? inputPeriod - row : row;
    turns = isMirrored ? radix - 1 - turns : turns;
    int first = (batch * inputRows + row) * radix * columns + column;
"""
_SUMS = {
    2: "dvec2 sum = getXFlat(first) + turned(getXFlat(first + columns), 2 * turns);",
    4: """
        dvec2 a = getXFlat(first), b = turned(getXFlat(first + columns), direction * turns);
        dvec2 c = turned(getXFlat(first + 2 * columns), 2 * turns);
        dvec2 d = turned(getXFlat(first + 3 * columns), -direction * turns);
        dvec2 sum = dvec2(sumOfFour(a.x, b.x, c.x, d.x), sumOfFour(a.y, b.y, c.y, d.y));
    """,
    None: """
        dvec2 sum = getXFlat(first);
        for (int j = 1; j < radix; j++) {
          sum += twiddled(getXFlat(first + j * columns), j * turns % radix * (points / radix));
        }
    """,
}
_FOR_THE_NEXT_PASS = """
    splitOff(column, nextColumns);
    setOutput(twiddled(sum, column * frequency * phaseStep));
"""


class Roots(Program):
    """Element t is exp(2 pi i t / points)."""

    output_dtype = COMPLEX128
    uniforms = {"points": "int"}
    user_code = lines(
        DOUBLE_ROOT_OF_UNITY,
        function("void main()", "setOutput(rootOfUnity(getOutputIndex(), points));"),
    )

    def __init__(self, size: int) -> None:
        self.output_shape = (size,)


class DoubleStockhamPass(Program):
    """A `radix` of None is any odd one. Roots holds a whole turn, or its first quarter."""

    variable_names = ("X", "Roots")
    input_dtypes = dict.fromkeys(variable_names, COMPLEX128)
    output_dtype = COMPLEX128
    uniforms = {
        **dict.fromkeys(("columns", "inputRows", "inputPeriod", "outputRows", "direction"), "int"),
        **dict.fromkeys(("points", "radix", "nextColumns", "phaseStep"), "int"),
        "scale": "double",
    }

    def __init__(self, size: int, radix: int | None, is_last: bool) -> None:
        self.output_shape = (size,)
        self.steps_per_element = steps_per_term(COMPLEX128) * (2 if radix else 16)
        main = function(
            "void main()",
            _LOCATE,
            _SUMS[radix],
            "sum.y = isMirrored ? -sum.y : sum.y;",
            "setOutput(sum * scale);" if is_last else _FOR_THE_NEXT_PASS,
        )
        self.user_code = sections(FIXED_POINT, _HELPERS, main)


def _radices(length: int) -> list[int]:
    primes = prime_factors(length)
    fours, twos = divmod(primes.count(2), 2)
    return [prime for prime in primes if prime > 2] + [2] * twos + [4] * fours or [1]


def stockham_in_doubles(x: Node, axis: int, kept: int, direction: int, scale: float) -> Node:
    """The first `kept` frequencies of float64 or complex128 data. `direction` is -1 or 1."""
    before, length, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
    batch, inner, is_real = math.prod(before), math.prod(after), x.dtype.kind == "f"
    table = specialize(Roots, length if length % 4 else length // 4)
    roots, radices = launch(table, [], {"points": length}), _radices(length)
    period = rows = 1
    for radix, following in zip(radices, [*radices[1:], 1], strict=True):
        uniforms = {"inputRows": rows, "inputPeriod": period, "radix": radix, "points": length}
        period *= radix
        columns, is_last = length // period * inner, period == length
        rows = kept if is_last else period // 2 + 1 if is_real else period
        uniforms |= {"columns": columns, "outputRows": rows, "direction": direction}
        uniforms |= {
            "nextColumns": columns // following,
            "phaseStep": length // period // following,
        }
        size, even = batch * rows * columns, None if radix % 2 else radix
        program = specialize(DoubleStockhamPass, size, even, is_last)
        x = launch(program, [reshape(x, shape=(x.size,)), roots], {**uniforms, "scale": scale})
    return reshape(x, shape=(*before, kept, *after))
