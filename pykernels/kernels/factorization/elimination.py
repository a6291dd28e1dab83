"""Gaussian elimination with partial pivoting."""

import math

from ...backends.layout import lanes_of
from ...dtypes import DType, Shape
from ...graph.node import Node
from ...primitives.factorization import eliminate
from ..build import launch, lowers, specialize
from . import blocks
from .blocks import Rules, blocks_of, is_tuned, panel_width, sweep
from .steps import Step, cut, from_texels, pitch_of, to_texels
from .workgroups import PivotedPanel, held_rows


class Eliminate(Step):
    """Leaves multipliers below the diagonal in column `k`, and seeks the next pivot too.

    X holds the columns from `first` on. Each of `parts` texels in its spare rows names a candidate
    for pivot; step `first - 1` only finds those. A row that is swapped down is negated, which keeps
    the determinant. With `has_origins`, a last texel follows each row: its first number, plus one.
    """

    definitions = """
        int pivotRow;
        Scalar pivot;

        vec4 cleared(int row, int texel, vec4 top) {
          int source = row == pivotRow ? k : row;
          vec4 own = texelOfX(source, texel);
          Scalar multiplier = quotient(elementOfX(source, k - first), pivot);
          vec4 rest = own - opaque(times(multiplier, top));
          // What is left of a cancellation is rounding error, and would hide a singular matrix.
          rest = mix(rest, vec4(0.0), lessThan(abs(rest), EPSILON * abs(own)));
          rest = mix(own, rest, greaterThan(columnsOf(texel), ivec4(k - first)));
          rest = mix(rest, repeated(multiplier), equal(columnsOf(texel), ivec4(k - first)));
          rest = pivot == Scalar(0) || isOrigin(texel) ? own : rest;
          return row == pivotRow ? -rest : rest;
        }

        // A candidate starts with its magnitude and its row.
        vec4 candidate(float height, int row) {
          vec4 lanes = vec4(height);
          lanes.y = float(row);
          return lanes;
        }

        vec4 better(vec4 best, vec4 other) {
          return other.x > best.x || isnan(other.x) ? other : best;
        }

        vec4 candidateOf(int part) {
          int column = k + 1 - first, texel = column >> LANE_BITS;
          int share = (size - k - 2 + parts) / parts;
          int start = k + 1 + part * share, last = min(start + share, size) - 1;
          vec4 top = texelOfX(pivotRow, texel);
          vec4 best = candidate(0.0, k + 1);
          for (; start <= last; start += UNROLLED) {
            for (int i = 0; i < UNROLLED; i++) { // so that the fetches overlap
              int row = min(start + i, last);
              Scalar head = laneOf(cleared(row, texel, top), column);
              best = better(best, candidate(magnitude(head), row));
            }
          }
          return best;
        }
    """
    main = """
        int part = (row - size) * (XShape[2] >> INDEX_BITS) + texel;
        if (row < k) {
          setOutput(texelOfX(row, texel));
        } else if (part < parts) {
          vec4 best = texelOfX(size, 0);
          for (int other = 1; other < parts; other++) best = better(best, texelOfX(size, other));
          pivotRow = k < first ? -1 : int(best.y);
          pivot = k < first ? Scalar(0) : elementOfX(pivotRow, k - first);
          vec4 own = texelOfX(pivotRow, texel);
          if (row >= size) own = candidateOf(part);
          else if (row > k) own = cleared(row, texel, own);
          setOutput(k < first && row < size && isOrigin(texel) ? vec4(row + 1) : own);
        }
    """

    def __init__(self, shape: Shape, dtype: DType, has_origins: bool) -> None:
        test = "(texel == (XShape[2] >> INDEX_BITS) - 1)" if has_origins else "false"
        super().__init__(shape, dtype, f"#define isOrigin(texel) {test}")


_DOWNWARDS = Rules(
    ("X", "Panel"),
    system="""
        #define rowAt(turn) (turn)
        #define sideAt(j, texel) swapped(first + j, texel, true)
        #define coefficientAt(j, m) elementOfPanel(first + j, m)
        #define solution(rest, diagonal) (rest)

        vec4 swapped(int row, int texel, bool isMoved) {
          float origin = texelOfPanel(row, BLOCK / LANES).x;
          origin = isMoved ? origin : float(row + 1);
          vec4 lanes = texelOfX(int(abs(origin)) - 1, texel);
          return origin < 0.0 ? -lanes : lanes;
        }
    """,
    update="""
        #define multipliersAt(row, texel) texelOfPanel(row, texel)
        #define isPast(texel) (texel * LANES >= first + BLOCK)
        #define isSolved(row, texel) (isPast(texel) && row >= first && row < first + BLOCK)
        #define isUpdated(row, texel) (isPast(texel) && row >= first + BLOCK)

        // Below the diagonal, earlier blocks may hold garbage.
        vec4 ownAt(int row, int texel) {
          vec4 own = swapped(row, texel, row >= first);
          vec4 factored = texelOfPanel(row, texel & (BLOCK / LANES - 1));
          return row < first || isPast(texel) ? own : factored;
        }
    """,
)


def _count_parts(size: int) -> int:
    return max(math.isqrt(size) // 2, 1)


def _spare_rows(size: int, columns: int, dtype: DType) -> int:
    return -(-_count_parts(size) // -(-columns // lanes_of(dtype)))


def _eliminate_columns(x: Node, dtype: DType, has_origins: bool, place: dict[str, int]) -> Node:
    program = specialize(Eliminate, x.shape, dtype, has_origins)
    first, size = place["first"], place["size"]
    for k in range(first - 1, min(first + place["depth"], size - 1)):
        x = launch(program, [x], {**place, "k": k, "parts": _count_parts(size)})
    return x


@lowers(eliminate)
def _eliminate(matrices: Node) -> Node:
    dtype, (size, columns) = matrices.dtype, matrices.shape[-2:]
    if size < blocks.LEAST_BLOCKED:
        x = to_texels(matrices, _spare_rows(size, columns, dtype))
        (place,) = blocks_of(size, size, size)
        return from_texels(_eliminate_columns(x, dtype, False, place), matrices.shape, dtype)
    x = to_texels(matrices)
    block = panel_width(x, dtype, size)
    width, held = block + lanes_of(dtype), held_rows(size, block) if is_tuned(x, dtype) else 0
    shape = (x.shape[0], size + _spare_rows(size, width, dtype), pitch_of(width, dtype))
    for place in blocks_of(size, block, size):
        if size - place["first"] <= held:
            panel = launch(specialize(PivotedPanel, shape, held), [x], place)
        else:
            panel = cut(x, shape, 0, pitch_of(place["first"], dtype))
            panel = _eliminate_columns(panel, dtype, True, place)
        x = sweep(_DOWNWARDS, [x, panel], dtype, block, place)
    return from_texels(x, matrices.shape, dtype)
