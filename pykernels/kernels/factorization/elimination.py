"""Gaussian elimination with partial pivoting."""

from ...graph.node import Node
from ...primitives.factorization import eliminate
from ..build import launch, lowers, specialize
from .steps import Step, from_texels, to_texels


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
          rest = mix(rest, vec4(0.0), lessThan(abs(rest), EPSILON * abs(own)));
          rest = pivot == Scalar(0) ? own : rest;
          return row == pivotRow ? -rest : rest;
        }

        int nextPivotRow(int last) {
          int texel = (k + 1) >> LANE_BITS, best = k + 1;
          vec4 top = texelAt(pivotRow, texel);
          float largest = 0.0;
          for (int first = k + 1; first <= last; first += UNROLLED) {
            for (int i = 0; i < UNROLLED; i++) { // so that the fetches overlap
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


@lowers(eliminate)
def _eliminate(matrices: Node) -> Node:
    x = to_texels(matrices, spare_rows=1)
    program = specialize(Eliminate, x.shape, matrices.dtype)
    for k in range(-1, matrices.shape[-2] - 1):
        x = launch(program, [x], {"k": k})
    return from_texels(x, matrices.shape, matrices.dtype)
