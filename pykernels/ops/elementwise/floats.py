"""Signs, special values and the parts of floating-point numbers."""

import numpy as np

from ...dtypes import BOOL, COMPLEX64, FLOAT32
from ...graph.build import constant
from ...graph.node import Node
from ...kernels import binary, comparison, unary
from ...kernels.elementwise import Elementwise
from ..array import Array, ArrayLike
from ..conversion import asarray, to_node
from ..promotion import call_like, promote, promote_for, to_operand
from . import logic


def _classify(kernel: Elementwise, x: ArrayLike, *, for_integers: bool) -> Array:
    node = to_node(x)
    is_inexact = node.dtype.kind in "fc"
    return Array(kernel(node) if is_inexact else constant(for_integers, node.shape, BOOL))


def isnan(x: ArrayLike, /) -> Array:
    """Whether each element is NaN."""
    return _classify(unary.isnan, x, for_integers=False)


def isinf(x: ArrayLike, /) -> Array:
    """Whether each element is infinite."""
    return _classify(unary.isinf, x, for_integers=False)


def isfinite(x: ArrayLike, /) -> Array:
    """Whether each element is neither infinite nor NaN."""
    return _classify(unary.isfinite, x, for_integers=True)


def isposinf(x: ArrayLike, /) -> Array:
    """Whether each element is +inf."""
    return isinf(x := asarray(x)) & ~signbit(x)


def isneginf(x: ArrayLike, /) -> Array:
    """Whether each element is -inf."""
    return isinf(x := asarray(x)) & signbit(x)


def isclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> Array:
    """Whether abs(a - b) <= atol + rtol * abs(b). An infinity is close only to itself."""
    x, y = map(Array, promote(asarray(a), asarray(b)))
    if x.dtype.kind in "fc":
        gap, size = abs(x - y), abs(y)
    else:
        # The distance between two integers is exact as a uint32, but not between their floats.
        wrapped = x.astype(np.uint32) - y.astype(np.uint32)
        gap, size = logic.where(x < y, -wrapped, wrapped), abs(y.astype(FLOAT32))
    close = (gap <= size * rtol + atol) & isfinite(y) | (x == y)
    return close | isnan(x) & isnan(y) if equal_nan else close


def nan_to_num(
    x: ArrayLike,
    /,
    *,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
) -> Array:
    """A copy with NaN replaced, and infinities too: by default with the largest finite floats."""
    largest = float(np.finfo(FLOAT32).max)

    def replace(part: Node) -> Node:
        high = to_node(largest if posinf is None else posinf, FLOAT32)
        low = to_node(-largest if neginf is None else neginf, FLOAT32)
        bound = comparison.select(unary.signbit(part), low, high)
        bounded = comparison.select(unary.isinf(part), bound, part)
        return comparison.select(unary.isnan(part), to_node(nan, FLOAT32), bounded)

    node = to_node(x)
    if node.dtype == COMPLEX64:
        return Array(binary.make_complex(replace(unary.real(node)), replace(unary.imag(node))))
    return Array(replace(node) if node.dtype == FLOAT32 else node)


def sign(x: ArrayLike, /) -> Array:
    """-1, 0 or 1; NaN for NaN, and x / abs(x) for a complex number."""
    return call_like(np.sign, unary.sign, x)


def signbit(x: ArrayLike, /) -> Array:
    """Whether the sign bit is set, as it is in -0.0."""
    return call_like(np.signbit, unary.signbit, x)


def fabs(x: ArrayLike, /) -> Array:
    """The magnitude of each real element, as a float."""
    return call_like(np.fabs, unary.absolute, x)


def copysign(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The magnitude of x1 with the sign of x2."""
    return call_like(np.copysign, binary.copysign, x1, x2)


def heaviside(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """0 where x1 is negative, x2 where it is zero, and 1 where it is positive."""
    return call_like(np.heaviside, binary.heaviside, x1, x2)


def nextafter(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The next float32 after x1 in the direction of x2."""
    return call_like(np.nextafter, binary.nextafter, x1, x2)


def ldexp(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 * 2 ** x2, for integer x2."""
    return call_like(np.ldexp, binary.ldexp, x1, x2)


def frexp(x: ArrayLike, /) -> tuple[Array, Array]:
    """A fraction of size 0.5 up to 1, and an exponent, such that x is fraction * 2 ** exponent."""
    (node,) = promote_for(np.frexp, to_operand(x))
    return Array(unary.frexp_fraction(node)), Array(unary.frexp_exponent(node))
