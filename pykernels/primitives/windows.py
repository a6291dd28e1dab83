"""The geometry of windows that slide over a (batch, *axes, channels) array."""

import functools
import math
from typing import Any, NamedTuple, TypeAlias

from ..dtypes import Shape
from ..graph.node import Node
from .batching import Call
from .views import move_axis, reshape


class Slide(NamedTuple):
    """Along one axis, tap k of window i lies at `i * stride + k * dilation - before`."""

    size: int
    window: int
    stride: int
    dilation: int
    before: int
    windows: int

    @property
    def span(self) -> int:
        return (self.window - 1) * self.dilation + 1

    @property
    def after(self) -> int:
        """How far the last window reaches past the end."""
        return (self.windows - 1) * self.stride + self.span - self.before - self.size

    def steps(self, backwards: bool) -> int:
        return -(-self.span // self.stride) if backwards else self.window


Slides: TypeAlias = tuple[Slide, ...]


@functools.lru_cache(maxsize=1024)
def shape_after(batch: int, slides: Slides, channels: int, backwards: bool = False) -> Shape:
    return (batch, *(slide.size if backwards else slide.windows for slide in slides), channels)


def count_taps(slides: Slides) -> int:
    return math.prod(slide.window for slide in slides)


def as_more_channels(call: Call, *inputs: Node, **changes: Any) -> Node:
    """A batching rule for windows whose weights differ: each example gets channels of its own."""
    moved = (move_axis(x, 0, x.ndim - 2) for x in call.stacked(*inputs))
    joined = (reshape(x, shape=(*x.shape[:-2], call.size * x.shape[-1])) for x in moved)
    *pixels, channels = call.node.shape
    result = call.again(*joined, shape=(*pixels, call.size * channels), **changes)
    return move_axis(reshape(result, shape=(*pixels, call.size, channels)), len(pixels), 0)


def as_more_images(call: Call, x: Node, *weights: Node, **changes: Any) -> Node:
    """The same for an input and its weights. Only if those differ do the changes apply."""
    if any(call.mapped[1:]):
        return as_more_channels(call, x, *weights, **changes)
    count, *rest = call.node.shape
    return call.again(*call.folded(x), *weights, shape=(call.size * count, *rest))
