"""Running totals in linear work.

The axis is cut into short blocks. Their totals are scanned in turn, and each output then combines
the total of the blocks before its own with the few elements of its block that precede it.

Rounding must not move a total against the element that it takes in: adding 0 changes nothing, and
adding more never lowers it. Within a block that holds, since every program takes the elements one
by one, in order. `joined` makes each block end exactly where the next begins.
"""

import math

from ...compiler.lexer import rename
from ...dtypes import Shape
from ...flags import current_settings
from ...glsl.program import Program
from ...glsl.source import function, lines, sections
from ...glsl.strided import choose_lanes
from ...glsl.types import TEXEL_TYPE
from ...graph.node import Node
from ...primitives.reduction import WIDE_PROD, Reducer, scan
from ...primitives.views import flip
from ...symbols.sizes import is_multiple, largest
from ..build import launch, lowers, reinterpret, specialize
from .products import running_products
from .programs import BLOCK_STEPS
from .reducers import Combiner, combiner_for

# Writing a texel takes as long as about eight fetches, so that many cost a large array nothing.
# A small one takes longer blocks, within this budget of fetches, and so fewer passes.
_MIN_STEPS, _MAX_STEPS = 8, 64
_FETCH_BUDGET = 2**20

_LOCATE_COLUMN = "int index = getOutputIndex(), row = index, column = splitOff(row, inner);"

_BOUNDED = """
    // A total that is `after` at the block's end, and keeps to its own side of that elsewhere.
    float bounded(float total, float after, bool isBelow, bool isAtEnd) {
      float kept = isBelow ? min(total, after) : max(total, after);
      kept = isAtEnd ? after : kept;
      return any(isnan(vec2(total, after))) ? total : kept;
    }
"""
# From the `total` of `before` and `within`. The block's own total is `whole`.
_JOINED = {
    ("sum", "f"): "bounded(total, after, within < whole, within == whole)",
    ("prod", "f"): "bounded(total, after, (within < whole) != (before < 0.0), within == whole)",
    ("sum", "c"): """State(
        bounded(total.x, after.x, within.x < whole.x, within.x == whole.x),
        bounded(total.y, after.y, within.y < whole.y, within.y == whole.y))""",
    ("prod", "c"): "within == whole && !any(isnan(vec4(total, after))) ? after : total",
}


class _InBlocks(Program):
    """A row has `blocks` blocks before its last, each of `block` elements."""

    variable_names: tuple[str, ...] = ("X",)
    uniforms = dict.fromkeys(("count", "inner", "block", "blocks"), "int")

    def _define(self, reducer: Combiner, shape: Shape, main: str) -> None:
        self.output_shape = shape
        self.output_dtype = reducer.dtype
        self.input_dtypes = dict.fromkeys(self.variable_names, reducer.dtype)
        lanes = f"#define Lanes {TEXEL_TYPE[reducer.dtype]}" * self.packed_inputs
        helpers = self._helpers(reducer)
        self.user_code = sections(reducer.declare(), lanes, *helpers, function("void main()", main))

    def _helpers(self, reducer: Combiner) -> list[str]:
        # Hidden, or a compiler might regroup the steps, and differently in each program.
        step = "opaque(combine(a, b))" if reducer.dtype.kind in "fc" else "combine(a, b)"
        return self._on_states_and_lanes("append", ("a", "b"), f"return {step};")

    def _on_states_and_lanes(self, name: str, parameters: tuple[str, ...], body: str) -> list[str]:
        def signature(type: str) -> str:
            return f"{type} {name}({', '.join(f'{type} {each}' for each in parameters)})"

        calls = (f"{name}({', '.join(f'{each}.{k}' for each in parameters)})" for k in "xyzw")
        on_lanes = function(signature("Lanes"), "return Lanes(\n  {});".format(",\n  ".join(calls)))
        return [function(signature("State"), body), *[on_lanes] * self.packed_inputs]


class RowTotals(_InBlocks):
    """Along the last axis. A row's blocks start with the texel that holds its first element."""

    packed_inputs = True

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        steps = (_append_texel(f"(first + {4 * step})") for step in range(BLOCK_STEPS))
        main = lines(
            """
            int row = getOutputIndex(), before = splitOff(row, blocks);
            int start = row * count, first = (start & ~3) + before * block;
            State total = IDENTITY;
            Lanes x;
            bvec4 isOwn;
            """,
            function(
                f"for (int end = first + block; first < end; first += {4 * BLOCK_STEPS})", *steps
            ),
            "setOutput(total);",
        )
        self._define(reducer, shape, main)


