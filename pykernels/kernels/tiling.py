"""What heavy kernels share: how many tiles they may write, and operands that are quick to fetch."""

import math
from collections.abc import Callable, Hashable
from typing import NamedTuple

from ..backends.layout import Layout
from ..dtypes import Shape
from ..flags import current_settings
from ..glsl.group import RESHAPE, Alias, Snippet, beneath_reshapes
from ..glsl.movement import Movement
from ..glsl.program import ProgramSpec
from ..graph.node import Node
from ..primitives.views import strided_read
from ..symbols.sizes import is_always
from .build import device_info, lowering, move, reinterpret, specialize

_MOST_TILES = 8
UPLOADED = (("is_uploaded", True),)  # the attributes of such a leaf


class TileLimits(NamedTuple):
    """Hashable, so that a kernel can cache its choice of tiles by shapes and limits."""

    tiles: int
    layer_size: int  # the most elements in a texture's layer, or in a buffer
    has_layers: bool  # whether each tile takes a layer of its own

    def allows(self, size: int, tiles: int) -> bool:
        """Whether `size` elements can be written as that many tiles."""
        room = self.layer_size * (tiles if self.has_layers else 1)
        return tiles == 1 or (tiles <= self.tiles and size <= room)


def tile_limits() -> TileLimits:
    device = device_info()
    if device.max_buffer_bytes is not None:
        return TileLimits(_MOST_TILES, device.max_buffer_bytes // 4, has_layers=False)
    side = min(device.max_texture_size, current_settings().WEBGL_MAX_TEXTURE_SIZE or math.inf)
    return TileLimits(min(device.max_render_targets, _MOST_TILES), 4 * int(side) ** 2, True)


def set_sums(tiles: int) -> str:
    """GLSL that writes `sum0`, `sum1`, ... to their tiles."""
    if tiles == 1:
        return "setOutput(sum0);"
    return "\n".join(f"setOutput({tile}, sum{tile});" for tile in range(tiles))


class Untile(Movement):
    """Changes nothing. Being a movement, it cannot join the tiled draw that comes before it."""

    name = "untile"
    code = "return getXFlat(index);"
    packed_code = "return getXTexel(texel);"
    cost = 1

    def __init__(self, shape: Shape) -> None:
        self.output_shape = shape


def single_layer(x: Node) -> Node:
    """`x` for a program that fetches each element many times: tiles add a tenth to each fetch."""
    is_tiled = tile_limits().has_layers and _may_be_tiled(x)
    return move(specialize(Untile, x.shape), [x]) if is_tiled else x


def _may_be_tiled(x: Node) -> bool:
    """Whether `x` is stored in layers, or could be computed in the draw of a tiled program."""
    seen, pending = {x}, [(x, True)]
    while pending:
        node, shares_texture = pending.pop()
        operation = node.operation
        if isinstance(operation, Layout):
            if shares_texture and operation.layers > 1:
                return True
        elif isinstance(operation, ProgramSpec):
            if operation.tiles > 1:
                return True
        elif operation is RESHAPE or isinstance(operation, Snippet | Alias):
            shares_texture = shares_texture and not isinstance(operation, Snippet)
            pending += [(source, shares_texture) for source in node.inputs if source not in seen]
            seen.update(node.inputs)
    return False


def stored(x: Node) -> Node:
    """`x` from memory, even for a program that lets its other inputs fuse into its fetches."""
    return x if isinstance(x.operation, Layout) else reinterpret(x, shape=x.shape, dtype=x.dtype)


def is_uploaded(x: Node) -> bool:
    return beneath_reshapes(x).attributes == UPLOADED


def kept(x: Node, key: Hashable, repack: Callable[[], Node]) -> Node:
    """`repack()`, a rearrangement of `x` that `key` identifies.

    Uploaded data is likely to be weights, so its copy is kept for as long as it lives itself.
    """
    if not is_uploaded(x):
        return repack()
    known, place = lowering().kept, (beneath_reshapes(x), (key, current_settings()))
    if place not in known:
        known[place] = stored(repack())
    return known[place]


def round_up(size: int, step: int) -> int:
    return -(-size // step) * step


def cropped(x: Node, shape: Shape, padded_rows: int) -> Node:
    """A stack of matrices without the rows that were added, and the columns that filled a texel."""
    if is_always(x.size, math.prod(shape)):
        return x
    pitch = round_up(shape[2], 4)
    return strided_read(x, shape=shape, strides=(padded_rows * pitch, pitch, 1), offset=0)
