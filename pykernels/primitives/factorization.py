"""Matrix factorizations, and the solvers built on them. Each takes stacks of matrices."""

import math
from collections.abc import Sequence

import numpy as np

from ..dtypes import BOOL, INT32, real_part
from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .binary import add, divide, make_complex, maximum, multiply, subtract
from .comparison import equal, less, less_equal, select
from .concat import concatenate
from .core import Result, constant, define_gradient, primitive
from .matmul import adjoint, matmul
from .reduction import ARGMIN, MAX, SUM, reduce
from .sequences import diagonals, integer_sequence
from .strides import contiguous_strides, with_size
from .tape import with_gradient
from .unary import cast, conjugated, imag, magnitude, negative, real, sqrt, with_exponent
from .views import flip, narrow, reshape, strided_read


@primitive()
def eliminate(a: Node) -> Result:
    """Gaussian elimination with partial pivoting, which keeps the determinant.

    The result is upper triangular on the left, with garbage below the diagonal.
    """
    return a.shape, a.dtype


@primitive()
def eliminate_symmetric(a: Node) -> Result:
    """The same with no pivoting, for Hermitian matrices. It reads the upper triangle alone."""
    return a.shape, a.dtype


@primitive()
def householder(a: Node) -> Result:
    """R of the QR factorization, with the reflections below it and their tau in one more row.

    The largest element of each column of `a` is near 1, or 0.
    """
    return with_size(a.shape, a.ndim - 2, a.shape[-2] + 1), a.dtype


@primitive()
def solve_upper(upper: Node, b: Node) -> Result:
    """x, where triu(upper) @ x = b. Both are stacks of one shape."""
    return b.shape, b.dtype


@primitive()
def multiply_pivots(pivots: Node, *, result: str) -> Result:
    """The "value", "sign" or "logarithm" of the product along the last axis."""
    return pivots.shape[:-1], real_part(pivots.dtype) if result == "logarithm" else pivots.dtype


define_batching(
    along_new_axis, eliminate, eliminate_symmetric, householder, solve_upper, multiply_pivots
)


def _diagonal_of(x: Node) -> Node:
    """The main diagonals of matrices that are at least as wide as they are tall."""
    *strides, down, across = contiguous_strides(x.shape)
    return strided_read(x, shape=x.shape[:-1], strides=(*strides, down + across), offset=0)


def _upper_triangle(x: Node, first_diagonal: int = 0) -> Node:
    return select(less(diagonals(shape=x.shape), first_diagonal), 0, x)


def _with_failures(result: Node, bad_pivots: Node) -> list[Node]:
    """The result, in which a matrix that failed is NaN, and whether each did."""
    failed = reduce(bad_pivots, reducer=MAX, axes=(bad_pivots.ndim - 1,))
    return [select(reshape(failed, shape=(*failed.shape, 1, 1)), math.nan, result), failed]


def _matrix_gradient(side_gradient: Node, solution: Node) -> Node:
    """The gradient of a system's matrix, from that of its right side."""
    return negative(matmul(side_gradient, conjugated(solution), transpose_b=True))


def _upper_side_gradient(dy: Node, y: Node, upper: Node, b: Node) -> Node:
    """The adjoint is lower triangular, and upper again with its rows and columns reversed."""
    last = b.ndim - 1
    reversed_adjoint = flip(flip(adjoint(upper), last - 1), last)
    return flip(solve_upper(reversed_adjoint, flip(dy, last - 1)), last - 1)


define_gradient(
    solve_upper,
    lambda dy, y, *system: _upper_triangle(
        _matrix_gradient(_upper_side_gradient(dy, y, *system), y)
    ),
    _upper_side_gradient,
)


def _solve_gradient(position: int, dy: Sequence[Node], y: Sequence[Node], a: Node, b: Node) -> Node:
    side, _ = solve(adjoint(a), dy[0])
    return side if position else _matrix_gradient(side, y[0])


@with_gradient(_solve_gradient)
def solve(a: Node, b: Node) -> list[Node]:
    """x, where a @ x = b, and whether each matrix is singular. Both are stacks of one shape."""
    if a.size == 0:
        return [b, constant(False, a.shape[:-2], BOOL)]
    last, size = a.ndim - 1, a.shape[-1]
    reduced = eliminate(concatenate(a, b, axis=last))
    x = solve_upper(narrow(reduced, last, 0, size), narrow(reduced, last, size, b.shape[-1]))
    return _with_failures(x, equal(_diagonal_of(reduced), 0))


def _cholesky_gradient(position: int, dy: Sequence[Node], y: Sequence[Node], a: Node) -> Node:
    """As in PyTorch and JAX, `a` counts as Hermitian, so both triangles share the gradient."""
    r = y[0]
    products = matmul(dy[0], conjugated(r), transpose_b=True)
    middle = multiply(add(_upper_triangle(products), adjoint(_upper_triangle(products, 1))), 0.5)
    return adjoint(solve_upper(r, adjoint(solve_upper(r, middle))))


