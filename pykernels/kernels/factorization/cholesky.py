"""The Cholesky factorization."""

from ...dtypes import DType
from ...graph.node import Node
from ...primitives.factorization import eliminate_symmetric
from ..build import launch, lowers, specialize
from . import blocks
from .blocks import Rules, Update, blocks_of, is_tuned
from .steps import Step, cut, from_texels, pitch_of, to_texels
from .workgroups import SymmetricPanel


class EliminateSymmetric(Step):
    """Elimination with no pivoting, which takes column `k` from its mirror image, row `k`.

    X holds the rows from `first` on, and `k` counts from there.
    """

    main = """
        vec4 own = texelOfX(row, texel);
        if (row > k && texel >= (first + row) >> LANE_BITS) {
          Scalar pivot = realOf(elementOfX(k, first + k)) * ONE;
          Scalar multiplier = quotient(conjugateOf(elementOfX(k, first + row)), pivot);
          own -= times(multiplier, texelOfX(k, texel));
        }
        setOutput(own);
    """


class MirrorPanel(Step):
    """The multipliers of a block's columns, from its rows."""

    main = """
        vec4 own = vec4(0.0);
        for (int j = texel * LANES; j < (texel + 1) * LANES; j++) {
          Scalar pivot = realOf(elementOfX(j, first + j)) * ONE;
          Scalar multiplier = quotient(conjugateOf(elementOfX(j, row)), pivot);
          own = mix(own, repeated(multiplier), equal(columnsOf(texel), ivec4(j)));
        }
        setOutput(own);
    """


_UPPER_TRIANGLE = Rules(
    ("X", "Panel"),
    system="",
    update="""
        #define ownAt(row, texel) texelOfX(row, texel)
        #define multipliersAt(row, texel) texelOfPanel(row, texel)
        #define isSolved(row, texel) (row >= first && row < first + BLOCK)
        #define isUpdated(row, texel) (row >= first + BLOCK && texel >= row >> LANE_BITS)
    """,
)


def _eliminate_rows(x: Node, dtype: DType, first: int, depth: int) -> Node:
    program = specialize(EliminateSymmetric, x.shape, dtype)
    for k in range(depth - 1):
        x = launch(program, [x], {"k": k, "first": first})
    return x


@lowers(eliminate_symmetric)
def _eliminate_symmetric(a: Node) -> Node:
    x, dtype, block = to_texels(a), a.dtype, blocks.BLOCK
    count, size, pitch = x.shape
    if size < blocks.LEAST_BLOCKED:
        return from_texels(_eliminate_rows(x, dtype, 0, size), a.shape, dtype)
    mirror = specialize(MirrorPanel, (count, size, pitch_of(block, dtype)), dtype)
    update = specialize(Update, x.shape, dtype, _UPPER_TRIANGLE, block)
    for place in blocks_of(size, block, size):
        shape, first = (count, block, pitch), place["first"]
        if is_tuned(x, dtype):
            top = launch(specialize(SymmetricPanel, shape), [x], place)
        else:
            top = _eliminate_rows(cut(x, shape, first, 0), dtype, first, place["depth"])
        x = launch(update, [x, launch(mirror, [top], place), top], place)
    return from_texels(x, a.shape, dtype)
