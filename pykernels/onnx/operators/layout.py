"""Lets images keep their channels last in memory, though ONNX's axes put them second.

A convolution gives a transposed view of its result. The operators after it work in the order in
which their input lies in memory, and give such a view too, so no transpose is ever drawn.
"""

import functools
from collections.abc import Callable
from typing import Any

import pykernels as pk

from ...dtypes import Shape
from ...ops.view import View
from ...symbols.sizes import typical
from .free_sizes import as_value
from .registry import Value


def channels_last(x: pk.Array) -> pk.Array:
    return pk.moveaxis(x, 1, -1)


def channels_second(x: pk.Array) -> pk.Array:
    return pk.moveaxis(x, -1, 1)


def per_channel(vector: pk.Array, x: pk.Array) -> pk.Array:
    """A vector that broadcasts along the second axis of `x`."""
    return vector.reshape(-1, *[1] * (x.ndim - 2))


def memory_order(*values: Value) -> Shape:
    """The axes of the largest value, outermost in memory first. Its axes of size 1 stay put."""
    order = list(range(max(value.ndim for value in values)))
    largest = max(values, key=lambda value: (typical(value.size), _view_of(value) is not None))
    view = _view_of(largest)
    if view is not None and largest.ndim == len(order):
        axes = [axis for axis in order if view.shape[axis] > 1]
        if all(view.strides[axis] for axis in axes):
            by_stride = sorted(axes, key=lambda axis: -abs(typical(view.strides[axis])))
            for place, axis in zip(axes, by_stride, strict=True):
                order[place] = axis
    return tuple(order)


def _view_of(value: Value) -> View | None:
    return value._view if isinstance(value, pk.Array) else None


def in_order(value: Value, order: Shape) -> Value:
    """`value`, given any axes that broadcasting would add, with its axes in this order."""
    if value.ndim == 0 or list(order) == sorted(order):
        return value
    return value.reshape((1,) * (len(order) - value.ndim) + value.shape).transpose(order)


def restore_order(value: Value, order: Shape) -> Value:
    return in_order(value, tuple(order.index(axis) for axis in range(len(order))))


def pointwise(function: Callable[..., Value]) -> Callable[..., Value]:
    """Run an element-wise function in its inputs' memory order."""

    @functools.wraps(function)
    def run(*inputs: Value, **attributes: Any) -> Value:
        order = memory_order(*[value for value in inputs if value is not None])
        inputs = tuple(value if value is None else in_order(value, order) for value in inputs)
        return restore_order(as_value(function(*inputs, **attributes)), order)

    return run
