"""Attention."""

import math

from ...dtypes import BOOL, FLOAT32
from ...primitives.strides import broadcast_shapes
from ..array import Array, ArrayLike
from ..checks import check_real
from ..conversion import asarray
from ..creation.grids import tri
from ..elementwise.logic import where
from ..manipulation.shaping import atleast_1d, matrix_transpose, with_min_rank
from ..products.matrices import matmul
from ..reduction.basic import any
from .probabilities import softmax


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
    q, k, v = map(_to_sequence, (query, key, value))
    if q.shape[-1] != k.shape[-1] or k.shape[-2] != v.shape[-2]:
        raise ValueError(
            "attention: query and key need the same features, and key and value the same "
            f"positions, but the shapes are {q.shape}, {k.shape} and {v.shape}"
        )
    broadcast_shapes("attention", q.shape[:-2], k.shape[:-2], v.shape[:-2])
    scale = 1 / math.sqrt(q.shape[-1] or 1) if scale is None else scale
    scores = matmul(q, matrix_transpose(k)) * scale
    visible = tri(q.shape[-2], k.shape[-2], dtype=BOOL) if is_causal else None
    if mask is None:
        return matmul(softmax(scores if visible is None else where(visible, scores, -math.inf)), v)

    mask = _to_mask(mask, scores)
    if mask.dtype == FLOAT32:
        scores, mask = scores + mask, mask != -math.inf
    visible = mask if visible is None else visible & mask
    sees_any = any(visible, -1, keepdims=True)
    # A row of -inf would make NaN, which would reach the gradients although its result is dropped.
    weights = softmax(where(visible, scores, where(sees_any, -math.inf, 0.0)))
    return where(sees_any, matmul(weights, v), 0.0)


def _to_sequence(x: ArrayLike) -> Array:
    x = with_min_rank("attention", x, 2)
    check_real("attention", x.dtype)
    return asarray(x, FLOAT32)


def _to_mask(value: ArrayLike, scores: Array) -> Array:
    mask: Array = atleast_1d(value)
    if mask.dtype not in (BOOL, FLOAT32):
        raise TypeError(
            f"attention: the mask holds booleans, or floats to add, not {mask.dtype}; for ones and "
            "zeros, pass mask != 0"
        )
    if broadcast_shapes("attention", mask.shape, scores.shape) != scores.shape:
        raise ValueError(f"attention: the mask {mask.shape} exceeds the scores {scores.shape}")
    return mask
