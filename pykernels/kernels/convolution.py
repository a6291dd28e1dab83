"""Chooses how to convolve."""

import functools
import math

from ..dtypes import FLOAT32, FLOAT64
from ..glsl.program import ProgramSpec
from ..graph.node import Node
from ..primitives.convolution import convolve, convolve_transposed
from ..primitives.core import constant
from ..primitives.matmul import matmul
from ..primitives.pad import pad_with_constant
from ..primitives.views import reshape, strided_read
from ..primitives.windows import Slide, Slides, shape_after
from ..symbols.sizes import is_multiple, typical
from . import filter_gradient  # noqa: F401 (it lowers its primitive)
from .build import device_info, launch, lowers, specialize
from .convolution_program import Convolution, ConvolutionProgram, without_padded_channels
from .depthwise_program import DepthwiseProgram
from .partial_sums import BUSY_FRAGMENTS, assemble, count_parts
from .tiling import TileLimits, kept, single_layer, tile_limits
from .tuned.convolution import convolve_in_blocks, suits_windows

_RUNS = (1, 2, 4, 7, 8)  # each is another shader; 7 divides the widths of most image networks
# In fetches: writing a tiled texel and putting it back in order, and the draw that does it.
_UNTILING_COST = 14
_DRAW_COST = 500_000
_MOST_DEPTHWISE_TAPS = 16  # past that, sharing the input pays for a second draw
_FETCHES_WORTH_A_PART = 256


@lowers(convolve)
def _forwards(x: Node, filters: Node, *, slides: Slides, groups: int) -> Node:
    return _convolve(x, filters, slides, groups, is_transposed=False)


@lowers(convolve_transposed)
def _transposed(x: Node, filters: Node, *, slides: Slides, groups: int) -> Node:
    if any(slide.stride > 1 for slide in slides):
        return _convolve(x, filters, slides, groups, is_transposed=True)
    # Forwards, neighbours share their fetches.
    taps = math.prod(filters.shape[:-2])
    tap_size = math.prod(filters.shape[-2:])
    reversed_taps = strided_read(
        filters, shape=(taps, tap_size), strides=(-tap_size, 1), offset=(taps - 1) * tap_size
    )
    mirrored = tuple(
        s._replace(size=s.windows, windows=s.size, before=s.span - 1 - s.before) for s in slides
    )
    flipped = reshape(reversed_taps, shape=filters.shape)
    return _convolve(x, flipped, mirrored, groups, is_transposed=False)


def _convolve(x: Node, filters: Node, slides: Slides, groups: int, *, is_transposed: bool) -> Node:
    in_channels, out_channels = filters.shape[-2:]
    shape = shape_after(x.shape[0], slides, out_channels, is_transposed)
    if all(s.window == s.stride == 1 and s.before == s.after == 0 for s in slides):
        pixels = math.prod(shape[:-1])
        if groups == 1:
            return matmul(x, reshape(filters, shape=filters.shape[-2:]))
        slides = (Slide(pixels, 1, 1, 1, 0, pixels),)
        x = reshape(x, shape=(1, pixels, x.shape[-1]))
        filters = reshape(filters, shape=(1, in_channels, out_channels))
    if x.dtype is FLOAT64:
        from .double_convolution import convolve_doubles

        return reshape(convolve_doubles(x, filters, slides, groups, is_transposed), shape=shape)
    if groups == 1 and not is_transposed and suits_windows(x, slides, out_channels):
        return reshape(convolve_in_blocks(x, filters, slides), shape=shape)
    task = Convolution(
        x.shape[0], slides, groups, in_channels, out_channels // groups, is_transposed
    )
    x, filters = _padded_operands(task, x, filters)
    program = _choose_program(task, tile_limits())
    result = launch(program, [x, single_layer(filters)])
    if program.name == ConvolutionProgram.__name__:
        rows = math.prod(result.shape[2:-2])
        channels = task.padded_outputs
        row_length = math.prod(shape[:-1]) // rows * channels
        result = assemble(result, rows, row_length, task.phases * channels)
    return without_padded_channels(task, result, shape)


@functools.lru_cache(maxsize=1024)
def _choose_program(task: Convolution, limits: TileLimits) -> ProgramSpec:
    """The run of pixels that needs the fewest fetches, among those that the device allows."""
    steps = math.prod(task.steps) * task.quads
    if task.is_depthwise and not task.is_transposed and task.taps <= _MOST_DEPTHWISE_TAPS:
        return specialize(DepthwiseProgram, task, _depthwise_tiles(task, limits))
    choices = []
    for run in _RUNS:
        fragments = math.prod(task.plane_shape(run)) // 4
        fetches = len(task.offsets(run)) + task.unrolled_taps * task.filter_rows
        parts = count_parts(fragments, steps, -(-_FETCHES_WORTH_A_PART // fetches))
        cost = typical(fragments) * steps * fetches
        if run > 1:
            cost += typical(fragments) * parts * run * _UNTILING_COST + _DRAW_COST
        if limits.allows(4 * fragments * parts * run, run):
            choices.append((cost, run, parts))
    return specialize(ConvolutionProgram, task, *min(choices)[1:])


def _depthwise_tiles(task: Convolution, limits: TileLimits) -> int:
    shape = task.plane_shape(1)
    rows, size = math.prod(shape[:-2]), math.prod(shape)
    busy = BUSY_FRAGMENTS[device_info().backend]
    for tiles in reversed(_RUNS):
        if (
            is_multiple(rows, tiles)
            and typical(size) >= 4 * tiles * busy
            and limits.allows(size, tiles)
        ):
            return tiles
    return 1


def _padded_operands(task: Convolution, x: Node, filters: Node) -> list[Node]:
    """Channels padded with zeros, so that no texel holds parts of two groups or two pixels."""
    groups = task.padded_groups
    missing_rows = -task.in_channels % 4 if task.quads > 1 else 0

    def pad_filters() -> Node:
        paddings = (*[(0, 0)] * len(task.slides), (0, missing_rows), (0, 0))
        rows = pad_with_constant(filters, constant(0, (), FLOAT32), paddings=paddings)
        return _pad_groups(rows, groups)

    is_whole = not missing_rows and task.padded_outputs == filters.shape[-1]
    return [
        x if task.has_lone_channels else _pad_groups(x, groups),
        filters if is_whole else kept(filters, ("convolve", filters.shape, groups), pad_filters),
    ]


def _pad_groups(x: Node, groups: int) -> Node:
    channels = x.shape[-1] // groups
    if channels % 4 == 0:
        return x
    rows = reshape(x, shape=(x.size // channels, channels))
    rows = pad_with_constant(rows, constant(0, (), FLOAT32), paddings=((0, 0), (0, -channels % 4)))
    return reshape(rows, shape=(*x.shape[:-1], groups * rows.shape[1]))
