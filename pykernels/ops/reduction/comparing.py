"""Comparisons of whole arrays. Each gives an Array with no axes, which `if` or `bool` reads."""

from .. import elementwise
from ..array import Array, ArrayLike
from ..conversion import as_arrays, asarray
from . import basic


def allclose(
    a: ArrayLike, b: ArrayLike, /, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether |a - b| <= atol + rtol * |b| everywhere."""
    return basic.all(elementwise.isclose(a, b, rtol, atol, equal_nan))


def array_equal(a: ArrayLike, b: ArrayLike, /, equal_nan: bool = False) -> Array:
    """Whether the shapes and all elements are equal."""
    a, b = as_arrays(a, b)
    if a.shape != b.shape:
        return asarray(False)
    is_equal = elementwise.equal(a, b)
    if equal_nan and a.dtype.kind in "fc" and b.dtype.kind in "fc":
        is_equal = is_equal | (elementwise.isnan(a) & elementwise.isnan(b))
    return basic.all(is_equal)


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> Array:
    """Whether the shapes broadcast, and all elements are then equal."""
    a, b = as_arrays(a1, a2)
    pairs = zip(reversed(a.shape), reversed(b.shape), strict=False)
    return basic.all(a == b) if all(m == n or 1 in (m, n) for m, n in pairs) else asarray(False)
