"""Operations on images of shape (batch, height, width, channels)."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from ..dtypes import INT32, UINT8, Shape
from ..graph.node import Node
from .batching import Call, along_first_axis, define_batching
from .binary import add, multiply, remainder
from .comparison import clip, equal, less, select
from .concat import concatenate
from .convolution import convolve
from .core import Result, constant, define_gradient, define_gradient_by_position, primitive
from .gather import take
from .pad import pad_with_constant
from .reduction import SUM, reduce
from .scatter import scatter
from .sequences import integer_sequence
from .strides import contiguous_strides
from .unary import cast
from .views import broadcast, flip, move_axis, narrow, reshape, strided_read
from .windows import Slide

# What of the input and the output is aligned: their outer edges, the centres of their corner
# pixels, or (as in TensorFlow 1) the centres of their first pixels.
Alignment: TypeAlias = Literal["edges", "corners", "origin"]

MAX_SIDE = 2**21  # up to here, a float estimate of a position is off by less than a pixel
MAX_TAPS = 2**14  # bounds one element's loop


@primitive()
def resize(x: Node, *, size: Shape, method: str, alignment: Alignment) -> Result:
    """`bilinear` takes floats, and `nearest` any dtype."""
    return (x.shape[0], *size, x.shape[3]), x.dtype


@primitive()
def resize_gradient(dy: Node, *, size: Shape, method: str, alignment: Alignment) -> Result:
    """The transpose of resizing an image of `size` to the size of `dy`."""
    return (dy.shape[0], *size, dy.shape[3]), dy.dtype


define_gradient(resize, lambda dy, y, x, size, **how: resize_gradient(dy, size=x.shape[1:3], **how))
define_gradient(resize_gradient, lambda dy, y, x, size, **how: resize(dy, size=x.shape[1:3], **how))


class Sampler(NamedTuple):
    """How the pixels of a grid are taken from images: within boxes, or through matrices."""

    method: str
    edges: str | None = None  # for matrices: what lies beyond the image

    @property
    def taps(self) -> int:
        return 1 if self.method == "nearest" else 4


@primitive()
def sample(x: Node, fill: Node, *places: Node, sampler: Sampler, grid: Shape) -> Result:
    """`grid` is (count, height, width), and `fill` has a value for each channel."""
    return (*grid, x.shape[3]), x.dtype


def warp(x: Node, matrices: Node, fill: Node, *, size: Shape, method: str, mode: str) -> Node:
    """`matrices` has one row, or one for each image, of 6, 8 or 9 entries."""
    return sample(x, fill, matrices, sampler=Sampler(method, mode), grid=(x.shape[0], *size))


def crop_and_resize(
    x: Node, boxes: Node, indices: Node, fill: Node, *, size: Shape, method: str
) -> Node:
    return sample(x, fill, boxes, indices, sampler=Sampler(method), grid=(indices.size, *size))


@primitive()
def sample_taps(
    *places: Node, sampler: Sampler, shape: Shape, grid: Shape, part: Literal["pixels", "shares"]
) -> Result:
    """For each neighbour of each sample: its pixel's number, or its share in the blend.

    The images have `shape`. The fill counts as one more pixel, after the last.
    """
    return (*grid, sampler.taps), INT32 if part == "pixels" else places[0].dtype


@primitive()
def warp_position_gradient(corners: Node, *places: Node, sampler: Sampler, shape: Shape) -> Result:
    """For each bilinear sample, the slope of the blend of its four corners in each parameter."""
    return (*corners.shape[:3], places[0].shape[1]), corners.dtype


def _sample_gradient(
    position: int,
    dy: Node,
    y: Node,
    x: Node,
    fill: Node,
    *places: Node,
    sampler: Sampler,
    grid: Shape,
) -> Node | None:
    channels = x.shape[3]
    pixels = sample_taps(*places, sampler=sampler, shape=x.shape, grid=grid, part="pixels")
    dy = reshape(dy, shape=(*grid, 1, channels))
    if position > 1:
        if sampler.method == "nearest":
            return None
        table = concatenate(
            reshape(x, shape=(x.size // channels, channels)),
            reshape(fill, shape=(1, channels)),
            axis=0,
        )
        corners = reduce(multiply(take(table, pixels, 0), dy), reducer=SUM, axes=(4,))
        slopes = warp_position_gradient(corners, *places, sampler=sampler, shape=x.shape)
        rows, parameters = places[0].shape  # one row may be shared by all images
        slopes = reshape(slopes, shape=(rows, slopes.size // places[0].size, parameters))
        return reduce(slopes, reducer=SUM, axes=(1,))
    parts = broadcast(dy, shape=(*pixels.shape, channels))
    if sampler.taps > 1:
        shares = sample_taps(*places, sampler=sampler, shape=x.shape, grid=grid, part="shares")
        parts = multiply(parts, reshape(shares, shape=(*shares.shape, 1)))
    count = x.size // channels
    sums = scatter(
        constant(0, (count + 1, channels), dy.dtype),
        reshape(pixels, shape=(pixels.size,)),
        reshape(parts, shape=(pixels.size, channels)),
        combine="add",
    )
    if position == 0:
        return reshape(narrow(sums, 0, 0, count), shape=x.shape)
    return reshape(narrow(sums, 0, count, 1), shape=fill.shape)


def _corners_gradient(
    position: int, dy: Node, y: Node, corners: Node, *places: Node, **how: Any
) -> Node:
    """The slopes are linear in the corners, so each corner's share is that of a lone 1."""
    if position:
        raise NotImplementedError("the places of a warp or a crop have no second derivative")
    shares = []
    for corner in range(corners.shape[3]):
        lone = cast(equal(integer_sequence(size=corners.shape[3]), corner), corners.dtype)
        slopes = warp_position_gradient(broadcast(lone, shape=corners.shape), *places, **how)
        shares.append(reduce(multiply(slopes, dy), reducer=SUM, axes=(3,), keepdims=True))
    return concatenate(*shares, axis=3)


