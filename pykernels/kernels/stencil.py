"""Sums, extremes and ranks of windows. Taps are flat offsets, so one shader serves every rank."""

import math
from collections.abc import Callable, Hashable, Sequence

from ..dtypes import INT32, WIDE, DType, Shape
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..glsl.storage import wrapped
from ..glsl.types import SCALAR_TYPE, TEXEL_TYPE
from ..graph.node import Node
from ..primitives.sort import from_keys, to_keys
from ..primitives.stencil import inner_shape, last_offset, window_extreme, window_rank, window_sum
from ..primitives.strides import contiguous_strides, merge_axes
from ..primitives.views import reshape, strided_read
from .build import launch, lowers, specialize
from .elementwise import keeping_nan
from .networks import sorting_network

_MOST_AXES = 8
_MOST_TAPS_IN_REGISTERS = 32
_FLOATS_IN_A_PART = 64  # a long sum in one piece would lose digits


class Stencil(Program):
    """Finds the first `corner` of its window. Its rows are the result's, in whole texels.

    A `Value` holds the results of four neighbouring windows, or of one if they have 64 bits.
    """

    variable_names: Sequence[str] = ("X", "Offsets", "Weights")
    uniforms = {
        **dict.fromkeys(("axes", "taps", "lastOffset"), "int"),
        **dict.fromkeys(("sizes", "strides"), f"int[{_MOST_AXES}]"),
    }

    def __init__(self, shape: Shape, dtype: DType, steps: int, *body: str) -> None:
        self.output_shape, self.output_dtype, self.steps_per_element = shape, dtype, steps
        self.input_dtypes = {"X": dtype, "Offsets": INT32, "Weights": dtype}
        self.packed_output = dtype not in WIDE
        types, form = (TEXEL_TYPE, "Run") if self.packed_output else (SCALAR_TYPE, "Flat")
        main = function(
            "void main()",
            """
            int row = getOutputIndex(), corner = splitOff(row, outShape[1]);
            for (int axis = axes - 1; axis >= 0; axis--) {
              corner += splitOff(row, sizes[axis]) * strides[axis];
            }
            """,
            *body,
        )
        self.user_code = lines(
            f"#define Value {types[dtype]}",
            function("Value read(int index)", f"return getX{form}(index);"),
            main,
        )


class WindowSum(Stencil):
    def __init__(self, shape: Shape, dtype: DType, taps: int, terms: str) -> None:
        opposite = "read(corner + lastOffset - offset)"
        partner = {"even": f" + {opposite}", "odd": f" - {opposite}"}.get(terms, "")
        add = f"part += (read(corner + offset){partner}) * weight;"
        length = "taps" if dtype in WIDE else _FLOATS_IN_A_PART
        body = f"""
            Value total = Value(0.0);
            for (int first = 0; first < taps; first += {length}) {{
              Value part = Value(0.0);
              for (int tap = first; tap < min(first + {length}, taps); tap++) {{
                int offset = getOffsetsFlat(tap);
                float weight = getWeightsFlat(tap);
                {f"if (isnan(weight) || weight != 0.0) {add}" if terms == "nonzero" else add}
              }}
              total += part;
            }}
            setOutput(total);
        """
        super().__init__(shape, dtype, taps, body)


class WindowExtreme(Stencil):
    def __init__(self, shape: Shape, dtype: DType, taps: int, pick: str, has_heights: bool) -> None:
        def value(tap: str) -> str:
            read = f"read(corner + getOffsetsFlat({tap}))"
            return wrapped(f"({read} + getWeightsFlat({tap}))", dtype) if has_heights else read

        better = f"{pick}(best, next)"
        body = f"""
            Value best = {value("0")};
            for (int tap = 1; tap < taps; tap++) {{
              Value next = {value("tap")};
              best = {keeping_nan(better, "best", "next") if dtype.kind == "f" else better};
            }}
            setOutput(best);
        """
        super().__init__(shape, dtype, taps, body)
        self.variable_names = self.variable_names[: 2 + has_heights]


