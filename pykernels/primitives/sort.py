"""Sorting along the last axis.

Keys are unsigned integers that order as the values do, so that one sort serves every dtype.
"""

from ..dtypes import FLOAT32, INT32, UINT32, DType, Shape
from ..graph.node import Node
from .core import Result, define_gradient, primitive, primitive_of_several
from .elementwise import family
from .gather import take_along_axis
from .unary import cast

NAN_KEY = 2**32 - 1

define = family(__name__)
key = define("sort key", "float int", result=UINT32)
signed_zero_key = define("sort key", result=UINT32)
reverse_keys = define("reverse keys", "uint")
reverse_numbers = define("reverse keys", "uint")  # and leave NaN last
VALUE_OF_KEY = {dtype: define("key's value", "uint", result=dtype) for dtype in (FLOAT32, INT32)}


def to_keys(x: Node, *, descending: bool = False, signed_zero: bool = False) -> Node:
    """NaN is last in both directions. With `signed_zero`, -0.0 is below 0.0."""
    if x.dtype == FLOAT32:
        keys = (signed_zero_key if signed_zero else key)(x)
        return reverse_numbers(keys) if descending else keys
    keys = key(x) if x.dtype == INT32 else cast(x, UINT32)
    return reverse_keys(keys) if descending else keys


def from_keys(keys: Node, dtype: DType, *, descending: bool = False) -> Node:
    """The values that have these keys."""
    if descending:
        keys = (reverse_numbers if dtype == FLOAT32 else reverse_keys)(keys)
    value_of = VALUE_OF_KEY.get(dtype)
    return value_of(keys) if value_of else cast(keys, dtype)


@primitive_of_several()
def sort_keys(keys: Node, *, k: int, with_positions: bool) -> tuple[Shape, tuple[DType, ...]]:
    """The `k` lowest keys of each row, in order; and where they were, if that is asked."""
    return (*keys.shape[:-1], k), (UINT32, INT32)[: 1 + with_positions]


@primitive()
def sort(x: Node, *, descending: bool = False) -> Result:
    """Real values in order. Zeros are ordered by sign, so it is not stable."""
    return x.shape, x.dtype


def argsort(x: Node, *, descending: bool = False, k: int | None = None) -> Node:
    """The positions that sort real values, stably; or the first `k` of them."""
    keys = to_keys(x, descending=descending)
    return sort_keys(keys, k=x.shape[-1] if k is None else k, with_positions=True)[1]


def _sort_gradient(dy: Node, y: Node, x: Node, *, descending: bool) -> Node:
    return take_along_axis(dy, argsort(argsort(x, descending=descending)), axis=x.ndim - 1)


define_gradient(sort, _sort_gradient)
