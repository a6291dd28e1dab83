"""Gaussian elimination with partial pivoting, and linear systems."""

from ...glsl.strided import contiguous_strides
from ...graph.build import launch, specialize
from ...graph.node import Node
from ...graph.primitive import define_gradient, primitive
from ..comparison import equal
from ..concat import concatenate
from ..matmul import adjoint
from ..views import strided_read
from .steps import Step, diagonal_of, from_texels, to_texels, unless_failed
from .triangular import matrix_gradient, solve_upper


class Eliminate(Step):
    """Clears column `k` below the diagonal, and finds the next pivot in the same draw.

    A spare last row names the pivot's row; step -1 only finds the first. A row that is swapped
    down is negated, which keeps the determinant.
    """

    definitions = """
        int pivotRow;
        Scalar pivot;

        vec4 cleared(int row, int texel, vec4 top) {
          int source = row == pivotRow ? k : row;
          vec4 own = texelAt(source, texel);
          vec4 rest = own - opaque(times(quotient(elementAt(source, k), pivot), top));
          // What is left of a cancellation is rounding error, and would hide a singular matrix.
          rest = mix(rest, vec4(0.0), lessThan(abs(rest), 1.18e-7 * abs(own)));
          rest = pivot == Scalar(0) ? own : rest;
          return row == pivotRow ? -rest : rest;
        }

        int nextPivotRow(int last) {
          int texel = (k + 1) >> LANE_BITS, best = k + 1;
          vec4 top = texelAt(pivotRow, texel);
          float largest = 0.0;
          for (int first = k + 1; first <= last; first += 8) {
            for (int i = 0; i < 8; i++) { // unrolled, so that the fetches overlap
              int row = min(first + i, last);
              Scalar candidate = laneOf(cleared(row, texel, top), k + 1);
              float size = magnitude(candidate);
              best = size > largest || isnan(size) ? row : best;
              largest = safeMax(size, largest);
            }
          }
          return best;
        }
    """
    main = """
        int size = XShape[1] - 1;
        pivotRow = k < 0 ? -1 : int(texelAt(size, 0).x);
        pivot = k < 0 ? Scalar(0) : elementAt(pivotRow, k);
        if (row == size) {
          if (texel == 0) setOutput(vec4(nextPivotRow(size - 1)));
        } else if (row < k || texel < k >> LANE_BITS) {
          setOutput(texelAt(row, texel));
        } else {
          vec4 top = texelAt(pivotRow, texel);
          setOutput(row == k ? top : cleared(row, texel, top));
        }
    """


def eliminate(matrices: Node) -> Node:
    """Upper triangular on the left, with garbage below the diagonal."""
    x = to_texels(matrices, spare_rows=1)
    program = specialize(Eliminate, x.shape, matrices.dtype)
    for k in range(-1, matrices.shape[-2] - 1):
        x = launch(program, [x], {"k": k})
    return from_texels(x, matrices.shape, matrices.dtype)


@primitive
def solve(a: Node, b: Node, *, may_raise: bool = True) -> Node:
    """x, where a @ x = b. Both are stacks of one shape. To raise, it must read back."""
    if a.size == 0:
        return b
    reduced = eliminate(concatenate(a, b, axis=a.ndim - 1))
    strides = contiguous_strides(reduced.shape)
    upper = strided_read(reduced, shape=a.shape, strides=strides, offset=0)
    x = solve_upper(
        upper, strided_read(reduced, shape=b.shape, strides=strides, offset=a.shape[-1])
    )
    return unless_failed(
        x, equal(diagonal_of(reduced), 0), "Singular matrix" if may_raise else None
    )


def _side_gradient(dy: Node, y: Node, a: Node, b: Node, *, may_raise: bool = True) -> Node:
    return solve(adjoint(a), dy, may_raise=False)


define_gradient(
    solve, lambda dy, y, a, b, **_: matrix_gradient(_side_gradient(dy, y, a, b), y), _side_gradient
)
