"""The float product of large matrices, in which the four fragments of a quad work together.

Fetches bound the speed, and a fragment can write only 32 numbers, which share few of them. So each
fragment of a 2 by 2 quad sums its share of the inner axis for the same 8 by 16 block, with half the
fetches for each term. Screen-space derivatives, which subtract neighbouring fragments' values, then
add the shares up, and each fragment writes a quarter of the block.
"""

import functools
from typing import NamedTuple

import numpy as np

from ...backends.info import DeviceInfo
from ...backends.layout import choose_layout
from ...dtypes import FLOAT32, Shape
from ...flags import current_settings
from ...glsl.movement import Movement
from ...glsl.program import Program
from ...glsl.source import function, tidy
from ...graph.node import Node
from ..build import device_info, launch, lowering, move, specialize
from ..tiling import cropped, kept, round_up

BLOCK_ROWS, BLOCK_COLUMNS = 8, 16
UNROLLED_STEPS = 4
_A_FETCHES, _B_FETCHES = BLOCK_ROWS // 4, BLOCK_COLUMNS // 4  # in each step
_ROWS, _GROUPS = range(BLOCK_ROWS), range(_B_FETCHES)

_CORNER = "int corner = (int(gl_FragCoord.x) & 1) + 2 * (int(gl_FragCoord.y) & 1);"


