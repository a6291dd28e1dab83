"""Products of vectors and matrices."""

from ...graph.node import Node
from ...primitives import matmul as kernels
from ...primitives.views import reshape
from ..array import Array, ArrayLike
from ..precision import promoted
from ..promotion import Out, deliver


def matmul(x1: ArrayLike, x2: ArrayLike, /, out: Out = None) -> Array:
    """x1 @ x2: the matrix product over the last two axes, where the others broadcast.

    A vector is a row on the left and a column on the right. Integers are exact, and wrap at their
    own width. float16 is summed in 32 bits.
    """
    if not (type(x1) is Array and type(x2) is Array and x1.dtype is x2.dtype):
        x1, x2 = promoted(x1, x2)
    left, right = x1.shape, x2.shape
    if not left or not right:
        raise ValueError(f"matmul needs at least one axis, but the shapes are {left} and {right}")
    if left[-1] != right[-2:][0]:
        raise ValueError(
            f"matmul: shapes {left} and {right} do not align; the inner sizes {left[-1]} and "
            f"{right[-2:][0]} must be equal"
        )
    (a, transpose_a), (b, transpose_b) = _as_stored(x1), _as_stored(x2)
    transpose_b = transpose_b or len(right) == 1
    product = kernels.matmul(a, b, transpose_a=transpose_a, transpose_b=transpose_b)
    if len(left) == 1 or len(right) == 1:
        product = reshape(product, shape=(*product.shape[:-2], *left[-2:-1], *right[1:][-1:]))
    return deliver(product, out)


def _as_stored(x: Array) -> tuple[Node, bool]:
    """Matrices in the order in which their owner holds them, and whether that is transposed."""
    view = x._view
    if view is not None and len(view.shape) > 1 and view.strides[-2] == 1 != view.strides[-1]:
        stored, owner = view.last_two_swapped(), x._owner
        if owner is not None and stored == owner._geometry:
            return owner._node, True
        return x._with_view(stored)._node, True
    node = x._node
    return (node if len(node.shape) > 1 else reshape(node, shape=(1, node.size))), False
