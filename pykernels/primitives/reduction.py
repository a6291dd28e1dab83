"""Reductions and scans. Their gradients never divide a product, so it may hold zeros."""

import functools
import math
from collections.abc import Hashable
from dataclasses import dataclass

from ..dtypes import FLOAT32, INT32, INT64, DType, Shape
from ..graph.node import Attributes, Node
from .batching import along_new_axis, define_batching
from .binary import add, bitwise_and, divide, multiply, subtract
from .comparison import equal, select
from .core import Primitive, Result, apply, constant, define_gradient, family_of, primitive
from .pad import pad_along
from .tape import untracked
from .unary import cast, conjugate, isfinite, isinf, log2, magnitude, negative, rint, with_exponent
from .views import broadcast, flip, narrow, reshape, transpose


@dataclass(frozen=True, eq=False)
class Reducer:
    """A way to combine elements, in any order and grouping.

    Attributes:
        result: The dtype of the result, if not that of the elements.
        takes_complex: Whether it needs no order among the elements.
        kernel: A user's own way to compute it.
    """

    name: str
    result: DType | None = None
    takes_complex: bool = False
    kernel: Hashable = None


SUM, PROD = Reducer("sum", takes_complex=True), Reducer("prod", takes_complex=True)
MAX, MIN, NANMAX, NANMIN = map(Reducer, ("max", "min", "nanmax", "nanmin"))
ARGMAX, ARGMIN = Reducer("argmax", INT32), Reducer("argmin", INT32)
WIDE_SUM = Reducer("wide_sum", INT64)  # of 32-bit integers
WIDE_PROD = Reducer("prod", takes_complex=True)  # whose partial products may leave the range
LOGSUMEXP = Reducer("logsumexp")


REDUCE = Primitive("reduce", family_of(__name__))


def reduce(x: Node, *, reducer: Reducer, axes: Shape, keepdims: bool = False) -> Node:
    """A reducer that gives positions needs adjacent axes."""
    shape, attributes = _reduction(reducer, x.shape, axes, keepdims)
    dtype = x.dtype if reducer.result is None else reducer.result
    return apply(REDUCE, (x,), shape, dtype, (), attributes)


@functools.lru_cache(maxsize=1024)
def _reduction(
    reducer: Reducer, shape: Shape, axes: Shape, keepdims: bool
) -> tuple[Shape, Attributes]:
    """Kept, since reductions are so common that the work of `@primitive` would show."""
    attributes = (("reducer", reducer), ("axes", axes), ("keepdims", keepdims))
    return reduced_shape(shape, axes, keepdims), attributes


@primitive()
def scan(
    x: Node, *, reducer: Reducer, axis: int, exclusive: bool = False, reverse: bool = False
) -> Result:
    """Running sums or products. With `exclusive`, a total leaves out its own element."""
    return x.shape, x.dtype


def reduced_shape(shape: Shape, axes: Shape, keepdims: bool) -> Shape:
    kept = (axis for axis in range(len(shape)) if keepdims or axis not in axes)
    return tuple(1 if axis in axes else shape[axis] for axis in kept)


def product_for(dtype: DType) -> Reducer:
    return WIDE_PROD if dtype.kind in "fc" else PROD


def as_rows(x: Node, axes: Shape) -> Node:
    """A row for each result of a reduction."""
    count = math.prod(x.shape[axis] for axis in axes)
    return reshape(transpose(x, _with_last(x, axes)), shape=(x.size // count, count))


def _with_last(x: Node, axes: Shape) -> Shape:
    return (*(axis for axis in range(x.ndim) if axis not in axes), *axes)


def _reduce_gradient(
    dy: Node, y: Node, x: Node, *, reducer: Reducer, axes: Shape, keepdims: bool
) -> Node | None:
    if x.size == 0:
        return None
    kept = reduced_shape(x.shape, axes, True)
    dy, y = reshape(dy, shape=kept), reshape(y, shape=kept)
    match reducer.name:
        case "sum":
            return broadcast(dy, shape=x.shape)
        case "prod":
            return multiply(dy, conjugate(_product_of_others(x, axes)))
        case "logsumexp":
            return multiply(dy, _shares_of_logsumexp(x, y, axes))
        case "max" | "min" | "nanmax" | "nanmin":
            is_extreme = equal(x, y)
            ties = reduce(cast(is_extreme, FLOAT32), reducer=SUM, axes=axes, keepdims=True)
            return select(is_extreme, divide(dy, cast(ties, dy.dtype)), 0)
    raise NotImplementedError(f"{reducer.name} has no gradient rule")


def _shares_of_logsumexp(x: Node, y: Node, axes: Shape) -> Node:
    """Normalized again, since a large `y` is rounded by more than a share. Equal infinities tie."""
    from .normalization import softmax  # its rules are made of reductions

    gaps = select(bitwise_and(equal(x, y), isinf(y)), 0, subtract(x, untracked(y)))
    return softmax(gaps, axes=axes, logarithm=False)


def _balancing_exponents(rows: Node) -> Node:
    """Of the powers of two without which every running product is near 1."""
    logs = log2(magnitude(untracked(rows)))
    totals = rint(scan(select(isfinite(logs), logs, 0), reducer=SUM, axis=1))
    earlier = narrow(pad_along(totals, 1, 1, 0), 1, 0, rows.shape[1])
    return cast(subtract(totals, earlier), INT32)


def _product_of_others(x: Node, axes: Shape) -> Node:
    order, rows = _with_last(x, axes), as_rows(x, axes)
    exponents = _balancing_exponents(rows)
    rows = with_exponent(rows, negative(exponents))
    before, after = (
        scan(rows, reducer=PROD, axis=1, exclusive=True, reverse=reverse)
        for reverse in (False, True)
    )
    lost = subtract(reduce(exponents, reducer=SUM, axes=(1,), keepdims=True), exponents)
    others = reshape(
        with_exponent(multiply(before, after), lost), shape=tuple(x.shape[k] for k in order)
    )
    return transpose(others, tuple(map(order.index, range(x.ndim))))


def _scan_gradient(
    dy: Node, y: Node, x: Node, *, reducer: Reducer, axis: int, exclusive: bool, reverse: bool
) -> Node:
    if reducer.name == "sum":
        return scan(dy, reducer=reducer, axis=axis, exclusive=exclusive, reverse=not reverse)
    if reverse:
        return flip(_cumprod_gradient(flip(dy, axis), flip(x, axis), axis, exclusive), axis)
    return _cumprod_gradient(dy, x, axis, exclusive)


def _cumprod_gradient(dy: Node, x: Node, axis: int, exclusive: bool) -> Node:
    """The product before i, times s[i] = dy[i] + x[i + 1] * s[i + 1], found by doubling."""
    count, x = x.shape[axis], conjugate(x)

    def ahead(values: Node, distance: int) -> Node:
        if distance >= count:
            return constant(0, x.shape, x.dtype)
        return pad_along(narrow(values, axis, distance, count - distance), axis, 0, distance)

    sums, factors = ahead(dy, 1) if exclusive else dy, ahead(x, 1)
    for level in range((count - 1).bit_length()):
        sums = add(sums, multiply(factors, ahead(sums, 1 << level)))
        factors = multiply(factors, ahead(factors, 1 << level))
    return multiply(scan(x, reducer=WIDE_PROD, axis=axis, exclusive=True), sums)


define_gradient(REDUCE, _reduce_gradient)
define_gradient(scan, _scan_gradient)
define_batching(along_new_axis, REDUCE, scan)
