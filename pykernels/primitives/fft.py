"""Discrete Fourier transforms along one axis."""

from ..dtypes import complex_for, real_part
from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .binary import add, remainder
from .comparison import equal, select
from .core import Result, constant, define_gradient, primitive
from .pad import pad_along
from .sequences import integer_sequence
from .strides import with_size
from .unary import cast, real
from .views import narrow, reshape


@primitive()
def fourier(x: Node, *, axis: int, length: int, kept: int, direction: int, scale: float) -> Result:
    """The first `kept` of scale * sum(x[t] exp(2 pi i direction t k / length)).

    `x` is of floats or complex, and is first cut or padded with zeros to `length`.
    """
    return with_size(x.shape, axis, kept), complex_for(x.dtype)


@primitive()
def hermitian_fourier(x: Node, *, axis: int, length: int, direction: int, scale: float) -> Result:
    """The real transform of a sequence of `length` whose first half is the complex `x`."""
    return with_size(x.shape, axis, length), real_part(x.dtype)


def fit(x: Node, axis: int, size: int) -> Node:
    """Cut, or padded with zeros."""
    missing = size - x.shape[axis]
    if missing == 0:
        return x
    if x.size == 0:
        return constant(0, with_size(x.shape, axis, size), x.dtype)
    if missing < 0:
        return narrow(x, axis, 0, size)
    return pad_along(x, axis, 0, missing)


def _fourier_gradient(
    dy: Node, y: Node, x: Node, *, axis: int, length: int, kept: int, direction: int, scale: float
) -> Node:
    used = min(x.shape[axis], length)
    dx = fourier(dy, axis=axis, length=length, kept=used, direction=-direction, scale=scale)
    return fit(cast(real(dx), x.dtype) if x.dtype.kind == "f" else dx, axis, x.shape[axis])


def _hermitian_gradient(
    dy: Node, y: Node, x: Node, *, axis: int, length: int, direction: int, scale: float
) -> Node:
    """Each frequency counts twice, but for those that are their own mirror images."""
    used = min(x.shape[axis], length // 2 + 1)
    dx = fourier(dy, axis=axis, length=length, kept=used, direction=-direction, scale=scale)
    doubled = integer_sequence(size=used, step=2)
    is_single = reshape(
        equal(remainder(doubled, length), 0), shape=(used, *[1] * (x.ndim - 1 - axis))
    )
    return fit(select(is_single, dx, add(dx, dx)), axis, x.shape[axis])


define_gradient(fourier, _fourier_gradient)
define_gradient(hermitian_fourier, _hermitian_gradient)
define_batching(along_new_axis, fourier, hermitian_fourier)