def _append_texel(first: str) -> str:
    """Takes into `total` those of the four elements from `first` that lie in the row."""
    return lines(
        f"x = getXTexel({first} >> 2);",
        f"isOwn = lessThan(uvec4({first} - start + ivec4(0, 1, 2, 3)), uvec4(count));",
        *(f"total = append(total, isOwn.{lane} ? x.{lane} : IDENTITY);" for lane in "xyzw"),
    )


class ElementTotals(_InBlocks):
    """Along any axis, one element at a time."""

    _value, _getter = "State", "Flat({})"

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        places = (self._getter.format(f"index + {step} * inner") for step in range(BLOCK_STEPS))
        main = lines(
            f"""
            int row = getOutputIndex(), column = splitOff(row, outShape[2]);
            int before = splitOff(row, blocks);
            int index = (row * count + before * block) * inner + column;
            {self._value} total = {self._value}(IDENTITY);
            """,
            function(
                f"for (int left = block; left > 0; left -= {BLOCK_STEPS})",
                *(f"total = append(total, getX{place});" for place in places),
                f"index += {BLOCK_STEPS} * inner;",
            ),
            "setOutput(total);",
        )
        self._define(reducer, shape, main)


class ColumnTotals(ElementTotals):
    """The same for four elements at a time, where a step along the axis is whole texels."""

    packed_inputs = True
    packed_output = True
    _value, _getter = "Lanes", "Texel(({}) >> 2)"


class UnalignedColumnTotals(ColumnTotals):
    """The same where it is not. The output's rows are padded to whole texels."""

    _getter = "Run({})"


class _Scan(_InBlocks):
    """`Totals` holds each block's own total, and `Running` the scan of those."""

    variable_names = ("X", "Totals", "Running")
    uniforms = _InBlocks.uniforms | {"skipOwn": "int"}

    def _helpers(self, reducer: Combiner) -> list[str]:
        result = _JOINED.get((reducer.name, reducer.dtype.kind), "total")
        body = f"State total = append(before, within);\nreturn {result};"
        return [
            *super()._helpers(reducer),
            _BOUNDED * ("bounded" in result),
            *self._on_states_and_lanes("joined", ("before", "within", "whole", "after"), body),
        ]


class ScanRows(_Scan):
    """Along the last axis, four elements at a time. A texel may run on into the next row."""

    packed_inputs = True
    packed_output = True

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        main = lines(
            """
            int index = getOutputIndex(), row = index, position = splitOff(row, count);
            int start = index - position, before = index - (start & ~3);
            int first = index - splitOff(before, block);
            State total = IDENTITY;
            Lanes x;
            bvec4 isOwn;
            """,
            function("for (; first < index; first += 4)", _append_texel("first")),
            """
            x = getXTexel(index >> 2);
            Lanes up, to;
            int left = count - position;
            up.x = total;
            to.x = append(up.x, x.x);
            up.y = left == 1 ? IDENTITY : to.x;
            to.y = append(up.y, x.y);
            up.z = left == 2 ? IDENTITY : to.y;
            to.z = append(up.z, x.z);
            up.w = left == 3 ? IDENTITY : to.z;
            to.w = append(up.w, x.w);
            Lanes within = skipOwn == 1 ? up : to;
            int own = row * blocks + before;
            """,
            _join("Lanes(get{}Flat({}))", "Lanes", "1"),
            """
            setOutput(Lanes(running.x, left > 1 ? running.y : within.y,
              left > 2 ? running.z : within.z, left > 3 ? running.w : within.w));
            """,
        )
        self._define(reducer, shape, main)


class ScanElements(_Scan):
    """Along any axis, one element at a time."""

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        running = _running_down("get{}Flat({})", "State", "inner")
        self._define(reducer, shape, lines(_LOCATE_COLUMN, running, "setOutput(running);"))


class ScanColumns(_Scan):
    """The same for four elements at a time, where a step along the axis is whole texels."""

    packed_inputs = True
    packed_output = True

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        running = _running_down("get{}Texel(({}) >> 2)", "Lanes", "inner")
        self._define(reducer, shape, lines(_LOCATE_COLUMN, running, "setOutput(running);"))