class RankBySorting(Stencil):
    """A sorting network, from which the driver drops all that does not bear on the one rank."""

    variable_names = ("X", "Offsets")

    def __init__(self, shape: Shape, dtype: DType, taps: int, rank: int) -> None:
        reads = (f"Value v{k} = read(corner + getOffsetsFlat({k}));" for k in range(taps))
        exchanges = (
            f"low = min(v{a}, v{b}); v{b} = max(v{a}, v{b}); v{a} = low;"
            for a, b in sorting_network(taps)
        )
        body = *reads, "Value low;", *exchanges, f"setOutput(v{rank});"
        super().__init__(shape, dtype, taps, *body)


class RankByCounting(Stencil):
    """Builds the greatest key that has at most `rank` others below it, two bits at a time."""

    variable_names = ("X", "Offsets")
    uniforms = Stencil.uniforms | {"rank": "int", "bits": "int"}

    def __init__(self, shape: Shape, dtype: DType, steps: int) -> None:
        counts, below, within = "ivec4", "lessThan(key, {})", "lessThanEqual({}, ivec4(rank))"
        if dtype in WIDE:
            counts, below, within = "int", "key < {}", "{} <= rank"
        names = ("one", "two", "three")
        count = (f"{n}Count += {counts}({below.format(n)});" for n in names)
        digit = " + ".join(f"{counts}({within.format(f'{n}Count')})" for n in names)
        find_digit = function(
            "for (int shift = bits - 2; shift >= 0; shift -= 2)",
            "Value unit = Value(1) << shift, one = found + unit, two = one + unit;",
            "Value three = two + unit;",
            *(f"{counts} {n}Count = {counts}(0);" for n in names),
            function(
                "for (int tap = 0; tap < taps; tap++)",
                "Value key = read(corner + getOffsetsFlat(tap));",
                *count,
            ),
            f"found += Value({digit}) << shift;",
        )
        body = "Value found = Value(0);", find_digit, "setOutput(found);"
        super().__init__(shape, dtype, steps, *body)


def _slide(
    kind: Callable[..., Stencil],
    inputs: list[Node],
    reach: Shape,
    *arguments: Hashable,
    **uniforms: int,
) -> Node:
    x, offsets = inputs[:2]
    shape = inner_shape(x.shape, reach)
    sizes, strides = merge_axes(shape, contiguous_strides(x.shape))
    width = 1
    if strides[-1] == 1:
        sizes, strides, width = sizes[:-1], strides[:-1], sizes[-1]
    rows, pitch = math.prod(sizes), width if x.dtype in WIDE else width + -width % 4
    unused = (0,) * (_MOST_AXES - len(sizes))
    geometry = {
        "axes": len(sizes),
        "sizes": sizes + unused,
        "strides": strides + unused,
        "taps": offsets.size,
        "lastOffset": last_offset(x.shape, reach),
    }
    program = specialize(kind, (rows, pitch), x.dtype, *arguments)
    result = launch(program, inputs, geometry | uniforms)
    kept = strided_read(result, shape=(rows, width), strides=(pitch, 1), offset=0)
    return reshape(kept, shape=shape)


@lowers(window_sum)
def _sum(x: Node, offsets: Node, weights: Node, *, reach: Shape, terms: str) -> Node:
    return _slide(WindowSum, [x, offsets, weights], reach, offsets.size, terms)


@lowers(window_extreme)
def _extreme(x: Node, offsets: Node, *heights: Node, reach: Shape, is_max: bool) -> Node:
    pick = "max" if is_max else "min"
    return _slide(WindowExtreme, [x, offsets, *heights], reach, offsets.size, pick, bool(heights))


@lowers(window_rank)
def _rank(x: Node, offsets: Node, *, reach: Shape, rank: int) -> Node:
    keys, taps = to_keys(x), offsets.size
    if taps <= _MOST_TAPS_IN_REGISTERS and keys.dtype not in WIDE:
        found = _slide(RankBySorting, [keys, offsets], reach, taps, rank)
    else:
        bits = 8 * (x if x.dtype.kind == "u" else keys).dtype.itemsize
        found = _slide(RankByCounting, [keys, offsets], reach, taps * bits, rank=rank, bits=bits)
    return from_keys(found, x.dtype)
