"""Attention and rotary position embeddings."""

import math
from typing import Literal

import pykernels as pk

from .registry import Value, operator

_FAR = 2**30  # beyond any key, and near enough for positions to stay in 32 bits


@operator("Attention")
def attention(
    query: Value,
    key: Value,
    value: Value,
    mask: Value = None,
    past_key: Value = None,
    past_value: Value = None,
    lengths: Value = None,
    *,
    is_causal: int = 0,
    kv_num_heads: int = 0,
    left_window_size: int = -1,
    q_num_heads: int = 0,
    qk_matmul_output_mode: Literal[0, 1, 2, 3] = 0,
    right_window_size: int = -1,
    scale: float | None = None,
    softcap: float = 0.0,
    softmax_precision: int = 1,
) -> list[Value]:
    """The softmax has the precision of the inputs, whatever is asked for."""
    q = by_head(query, q_num_heads)
    k, v = by_head(key, kv_num_heads), by_head(value, kv_num_heads)
    queries = q.shape[2]
    offset: Value = 0  # the position of the first query among the keys
    if past_key is not None:
        offset = past_key.shape[2]
        k, v = pk.concat([past_key, k], axis=2), pk.concat([past_value, v], axis=2)
    keys = k.shape[2]
    limits = []
    if lengths is not None:
        lengths = pk.clip(lengths, -_FAR, _FAR).reshape(-1, 1, 1, 1)
        offset = lengths - queries if past_key is None else offset
        limits.append(pk.arange(keys) < lengths)
    ahead = pk.arange(keys) - (pk.arange(queries)[:, None] + offset)
    if is_causal or right_window_size >= 0:
        limits.append(ahead <= (0 if is_causal else right_window_size))
    if left_window_size >= 0:
        limits.append(ahead >= -left_window_size)
    result, *stages = _in_stages(q, k, v, _bias(mask, limits, keys), scale, softcap)
    return [shaped_like(query, result), k, v, stages[qk_matmul_output_mode]]


def attend(
    q: Value,
    k: Value,
    v: Value,
    bias: Value,
    scale: float | None,
    softcap: float = 0.0,
    sinks: Value = None,
) -> Value:
    """Attention by head. A head's sink is one more score, whose value is zero."""
    if softcap or sinks is not None:
        return _in_stages(q, k, v, bias, scale, softcap, sinks)[0]
    if bias is not None and q.shape[1] != k.shape[1]:
        bias = _stacked(pk.broadcast_to(bias, (*q.shape[:3], k.shape[2])), k)
    return pk.nn.attention(_stacked(q, k), k, v, bias, scale=scale).reshape(
        *q.shape[:3], v.shape[3]
    )


def _stacked(x: Value, k: Value) -> Value:
    """The heads that share keys become more queries, so that no key is copied."""
    batch, heads, queries, columns = x.shape
    return x.reshape(batch, k.shape[1], heads // k.shape[1] * queries, columns)


def _in_stages(
    q: Value,
    k: Value,
    v: Value,
    bias: Value,
    scale: float | None,
    softcap: float,
    sinks: Value = None,
) -> list[Value]:
    """The result; then the scores when scaled, capped, biased and normalized."""
    products = _stacked(q, k) @ pk.matrix_transpose(k)
    scale = 1 / math.sqrt(q.shape[3]) if scale is None else scale
    scores = products.reshape(*q.shape[:3], k.shape[2]) * scale
    capped = softcap * pk.tanh(scores / softcap) if softcap else scores
    masked, weights = _weights(capped, bias)
    result = (_stacked(weights, k) @ v).reshape(*q.shape[:3], v.shape[3])
    if sinks is not None:
        totals = pk.nn.logsumexp(masked, -1, keepdims=True)
        result = result * pk.nn.sigmoid(totals - sinks[:, None, None])
    return [result, scores, capped, masked, weights]


def _bias(mask: Value, limits: list[Value], keys: int) -> Value:
    """What is added to the scores, or None. A mask that is too short hides the keys past it."""
    bias = mask
    if mask is not None:
        bias = pk.where(mask, 0.0, -math.inf) if mask.dtype == pk.bool else mask
        missing = [*[(0, 0)] * (mask.ndim - 1), (0, keys - mask.shape[-1])]
        bias = pk.pad(bias.astype(float), missing, constant_values=-math.inf)
    for is_visible in limits:
        bias = pk.where(is_visible, 0.0 if bias is None else bias, -math.inf)
    return bias


def _weights(scores: Value, bias: Value) -> tuple[Value, Value]:
    """The biased scores and their softmax. A query that sees no key has zeros."""
    if bias is None:
        return scores, pk.nn.softmax(scores)
    scores, is_blind = scores + bias, pk.max(bias, -1, keepdims=True) == -math.inf
    return scores, pk.where(is_blind, 0.0, pk.nn.softmax(pk.where(is_blind, 0.0, scores)))


@operator("RotaryEmbedding")
def rotary_embedding(
    x: Value,
    cosines: Value,
    sines: Value,
    positions: Value = None,
    *,
    interleaved: int = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
) -> Value:
    heads = by_head(x, num_heads)
    width = rotary_embedding_dim or heads.shape[-1]
    cos, sin = ((t if positions is None else t[positions])[:, None] for t in (cosines, sines))
    pair_axis = -1 if interleaved else -2
    pairs = heads[..., :width].reshape(*heads.shape[:-1], *((-1, 2) if interleaved else (2, -1)))
    real, imaginary = pk.unstack(pairs, axis=pair_axis)
    turned = pk.stack([cos * real - sin * imaginary, sin * real + cos * imaginary], axis=pair_axis)
    parts = [turned.reshape(*heads.shape[:-1], width), heads[..., width:]]
    return shaped_like(x, pk.concat(parts, axis=-1))


def by_head(x: Value, heads: int) -> Value:
    """As (batch, heads, positions, features)."""
    if x.ndim == 4:
        return x
    if x.ndim != 3 or heads < 1:
        raise ValueError(f"the shape {x.shape} cannot be split into {heads} heads")
    return x.reshape(*x.shape[:2], heads, x.shape[2] // heads).transpose(0, 2, 1, 3)


def shaped_like(given: Value, split: Value) -> Value:
    if given.ndim == 4:
        return split
    batch, heads, positions, features = split.shape
    return split.transpose(0, 2, 1, 3).reshape(batch, positions, heads * features)
