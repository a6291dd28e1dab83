"""TensorFlow.js's ways to describe sliding windows and the order of axes."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from ..dtypes import Shape
from ..graph.node import Node
from ..ops.nn.windows import Pairs, PerAxis, centred, per_axis, to_padding
from ..primitives.views import transpose
from ..primitives.windows import Slide, Slides

_ROUNDINGS: dict[str | None, Callable[[float], int]] = {
    None: math.trunc,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda value: math.floor(value + 0.5),
}


class Frame:
    """Checks one kernel's arrays and attributes, and moves their channels to the end."""

    def __init__(self, kernel: str, rank: int, data_format: str | None = None) -> None:
        axes = "DHW"[-rank:]
        if data_format not in (None, f"N{axes}C", f"NC{axes}"):
            raise ValueError(
                f"{kernel}: dataFormat is 'N{axes}C' or 'NC{axes}', not {data_format!r}"
            )
        self.kernel = kernel
        self._rank = rank
        self._channels_first = data_format == f"NC{axes}"
        spatial = range(2, rank + 2)
        self._order = (0, *spatial, 1) if self._channels_first else (0, 1, *spatial)

    def check_rank(self, name: str, shape: Sequence[int]) -> Shape:
        if len(shape) != self._rank + 2:
            raise ValueError(
                f"{self.kernel}: {name} must have rank {self._rank + 2}, but is {tuple(shape)}"
            )
        return tuple(shape)

    def check_shape(self, name: str, actual: Shape, expected: Shape) -> None:
        if actual != expected:
            raise ValueError(
                f"{self.kernel}: with channels last, {name} must be {expected}, not {actual}"
            )

    def shape(self, name: str, shape: Sequence[int]) -> Shape:
        shape = self.check_rank(name, shape)
        return tuple(shape[axis] for axis in self._order)

    def enter(self, name: str, x: Node) -> Node:
        self.check_rank(name, x.shape)
        return transpose(x, self._order) if self._channels_first else x

    def leave(self, x: Node) -> Node:
        return transpose(x, (0, x.ndim - 1, *range(1, x.ndim - 1))) if self._channels_first else x

    def slides(
        self,
        shape: Shape,
        window: PerAxis,
        strides: PerAxis,
        dilations: PerAxis,
        pad: Any,
        rounding: str | None = None,
    ) -> Slides:
        """`shape` has its channels last. A window that does not fit gives an empty result."""
        kernel, rank = self.kernel, self._rank
        if rounding not in _ROUNDINGS:
            raise ValueError(
                f"{kernel}: dimRoundingMode is 'floor', 'round' or 'ceil', not {rounding!r}"
            )
        return _fit_slides(
            shape[1:-1],
            per_axis(kernel, "window", window, rank),
            per_axis(kernel, "stride", strides, rank),
            per_axis(kernel, "dilation", dilations, rank),
            to_padding(kernel, self._spatial_pad(pad), rank),
            rounding,
        )

    def _spatial_pad(self, pad: Any) -> Any:
        if not isinstance(pad, list | tuple):
            return pad
        if len(pad) != self._rank + 2:
            raise ValueError(
                f"{self.kernel}: explicit padding has a pair for each of {self._rank + 2} axes, "
                f"but is {pad!r}"
            )
        return [pad[axis] for axis in self._order[1:-1]]  # TensorFlow.js reads only these pairs


@functools.lru_cache(maxsize=1024)
def _fit_slides(
    sizes: Shape,
    window: Shape,
    stride: Shape,
    dilation: Shape,
    pairs: str | Pairs,
    rounding: str | None,
) -> Slides:
    slides = []
    for axis, fields in enumerate(zip(sizes, window, stride, dilation, strict=True)):
        slide = Slide(*fields, before=0, windows=0)
        if isinstance(pairs, str):
            slide = centred(slide)
            if len(sizes) == 3:  # there, TensorFlow.js also centres windows that leave gaps
                slide = slide._replace(before=(slide.before + slide.after) // 2)
        else:
            room = slide.size + sum(pairs[axis]) - slide.span
            count = max(_ROUNDINGS[rounding](room / slide.stride + 1), 0)
            slide = slide._replace(before=pairs[axis][0], windows=count)
        slides.append(slide)
    return tuple(slides)
