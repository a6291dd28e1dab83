"""Running totals in linear work.

The axis is cut into short blocks. Their totals are scanned in turn, and each output then combines
the total of the blocks before its own with the few elements of its block that precede it.
"""

import math

from ...compiler.lexer import rename
from ...dtypes import COMPLEX64, Shape
from ...flags import current_settings
from ...glsl.program import Program
from ...glsl.source import function, lines
from ...glsl.strided import choose_lanes
from ...glsl.types import TEXEL_TYPE
from ...graph.node import Node
from ...primitives.reduction import Reducer, scan
from ...primitives.views import flip
from ..build import launch, lowers, reinterpret, specialize
from .programs import ReduceColumns, ReduceElements, ReduceRows, ReduceUnalignedColumns
from .reducers import Combiner, combiner_for

# Writing a texel takes as long as about eight fetches, so that many cost a large array nothing.
# A small one takes longer blocks, within this budget of fetches, and so fewer passes.
_MIN_STEPS, _MAX_STEPS = 8, 64
_FETCH_BUDGET = 2**20

_LOCATE_COLUMN = "int index = getOutputIndex(), row = index, column = splitOff(row, inner);"


class _Scan(Program):
    """`Totals` holds the running totals of the whole blocks, of which a row has `blocks`."""

    variable_names = ("X", "Totals")
    uniforms = dict.fromkeys(("count", "inner", "block", "blocks", "skipOwn"), "int")

    def _define(self, reducer: Combiner, shape: Shape, main: str) -> None:
        self.output_shape = shape
        self.output_dtype = reducer.dtype
        self.input_dtypes = dict.fromkeys(self.variable_names, reducer.dtype)
        parts = [reducer.declare()]
        if self.packed_output:
            lanes = ", ".join(f"combine(a.{lane}, b.{lane})" for lane in "xyzw")
            parts.append(f"#define Lanes {TEXEL_TYPE[reducer.dtype]}")
            parts.append(function("Lanes combine(Lanes a, Lanes b)", f"return Lanes({lanes});"))
        self.user_code = "\n\n".join([*parts, function("void main()", main)])


class ScanRows(_Scan):
    """Along the last axis, four elements at a time. A texel may run on into the next rows."""

    packed_inputs = True
    packed_output = True

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        main = """
            int index = getOutputIndex(), row = index, position = splitOff(row, count);
            int before = position, start = index - splitOff(before, block);
            Lanes totals = Lanes(IDENTITY);
            for (int first = start & ~3; first < index; first += 4) {
              Lanes x = getXTexel(first >> 2);
              totals = combine(totals, Lanes(first >= start ? x.x : IDENTITY,
                first + 1 >= start ? x.y : IDENTITY, first + 2 >= start ? x.z : IDENTITY, x.w));
            }
            State carried = getTotalsFlat(row * blocks + before - 1);
            carried = before > 0 ? carried : IDENTITY;

            Lanes x = getXTexel(index >> 2), up, to;
            int left = count - position;
            up.x = combine(combine(totals.x, totals.y), combine(totals.z, totals.w));
            to.x = combine(up.x, x.x);
            up.y = left == 1 ? IDENTITY : to.x;
            to.y = combine(up.y, x.y);
            up.z = left == 2 ? IDENTITY : to.y;
            to.z = combine(up.z, x.z);
            up.w = left == 3 ? IDENTITY : to.z;
            to.w = combine(up.w, x.w);
            Lanes earlier = Lanes(carried, left > 1 ? carried : IDENTITY,
              left > 2 ? carried : IDENTITY, left > 3 ? carried : IDENTITY);
            setOutput(combine(earlier, skipOwn == 1 ? up : to));
        """
        self._define(reducer, shape, main)


class ScanElements(_Scan):
    """Along any axis, one element at a time."""

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        main = lines(
            _LOCATE_COLUMN, _total_above("State", "Flat({})", "inner"), "setOutput(total);"
        )
        self._define(reducer, shape, main)


