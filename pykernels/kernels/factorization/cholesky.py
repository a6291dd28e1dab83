"""The Cholesky factorization."""

from ...graph.node import Node
from ...primitives.factorization import eliminate_symmetric
from ..build import launch, lowers, specialize
from .steps import Step, from_texels, to_texels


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


@lowers(eliminate_symmetric)
def _eliminate_symmetric(a: Node) -> Node:
    x = to_texels(a)
    program = specialize(EliminateSymmetric, x.shape, a.dtype)
    for k in range(a.shape[-1] - 1):
        x = launch(program, [x], {"k": k})
    return from_texels(x, a.shape, a.dtype)