class _Grid(NamedTuple):
    """A texture as quads of 2 by 2 texels, which are fetched twice as fast as four in a row."""

    width: int
    texels: int  # in each layer

    @classmethod
    def holding(cls, quads: int, layers: int = 1) -> "_Grid":
        limit = current_settings().WEBGL_MAX_TEXTURE_SIZE
        size = 16 * quads * layers
        width = choose_layout(size, FLOAT32, device_info(), limit, layers).width
        return cls(width, round_up(4 * quads, 2 * width))

    def own_quad(self) -> str:
        return f"(int(gl_FragCoord.y) >> 1) * {self.width // 2} + (int(gl_FragCoord.x) >> 1)"

    def texel(self, quad: str, corner: str, alignment: int = 1) -> str:
        """Masks tell the compiler which bits are clear, so that it simplifies nearby addresses."""
        half = self.width // 2
        return (
            f"({quad} & {-max(half, alignment)}) << 2 | ({quad} & {(half - 1) & -alignment}) << 1"
            f" | ({corner} & 1) | ({corner} >> 1) * {self.width}"
        )

    def offset(self, quads: int) -> int:
        """From the texel of an aligned quad to that of a later one."""
        pairs, within = divmod(quads, self.width // 2)
        return 2 * self.width * pairs + 2 * within


def _own_total(workers: int) -> str:
    """GLSL that gives each corner of a quad the workers' total of one of four values.

    Where derivatives are coarse, the fourth fragment hears the others but cannot be heard. Browsers
    rewrite derivatives in a way that turns infinities into NaN, so only finite totals are right.
    """
    return tidy(f"""
        vec4 quadTotal(vec4 share, int corner) {{
          vec4 pair = dFdx((corner & 1) == 1 ? share : -share);
          return dFdy(corner >= 2 ? {"pair" if workers == 4 else "share"} : -pair);
        }}

        vec4 ownTotal(int corner, vec4 a, vec4 b, vec4 c, vec4 d) {{
          bvec4 isRight = bvec4((corner & 1) == 1);
          vec4 low = mix(quadTotal(a, corner), quadTotal(b, corner), isRight);
          vec4 high = mix(quadTotal(c, corner), quadTotal(d, corner), isRight);
          return corner < 2 ? low : high;
        }}
    """)


class QuadProbe(Program):
    packed_output = True
    output_shape = (4096,)

    def __init__(self, workers: int) -> None:
        main = f"""
            {_CORNER}
            float digit = opaque(float((1 << (20 - 5 * corner)) + 1));
            vec4 share = vec4(digit, -digit, corner == 1 ? vec2(INFINITY, NAN) : vec2(digit));
            setOutput(ownTotal(corner, share, share, share, share));
        """
        self.user_code = f"{_own_total(workers)}\n\n{function('void main()', main)}"


@functools.lru_cache(maxsize=1)
def count_workers(device: DeviceInfo) -> int:
    """How many fragments' values this device's derivatives add up exactly: 4, 3 or 0."""
    for workers in (4, 3):
        total = sum(2 ** (20 - 5 * corner) + 1 for corner in range(workers))
        found = lowering().probe(specialize(QuadProbe, workers)).reshape(-1, 4)
        if np.all(found[:, :2] == [total, -total]) and not np.isfinite(found[:, 2:]).any():
            return workers
    return 0


class PackPanels(Program):
    """Lays an operand out as (matrix, panel, step, fetch), with a quad of texels for each.

    A panel is `thickness` rows of A or columns of B, and a fetch is four of them. In one step, each
    worker takes one place of the inner axis. Zeros fill up both axes.
    """

    variable_names = ("X",)
    uniforms = {"panels": "int", "steps": "int", "length": "int", "depth": "int"}
    packed_inputs = True
    packed_output = True
    reads_per_element = 4

    def __init__(
        self, grid: _Grid, thickness: int, workers: int, along_depth: bool, is_aligned: bool
    ) -> None:
        self.output_shape = (4 * grid.texels,)
        if along_depth:
            source = "(matrix * length + first) * depth + k"
            texel = f"vec4({', '.join(f'getXFlat(source + {i} * depth)' for i in range(4))})"
        else:
            source = "(matrix * depth + k) * length + first"
            texel = "getXTexel(source >> 2)" if is_aligned else "getXRun(source)"
        shift, fetches = grid.width.bit_length() - 1, thickness // 4
        self.user_code = function(
            "void main()",
            f"""
            int texel = getOutputIndex() >> 2;
            int corner = (texel & 1) + 2 * ((texel >> {shift}) & 1);
            int quad = (texel >> {shift + 1} << {shift - 1}) + ((texel & {grid.width - 1}) >> 1);
            int matrix = quad >> {fetches.bit_length() - 1};
            int k = splitOff(matrix, steps) * {workers} + corner;
            int first = splitOff(matrix, panels) * {thickness} + 4 * (quad & {fetches - 1});
            int source = {source};
            bvec4 isInside = lessThan(first + ivec4(0, 1, 2, 3), ivec4(k < depth ? length : 0));
            setOutput(mix(vec4(0.0), {texel}, isInside));
            """,
        )


class QuadMatMul(Program):
    """Each quad writes a block: its rows go to the tiles, and its columns to the four corners.

    A fragment whose totals are not all finite sums the whole inner axis again by itself.
    """

    variable_names = ("A", "B")
    # The last two are the panels from one matrix to the next, or 0 for an operand that is shared.
    uniforms = dict.fromkeys(("steps", "rowPanels", "columnPanels", "aStack", "bStack"), "int")
    packed_inputs = True
    packed_output = True
    _tiles = BLOCK_ROWS

    def __init__(self, grids: tuple[_Grid, _Grid, _Grid], workers: int) -> None:
        a_grid, b_grid, grid = self._grids = grids
        self.output_shape = (BLOCK_ROWS, 4 * grid.texels)
        first_quads = (
            f"int aQuad = aFirst + {_A_FETCHES} * done, bQuad = bFirst + {_B_FETCHES} * done;"
        )
        shared = [
            first_quads,
            f"int a = {a_grid.texel('aQuad', 'corner', _A_FETCHES * UNROLLED_STEPS)};",
            f"int b = {b_grid.texel('bQuad', 'corner', _B_FETCHES * UNROLLED_STEPS)};",
        ]
        for step in range(UNROLLED_STEPS):
            shared += self._fetch_rows(step)
            for group in _GROUPS:
                shared.append(
                    f"columns = getBTexel(b | {b_grid.offset(_B_FETCHES * step + group)});"
                )
                shared += self._add_products(f"_{group}")
        alone = [
            f"int done = k / {workers}, worker = k - done * {workers};",
            f"{first_quads}\nbQuad += corner;",
            f"int a = {a_grid.texel('aQuad', 'worker')};",
            f"columns = getBTexel({b_grid.texel('bQuad', 'worker')});",
            *self._fetch_rows(0),
            *self._add_products(""),
        ]
        shares = [[f"sum{row}_{group}" for group in _GROUPS] for row in _ROWS]
        totals = [f"sum{row}" for row in _ROWS]
        main = function(
            "void main()",
            f"""
            {_CORNER}
            int matrix = {grid.own_quad()};
            int column = splitOff(matrix, columnPanels), row = splitOff(matrix, rowPanels);
            int aFirst = (matrix * aStack + row) * steps * {_A_FETCHES};
            int bFirst = (matrix * bStack + column) * steps * {_B_FETCHES};
            vec4 rows0, rows1, columns;
            """,
            *(f"vec4 {', '.join(f'{share} = vec4(0.0)' for share in row)};" for row in shares),
            function(f"for (int done = 0; done < steps; done += {UNROLLED_STEPS})", *shared),
            *(f"vec4 sum{row} = ownTotal(corner, {', '.join(shares[row])});" for row in _ROWS),
            f"vec4 overall = {' + '.join(totals)};",
            function(
                "if (any(isnan(overall)) || any(isinf(overall)))",
                f"{' = '.join(totals)} = vec4(0.0);",
                function(f"for (int k = 0; k < steps * {workers}; k++)", *alone),
            ),
            *(f"setOutput({row}, sum{row});" for row in _ROWS),
        )
        self.user_code = f"{_own_total(workers)}\n\n{main}"

    def _fetch_rows(self, step: int) -> list[str]:
        offsets = (self._grids[0].offset(_A_FETCHES * step + i) for i in range(_A_FETCHES))
        return [f"rows{i} = getATexel(a | {offset});" for i, offset in enumerate(offsets)]

    @staticmethod
    def _add_products(suffix: str) -> list[str]:
        return [f"sum{row}{suffix} += rows{row // 4}.{'xyzw'[row % 4]} * columns;" for row in _ROWS]


class UnpackBlocks(Movement):
    """The blocks as a stack of matrices whose rows are whole texels."""

    name = "unpack_blocks"

    def __init__(self, shape: Shape, grid: _Grid) -> None:
        self.output_shape = shape
        panels = -(-shape[1] // BLOCK_ROWS), -(-shape[2] // BLOCK_COLUMNS)
        self.shape_uniforms = {"sizes": shape[1:], "panels": panels, "tileTexels": grid.texels}
        locate = f"""
            int column = splitOff(index, sizes[1]), row = splitOff(index, sizes[0]);
            int quad = (index * panels[0] + (row >> 3)) * panels[1] + (column >> 4);
            int corner = (column >> 2) & 3;
            int source = (row & 7) * tileTexels + ({grid.texel("quad", "corner")});
        """
        self.code = f"{tidy(locate)}\nreturn getXFlat(4 * source + (column & 3));"
        self.packed_code = f"{tidy(locate)}\nreturn getXTexel(source);"


def multiply_in_quads(
    a: Node, b: Node, sizes: Shape, transpose_a: bool, transpose_b: bool, workers: int
) -> Node:
    """`sizes` is (matrices, rows, depth, columns). Each operand holds that many, or one."""
    count, rows, depth, columns = sizes
    steps = round_up(-(-depth // workers), UNROLLED_STEPS)

    def pack(x: Node, length: int, thickness: int, along_depth: bool) -> Node:
        panels = -(-length // thickness)
        grid = _Grid.holding(x.size // (length * depth) * panels * steps * thickness // 4)
        program = specialize(
            PackPanels, grid, thickness, workers, along_depth, along_depth or length % 4 == 0
        )
        uniforms = {"panels": panels, "steps": steps, "length": length, "depth": depth}
        return launch(program, [x], uniforms)

    left = pack(a, rows, BLOCK_ROWS, not transpose_a)
    key = ("panels", b.shape, transpose_b, workers)
    right = kept(b, key, lambda: pack(b, columns, BLOCK_COLUMNS, transpose_b))
    row_panels, column_panels = -(-rows // BLOCK_ROWS), -(-columns // BLOCK_COLUMNS)
    grid = _Grid.holding(count * row_panels * column_panels, BLOCK_ROWS)
    grids = (_Grid.holding(left.size // 16), _Grid.holding(right.size // 16), grid)
    uniforms = {
        "steps": steps,
        "rowPanels": row_panels,
        "columnPanels": column_panels,
        "aStack": row_panels if a.size > rows * depth else 0,
        "bStack": column_panels if b.size > depth * columns else 0,
    }
    program = specialize(QuadMatMul, grids, workers)
    blocks = launch(program, [left, right], uniforms)
    unpack = specialize(UnpackBlocks, (count, rows, round_up(columns, 4)), grid)
    return cropped(move(unpack, [blocks]), (count, rows, columns), rows)
