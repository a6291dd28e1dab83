"""Back substitution."""

from ...graph.node import Node
from ...primitives.factorization import solve_upper
from ..build import launch, lowers, specialize
from . import blocks
from .blocks import Rules, Substitute, blocks_of, sweep
from .steps import from_texels, to_texels

_UPWARDS = Rules(
    ("X", "Upper"),
    system="""
        #define rowAt(turn) (depth - 1 - (turn))
        #define sideAt(j, texel) texelOfX(first + j, texel)
        #define coefficientAt(j, m) elementOfUpper(first + j, first + m)
        #define solution(rest, diagonal) over(rest, diagonal)
    """,
    update="""
        #define ownAt(row, texel) texelOfX(row, texel)
        #define isSolved(row, texel) (row >= first && row < first + depth)
        #define isUpdated(row, texel) (row < first)

        vec4 multipliersAt(int row, int texel) {
          vec4 lanes = texelOfUpper(row, first / LANES + texel);
          return mix(vec4(0.0), lanes, lessThan(columnsOf(texel), ivec4(depth)));
        }
    """,
)


@lowers(solve_upper)
def _solve_upper(upper: Node, b: Node) -> Node:
    coefficients, x, size = to_texels(upper), to_texels(b), b.shape[-2]
    block = 4 if size <= 4 else 8 if size < blocks.LEAST_BLOCKED else blocks.BLOCK
    for place in reversed(list(blocks_of(size, block, size))):
        if size <= block:
            program = specialize(Substitute, x.shape, b.dtype, _UPWARDS, block)
            x = launch(program, [x, coefficients], place)
        else:
            x = sweep(_UPWARDS, [x, coefficients], b.dtype, block, place)
    return from_texels(x, b.shape, b.dtype)
