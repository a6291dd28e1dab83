"""The element-wise special functions. They take real numbers, and convert integers to floats."""

from ..ops.array import Array, ArrayLike
from ..ops.checks import check_real
from ..ops.elementwise.numbers import as_inexact
from ..ops.nn.activations import log_sigmoid
from ..ops.precision import rounded, to_floats
from ..ops.promotion import Out
from ..ops.ufuncs import masked
from ..primitives import activations, special, unary
from ..primitives.elementwise import Elementwise


def _of_one(operation: Elementwise, x: ArrayLike, out: Out) -> Array:
    node = as_inexact(x)
    check_real(operation.name, node.dtype)
    return masked(Array(operation(node)), out, None)


def _of_two(operation: Elementwise, x: ArrayLike, y: ArrayLike, out: Out) -> Array:
    """Python's numbers are doubles until they meet an array."""
    if all(isinstance(each, int | float) for each in (x, y)):
        x, y = (Array(as_inexact(each)) for each in (x, y))
    nodes, dtype = to_floats(operation.name, x, y)
    return masked(rounded(operation(*nodes), dtype), out, None)


def erf(x: ArrayLike, /, out: Out = None) -> Array:
    """The error function."""
    return _of_one(unary.erf, x, out)


def erfc(x: ArrayLike, /, out: Out = None) -> Array:
    """1 - erf(x), accurate in the tail."""
    return _of_one(special.erfc, x, out)


def erfcx(x: ArrayLike, /, out: Out = None) -> Array:
    """exp(x * x) * erfc(x), without overflow."""
    return _of_one(special.erfcx, x, out)


def erfinv(x: ArrayLike, /, out: Out = None) -> Array:
    """The inverse of `erf`."""
    return _of_one(special.erfinv, x, out)


def erfcinv(x: ArrayLike, /, out: Out = None) -> Array:
    """The inverse of `erfc`."""
    return _of_one(special.erfcinv, x, out)


def ndtr(x: ArrayLike, /, out: Out = None) -> Array:
    """The chance that a standard normal value is below x."""
    return _of_one(special.ndtr, x, out)


def log_ndtr(x: ArrayLike, /, out: Out = None) -> Array:
    """log(ndtr(x)), accurate in both tails."""
    return _of_one(special.log_ndtr, x, out)


def ndtri(x: ArrayLike, /, out: Out = None) -> Array:
    """The inverse of `ndtr`."""
    return _of_one(special.ndtri, x, out)


def gamma(x: ArrayLike, /, out: Out = None) -> Array:
    """The gamma function, which is (x - 1)! at whole numbers."""
    return _of_one(special.gamma, x, out)


def gammaln(x: ArrayLike, /, out: Out = None) -> Array:
    """log(abs(gamma(x))), without overflow."""
    return _of_one(special.gammaln, x, out)


def rgamma(x: ArrayLike, /, out: Out = None) -> Array:
    """1 / gamma(x), which is 0 at the poles."""
    return _of_one(special.rgamma, x, out)


def digamma(x: ArrayLike, /, out: Out = None) -> Array:
    """The derivative of `gammaln`."""
    return _of_one(special.digamma, x, out)


def beta(x: ArrayLike, y: ArrayLike, /, out: Out = None) -> Array:
    """gamma(x) * gamma(y) / gamma(x + y), without overflow."""
    return _of_two(special.beta, x, y, out)


def betaln(x: ArrayLike, y: ArrayLike, /, out: Out = None) -> Array:
    """log(abs(beta(x, y)))."""
    return _of_two(special.betaln, x, y, out)


def expit(x: ArrayLike, /, out: Out = None) -> Array:
    """1 / (1 + exp(-x))."""
    return _of_one(activations.sigmoid, x, out)


def log_expit(x: ArrayLike, /, out: Out = None) -> Array:
    """log(expit(x)), without underflow."""
    return masked(log_sigmoid(Array(as_inexact(x))), out, None)


def logit(x: ArrayLike, /, out: Out = None) -> Array:
    """log(x / (1 - x)), the inverse of `expit`."""
    return _of_one(special.logit, x, out)


def xlogy(x: ArrayLike, y: ArrayLike, /, out: Out = None) -> Array:
    """x * log(y), which is 0 where x is, unless y is NaN."""
    return _of_two(special.xlogy, x, y, out)


def xlog1py(x: ArrayLike, y: ArrayLike, /, out: Out = None) -> Array:
    """x * log1p(y), which is 0 where x is, unless y is NaN."""
    return _of_two(special.xlog1py, x, y, out)


def j0(x: ArrayLike, /, out: Out = None) -> Array:
    """The Bessel function of the first kind, of order 0."""
    return _of_one(special.j0, x, out)


def j1(x: ArrayLike, /, out: Out = None) -> Array:
    """The Bessel function of the first kind, of order 1."""
    return _of_one(special.j1, x, out)


def y0(x: ArrayLike, /, out: Out = None) -> Array:
    """The Bessel function of the second kind, of order 0."""
    return _of_one(special.y0, x, out)


def y1(x: ArrayLike, /, out: Out = None) -> Array:
    """The Bessel function of the second kind, of order 1."""
    return _of_one(special.y1, x, out)


def i0(x: ArrayLike, /, out: Out = None) -> Array:
    """The modified Bessel function of the first kind, of order 0."""
    return _of_one(special.i0, x, out)


def i1(x: ArrayLike, /, out: Out = None) -> Array:
    """The modified Bessel function of the first kind, of order 1."""
    return _of_one(special.i1, x, out)


def k0(x: ArrayLike, /, out: Out = None) -> Array:
    """The modified Bessel function of the second kind, of order 0."""
    return _of_one(special.k0, x, out)


def k1(x: ArrayLike, /, out: Out = None) -> Array:
    """The modified Bessel function of the second kind, of order 1."""
    return _of_one(special.k1, x, out)


def i0e(x: ArrayLike, /, out: Out = None) -> Array:
    """exp(-abs(x)) * i0(x), without overflow."""
    return _of_one(special.i0e, x, out)


def i1e(x: ArrayLike, /, out: Out = None) -> Array:
    """exp(-abs(x)) * i1(x), without overflow."""
    return _of_one(special.i1e, x, out)


def k0e(x: ArrayLike, /, out: Out = None) -> Array:
    """exp(x) * k0(x), without underflow."""
    return _of_one(special.k0e, x, out)


def k1e(x: ArrayLike, /, out: Out = None) -> Array:
    """exp(x) * k1(x), without underflow."""
    return _of_one(special.k1e, x, out)


psi = digamma  # SciPy's other spelling
