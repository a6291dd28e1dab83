"""Jacobi's method, which rotates pairs of rows until their products are those of a diagonal matrix.

A state is a stack of [W | J], of shape (..., n, 2n). It starts as [A | I], so that W = J A, where J
is unitary. For a Hermitian A, the products are W J*, and J's rows become eigenvectors. With
`is_gram` they are W W*, and W's rows become orthogonal.
"""

from ..dtypes import real_part
from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .core import Result, primitive

BLOCK = 32  # so many rows are rotated together. A state with no more takes several sweeps at once.


@primitive()
def sweep(state: Node, is_unsettled: Node, *, is_gram: bool) -> Result:
    """The state after each pair of rows has met, in any order. A settled one stays as it is."""
    return state.shape, state.dtype


@primitive()
def coupling(state: Node, *, is_gram: bool) -> Result:
    """How far each matrix of products is from diagonal, relatively. NaN if it is not finite."""
    return state.shape[:-2], real_part(state.dtype)


define_batching(along_new_axis, sweep, coupling)
