"""The QR factorization by Householder reflections, with LAPACK's choice of signs."""

from ...graph.node import Node
from ...primitives.factorization import householder
from ...primitives.reduction import SUM, reduce
from ..build import launch, lowers, specialize
from .steps import Step, from_texels, to_texels

_LONGEST_UNSPLIT_COLUMN = 256  # adding the parts up takes a draw
_PART_ROWS = 64


class ColumnProducts(Step):
    """The inner products of column `k` with each column, below row `k`. Each `row` is a part."""

    main = """
        vec4 total = vec4(0.0);
        for (int i = k + 1 + row; i < XShape[1] - 1; i += outShape[1]) {
          total += times(conjugateOf(elementAt(i, k)), texelAt(i, texel));
        }
        setOutput(total);
    """


class Reflect(Step):
    """Applies the reflection I - tau v v* that clears column `k` below the diagonal.

    v starts with 1, and the rest of it takes the cleared places. A spare last row holds tau.
    """

    variable_names = ("X", "Products")
    definitions = """
        vec4 productsAt(int texel) {
          return getProductsTexel(matrix * (XShape[2] >> INDEX_BITS) + texel);
        }
    """
    main = """
        Scalar head = elementAt(k, k);
        float tail = realOf(laneOf(productsAt(k >> LANE_BITS), k));
        // Columns start near 1, so a tail whose squares could underflow is negligible.
        bool hasTail = !pk_isLess(tail, TINY);
        bool isDone = !hasTail && head == realOf(head) * ONE;
        float norm = safeHypot(magnitude(head), hasTail ? safeSqrt(tail) : 0.0);
        Scalar image = isDone ? head : -withSignOf(norm, realOf(head)) * ONE;
        Scalar lead = head - image, tau = isDone ? Scalar(0) : -quotient(lead, image);
        Scalar v = row == k ? ONE : hasTail ? quotient(elementAt(row, k), lead) : Scalar(0);

        vec4 own = texelAt(row, texel), along = texelAt(k, texel);
        if (hasTail) along += over(productsAt(texel), conjugateOf(lead));
        vec4 reflected = isDone ? own : own - times(productOf(v, conjugateOf(tau)), along);

        bool isSpare = row == XShape[1] - 1;
        ivec4 column = texel * LANES + LANE_COLUMNS;
        if (!isSpare) own = mix(own, reflected, greaterThan(column, ivec4(k)));
        own = mix(own, repeated(isSpare ? tau : row == k ? image : v), equal(column, ivec4(k)));
        setOutput(row < k ? texelAt(row, texel) : own);
    """


@lowers(householder)
def _householder(a: Node) -> Node:
    *batch, rows, columns = a.shape
    x = to_texels(a, spare_rows=1)
    parts = 1 if rows <= _LONGEST_UNSPLIT_COLUMN else rows // _PART_ROWS
    multiply = specialize(ColumnProducts, (x.shape[0], parts, x.shape[2]), a.dtype)
    reflect = specialize(Reflect, x.shape, a.dtype)
    for k in range(min(rows, columns)):
        products = launch(multiply, [x], {"k": k})
        if parts > 1:
            products = reduce(products, reducer=SUM, axes=(1,))
        x = launch(reflect, [x, products], {"k": k})
    return from_texels(x, (*batch, rows + 1, columns), a.dtype)
