"""An order of elements for kernels whose loops run longer at some places than at others.

A GPU runs a patch of neighbouring fragments until the slowest is done. In C order a patch holds
pieces from all over a picture. Here each 8 by 8 texels hold one block of it, and a movement then
puts the elements in order.
"""

import math
from typing import NamedTuple

from ..dtypes import Shape
from ..glsl.movement import Movement
from ..glsl.source import tidy
from .translator.translation import Translation

_SIDE = 8  # texels
_ABREAST = 32  # blocks in the usual width of a texture
# With less work than this, the movement costs more than it saves.
_LEAST_PASSES, _LEAST_ELEMENTS, _LEAST_SIDE = 32, 2**15, 64
_MOST_ELEMENTS = 2**22  # past it, a texture may be wider


class Blocks(NamedTuple):
    """The last axis of `grid` gives the columns, and the others the rows."""

    grid: Shape
    lanes: int  # that each element takes: 1 or 4

    @property
    def columns(self) -> int:
        """In one block."""
        return 4 * _SIDE // self.lanes

    @property
    def sizes(self) -> Shape:
        """Rows, columns, and blocks across them."""
        return math.prod(self.grid[:-1]), self.grid[-1], -(-self.grid[-1] // self.columns)

    @property
    def stored_shape(self) -> Shape:
        rows, _, across = self.sizes
        count = -(-rows // _SIDE) * across
        return -(-count // _ABREAST), _SIDE, _ABREAST, 4 * _SIDE

    @property
    def uniform_types(self) -> dict[str, str]:
        return {"pk_blocks": "ivec3", "pk_grid": f"int[{len(self.grid)}]"}

    @property
    def uniforms(self) -> dict[str, Shape]:
        return {"pk_blocks": self.sizes, "pk_grid": self.grid}

    def locate(self) -> str:
        """Statements that find this fragment's `element`, and how many are `left` in its row."""
        return tidy(f"""
            int place = getOutputIndex(), block = (place >> 13 << 5) + ((place >> 5) & 31);
            int column = splitOff(block, pk_blocks.z) * {self.columns};
            column += (place & 31) >> {self.lanes // 2};
            int row = block * {_SIDE} + ((place >> 10) & 7), left = pk_blocks.y - column;
            if (row >= pk_blocks.x || left <= 0) return;
            int element = row * pk_blocks.y + column;
        """)


def choose_blocks(translation: Translation, grid: Shape) -> Blocks | None:
    """None where C order is as good."""
    if translation.uneven_passes < _LEAST_PASSES or len(grid) < 2:
        return None
    blocks = Blocks(grid, 4 if any(result.width > 1 for result in translation.results) else 1)
    rows, columns, _ = blocks.sizes
    is_in_patches = _ABREAST * blocks.columns % columns == 0  # rows lie under one another already
    is_large = min(rows, columns) >= _LEAST_SIDE and rows * columns >= _LEAST_ELEMENTS
    fits = math.prod(blocks.stored_shape) <= 4 * _MOST_ELEMENTS
    return blocks if is_large and fits and not is_in_patches else None


class Unblock(Movement):
    """The first `width` lanes of each element, in C order."""

    name = "unblock"

    def __init__(self, blocks: Blocks, width: int) -> None:
        self.output_shape = blocks.grid if width == 1 else (*blocks.grid, width)
        self.shape_uniforms = {"sizes": blocks.sizes}
        self.code = f"""
            int lane = {f"splitOff(index, {width})" if width > 1 else 0};
            int column = splitOff(index, sizes[1]) * {blocks.lanes} + lane;
            int block = (index >> 3) * sizes[2] + (column >> 5);
            int row = (block >> 5 << 3) + (index & 7);
            return getXFlat((row << 10) + ((block & 31) << 5) + (column & 31));
        """