define_gradient_by_position(sample, _sample_gradient)
define_gradient_by_position(warp_position_gradient, _corners_gradient)


@primitive()
def filter_channels(x: Node, *kernels: Node) -> Result:
    """Correlates each channel with each 2-D kernel in turn, wherever that lies wholly inside.

    Only the first kernel may have several columns.
    """
    batch, height, width, channels = x.shape
    down, across = _reach(kernels)
    return (batch, height - down, width - across, channels), x.dtype


def _reach(kernels: Sequence[Node]) -> Shape:
    return tuple(sum(kernel.shape[axis] - 1 for kernel in kernels) for axis in (0, 1))


def _filter_gradient(position: int, dy: Node, y: Node, x: Node, *kernels: Node) -> Node:
    if position == 0:
        paddings = tuple((reach, reach) for reach in (0, *_reach(kernels), 0))
        padded = pad_with_constant(dy, constant(0, (), dy.dtype), paddings=paddings)
        return filter_channels(padded, *(flip(flip(kernel, 0), 1) for kernel in kernels))
    if others := (*kernels[: position - 1], *kernels[position:]):
        x = filter_channels(x, *others)
    strides, shape = contiguous_strides(x.shape), (*kernels[position - 1].shape, *dy.shape)
    windows = strided_read(x, shape=shape, strides=(*strides[1:3], *strides), offset=0)
    return reduce(multiply(windows, dy), reducer=SUM, axes=(2, 3, 4, 5))


define_gradient_by_position(filter_channels, _filter_gradient)


@primitive("gain", "alpha")
def to_rgba(x: Node, *, gain: float, alpha: float) -> Result:
    """Bytes from float32 of (height, width, 1, 3 or 4). `alpha` serves images that have none."""
    return (*x.shape[:2], 4), UINT8


