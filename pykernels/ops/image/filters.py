"""Linear filters. Results are floats, of the image's own size."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...dtypes import DType
from ...graph.node import Node
from ...primitives.image import MAX_TAPS, filter_channels
from ...primitives.pad import pad_from_input, pad_with_constant
from ...primitives.unary import cast
from ...primitives.views import reshape
from ...schedule.floats import TracedFloat
from ..array import Array, ArrayLike
from ..checks import check_choice
from ..conversion import asarray, to_node
from ..elementwise import exp
from ..faults import refuse_where
from ..reduction import sum
from .arguments import (
    EDGE_MODES,
    float_for,
    from_batch,
    to_batch,
    to_fill,
    to_parameters,
)

_SIGMAS_IN_RADIUS = 4
_BAD_SIGMA = "gaussian_blur: sigma must be finite and not negative, not {}"
_MAX_RADIUS = 2048
_LEAST_VARIANCE = 1e-18  # so that a sigma of 0 leaves the image as it is


def filter2d(
    image: ArrayLike, kernel: ArrayLike, *, mode: str = "reflect", fill: float = 0.0
) -> Array:
    """Correlate each channel with a 2-D kernel, whose centre is at (height // 2, width // 2).

    `mode` extends the image as in `pad`: "constant" (with `fill`), "edge", "reflect",
    "symmetric" or "wrap". For a convolution, pass `kernel[::-1, ::-1]`. The kernel takes the
    image's precision, so a float64 one widens nothing.
    """
    if np.iscomplexobj(kernel):
        raise TypeError("filter2d takes a real kernel, not a complex one")
    x = to_node(image)
    weights = to_parameters(kernel, float_for(x))
    if weights.ndim != 2 or not 0 < weights.size <= MAX_TAPS:
        raise ValueError(
            f"filter2d: the kernel is 2-D, with 1 to {MAX_TAPS:,} weights, but its shape is "
            f"{weights.shape}"
        )
    return _filter("filter2d", x, [weights], mode, fill)


def gaussian_blur(
    image: ArrayLike,
    sigma: float | Array | Sequence[float | Array],
    *,
    radius: int | None = None,
    mode: str = "reflect",
    fill: float = 0.0,
) -> Array:
    """Blur with a standard deviation in pixels, or with a (vertical, horizontal) pair of them.

    The weights end at `radius`, by default 4 sigma. Without a radius, a sigma that is on the GPU
    reads back. `mode` and `fill` are as in `filter2d`.
    """
    sigmas: Any = sigma if isinstance(sigma, Sequence) or _has_axes(sigma) else (sigma, sigma)
    if len(sigmas) != 2 or any(map(_has_axes, sigmas)):
        raise ValueError(f"gaussian_blur: sigma is a number or a pair of them, not {sigma}")
    x = to_node(image)
    down, across = (_gaussian_weights(each, radius, float_for(x)) for each in sigmas)
    kernels = [reshape(across, shape=(1, across.size)), reshape(down, shape=(down.size, 1))]
    return _filter("gaussian_blur", x, kernels, mode, fill)


def _has_axes(value: object) -> bool:
    return isinstance(value, Array | np.ndarray) and value.ndim > 0


def _gaussian_weights(sigma: float | Array, radius: int | None, dtype: DType) -> Node:
    if radius is None or not isinstance(sigma, Array):
        is_traced = radius is not None and isinstance(sigma, TracedFloat)
        sigma = sigma if is_traced else float(sigma)
        if not 0 <= sigma < math.inf:
            raise ValueError(_BAD_SIGMA.format(sigma))
        sigma = asarray(sigma, dtype) if is_traced else sigma
    radius = int(_SIGMAS_IN_RADIUS * sigma + 0.5) if radius is None else operator.index(radius)
    if not 0 <= radius <= _MAX_RADIUS:
        raise ValueError(
            f"gaussian_blur: the radius (by default {_SIGMAS_IN_RADIUS} sigma) is 0 to "
            f"{_MAX_RADIUS}, not {radius}"
        )
    exponents = -0.5 * np.arange(-radius, radius + 1) ** 2
    if isinstance(sigma, Array):
        sigma = refuse_where(~((sigma >= 0) & (sigma < math.inf)), sigma, ValueError, _BAD_SIGMA)
        spread = asarray(sigma, dtype)
        on_device = exp(asarray(exponents, dtype) / (spread * spread + _LEAST_VARIANCE))
        return to_node(on_device / sum(on_device))
    weights = np.exp(exponents / (sigma * sigma + _LEAST_VARIANCE))
    return to_parameters(weights / weights.sum(), dtype)


def _filter(operation: str, x: Node, kernels: list[Node], mode: str, fill: float) -> Array:
    """Pad once, for all the kernels, then apply them in turn. Only the first may be wide."""
    check_choice(operation, "mode", mode, EDGE_MODES)
    images = cast(to_batch(operation, x), float_for(x))
    if images.size == 0:
        return from_batch(images, x)
    rows, columns = kernels[-1].shape[0], kernels[0].shape[1]
    paddings = tuple((size // 2, (size - 1) // 2) for size in (1, rows, columns, 1))
    if mode == "constant":
        colour = to_fill(operation, fill, 1, images.dtype)
        padded = pad_with_constant(images, colour, paddings=paddings)
    else:
        padded = pad_from_input(images, paddings=paddings, mode=mode)
    return from_batch(filter_channels(padded, *kernels), x)
