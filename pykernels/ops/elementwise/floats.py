"""Signs, special values and the parts of floating-point numbers."""

import numpy as np

from ...dtypes import BOOL, FLOAT16, INT32, INTEGER_RANGES
from ...graph.node import Node
from ...primitives import binary, comparison, unary
from ...primitives.core import constant
from ...primitives.elementwise import Elementwise
from ...primitives.small_integers import narrowed
from ..array import Array, ArrayLike
from ..conversion import asarray, to_node
from ..promotion import Out, call_like, into, to_operands
from ..ufuncs import ufunc
from .arithmetic import absolute, subtract
from .differences import difference
from .logic import equal
from .numbers import each_result, with_all_digits


def _classify(model: np.ufunc, kernel: Elementwise, x: ArrayLike) -> Array:
    node = with_all_digits(x)
    if node.dtype.kind in "fc":
        return call_like(model, kernel, Array(node))
    return Array(constant(model is np.isfinite, node.shape, BOOL))


@ufunc
def isnan(x: ArrayLike, /) -> Array:
    """Whether each element is NaN."""
    return _classify(np.isnan, unary.isnan, x)


@ufunc
def isinf(x: ArrayLike, /) -> Array:
    """Whether each element is infinite."""
    return _classify(np.isinf, unary.isinf, x)


@ufunc
def isfinite(x: ArrayLike, /) -> Array:
    """Whether each element is neither infinite nor NaN."""
    return _classify(np.isfinite, unary.isfinite, x)


def isposinf(x: ArrayLike, /, out: Out = None) -> Array:
    """Whether each element is +inf."""
    return into(out, isinf(x := Array(with_all_digits(x))) & ~signbit(x))


def isneginf(x: ArrayLike, /, out: Out = None) -> Array:
    """Whether each element is -inf."""
    return into(out, isinf(x := Array(with_all_digits(x))) & signbit(x))


def isclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> Array:
    """Whether abs(a - b) <= atol + rtol * abs(b). An infinity is close only to itself."""
    x, y = (Array(each) if isinstance(each, Node) else each for each in to_operands([a, b]))
    is_whole = all(with_all_digits(each).dtype.kind in "biu" for each in (x, y))
    gap = difference(asarray(x), asarray(y)) if is_whole else subtract(x, y)
    size = y.astype(gap.dtype) if isinstance(y, Array) and y.dtype.kind in "biu" else y
    close = (abs(gap) <= absolute(size) * rtol + atol) & isfinite(y) | equal(x, y)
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

    def replace(part: Node) -> Node:
        largest = float(np.finfo(part.dtype).max)
        high = to_node(largest if posinf is None else posinf, part.dtype)
        low = to_node(-largest if neginf is None else neginf, part.dtype)
        bound = comparison.select(unary.signbit(part), low, high)
        bounded = comparison.select(unary.isinf(part), bound, part)
        return comparison.select(unary.isnan(part), to_node(nan, part.dtype), bounded)

    node = with_all_digits(x)
    if node.dtype.kind == "c":
        return Array(binary.make_complex(replace(unary.real(node)), replace(unary.imag(node))))
    return Array(replace(node) if node.dtype.kind == "f" else node)


@ufunc
def sign(x: ArrayLike, /) -> Array:
    """-1, 0 or 1; NaN for NaN, and x / abs(x) for a complex number."""
    return call_like(np.sign, unary.sign, x)


@ufunc
def signbit(x: ArrayLike, /) -> Array:
    """Whether the sign bit is set, as it is in -0.0."""
    return call_like(np.signbit, unary.signbit, x)


@ufunc
def fabs(x: ArrayLike, /) -> Array:
    """The magnitude of each real element, as a float."""
    return call_like(np.fabs, unary.absolute, x)


@ufunc
def copysign(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The magnitude of x1 with the sign of x2."""
    return call_like(np.copysign, binary.copysign, x1, x2)


@ufunc
def heaviside(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """0 where x1 is negative, x2 where it is zero, and 1 where it is positive."""
    return call_like(np.heaviside, binary.heaviside, x1, x2)


@ufunc
def nextafter(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The next float after x1 in the direction of x2."""
    return call_like(np.nextafter, binary.nextafter, x1, x2)


@ufunc
def spacing(x: ArrayLike, /) -> Array:
    """The step from x to the next float away from zero. For float16, as in NumPy, it is upwards."""
    return call_like(np.spacing, _spacing, x)


def _spacing(x: Node) -> Node:
    ends = (
        constant(end, (), x.dtype) for end in (np.inf if x.dtype is FLOAT16 else -np.inf, np.inf)
    )
    step = binary.subtract(binary.nextafter(x, comparison.select(comparison.less(x, 0), *ends)), x)
    return comparison.select(unary.isinf(x), np.nan, step)


@ufunc
def ldexp(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 * 2 ** x2, for integer x2."""
    return call_like(np.ldexp, _ldexp, x1, x2)


def _ldexp(x: Node, exponent: Node) -> Node:
    if (exponent := narrowed(exponent)).dtype is not INT32:
        limits = INTEGER_RANGES[INT32]
        exponent = unary.cast(comparison.clip(exponent, limits[0], limits[-1]), INT32)
    return binary.ldexp(x, exponent)


@ufunc
def frexp(x: ArrayLike, /) -> tuple[Array, Array]:
    """A fraction of size 0.5 up to 1, and an exponent, such that x is fraction * 2 ** exponent."""
    return each_result(np.frexp, unary.frexp_fraction, unary.frexp_exponent, x)
