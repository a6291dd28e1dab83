"""The geometry of shapes and strides, without any data."""

import functools
import math

from ..dtypes import Shape
from ..symbols.sizes import is_always


@functools.lru_cache(maxsize=1024)
def contiguous_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def broadcast_strides(shape: Shape, strides: Shape, target: Shape) -> Shape:
    kept = tuple(stride if size != 1 else 0 for size, stride in zip(shape, strides, strict=True))
    return (0,) * (len(target) - len(shape)) + kept


def merge_axes(shape: Shape, strides: Shape) -> tuple[Shape, Shape]:
    """The same elements on as few axes as possible, and at least one: each costs a division."""
    merged: list[tuple[int, int]] = []
    for size, stride in zip(shape, strides, strict=True):
        if merged and is_always(merged[-1][1], size * stride):
            merged[-1] = (merged[-1][0] * size, stride)
        elif size != 1:
            merged.append((size, stride))
    sizes, steps = zip(*merged or [(1, 0)], strict=True)
    return sizes, steps


def with_size(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


@functools.lru_cache(maxsize=1024)
def broadcast_shapes(operation: str, *shapes: Shape) -> Shape:
    rank = max(map(len, shapes), default=0)
    padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]
    result = []
    for sizes in zip(*padded, strict=True):
        stretched = [size for size in sizes if size != 1]
        if any(size != stretched[0] for size in stretched):
            raise ValueError(
                f"{operation}: shapes {' and '.join(map(str, shapes))} do not broadcast; counted "
                "from the last axis, sizes must be equal or 1"
            )
        result.append(stretched[0] if stretched else 1)
    return tuple(result)
