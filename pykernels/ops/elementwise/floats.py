"""Signs, special values and the parts of floating-point numbers."""

import numpy as np

from ...dtypes import BOOL, FLOAT32
from ...graph.node import Node
from ...primitives import binary, comparison, unary
from ...primitives.core import constant
from ...primitives.elementwise import Elementwise
from ..array import Array, ArrayLike
from ..conversion import asarray, to_inexact, to_node
from ..promotion import Out, call_like, deliver
from .arithmetic import difference


def _classify(kernel: Elementwise, x: ArrayLike, out: Out, *, for_integers: bool) -> Array:
    node = to_node(x)
    is_inexact = node.dtype.kind in "fc"
    return deliver(kernel(node) if is_inexact else constant(for_integers, node.shape, BOOL), out)


def isnan(x: ArrayLike, /, *, out: Out = None) -> Array:
    """Whether each element is NaN."""
    return _classify(unary.isnan, x, out, for_integers=False)


def isinf(x: ArrayLike, /, *, out: Out = None) -> Array:
    """Whether each element is infinite."""
    return _classify(unary.isinf, x, out, for_integers=False)


def isfinite(x: ArrayLike, /, *, out: Out = None) -> Array:
    """Whether each element is neither infinite nor NaN."""
    return _classify(unary.isfinite, x, out, for_integers=True)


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
    x, y = asarray(a), asarray(b)
    gap, size = abs(difference(x, y)), abs(to_inexact(y))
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
    if node.dtype.kind == "c":
        return Array(binary.make_complex(replace(unary.real(node)), replace(unary.imag(node))))
    return Array(replace(node) if node.dtype == FLOAT32 else node)


def sign(x: ArrayLike, /, *, out: Out = None) -> Array:
    """-1, 0 or 1; NaN for NaN, and x / abs(x) for a complex number."""
    return call_like(np.sign, unary.sign, x, out=out)


def signbit(x: ArrayLike, /, *, out: Out = None) -> Array:
    """Whether the sign bit is set, as it is in -0.0."""
    return call_like(np.signbit, unary.signbit, x, out=out)


def fabs(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The magnitude of each real element, as a float."""
    return call_like(np.fabs, unary.absolute, x, out=out)


def copysign(x1: ArrayLike, x2: ArrayLike, /, *, out: Out = None) -> Array:
    """The magnitude of x1 with the sign of x2."""
    return call_like(np.copysign, binary.copysign, x1, x2, out=out)


def heaviside(x1: ArrayLike, x2: ArrayLike, /, *, out: Out = None) -> Array:
    """0 where x1 is negative, x2 where it is zero, and 1 where it is positive."""
    return call_like(np.heaviside, binary.heaviside, x1, x2, out=out)


def nextafter(x1: ArrayLike, x2: ArrayLike, /, *, out: Out = None) -> Array:
    """The next float32 after x1 in the direction of x2."""
    return call_like(np.nextafter, binary.nextafter, x1, x2, out=out)


def ldexp(x1: ArrayLike, x2: ArrayLike, /, *, out: Out = None) -> Array:
    """x1 * 2 ** x2, for integer x2."""
    return call_like(np.ldexp, binary.ldexp, x1, x2, out=out)


def frexp(x: ArrayLike, /) -> tuple[Array, Array]:
    """A fraction of size 0.5 up to 1, and an exponent, such that x is fraction * 2 ** exponent."""
    fraction = call_like(np.frexp, unary.frexp_fraction, x := asarray(x))
    return fraction, call_like(np.frexp, unary.frexp_exponent, x)
