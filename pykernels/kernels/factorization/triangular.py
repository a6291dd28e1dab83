"""Back substitution."""

from ...graph.build import launch, specialize
from ...graph.node import Node
from ...graph.primitive import define_gradient, primitive
from ...webgl.layout import lanes_of
from ..matmul import adjoint, matmul
from ..unary import conjugated, negative
from ..views import flip
from .steps import Step, from_texels, to_texels, upper_triangle


class Substitute(Step):
    """Solves the LANES rows of X from `k` on, and takes their share out of the rows above.

    Each fragment solves that small block for itself, which costs less than a draw for each row.
    """

    variable_names = ("X", "Upper")
    definitions = """
        vec4 coefficientsOf(int row) {
          int first = (matrix * XShape[1] + row) * (UpperShape[2] >> 2);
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


@primitive
def solve_upper(upper: Node, b: Node) -> Node:
    """x, where triu(upper) @ x = b. Both are stacks of one shape."""
    if b.size == 0:
        return b
    coefficients, x = to_texels(upper), to_texels(b)
    program = specialize(Substitute, x.shape, b.dtype)
    for k in reversed(range(0, b.shape[-2], lanes_of(b.dtype))):
        x = launch(program, [x, coefficients], {"k": k})
    return from_texels(x, b.shape, b.dtype)


def matrix_gradient(side_gradient: Node, solution: Node) -> Node:
    """The gradient of a system's matrix, from that of its right side."""
    return negative(matmul(side_gradient, conjugated(solution), transpose_b=True))


def _side_gradient(dy: Node, y: Node, upper: Node, b: Node) -> Node:
    """The adjoint is lower triangular, and upper again with its rows and columns reversed."""
    return flip(solve_upper(flip(flip(adjoint(upper), -2), -1), flip(dy, -2)), -2)


define_gradient(
    solve_upper,
    lambda dy, y, *system: upper_triangle(matrix_gradient(_side_gradient(dy, y, *system), y)),
    _side_gradient,
)
