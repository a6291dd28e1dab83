"""The QR factorization by Householder reflections, with LAPACK's choice of signs."""

from ...dtypes import DType, Shape
from ...graph.node import Node
from ...primitives.factorization import householder
from ...primitives.views import reshape
from ..build import launch, lowers, reinterpret, specialize
from ..partial_sums import add_parts, steps_per_term
from . import blocks
from .blocks import Rules, blocks_of, is_tuned, panel_width, sweep
from .steps import Step, cut, from_texels, pitch_of, to_texels
from .workgroups import MULTIPLIED_ROWS, ProductsInGroups, ReflectedPanel, held_rows

_PART_ROWS = 64
_MOST_PARTS = 16  # adding more up is worth a draw of its own


class ColumnProducts(Step):
    """The inner products of column `k` with each column, below row `k`. Each `row` is a part."""

    main = """
        vec4 total = vec4(0.0);
        for (int i = k + 1 + row; i < size; i += outShape[1]) {
          total += times(conjugateOf(elementOfX(i, k - first)), texelOfX(i, texel));
        }
        setOutput(total);
    """


class Reflect(Step):
    """Applies the reflection I - tau v v* that clears column `k` below the diagonal.

    X holds the columns from `first` on. v starts with 1, and the rest of it takes the cleared
    places. A spare last row holds tau.
    """

    variable_names = ("X", "Products")
    steps_per_element = 2 * _MOST_PARTS
    main = """
        vec4 own = texelOfX(row, texel), along = texelOfX(k, texel);
        int column = k - first;
        if (row < k || texel < column >> LANE_BITS) {
          setOutput(own);
          return;
        }
        vec4 products = vec4(0.0), squares = vec4(0.0);
        for (int part = 0; part < ProductsShape[1]; part++) {
          products += texelOfProducts(part, texel);
          squares += texelOfProducts(part, column >> LANE_BITS);
        }
        Scalar head = elementOfX(k, column);
        float tail = realOf(laneOf(squares, column));
        // Columns start near 1, so a tail whose squares could underflow is negligible.
        bool hasTail = !pk_isLess(tail, TINY);
        bool isDone = !hasTail && head == realOf(head) * ONE;
        float norm = safeHypot(magnitude(head), hasTail ? safeSqrt(tail) : 0.0);
        Scalar image = isDone ? head : -withSignOf(norm, realOf(head)) * ONE;
        Scalar lead = head - image, tau = isDone ? Scalar(0) : -quotient(lead, image);
        Scalar v = row == k ? ONE : hasTail ? quotient(elementOfX(row, column), lead) : Scalar(0);

        if (hasTail) along += over(products, conjugateOf(lead));
        vec4 reflected = isDone ? own : own - times(productOf(v, conjugateOf(tau)), along);

        if (row < size) own = mix(own, reflected, greaterThan(columnsOf(texel), ivec4(column)));
        Scalar kept = row == size ? tau : row == k ? image : v;
        setOutput(mix(own, repeated(kept), equal(columnsOf(texel), ivec4(column))));
    """


_VECTORS = """
    // V, which has the v of each reflection for a column.
    vec4 multipliersAt(int row, int texel) {
      ivec4 column = columnsOf(texel), diagonal = ivec4(row - first);
      vec4 lanes = mix(texelOfPanel(row, texel), repeated(ONE), equal(column, diagonal));
      return mix(vec4(0.0), lanes, lessThan(column, min(diagonal + 1, depth)));
    }

    // X, with V in the block's own columns.
    vec4 factorAt(int row, int texel) {
      int within = texel - first / LANES;
      vec4 v = multipliersAt(row, within & (BLOCK / LANES - 1)), own = texelOfX(row, texel);
      return within < BLOCK / LANES ? v : own;
    }
"""


