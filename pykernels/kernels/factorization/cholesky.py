"""The Cholesky factorization."""

from ...dtypes import COMPLEX64
from ...graph.build import launch, specialize
from ...graph.node import Node
from ...graph.primitive import define_gradient, primitive
from .. import unary
from ..binary import add, divide, multiply
from ..comparison import equal, less_equal, select
from ..matmul import adjoint, matmul
from ..sequences import diagonals
from ..views import reshape
from .steps import Step, diagonal_of, from_texels, to_texels, unless_failed, upper_triangle
from .triangular import solve_upper


class EliminateSymmetric(Step):
    """Elimination with no pivoting, which takes column `k` from its mirror image, row `k`."""

    main = """
        vec4 own = texelAt(row, texel);
        if (row > k && texel >= row >> LANE_BITS) {
          Scalar pivot = realOf(elementAt(k, k)) * ONE;
          own -= times(quotient(conjugateOf(elementAt(k, row)), pivot), texelAt(k, texel));
        }
        setOutput(own);
    """


@primitive
def cholesky(a: Node) -> Node:
    """The upper triangular r, where conj(r).mT @ r = a. It reads a's upper triangle alone."""
    if a.size == 0:
        return a
    x = to_texels(a)
    program = specialize(EliminateSymmetric, x.shape, a.dtype)
    for k in range(a.shape[-1] - 1):
        x = launch(program, [x], {"k": k})
    rows = from_texels(x, a.shape, a.dtype)
    pivots = unary.real(diagonal_of(rows)) if a.dtype == COMPLEX64 else diagonal_of(rows)
    roots = unary.cast(unary.sqrt(reshape(pivots, shape=(*pivots.shape, 1))), a.dtype)
    factor = upper_triangle(select(equal(diagonals(shape=a.shape), 0), roots, divide(rows, roots)))
    return unless_failed(factor, less_equal(pivots, 0), "Matrix is not positive definite")


def _cholesky_gradient(dr: Node, r: Node, a: Node) -> Node:
    """As in PyTorch and JAX, `a` counts as Hermitian, so both triangles share the gradient."""
    products = matmul(dr, unary.conjugated(r), transpose_b=True)
    middle = multiply(add(upper_triangle(products), adjoint(upper_triangle(products, 1))), 0.5)
    return adjoint(solve_upper(r, adjoint(solve_upper(r, middle))))


define_gradient(cholesky, _cholesky_gradient)
