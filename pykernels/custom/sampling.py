"""Bilinear sampling. It is written in the kernel language, so it is its own simulation."""

import math
from typing import Any

EDGE_MODES = ("edge", "wrap", "reflect", "symmetric", "constant")


def sample(image: Any, y: float, x: float, mode: str = "edge") -> Any:
    """In a kernel, interpolate between the four pixels around a point.

    Pixel centres lie at whole numbers. An image of shape (h, w) gives a float, and one with a last
    axis of 2 to 4 channels gives a vector. `mode` says what lies outside, as in `np.pad`: "edge",
    "wrap", "reflect", "symmetric", or "constant" for zeros.
    """
    top, left = math.floor(min(max(-1e9, y), 1e9)), math.floor(min(max(-1e9, x), 1e9))
    down, across = y % 1, x % 1
    upper = _blend(_pixel(image, top, left, mode), _pixel(image, top, left + 1, mode), across)
    top += 1
    lower = _blend(_pixel(image, top, left, mode), _pixel(image, top, left + 1, mode), across)
    return _blend(upper, lower, down)


def _blend(first: Any, second: Any, weight: float) -> Any:
    """A pixel with no weight is left out, so that a NaN there does not spread."""
    return first if weight == 0 else first * (1 - weight) + second * weight


def _pixel(image: Any, y: int, x: int, mode: str) -> Any:
    row, column = _fold(y, image.shape[0], mode), _fold(x, image.shape[1], mode)
    if mode == "constant" and (row != y or column != x):
        return 0.0 if image.ndim == 2 else image[row, column].map(_zero)
    return image[row, column] * 1.0


def _zero(component: float) -> float:
    return 0.0


def _fold(index: int, size: int, mode: str) -> int:
    if mode == "wrap":
        return index % size
    if mode == "reflect":
        index %= max(2 * size - 2, 1)
        return min(index, 2 * size - 2 - index)
    if mode == "symmetric":
        index %= 2 * size
        return min(index, 2 * size - 1 - index)
    return min(max(index, 0), size - 1)
