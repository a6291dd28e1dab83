"""Products of vectors, where the other axes broadcast."""

from ...primitives.binary import multiply
from ...primitives.reduction import SUM, reduce
from ...primitives.strides import broadcast_shapes
from ..array import Array, ArrayLike
from ..checks import to_axis
from ..elementwise.complex_parts import conjugate
from ..manipulation.shaping import matrix_transpose, moveaxis, ravel, with_min_rank
from ..manipulation.taking import roll
from ..precision import promoted, rounded, widened
from ..promotion import Out, into
from .matrices import matmul


def conjugated(x: Array) -> Array:
    """Real numbers stay as they are, views included."""
    return conjugate(x) if x.dtype.kind == "c" else x


def vecdot(x1: ArrayLike, x2: ArrayLike, /, out: Out = None, *, axis: int = -1) -> Array:
    """The sum of conj(x1) * x2 along an axis."""
    return into(
        out, _dot_last_axes("vecdot", *(_with_last("vecdot", x, axis) for x in promoted(x1, x2)))
    )


def vdot(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The sum of conj(a) * b over all elements, whatever their shapes."""
    return _dot_last_axes("vdot", *map(ravel, promoted(a, b)))


def matvec(x1: ArrayLike, x2: ArrayLike, /, out: Out = None) -> Array:
    """Each matrix of `x1` times a vector of `x2`."""
    x1, x2 = promoted(x1, x2)
    matrices, vectors = with_min_rank("matvec", x1, 2), with_min_rank("matvec", x2, 1)
    return into(out, matmul(vectors[..., None, :], matrix_transpose(matrices))[..., 0, :])


def vecmat(x1: ArrayLike, x2: ArrayLike, /, out: Out = None) -> Array:
    """The conjugate of each vector of `x1`, times a matrix of `x2`."""
    x1, x2 = promoted(x1, x2)
    vectors, matrices = with_min_rank("vecmat", x1, 1), with_min_rank("vecmat", x2, 2)
    return into(out, matmul(conjugated(vectors)[..., None, :], matrices)[..., 0, :])


def cross(
    a: ArrayLike,
    b: ArrayLike,
    /,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> Array:
    """The cross product of vectors of three elements.

    They lie along `axisa`, `axisb` and, in the result, `axisc`; `axis` sets all three.
    """
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = promoted(a, b)
    dtype = a.dtype
    a, b = _with_last("cross", widened(a), axisa), _with_last("cross", widened(b), axisb)
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError(f"cross takes vectors of 3 elements, not {a.shape[-1]} and {b.shape[-1]}")
    broadcast_shapes("cross", a.shape, b.shape)
    product = roll(a, -1, -1) * roll(b, 1, -1) - roll(a, 1, -1) * roll(b, -1, -1)
    return moveaxis(rounded(product, dtype), -1, to_axis("cross", axisc, product.ndim))


def _with_last(operation: str, x: Array, axis: int) -> Array:
    return moveaxis(x, to_axis(operation, axis, x.ndim), -1)


def _dot_last_axes(operation: str, a: Array, b: Array) -> Array:
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(
            f"{operation}: the vectors must have one length, not {a.shape[-1]} and {b.shape[-1]}"
        )
    broadcast_shapes(operation, a.shape, b.shape)
    terms = multiply(widened(conjugated(a))._node, widened(b)._node)
    return rounded(reduce(terms, reducer=SUM, axes=(terms.ndim - 1,)), a.dtype)
