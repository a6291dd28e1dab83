"""Sorting along the last axis.

Keys are unsigned integers that order as the values do, so that one sort serves every dtype.
"""

from .. import primitives
from ..dtypes import COMPUTED_AS, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64, WIDE, DType, Shape
from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .core import Result, define_gradient, primitive, primitive_of_several
from .elementwise import family
from .gather import take_along_axis
from .unary import cast

define = family(__name__)


def key_dtype(dtype: DType) -> DType:
    return UINT64 if dtype in WIDE else UINT32


KEY = {
    dtype: define("sort key", "float int", result=key_dtype(dtype))
    for dtype in (FLOAT32, FLOAT64, INT32, INT64)
}
SIGNED_ZERO_KEY = {
    dtype: define("sort key", result=key_dtype(dtype)) for dtype in (FLOAT32, FLOAT64)
}
VALUE_OF_KEY = {dtype: define("key's value", "uint", result=dtype) for dtype in KEY}
reverse_keys = define("reverse keys", "uint")
reverse_numbers = define("reverse keys", "uint")  # and leave NaN last


def to_keys(x: Node, *, descending: bool = False, signed_zero: bool = False) -> Node:
    """NaN takes the last key, in both directions. With `signed_zero`, -0.0 is below 0.0."""
    x = cast(x, COMPUTED_AS.get(x.dtype, x.dtype))
    if x.dtype.kind == "f":
        keys = (SIGNED_ZERO_KEY if signed_zero else KEY)[x.dtype](x)
        return reverse_numbers(keys) if descending else keys
    keys = KEY[x.dtype](x) if x.dtype.kind == "i" else cast(x, key_dtype(x.dtype))
    return reverse_keys(keys) if descending else keys


def from_keys(keys: Node, dtype: DType, *, descending: bool = False) -> Node:
    """The values that have these keys."""
    if descending:
        keys = (reverse_numbers if dtype.kind == "f" else reverse_keys)(keys)
    value_of = VALUE_OF_KEY.get(COMPUTED_AS.get(dtype, dtype))
    return cast(value_of(keys) if value_of else keys, dtype)


@primitive_of_several()
def sort_keys(keys: Node, *, k: int, with_positions: bool) -> tuple[Shape, tuple[DType, ...]]:
    """The `k` lowest keys of each row, in order; and where they were, if that is asked."""
    return (*keys.shape[:-1], k), (keys.dtype, INT32)[: 1 + with_positions]


@primitive()
def sort(x: Node, *, descending: bool = False) -> Result:
    """Real values in order. Zeros are ordered by sign, so it is not stable."""
    return x.shape, x.dtype


def argsort(x: Node, *, descending: bool = False, k: int | None = None) -> Node:
    """The int32 positions that sort real values, stably; or the first `k` of them."""
    keys = to_keys(primitives.small_integers.narrowed(x), descending=descending)
    return sort_keys(keys, k=x.shape[-1] if k is None else k, with_positions=True)[1]


def _sort_gradient(dy: Node, y: Node, x: Node, *, descending: bool) -> Node:
    return take_along_axis(dy, argsort(argsort(x, descending=descending)), axis=x.ndim - 1)


define_gradient(sort, _sort_gradient)
define_batching(along_new_axis, sort_keys, sort)
