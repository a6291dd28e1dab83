"""What heavy kernels share: how many tiles they may write, and operands that are quick to fetch."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from ..dtypes import Shape
from ..flags import current_settings
from ..glsl.group import RESHAPE, Alias, Snippet
from ..glsl.movement import Movement
from ..glsl.program import ProgramSpec
from ..graph.build import lazy, move, specialize
from ..graph.node import Node
from ..webgl.device import get_device
from ..webgl.layout import Layout

_MOST_TILES = 8
_KEPT_PER_NODE = 2  # a weight and its transpose


class TileLimits(NamedTuple):
    """Hashable, so that a kernel can cache its choice of tiles by shapes and limits."""

    tiles: int
    texture_size: int

    def allows(self, size: int, tiles: int) -> bool:
        """Whether `size` elements can be written as that many tiles, each within one layer."""
        return tiles == 1 or (tiles <= self.tiles and size <= 4 * tiles * self.texture_size**2)


def tile_limits() -> TileLimits:
    device = get_device().info
    size = device.max_texture_size
    flag = current_settings().WEBGL_MAX_TEXTURE_SIZE
    return TileLimits(min(device.max_render_targets, _MOST_TILES), min(size, flag or size))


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
    return move(specialize(Untile, x.shape), [x]) if _may_be_tiled(x) else x


def _may_be_tiled(x: Node) -> bool:
    """Whether `x` is stored in layers, or could be computed in the draw of a tiled program."""
    seen, pending = {x}, [(x, True)]
    while pending:
        node, shares_texture = pending.pop()
        operation = node.operation
        if node.buffers:
            if shares_texture and node.buffers[0].layout.layers > 1:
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
    """`x` from a texture, even for a program that lets its other inputs fuse into its fetches."""
    return x if x.buffers else lazy(Alias(0), (x,), x.shape, x.dtype)


def is_uploaded(x: Node) -> bool:
    return isinstance(_before_reshapes(x).operation, Layout)


def _before_reshapes(x: Node) -> Node:
    while x.operation is RESHAPE and x.inputs:
        (x,) = x.inputs
    return x


def kept(x: Node, key: Hashable, repack: Callable[[], Node]) -> Node:
    """`repack()`, a rearrangement of `x` that `key` identifies.

    Uploaded data is likely to be weights, so its copy is kept for as long as it lives itself.
    """
    if not is_uploaded(x):
        return repack()
    x = _before_reshapes(x)
    if x.derived is None:
        x.derived = {}
    key = (key, current_settings())
    if key not in x.derived:
        if len(x.derived) == _KEPT_PER_NODE:
            del x.derived[next(iter(x.derived))]
        x.derived[key] = repack()
    return x.derived[key]