class ScanColumns(_Scan):
    """The same for four elements at a time, where a step along the axis is whole texels."""

    packed_inputs = True
    packed_output = True

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        total = _total_above("Lanes", "Texel(({}) >> 2)", "inner")
        self._define(reducer, shape, lines(_LOCATE_COLUMN, total, "setOutput(total);"))


class ScanUnalignedColumns(_Scan):
    """The same where a texel's last lanes may lie one step further. `Totals` has padded rows."""

    packed_inputs = True
    packed_output = True

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        each_step = function(
            "for (int step = 0; column > -4; step++, column -= inner)",
            "int row = firstRow + step;",
            _total_above("Lanes", "Run({})", "((inner + 3) & ~3)"),
            "bvec4 isOwn = greaterThanEqual(column + ivec4(0, 1, 2, 3), ivec4(0));",
            f"result = {rename(choose_lanes('isOwn', 'total', 'result'), {'T4': 'Lanes'})};",
        )
        main = lines(
            "int index = getOutputIndex(), firstRow = index, column = splitOff(firstRow, inner);",
            "Lanes result = Lanes(IDENTITY);",
            each_step,
            "setOutput(result);",
        )
        self._define(reducer, shape, main)


def _total_above(value: str, getter: str, width: str) -> str:
    """Statements that declare the `total` at `index`, which is in `row` and `column`."""
    return f"""
        int before = splitOff(row, count), within = splitOff(before, block);
        int carried = (row * blocks + before - 1) * {width} + column;
        {value} total = {value}(IDENTITY);
        for (int back = within; back >= skipOwn; back--) {{
          total = combine(total, getX{getter.format("index - back * inner")});
        }}
        total = before > 0 ? combine(getTotals{getter.format("carried")}, total) : total;
    """


_BLOCK_TOTALS: dict[type[Program], type[Program]] = {
    ScanRows: ReduceRows,
    ScanColumns: ReduceColumns,
    ScanUnalignedColumns: ReduceUnalignedColumns,
    ScanElements: ReduceElements,
}


@lowers(scan)
def _lower(x: Node, *, reducer: Reducer, axis: int, exclusive: bool, reverse: bool) -> Node:
    combiner = combiner_for(reducer, x.dtype)
    if reverse:
        return flip(_scan(flip(x, axis), combiner, axis, exclusive), axis)
    return _scan(x, combiner, axis, exclusive)


def _choose_kind(count: int, inner: int, may_pack: bool) -> type[Program]:
    if may_pack and inner == 1 and count > 2:
        return ScanRows
    if may_pack and inner > 3:
        return ScanUnalignedColumns if inner % 4 else ScanColumns
    return ScanElements


def _scan(x: Node, reducer: Combiner, axis: int, exclusive: bool) -> Node:
    count, inner = x.shape[axis], math.prod(x.shape[axis + 1 :])
    kind = _choose_kind(count, inner, current_settings().WEBGL_PACK and x.dtype != COMPLEX64)
    fetches_per_step = x.size // 4 if kind.packed_output else x.size
    steps = min(max(_FETCH_BUDGET // max(fetches_per_step, 1), _MIN_STEPS), _MAX_STEPS)
    block = (4 if kind is ScanRows else 1) << (steps.bit_length() - 1)

    # A single block uses no totals. An alias in their place keeps the shader the same.
    totals, blocks = reinterpret(x, shape=x.shape, dtype=x.dtype), 0
    if count > block:
        outer, blocks = x.size // (count * inner), count // block
        width = inner + -inner % 4 if kind is ScanUnalignedColumns else inner
        program = specialize(_BLOCK_TOTALS[kind], reducer, (outer, blocks, width), True, True, True)
        sizes = {"count": block, "parts": 1, "inner": inner}
        totals = launch(program, [x], sizes | {"group": blocks, "gap": count % block * inner})
        if blocks > 1:
            totals = _scan(totals, reducer, 1, False)
    sizes = {"count": count, "inner": inner, "block": block, "blocks": blocks}
    program = specialize(kind, reducer, x.shape)
    return launch(program, [x, totals], sizes | {"skipOwn": int(exclusive)})