@with_gradient(_cholesky_gradient)
def cholesky(a: Node) -> list[Node]:
    """The upper triangular r, where conj(r).mT @ r = a, and whether each matrix has none."""
    if a.size == 0:
        return [a, constant(False, a.shape[:-2], BOOL)]
    rows = eliminate_symmetric(a)
    pivots = real(_diagonal_of(rows)) if a.dtype.kind == "c" else _diagonal_of(rows)
    roots = cast(sqrt(reshape(pivots, shape=(*pivots.shape, 1))), a.dtype)
    factor = select(equal(diagonals(shape=a.shape), 0), roots, divide(rows, roots))
    return _with_failures(_upper_triangle(factor), less_equal(pivots, 0))


def _multiply_pivots(a: Node, *results: str) -> list[Node]:
    pivots = _diagonal_of(eliminate(a)) if a.size else constant(0, a.shape[:-1], a.dtype)
    return [multiply_pivots(pivots, result=result) for result in results]


def identity_like(a: Node) -> Node:
    return cast(equal(diagonals(shape=a.shape), 0), a.dtype)


def _times_each(factors: Node, matrices: Node) -> Node:
    return multiply(reshape(factors, shape=(*factors.shape, 1, 1)), matrices)


def _inverse_adjoint(a: Node) -> Node:
    """The gradient of log(det(a)). It is NaN for a singular matrix."""
    return solve(adjoint(a), identity_like(a))[0]


def _cofactors_gradient(position: int, dy: Sequence[Node], y: Sequence[Node], a: Node) -> Node:
    inverse, axes = _inverse_adjoint(a), (a.ndim - 2, a.ndim - 1)
    along = reduce(multiply(conjugated(dy[0]), y[0]), reducer=SUM, axes=axes)
    return subtract(_times_each(along, inverse), matmul(matmul(inverse, adjoint(dy[0])), y[0]))


@with_gradient(_cofactors_gradient)
def _cofactors(a: Node) -> list[Node]:
    """The gradient of det(a): the adjoint of det(a) * inv(a), where neither factor need exist.

    It is a polynomial in the pivots, so one of 0 may be moved by far less than a rounding. The
    least pivot scales the right side instead of the product, which keeps both in range.
    """
    last, size = a.ndim - 1, a.shape[-1]
    reduced = eliminate(concatenate(a, identity_like(a), axis=last))
    heights = reduce(magnitude(a), reducer=MAX, axes=(last - 1,))
    tallest = reduce(heights, reducer=MAX, axes=(last - 1,), keepdims=True)
    limits = np.finfo(a.dtype)
    nudge = limits.nmant + 9
    units = maximum(select(equal(heights, 0), tallest, heights), 2.0 ** (limits.minexp + nudge + 4))
    is_zero = equal(pivots := _diagonal_of(reduced), 0)
    factors = select(is_zero, cast(units, a.dtype), pivots)
    nudges = multiply(cast(is_zero, INT32), -nudge)  # exponents, kept out of the product
    pivots = with_exponent(factors, nudges)
    place = reduce(magnitude(pivots), reducer=ARGMIN, axes=(last - 1,), keepdims=True)
    is_least = equal(integer_sequence(size=size), place)
    least = reduce(select(is_least, pivots, 0), reducer=SUM, axes=(last - 1,))
    others = multiply_pivots(select(is_least, 1, factors), result="value")
    exponent = reduce(select(is_least, 0, nudges), reducer=SUM, axes=(last - 1,))
    column = reshape(pivots, shape=(*pivots.shape, 1))
    upper = select(equal(diagonals(shape=a.shape), 0), column, narrow(reduced, last, 0, size))
    scaled = solve_upper(upper, _times_each(least, narrow(reduced, last, size, size)))
    scaled = with_exponent(scaled, reshape(exponent, shape=(*exponent.shape, 1, 1)))
    return [adjoint(_times_each(others, scaled))]


@with_gradient(lambda _, dy, y, a: _times_each(dy[0], _cofactors(a)[0]))
def determinant(a: Node) -> list[Node]:
    return _multiply_pivots(a, "value")


def _log_determinant_gradient(
    position: int, dy: Sequence[Node], y: Sequence[Node], a: Node
) -> Node:
    turn, factors = dy
    if a.dtype.kind == "c":
        factors = make_complex(factors, imag(multiply(turn, conjugated(y[0]))))
    return _times_each(factors, _inverse_adjoint(a))


@with_gradient(_log_determinant_gradient)
def log_determinant(a: Node) -> list[Node]:
    """The determinant's sign, and the logarithm of its magnitude."""
    return _multiply_pivots(a, "sign", "logarithm")
