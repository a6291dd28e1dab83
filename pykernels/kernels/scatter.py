"""Writing to computed places, which a fragment cannot do: so each output gathers instead.

The updates are sorted by index, which gives each output row one segment of them. A long segment
is combined from a tree of partial results over blocks of the sorted updates. Only blocks that lie
wholly inside it are used, so no value, not even a NaN, affects another row.
"""

from ..dtypes import BOOL, FLOAT32, INT32, UINT8, DType, Shape
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..glsl.types import SCALAR_TYPE, TEXEL_TYPE
from ..graph.node import Node
from ..primitives.binary import add
from ..primitives.scatter import combine_segments, row_key, row_keys, scatter, segment_bounds
from ..primitives.sort import sort_keys
from ..primitives.unary import cast
from ..primitives.views import reshape
from .build import launch, lowers, specialize
from .counting import FEW_BINS, sum_few_bins
from .elementwise import define_binary, keeping_nan
from .few_rows import are_few, set_few_rows
from .tuned.scatter import scatter_atomically

_BLOCK = 32
_LONGEST_LOOP = 128

_COMBINE = {"add": "a + b", "multiply": "a * b", "max": "max(a, b)", "min": "min(a, b)"}

define_binary(row_key, int="return uint(a < 0 ? a + b : a);")


class _SegmentProgram(Program):
    """Reads rows of `width` units. A unit is a texel where rows are whole texels."""

    uniforms = {"width": "int"}

    def __init__(self, shape: Shape, dtype: DType, names: tuple[str, ...]) -> None:
        self.output_shape = shape
        self.output_dtype = dtype
        self.variable_names = names
        self.input_dtypes = {n: INT32 if n in ("Order", "Bounds") else dtype for n in names}
        self.packed_inputs = self.packed_output = _lanes(shape[1], dtype) == 4
        self._dtype = dtype
        self._unit = (TEXEL_TYPE if self.packed_output else SCALAR_TYPE)[dtype]
        self._locate = lines(
            f"int row = getOutputIndex(){' >> 2' if self.packed_output else ''};",
            "int column = splitOff(row, width);",
        )

    def _read(self, name: str, row: str) -> str:
        place = f"getOrderFlat({row})" if name == "Updates" else row
        value = f"get{name}{'Texel' if self.packed_output else 'Flat'}({place} * width + column)"
        if name != "Updates" or "Weights" not in self.variable_names:
            return value
        product = "complexMultiply({}, {})" if self._dtype.kind == "c" else "{} * {}"
        return product.format(f"getWeightsFlat({row})", value)

    def _write_code(self, combine: str, *main: str) -> None:
        self.user_code = function("void main()", self._locate, *main)
        if combine == "set":
            return
        value = _COMBINE[combine]
        if self._dtype.kind == "f" and combine in ("max", "min"):
            value = keeping_nan(value, "a", "b")
        elif self._dtype.kind == "c" and combine == "multiply":
            value = "complexMultiply(a, b)"
        signature = f"{self._unit} combine({self._unit} a, {self._unit} b)"
        self.user_code = f"{function(signature, f'return {value};')}\n\n{self.user_code}"


class CombineBlocks(_SegmentProgram):
    """One level of the tree, from the sorted updates or from the level below."""

    def __init__(self, shape: Shape, dtype: DType, combine: str, names: tuple[str, ...]) -> None:
        super().__init__(shape, dtype, names)
        source = self.variable_names[0]
        self._write_code(
            combine,
            f"""
            int first = row * {_BLOCK};
            {self._unit} total = {self._read(source, "first")};
            for (int i = 1; i < {_BLOCK}; i++) {{
              total = combine(total, {self._read(source, "(first + i)")});
            }}
            setOutput(total);
            """,
        )


class CombineSegments(_SegmentProgram):
    """Each level supplies the ragged ends of a segment, and leaves whole blocks to the next."""

    def __init__(
        self, shape: Shape, dtype: DType, combine: str, names: tuple[str, ...], levels: int
    ) -> None:
        sources = ("Updates", *(f"Level{level + 1}" for level in range(levels)))
        super().__init__(shape, dtype, ("Base", "Bounds", *names, *sources[1:]))
        start = f"""
            int start = getBoundsFlat(row), end = getBoundsFlat(row + 1);
            {self._unit} total = {self._read("Base", "row")};
        """
        if combine == "set":
            last = self._read("Updates", "end - 1")
            self._write_code(combine, start, f"setOutput(start < end ? {last} : total);")
            return

        def take(source: str, row: str) -> str:
            return f"total = combine(total, {self._read(source, row)});"

        ends = (
            f"""
            for (; start < end && (start & {_BLOCK - 1}) != 0; start++) {{
              {take(source, "start")}
            }}
            for (; start < end && (end & {_BLOCK - 1}) != 0; end--) {{
              {take(source, "(end - 1)")}
            }}
            start >>= {_BLOCK.bit_length() - 1};
            end >>= {_BLOCK.bit_length() - 1};
            """
            for source in sources[:-1]
        )
        rest = f"for (; start < end; start++) {take(sources[-1], 'start')}"
        self._write_code(combine, start, *ends, rest, "setOutput(total);")


def _lanes(columns: int, dtype: DType) -> int:
    return 4 if columns % 4 == 0 and dtype.itemsize <= 4 else 1


@lowers(combine_segments)
def combine_in_tree(
    base: Node, updates: Node, order: Node, bounds: Node, *weights: Node, combine: str
) -> Node:
    """If there are weights, each multiplies the update at its place in the order."""
    given, names = [updates, order, *weights], ("Updates", "Order", "Weights")[: 2 + len(weights)]
    dtype, columns = base.dtype, base.shape[1]
    uniforms = {"width": columns // _lanes(columns, dtype)}
    levels: list[Node] = []
    rows = order.size
    while rows > _LONGEST_LOOP and combine != "set":
        rows //= _BLOCK
        program = specialize(
            CombineBlocks, (rows, columns), dtype, combine, ("Below",) if levels else names
        )
        levels.append(launch(program, levels[-1:] or given, uniforms))
    program = specialize(CombineSegments, base.shape, dtype, combine, names, len(levels))
    return launch(program, [base, bounds, *given, *levels], uniforms)


@lowers(scatter)
def _scatter(base: Node, indices: Node, updates: Node, *, combine: str) -> Node:
    if base.dtype == BOOL and combine != "set":
        combine = {"add": "max", "multiply": "min"}.get(combine, combine)
        return cast(
            scatter(cast(base, UINT8), indices, cast(updates, UINT8), combine=combine), BOOL
        )
    rows = base.shape[0]
    keys = row_keys(indices, rows)
    if combine == "add" and base.size == rows <= FEW_BINS and base.dtype in (FLOAT32, INT32):
        line = (1, keys.size)
        sums = sum_few_bins(reshape(keys, shape=line), reshape(updates, shape=line), rows)
        return add(base, reshape(sums, shape=base.shape))
    if combine == "set" and are_few(base, keys.size):
        return set_few_rows(base, keys, updates)
    if result := scatter_atomically(base, keys, updates, combine):
        return result
    keys, order = sort_keys(keys, k=keys.size, with_positions=True)
    return combine_segments(base, updates, order, segment_bounds(keys, rows), combine=combine)