class PanelProducts(Step):
    """V* X, with V* V in the block's own columns. Its rows are (part, column of V)."""

    variable_names = ("X", "Panel")
    main = """
        int j = row & (BLOCK - 1);
        vec4 total = vec4(0.0);
        for (int i = texel * LANES < first ? size : first + row / BLOCK; i < size; i += parts) {
          Scalar v = laneOf(multipliersAt(i, j >> LANE_BITS), j);
          total += times(conjugateOf(v), factorAt(i, texel));
        }
        setOutput(total);
    """

    def __init__(self, shape: Shape, dtype: DType, block: int) -> None:
        self.steps_per_element = _PART_ROWS * steps_per_term(dtype)
        super().__init__(shape, dtype, f"const int BLOCK = {block};", _VECTORS)


# The reflections together are I - V T V*, where T's inverse is triu(V* V, 1) + diag(1 / tau).
_REFLECTIONS = Rules(
    ("X", "Panel", "Products"),
    system="""
        #define rowAt(turn) (turn)
        #define sideAt(j, texel) texelOfProducts(j, texel)
        #define solution(rest, tau) times(conjugateOf(tau), rest)

        Scalar coefficientAt(int j, int m) {
          return j == m ? elementOfPanel(size, j) : elementOfProducts(j, first + m);
        }
    """,
    update=_VECTORS
    + """
    #define isSolved(row, texel) false
    #define isUpdated(row, texel) (texel * LANES >= first + BLOCK && row >= first && row < size)

    vec4 ownAt(int row, int texel) {
      vec4 own = texelOfX(row, texel), factored = texelOfPanel(row, texel & (BLOCK / LANES - 1));
      return row >= first && (texel * LANES & -BLOCK) == first ? factored : own;
    }
    """,
)


def _reflect_columns(x: Node, dtype: DType, place: dict[str, int]) -> Node:
    parts = max(place["size"] // _PART_ROWS, 1)
    multiply = specialize(ColumnProducts, (x.shape[0], parts, x.shape[2]), dtype)
    reflect = specialize(Reflect, x.shape, dtype)
    for k in range(place["first"], place["first"] + place["depth"]):
        products = launch(multiply, [x], {**place, "k": k})
        if parts > _MOST_PARTS:
            products = reshape(add_parts(products, axis=1), shape=(x.shape[0], 1, x.shape[2]))
        x = launch(reflect, [x, products], {**place, "k": k})
    return x


def _reflect_blocks(x: Node, dtype: DType, size: int, rank: int) -> Node:
    count, _, pitch = x.shape
    block = panel_width(x, dtype, size)
    shape = (count, size + 1, pitch_of(block, dtype))
    if is_tuned(x, dtype):
        held, parts = held_rows(size, block), -(-size // MULTIPLIED_ROWS)
        multiply = specialize(ProductsInGroups, (count, parts * block, pitch), block, _VECTORS)
    else:
        held, parts = 0, max(size // _PART_ROWS, 1)
        multiply = specialize(PanelProducts, (count, parts * block, pitch), dtype, block)
    for place in blocks_of(rank, block, size):
        if size - place["first"] <= held:
            panel = launch(specialize(ReflectedPanel, shape, held), [x], place)
        else:
            panel = cut(x, shape, 0, pitch_of(place["first"], dtype))
            panel = _reflect_columns(panel, dtype, place)
        products = launch(multiply, [x, panel], {**place, "parts": parts})
        products = add_parts(reshape(products, shape=(count, parts, block, pitch)), axis=1)
        products = reinterpret(products, shape=(count, block, pitch), dtype=x.dtype)
        x = sweep(_REFLECTIONS, [x, panel, products], dtype, block, place)
    return x


@lowers(householder)
def _householder(a: Node) -> Node:
    *batch, rows, columns = a.shape
    x, rank = to_texels(a, spare_rows=1), min(rows, columns)
    if rank < blocks.LEAST_BLOCKED:
        x = _reflect_columns(x, a.dtype, *blocks_of(rank, rank, rows))
    else:
        x = _reflect_blocks(x, a.dtype, rows, rank)
    return from_texels(x, (*batch, rows + 1, columns), a.dtype)
