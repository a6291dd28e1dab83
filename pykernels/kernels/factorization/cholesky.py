"""The Cholesky factorization."""

from ...dtypes import COMPLEX64
from ...graph.build import launch, specialize
from ...graph.node import Node
from ...graph.primitive import primitive
from .. import unary
from ..binary import divide
from ..comparison import equal, less, less_equal, select
from ..sequences import diagonals
from ..views import reshape
from .steps import Step, diagonal_of, from_texels, to_texels, unless_failed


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
    offsets = diagonals(shape=a.shape)
    factor = select(less(offsets, 0), 0, select(equal(offsets, 0), roots, divide(rows, roots)))
    return unless_failed(factor, less_equal(pivots, 0), "Matrix is not positive definite")
