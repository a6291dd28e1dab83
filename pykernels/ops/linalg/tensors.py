"""Chains of products, and equations whose unknown has several axes."""

import functools
import math
from collections.abc import Sequence

from numpy.linalg import LinAlgError

from ..array import Array, ArrayLike
from ..conversion import as_arrays, asarray
from ..manipulation.shaping import moveaxis
from ..products.tensors import dot
from ..promotion import Out, into
from .solving import inv, solve


def multi_dot(arrays: Sequence[ArrayLike], *, out: Out = None) -> Array:
    """The product of matrices, grouped to take the least work. Either end may be a vector."""
    factors = as_arrays(*arrays)
    if len(factors) < 2:
        raise ValueError(f"multi_dot needs at least two arrays, not {len(factors)}")
    if len(factors) == 2:
        return dot(factors[0], factors[1], out)
    first, *middle, last = factors
    if {first.ndim, last.ndim} - {1, 2} or any(x.ndim != 2 for x in middle):
        raise LinAlgError(f"multi_dot takes matrices, not shapes {[x.shape for x in factors]}")
    sizes = [math.prod(first.shape[:-1]), *map(len, factors[1:]), math.prod(last.shape[1:])]

    @functools.cache
    def cheapest(start: int, stop: int) -> tuple[int, int]:
        """The multiplications that these factors take, and where to cut them."""
        ends = sizes[start] * sizes[stop]
        ways = (
            (cheapest(start, cut)[0] + cheapest(cut, stop)[0] + ends * sizes[cut], cut)
            for cut in range(start + 1, stop)
        )
        return min(ways, default=(0, stop))

    def product(start: int, stop: int) -> Array:
        cut = cheapest(start, stop)[1]
        return factors[start] if cut == stop else dot(product(start, cut), product(cut, stop))

    return into(out, product(0, len(factors)))


def _as_square(operation: str, a: Array, leading: int) -> Array:
    rows, columns = math.prod(a.shape[:leading]), math.prod(a.shape[leading:])
    if rows != columns:
        raise LinAlgError(
            f"{operation}: the first {leading} axes of {a.shape} must hold as many elements as "
            "the rest"
        )
    return a.reshape(rows, columns)


def tensorinv(a: ArrayLike, ind: int = 2) -> Array:
    """The inverse under `tensordot` over `ind` axes. It reads back, as `inv` does."""
    if ind < 1:
        raise ValueError(f"tensorinv: ind must be positive, not {ind}")
    a = asarray(a)
    return inv(_as_square("tensorinv", a, ind)).reshape(a.shape[ind:] + a.shape[:ind])


def tensorsolve(a: ArrayLike, b: ArrayLike, axes: Sequence[int] | None = None) -> Array:
    """x, where tensordot(a, x, x.ndim) = b, with `axes` last. It reads back, as `solve` does."""
    a, b = as_arrays(a, b)
    if axes is not None:
        a = moveaxis(a, axes, range(-len(axes), 0))
    return solve(_as_square("tensorsolve", a, b.ndim), b.reshape(-1)).reshape(a.shape[b.ndim :])
