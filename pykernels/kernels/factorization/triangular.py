"""Back substitution."""

from ...backends.layout import lanes_of
from ...graph.node import Node
from ...primitives.factorization import solve_upper
from ..build import launch, lowers, specialize
from .steps import Step, from_texels, to_texels


class Substitute(Step):
    """Solves the LANES rows of X from `k` on, and takes their share out of the rows above.

    Each fragment solves that small block for itself, which costs less than a draw for each row.
    """

    variable_names = ("X", "Upper")
    definitions = """
        vec4 coefficientsOf(int row) {
          int first = (matrix * XShape[1] + row) * (UpperShape[2] >> INDEX_BITS);
          return getUpperTexel(first + (k >> LANE_BITS));
        }
    """
    main = """
        vec4 own = texelAt(row, texel), ownCoefficients = coefficientsOf(row), solved[LANES];
        for (int i = LANES - 1; i >= 0; i--) {
          vec4 rest = texelAt(k + i, texel), coefficients = coefficientsOf(k + i);
          for (int j = LANES - 1; j > i; j--) {
            if (k + j < XShape[1]) rest -= times(laneOf(coefficients, j), solved[j]);
          }
          solved[i] = over(rest, laneOf(coefficients, i));
          if (row == k + i) own = solved[i];
          if (row < k + i && k + i < XShape[1]) own -= times(laneOf(ownCoefficients, i), solved[i]);
        }
        setOutput(own);
    """


@lowers(solve_upper)
def _solve_upper(upper: Node, b: Node) -> Node:
    coefficients, x = to_texels(upper), to_texels(b)
    program = specialize(Substitute, x.shape, b.dtype)
    for k in reversed(range(0, b.shape[-2], lanes_of(b.dtype))):
        x = launch(program, [x, coefficients], {"k": k})
    return from_texels(x, b.shape, b.dtype)
