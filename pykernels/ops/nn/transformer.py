"""Attention."""

import math

from ...defaults import default_float
from ...dtypes import BOOL
from ...primitives.attention import attend
from ...primitives.strides import broadcast_shapes
from ..array import Array, ArrayLike
from ..checks import check_real
from ..conversion import as_arrays, asarray
from ..manipulation.shaping import atleast_1d, with_min_rank
from ..precision import rounded, working_dtype
from ..promotion import result_of


def attention(
    query: ArrayLike,
    key: ArrayLike,
    value: ArrayLike,
    /,
    mask: ArrayLike | None = None,
    *,
    is_causal: bool = False,
    scale: ArrayLike | None = None,
) -> Array:
    """softmax(query @ key.mT * scale) @ value, over the last two axes: positions and features.

    The axes before them, such as batch and heads, broadcast. `scale` defaults to one over the
    square root of the number of features.

    `mask` broadcasts to (..., queries, keys). A boolean one is True where a query may see a key,
    and a float one is added to the scores. With `is_causal`, query i sees keys 0 to i at most. A
    query that sees no key gives zeros.
    """
    q, k, v = (with_min_rank("attention", x, 2) for x in as_arrays(query, key, value))
    mask = None if mask is None else _to_mask(mask)
    operands = (q, k, v) if mask is None else (q, k, v, mask)
    dtype = result_of(default_float(), float, *(x.dtype for x in operands))
    check_real("attention", dtype)
    q, k, v = (asarray(x, working_dtype(dtype)) for x in (q, k, v))
    if q.shape[-1] != k.shape[-1] or k.shape[-2] != v.shape[-2]:
        raise ValueError(
            "attention: query and key need the same features, and key and value the same "
            f"positions, but the shapes are {q.shape}, {k.shape} and {v.shape}"
        )
    broadcast_shapes("attention", q.shape[:-2], k.shape[:-2], v.shape[:-2])
    scores = (*broadcast_shapes("attention", q.shape[:-2], k.shape[:-2]), q.shape[-2], k.shape[-2])
    factor = asarray(1 / math.sqrt(q.shape[-1] or 1) if scale is None else scale, q.dtype)
    nodes = [q._node, k._node, v._node, factor._node]
    if mask is not None:
        scores = broadcast_shapes("attention", scores, factor.shape)
        if broadcast_shapes("attention", mask.shape, scores) != scores:
            raise ValueError(f"attention: the mask {mask.shape} exceeds the scores {scores}")
        nodes.append(asarray(mask, BOOL if mask.dtype is BOOL else q.dtype)._node)
    return rounded(attend(*nodes, is_causal=bool(is_causal)), dtype)


def _to_mask(value: ArrayLike) -> Array:
    mask: Array = atleast_1d(value)
    if mask.dtype.kind not in "bf":
        raise TypeError(
            f"attention: the mask holds booleans, or floats to add, not {mask.dtype}; for ones and "
            "zeros, pass mask != 0"
        )
    return mask
