"""Slides a window over an input, which is extended beyond its edges."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import BOOL, FLOAT32, FLOAT64, INT32, UINT8, DType, HostArray, Shape, real_part
from ..graph.node import Node
from ..ops.array import Array
from ..ops.conversion import to_node
from ..primitives.binary import add, make_complex, multiply
from ..primitives.stencil import window_extreme, window_rank, window_sum
from ..primitives.strides import contiguous_strides
from ..primitives.unary import cast
from .arguments import (
    EXACT_IN_FLOAT32,
    by_parts,
    extended,
    largest_integer,
    pad_mode,
    truncated,
    working_float,
)

MAX_TAPS = 2**20


class Window(NamedTuple):
    """A box in the input's rank. An origin moves it towards the start of its axis."""

    shape: Shape
    origins: Sequence[int]
    mode: str
    cval: Any

    @classmethod
    def along(cls, axis: int, rank: int, size: int, origin: int, mode: str, cval: Any) -> "Window":
        shape = tuple(size if each == axis else 1 for each in range(rank))
        origins = [origin if each == axis else 0 for each in range(rank)]
        return cls(shape, origins, mode, cval)

    @property
    def reach(self) -> Shape:
        return tuple(size - 1 for size in self.shape)

    def mirrored(self) -> "Window":
        """The box that a flipped window fills, about the same element."""
        pairs = zip(self.shape, self.origins, strict=True)
        return self._replace(origins=[-origin - (size + 1) % 2 for size, origin in pairs])

    def check(self) -> None:
        pad_mode(self.mode)
        check_size(*self.shape)
        for size, origin in zip(self.shape, self.origins, strict=True):
            if not -(size // 2) <= origin <= (size - 1) // 2:
                raise ValueError(f"an origin must lie inside its window, of shape {self.shape}")

    def over(self, x: Node, taps: HostArray) -> tuple[Node, Node]:
        """The extended input, and the offsets in it of the taps, which count through the box."""
        befores = [size // 2 + o for size, o in zip(self.shape, self.origins, strict=True)]
        paddings = tuple((b, size - 1 - b) for size, b in zip(self.shape, befores, strict=True))
        padded = extended(x, paddings, self.mode, self.cval)
        strides = contiguous_strides(padded.shape)
        offsets = np.dot(strides, np.unravel_index(taps, self.shape)) if strides else taps
        return padded, to_node(offsets.astype(INT32))


def check_size(*sizes: int) -> None:
    if min(sizes, default=1) < 1 or math.prod(sizes) > MAX_TAPS:
        raise ValueError(f"a window has 1 to {MAX_TAPS:,} elements, but its shape is {sizes}")


def weighted_sum(
    x: Node, weights: Array | HostArray, window: Window, dtype: DType, *, skips_zeros: bool = False
) -> Node:
    """The correlation with a flat row of weights, which are not conjugated."""
    window.check()
    if not x.size:
        return cast(x, dtype)

    def with_weights(row: Array | HostArray) -> Node:
        def compute(part: Node, cval: Any, dtype: DType) -> Node:
            total = _real_sum(part, row, window._replace(cval=cval), dtype, skips_zeros)
            return truncated(total, dtype)

        return by_parts(compute, x, window.cval, dtype)

    if weights.dtype.kind != "c":
        return with_weights(weights)
    turn = make_complex(0.0, to_node(1.0, real_part(dtype)))
    return add(with_weights(weights.real), multiply(with_weights(weights.imag), turn))


def _real_sum(
    x: Node, weights: Array | HostArray, window: Window, dtype: DType, skips_zeros: bool
) -> Node:
    working = FLOAT32 if _is_exact(x, weights, window) else working_float(x, dtype)
    taps, terms = np.arange(weights.size), "nonzero" if skips_zeros else "all"
    if isinstance(weights, np.ndarray):
        if skips_zeros and weights.any():
            taps, terms = np.flatnonzero(weights), "all"
        elif not skips_zeros and working is FLOAT64 and dtype.kind != "f":
            taps, weights, terms = _in_scipys_order(weights)
        weights = weights[taps]
    padded, offsets = window.over(cast(x, working), taps)
    return window_sum(padded, offsets, to_node(weights, working), reach=window.reach, terms=terms)


def _is_exact(x: Node, weights: Array | HostArray, window: Window) -> bool:
    """Whether all terms and sums are whole numbers that float32 holds."""
    if x.dtype.kind == "f" or isinstance(weights, Array) or isinstance(window.cval, Array):
        return False
    fill = abs(window.cval) if pad_mode(window.mode) == "constant" else 0
    total = max(largest_integer(x), fill) * np.abs(weights).sum()
    return bool(total <= EXACT_IN_FLOAT32 and fill % 1 == 0 and not (weights % 1).any())


def _in_scipys_order(weights: HostArray) -> tuple[HostArray, HostArray, str]:
    """Where an image is flat, the last bit of a sum decides which integer it is truncated to.

    A symmetric filter takes its centre, and then pairs from the outside in. Any other takes its
    last tap first.
    """
    count, half = weights.size, weights.size // 2
    for sign, terms in ((1, "even"), (-1, "odd")):
        if count % 2 and (weights == sign * weights[::-1]).all():
            halved = np.append(weights[:half], weights[half] / 2)  # the centre pairs with itself
            return np.roll(np.arange(half + 1), 1), halved, terms
    return np.roll(np.arange(count), 1), weights, "all"


def extreme(x: Node, taps: HostArray, window: Window, is_max: bool, *heights: Node) -> Node:
    window.check()
    if not x.size:
        return x
    padded, offsets = window.over(_as_numbers(x), taps)
    found = window_extreme(padded, offsets, *heights, reach=window.reach, is_max=is_max)
    return cast(found, x.dtype)


def ranked(x: Node, taps: HostArray, window: Window, rank: int) -> Node:
    window.check()
    if not x.size:
        return x
    padded, offsets = window.over(_as_numbers(x), taps)
    return cast(window_rank(padded, offsets, reach=window.reach, rank=rank), x.dtype)


def _as_numbers(x: Node) -> Node:
    return cast(x, UINT8) if x.dtype is BOOL else x