def _places_of_all(call: Call, places: Sequence[Node], images: int) -> list[Node]:
    """For the samples of every example in turn. They are the call's last inputs."""
    first, (count, *_) = len(call.mapped) - len(places), call.node.shape
    if len(places) == 2:
        boxes, indices = call.stacked(*places, first=first)
        indices = clip(select(less(indices, 0), add(indices, images), indices), 0, images - 1)
        indices = add(indices, call.numbers(images, 1))
        return [reshape(boxes, shape=(indices.size, 4)), reshape(indices, shape=(indices.size,))]
    if not call.mapped[first] and places[0].shape[0] == 1:
        return list(places)
    entries = places[0].shape[-1]
    matrices = broadcast(places[0], shape=(call.size, count, entries))
    return [reshape(matrices, shape=(call.size * count, entries))]


def _sample_each(
    call: Call, x: Node, fill: Node, *places: Node, sampler: Sampler, grid: Shape
) -> Node:
    where, (x,) = _places_of_all(call, places, x.shape[-4]), call.folded(x)

    def sampled(images: Node, beyond: Node) -> Node:
        result = sample(
            images, beyond, *where, sampler=sampler, grid=(call.size * grid[0], *grid[1:])
        )
        return reshape(result, shape=(call.size, *call.node.shape))

    if not call.mapped[1]:
        return sampled(x, fill)
    zeros, ones = (constant(each, x.shape[-1:], x.dtype) for each in (0, 1))
    inside, share = sampled(x, zeros), sampled(constant(0, x.shape, x.dtype), ones)
    fills = reshape(fill, shape=(call.size, 1, 1, 1, fill.size // call.size))
    return add(inside, multiply(share, select(equal(share, 0), 0, fills)))


def _taps_of_each(call: Call, *places: Node, shape: Shape, grid: Shape, **how: Any) -> Node:
    where, count = _places_of_all(call, places, shape[0]), math.prod(shape[:3])
    shape, grid = ((call.size * each[0], *each[1:]) for each in (shape, grid))
    taps = sample_taps(*where, shape=shape, grid=grid, **how)
    if how["part"] == "shares":
        return taps
    return select(equal(taps, call.size * count), count, remainder(taps, count))


def _slopes_of_each(
    call: Call, corners: Node, *places: Node, sampler: Sampler, shape: Shape
) -> Node:
    inputs = *call.folded(corners), *_places_of_all(call, places, shape[0])
    return warp_position_gradient(
        *inputs, sampler=sampler, shape=(call.size * shape[0], *shape[1:])
    )


def _filter_each(call: Call, x: Node, *kernels: Node) -> Node:
    """Kernels that differ make a depthwise convolution, with the batch among the channels."""
    if not any(call.mapped[1:]):
        return filter_channels(*call.folded(x), *kernels)
    x, *stacks = call.stacked(x, *kernels)
    channels, x = x.shape[-1], move_axis(x, 0, 3)
    x = reshape(x, shape=(*x.shape[:3], call.size * channels))
    for stack in stacks:
        window = stack.shape[1:]
        filters = reshape(move_axis(stack, 0, 2), shape=(*window, call.size, 1))
        filters = broadcast(filters, shape=(*window, call.size, channels))
        slides = tuple(
            Slide(n, k, 1, 1, 0, n - k + 1) for n, k in zip(x.shape[1:3], window, strict=True)
        )
        filters = reshape(cast(filters, x.dtype), shape=(*window, 1, x.shape[3]))
        x = convolve(x, filters, slides=slides, groups=x.shape[3])
    return move_axis(reshape(x, shape=(*x.shape[:3], call.size, channels)), 3, 0)


define_batching(along_first_axis, resize, resize_gradient, to_rgba)
define_batching(_sample_each, sample)
define_batching(_taps_of_each, sample_taps)
define_batching(_slopes_of_each, warp_position_gradient)
define_batching(_filter_each, filter_channels)
