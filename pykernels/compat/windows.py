"""TensorFlow.js's ways to describe sliding windows and the order of axes."""

from collections.abc import Sequence
from typing import Any

from ..dtypes import FLOAT32, Shape
from ..ops.array import Array
from ..ops.checks import check_real
from ..ops.manipulation.shaping import permuted
from ..ops.nn.windows import PerAxis, Slides, fit, to_padding, to_window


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

    def check_gradient(self, dy: Array, batch: int, slides: Slides, channels: int) -> None:
        self.check_shape("dy", dy.shape, (batch, *[slide.windows for slide in slides], channels))

    def floats(self, x: Array) -> Array:
        if x.dtype is FLOAT32:
            return x
        check_real(self.kernel, x.dtype)
        return x.astype(FLOAT32)

    def shape(self, name: str, shape: Sequence[int]) -> Shape:
        shape = self.check_rank(name, shape)
        return tuple(shape[axis] for axis in self._order)

    def enter(self, name: str, x: Array) -> Array:
        self.check_rank(name, x.shape)
        return permuted(x, self._order) if self._channels_first else x

    def leave(self, x: Array) -> Array:
        return permuted(x, (0, x.ndim - 1, *range(1, x.ndim - 1))) if self._channels_first else x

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
        if rounding not in (None, "floor", "round", "ceil"):
            raise ValueError(
                f"{kernel}: dimRoundingMode is 'floor', 'round' or 'ceil', not {rounding!r}"
            )
        taps = to_window(kernel, rank, window, strides, dilations)
        padding = to_padding(kernel, self._spatial_pad(pad), rank)
        if padding == "same" and rank == 3:
            padding = "same with gaps"
        return fit(shape[1:-1], taps, padding, rounding or "floor")

    def _spatial_pad(self, pad: Any) -> Any:
        if not isinstance(pad, list | tuple):
            return pad
        if len(pad) != self._rank + 2:
            raise ValueError(
                f"{self.kernel}: explicit padding has a pair for each of {self._rank + 2} axes, "
                f"but is {pad!r}"
            )
        return [pad[axis] for axis in self._order[1:-1]]  # TensorFlow.js reads only these pairs
