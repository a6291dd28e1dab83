"""Products whose factors are scaled by powers of two, so that no run of them leaves the range."""

import math

from ...dtypes import FLOAT32, FLOAT64, INT32, Shape
from ...graph.node import Node
from ...primitives.binary import add, maximum, minimum, multiply, subtract
from ...primitives.comparison import clip, less, select
from ...primitives.pad import pad_along
from ...primitives.reduction import PROD, SUM, as_rows, scan
from ...primitives.unary import (
    absolute,
    cast,
    frexp_exponent,
    frexp_fraction,
    log2,
    magnitude,
    rint,
    with_exponent,
)
from ...primitives.views import narrow, reshape

# Exponents move in long steps, so that the usual products are not scaled at all.
_STEP = 64
# A sum of logarithms past this is too coarse. Such a product stays 0 or infinite, as NumPy's does.
_FARTHEST = 2.0**22


def running_products(x: Node, axis: int, *, exclusive: bool) -> Node:
    logs = scan(_logarithms(magnitude(x)), reducer=SUM, axis=axis)
    steps = rint(multiply(clip(logs, -_FARTHEST, _FARTHEST), 1 / _STEP))
    own = multiply(cast(steps, INT32), _STEP)
    earlier = narrow(pad_along(own, axis, 1, 0), axis, 0, x.shape[axis])
    limit = maximum(multiply(logs, math.inf), 0)
    factors = select(
        less(_FARTHEST, absolute(logs)),
        multiply(x, cast(limit, x.dtype)),
        with_exponent(x, subtract(earlier, own)),
    )
    products = scan(factors, reducer=PROD, axis=axis, exclusive=exclusive)
    return with_exponent(products, earlier if exclusive else own)


def last_product(x: Node, axes: Shape, shape: Shape) -> Node:
    """For complex numbers, which leave no room in a pair for an exponent."""
    products = running_products(as_rows(x, axes), 1, exclusive=False)
    return reshape(narrow(products, 1, products.shape[1] - 1, 1), shape=shape)


def _logarithms(sizes: Node) -> Node:
    """In float32, with that of the largest float for an infinity."""
    if sizes.dtype is not FLOAT64:
        return minimum(log2(sizes), 128)
    fractions = log2(cast(frexp_fraction(sizes), FLOAT32))
    return minimum(add(cast(frexp_exponent(sizes), FLOAT32), fractions), 1024)
