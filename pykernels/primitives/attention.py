"""Attention: softmax(q @ k.mT * scale) @ v."""

import math

from ..dtypes import BOOL, FLOAT32
from ..graph.node import Node
from .batching import Call, define_batching
from .binary import add, bitwise_and, multiply
from .comparison import less_equal, not_equal, select
from .core import Result, constant, primitive
from .matmul import matmul
from .normalization import softmax
from .reduction import MAX, reduce
from .sequences import diagonals
from .strides import broadcast_shapes
from .tape import tracking
from .views import broadcast


@primitive()
def attend(q: Node, k: Node, v: Node, scale: Node, *mask: Node, is_causal: bool) -> Result:
    """A mask holds booleans, or floats to add. A query that sees no key gives zeros."""
    inputs = (q, k, v, scale, *mask)
    is_usual = q.dtype is FLOAT32 and not scale.shape and all(x.size for x in inputs)
    if not is_usual or tracking(inputs):  # a gradient needs the weights anyway
        return attend_in_steps(*inputs, is_causal=is_causal)
    batch = broadcast_shapes("attention", q.shape[:-2], k.shape[:-2], v.shape[:-2])
    return (*batch, q.shape[-2], v.shape[-1]), q.dtype


def attend_in_steps(q: Node, k: Node, v: Node, scale: Node, *masks: Node, is_causal: bool) -> Node:
    scores = multiply(matmul(q, k, transpose_b=True), scale)
    axes, hidden = (scores.ndim - 1,), constant(-math.inf, (), q.dtype)
    visible = less_equal(diagonals(shape=scores.shape[-2:]), 0) if is_causal else None
    if not masks or not k.shape[-2]:
        scores = select(visible, scores, hidden) if visible else scores
        return matmul(softmax(scores, axes=axes, logarithm=False), v)

    (mask,) = masks
    if mask.dtype is not BOOL:
        scores, mask = add(scores, mask), not_equal(mask, hidden)
    visible = bitwise_and(visible, mask) if visible else mask
    sees_any = reduce(visible, reducer=MAX, axes=(visible.ndim - 1,), keepdims=True)
    # A row of -inf would make NaN, which would reach the gradients although its result is dropped.
    scores = select(visible, scores, select(sees_any, hidden, 0))
    return select(sees_any, matmul(softmax(scores, axes=axes, logarithm=False), v), 0)


def _attend_each(call: Call, *inputs: Node, is_causal: bool) -> Node:
    q, *others = call.aligned(*inputs, rank=call.node.ndim)
    if not any(call.mapped[:3]):  # a mask alone does not shape the result
        q = broadcast(q, shape=(call.size, *call.node.shape[:-1], q.shape[-1]))
    return attend(q, *others, is_causal=is_causal)


define_batching(_attend_each, attend)