class ScanUnalignedColumns(_Scan):
    """The same where a texel's last lanes may lie one step further. `Totals` has padded rows."""

    packed_inputs = True
    packed_output = True

    def __init__(self, reducer: Combiner, shape: Shape) -> None:
        each_step = function(
            "for (int step = 0; column > -4; step++, column -= inner)",
            "int row = firstRow + step;",
            _running_down("get{}Run({})", "Lanes", "((inner + 3) & ~3)"),
            "bvec4 isOwn = greaterThanEqual(column + ivec4(0, 1, 2, 3), ivec4(0));",
            f"result = {rename(choose_lanes('isOwn', 'running', 'result'), {'T4': 'Lanes'})};",
        )
        main = lines(
            "int index = getOutputIndex(), firstRow = index, column = splitOff(firstRow, inner);",
            "Lanes result = Lanes(IDENTITY);",
            each_step,
            "setOutput(result);",
        )
        self._define(reducer, shape, main)


def _running_down(read: str, value: str, width: str) -> str:
    """Statements that declare the `running` total at `index`, which is in `row` and `column`."""
    return lines(
        f"""
        int before = splitOff(row, count), back = splitOff(before, block);
        {value} within = {value}(IDENTITY);
        for (; back >= skipOwn; back--) {{
          within = append(within, {read.format("X", "index - back * inner")});
        }}
        int own = (row * blocks + before) * {width} + column;
        """,
        _join(read, value, width),
    )


def _join(read: str, value: str, width: str) -> str:
    """The same from the total `within` a block, which is at `own` and has others `before` it."""
    return f"""
        {value} carried = {read.format("Running", f"own - {width}")};
        {value} whole = {read.format("Totals", "own")};
        {value} after = {read.format("Running", "own")};
        carried = before > 0 ? carried : {value}(IDENTITY);
        {value} running = joined(carried, within, whole, after), last = append(carried, within);
        running = before < blocks ? running : last;
    """


_BLOCK_TOTALS: dict[type[Program], type[Program]] = {
    ScanRows: RowTotals,
    ScanColumns: ColumnTotals,
    ScanUnalignedColumns: UnalignedColumnTotals,
    ScanElements: ElementTotals,
}


@lowers(scan)
def _lower(x: Node, *, reducer: Reducer, axis: int, exclusive: bool, reverse: bool) -> Node:
    if reverse:
        return flip(scan(flip(x, axis), reducer=reducer, axis=axis, exclusive=exclusive), axis)
    if reducer is WIDE_PROD:
        return running_products(x, axis, exclusive=exclusive)
    return _scan(x, combiner_for(reducer, x.dtype), axis, exclusive)


def _choose_kind(count: int, inner: int, may_pack: bool) -> type[Program]:
    if may_pack and inner == 1 and count > 2:
        return ScanRows
    if may_pack and inner > 3:
        return ScanColumns if is_multiple(inner, 4) else ScanUnalignedColumns
    return ScanElements


def _scan(x: Node, reducer: Combiner, axis: int, exclusive: bool) -> Node:
    outer, count, inner = math.prod(x.shape[:axis]), x.shape[axis], math.prod(x.shape[axis + 1 :])
    kind = _choose_kind(count, inner, current_settings().WEBGL_PACK and x.dtype.itemsize <= 4)
    fetches_per_step = x.size // 4 if kind.packed_output else x.size
    steps = min(max(_FETCH_BUDGET // max(largest(fetches_per_step), 1), _MIN_STEPS), _MAX_STEPS)
    block = (4 if kind is ScanRows else 1) << (steps.bit_length() - 1)
    lanes_before_row = 3 if kind is ScanRows and outer > 1 and not is_multiple(count, 4) else 0
    blocks = max(lanes_before_row + largest(count) - 1, 0) // block
    sizes = {"count": count, "inner": inner, "block": block, "blocks": blocks}

    totals = x  # a single block uses none
    if blocks:
        width = inner + -inner % 4 if kind is ScanUnalignedColumns else inner
        program = specialize(_BLOCK_TOTALS[kind], reducer, (outer, blocks, width))
        totals = launch(program, [x], sizes)
    # Aliases keep the inputs apart, and so the shader the same.
    running = _scan(totals, reducer, 1, False) if blocks > 1 else _alias(totals)
    inputs = [x, totals if blocks else _alias(x), running]
    return launch(specialize(kind, reducer, x.shape), inputs, sizes | {"skipOwn": int(exclusive)})


def _alias(x: Node) -> Node:
    return reinterpret(x, shape=x.shape, dtype=x.dtype)
