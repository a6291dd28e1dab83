"""Functions that repeat elements. Those that give views give read-only ones."""

import numpy as np

from ...dtypes import INT32, HostArray, Shape
from ...graph.node import Node
from ...primitives import gather, views
from ...primitives.binary import minimum
from ...primitives.core import check_size
from ...primitives.reduction import MIN, SUM, reduce, scan
from ...primitives.search import count_below
from ...primitives.strides import broadcast_shapes as _broadcast_together
from ...primitives.strides import broadcast_strides
from ...schedule.evaluate import evaluate
from ..array import Array, ArrayLike
from ..checks import ShapeLike, to_axis, to_ints, to_shape
from ..conversion import asarray, to_node, to_node_and_axis
from .indices import saturated
from .joining import stack


def broadcast_shapes(*shapes: ShapeLike) -> Shape:
    """The shape that arrays of these shapes broadcast to."""
    checked = [to_shape("broadcast_shapes", shape) for shape in shapes]
    return _broadcast_together("broadcast_shapes", *checked)


def broadcast_to(x: ArrayLike, /, shape: ShapeLike) -> Array:
    """A read-only view, stretched to a shape."""
    x, target = asarray(x), to_shape("broadcast_to", shape)
    view = x._geometry
    if _broadcast_together("broadcast_to", view.shape, target) != target:
        raise ValueError(f"broadcast_to: shape {view.shape} cannot be stretched to {target}")
    check_size(target)
    strides = broadcast_strides(view.shape, view.strides, target)
    return x._with_view(view.restrided(target, strides).read_only())


def broadcast_arrays(*arrays: ArrayLike) -> tuple[Array, ...]:
    """The arrays in their common shape. Those that had another are read-only views."""
    given = [asarray(x) for x in arrays]
    shape = _broadcast_together("broadcast_arrays", *[x.shape for x in given])
    return tuple(x if x.shape == shape else broadcast_to(x, shape) for x in given)


def sliding_window_view(
    x: ArrayLike, /, window_shape: ShapeLike, axis: ShapeLike | None = None
) -> Array:
    """A read-only view of every window, whose own axes come last."""
    name = "sliding_window_view"
    x, window = asarray(x), to_shape(name, window_shape)
    view = x._geometry
    asked = range(x.ndim) if axis is None else to_ints(axis)
    axes = [to_axis(name, each, x.ndim) for each in asked]
    if len(axes) != len(window):
        raise ValueError(f"{name}: the window {window} needs a size for each of the axes {axes}")
    counts = list(view.shape)
    for each, size in zip(axes, window, strict=True):
        if size > counts[each]:
            raise ValueError(f"{name}: the window {window} does not fit in shape {view.shape}")
        counts[each] -= size - 1
    strides = (*view.strides, *(view.strides[each] for each in axes))
    return x._with_view(view.restrided((*counts, *window), strides).read_only())


def tile(x: ArrayLike, /, reps: ShapeLike) -> Array:
    """The whole array, repeated `reps` times along each axis."""
    node, counts = to_node(x), to_shape("tile", reps)
    rank = max(node.ndim, len(counts))
    sizes = (1,) * (rank - node.ndim) + node.shape
    pairs = list(zip((1,) * (rank - len(counts)) + counts, sizes, strict=True))
    spaced = views.reshape(node, shape=tuple([n for size in sizes for n in (1, size)]))
    tiled = views.broadcast(spaced, shape=tuple([n for pair in pairs for n in pair]))
    return Array(views.reshape(tiled, shape=tuple([count * size for count, size in pairs])))


def repeat(x: ArrayLike, /, repeats: ArrayLike, axis: int | None = None) -> Array:
    """Each element repeated along an axis, or in the flattened array.

    `repeats` is one count, or one for each element. It reads back the sum of counts on the GPU.
    """
    node, axis = to_node_and_axis("repeat", x, axis)
    outer, size, inner = node.shape[:axis], node.shape[axis], node.shape[axis + 1 :]
    counts = repeats if isinstance(repeats, Array) else np.asarray(repeats)
    if counts.size and counts.dtype.kind not in "biu":
        raise TypeError(f"repeat: the counts must be integers, not {counts.dtype}")
    if counts.shape not in ((), (1,), (size,)):
        raise ValueError(
            f"repeat: axis {axis} needs 1 or {size} counts, but their shape is {counts.shape}"
        )
    if counts.size != 1:
        return Array(gather.take(node, _sources_of_repeats(counts), axis))
    (count,) = to_shape("repeat", int(counts.item()))
    spaced = views.reshape(node, shape=(*outer, size, 1, *inner))
    stretched = views.broadcast(spaced, shape=(*outer, size, count, *inner))
    return Array(views.reshape(stretched, shape=(*outer, size * count, *inner)))


def _sources_of_repeats(counts: Array | HostArray) -> Node:
    """For each element of the result, the position of the count that it comes from."""
    node = saturated(to_node(counts)) if counts.size else to_node(counts, INT32)
    ends = scan(node, reducer=SUM, axis=0)
    if not counts.size:
        return node
    if isinstance(counts, Array):
        evaluate([ends])
        # The first sum to pass 31 bits is negative.
        lowest = reduce(minimum(node, ends), reducer=MIN, axes=(0,))
        least, total = stack([Array(lowest), Array(ends)[-1]]).tolist()
    else:
        least, total = int(counts.min()), int(counts.sum(dtype=np.int64))
    if least < 0:
        raise ValueError("repeat: counts cannot be negative, and their sum must be below 2**31")
    check_size((total,))
    return count_below(ends, start=1, stop=total + 1)
