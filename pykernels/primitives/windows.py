"""The geometry of windows that slide over a (batch, *axes, channels) array."""

import functools
import math
from typing import NamedTuple, TypeAlias

from ..dtypes import Shape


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
