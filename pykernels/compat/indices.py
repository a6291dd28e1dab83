"""TensorFlow.js's indices, in which a negative one is out of range."""

import math

from ..dtypes import INT32, Shape
from ..graph.node import Node
from ..ops.array import Array
from ..ops.conversion import to_node
from ..primitives import coordinates, views
from ..primitives.core import constant


def to_int32(kernel: str, indices: Array) -> Node:
    if indices.size and indices.dtype.kind not in "iu":
        raise TypeError(f"{kernel}: the indices must be integers, not {indices.dtype}")
    return to_node(indices, INT32)


def ravel_rows(kernel: str, indices: Array, shape: Shape) -> Node:
    """A flat index for each row of coordinates in the leading axes of a shape."""
    if not indices.ndim or not shape or indices.shape[-1] > len(shape):
        raise ValueError(
            f"{kernel}: the last axis of the indices, of shape {indices.shape}, must hold "
            f"coordinates in shape {shape}"
        )
    node, outer, rank = to_int32(kernel, indices), indices.shape[:-1], indices.shape[-1]
    if not rank:
        return constant(0, outer, INT32)
    columns = [
        views.strided_read(node, shape=(math.prod(outer),), strides=(rank,), offset=axis)
        for axis in range(rank)
    ]
    return views.reshape(coordinates.ravel(columns, shape[:rank], "drop negative"), shape=outer)
