"""ONNX Runtime's attention layers. Within them, values are (batch, heads, positions, features)."""

import math
from collections.abc import Sequence
from typing import Literal

import pykernels as pk

from ...ops.faults import refuse_where
from ...symbols.sizes import computed
from .attention import attend, by_head, rotary_embedding, shaped_like
from .indexing import update_cache
from .products import matmul
from .registry import Host, Value, one, operator


@operator("com.microsoft.Attention")
def self_attention(
    x: Value,
    weights: Value,
    bias: Value = None,
    mask: Value = None,
    past: Value = None,
    attention_bias: Value = None,
    *,
    outputs: int,
    num_heads: int,
    do_rotary: Literal[0] = 0,
    mask_filter_value: float = -10000.0,
    past_present_share_buffer: Literal[0] = 0,
    qkv_hidden_sizes: Sequence[int] = (),
    rotary_embedding_dim: Literal[0] = 0,
    scale: float = 0.0,
    unidirectional: Literal[0, 1] = 0,
) -> list[Value]:
    projected = matmul(x, weights) if bias is None else matmul(x, weights) + bias
    query, key, value = _three_parts(projected, qkv_hidden_sizes or [projected.shape[-1] // 3] * 3)
    past_key, past_value = (None, None) if past is None else past
    result, *present = multi_head_attention(
        *(query, key, value, None, mask, attention_bias, past_key, past_value),
        num_heads=num_heads,
        mask_filter_value=mask_filter_value,
        scale=scale,
        unidirectional=unidirectional,
    )
    return [result, pk.stack(present)] if outputs > 1 else [result]


@operator("com.microsoft.MultiHeadAttention")
def multi_head_attention(
    query: Value,
    key: Value = None,
    value: Value = None,
    bias: Value = None,
    mask: Value = None,
    attention_bias: Value = None,
    past_key: Value = None,
    past_value: Value = None,
    *,
    num_heads: int,
    mask_filter_value: float = -10000.0,
    scale: float = 0.0,
    unidirectional: Literal[0, 1] = 0,
) -> list[Value]:
    """Keys and values that come split into heads were projected earlier, and have their bias."""
    if key is None and value is None and query.ndim == 5:
        query, key, value = _unpacked(query)
    elif key is not None and value is None and key.ndim == 5:
        key, value = _unpacked(key)
    if key is None or value is None or (past_key is None) != (past_value is None):
        raise ValueError("attention needs keys and values together, new and past")
    parts = [query, key, value]
    if bias is not None:
        sizes = [x.shape[-1] * (num_heads if x.ndim == 4 else 1) for x in parts]
        pairs = zip(parts, _three_parts(bias, sizes), strict=True)
        parts = [x if x.ndim == 4 else x + own for x, own in pairs]
    q, k, v = (by_head(x, num_heads) for x in parts)
    if unidirectional and 1 < q.shape[2] != k.shape[2]:
        raise ValueError(f"unidirectional attention has {q.shape[2]} queries for {k.shape[2]} keys")
    if past_key is not None:
        k, v = pk.concat([past_key, k], axis=2), pk.concat([past_value, v], axis=2)
    queries, keys = q.shape[2], k.shape[2]
    offsets = attention_bias
    if mask is not None:
        penalty = pk.where(_unpadded(mask, len(q), keys), 0.0, mask_filter_value)
        offsets = penalty if offsets is None else offsets + penalty
    if unidirectional and queries > 1:
        is_earlier = pk.arange(keys) <= pk.arange(keys - queries, keys)[:, None]
        offsets = pk.where(is_earlier, 0.0 if offsets is None else offsets, -math.inf)
    return [shaped_like(query, attend(q, k, v, offsets, scale or None)), k, v]


def _unpacked(x: Value) -> list[Value]:
    """The parts of (batch, positions, heads, parts, features), with their heads joined."""
    return [part.reshape(*x.shape[:2], x.shape[2] * x.shape[4]) for part in pk.unstack(x, axis=3)]


def _three_parts(x: Value, sizes: Sequence[int]) -> list[Value]:
    if len(sizes) != 3 or sum(sizes) != x.shape[-1]:
        raise ValueError(f"{x.shape} does not hold queries, keys and values of {list(sizes)}")
    return list(pk.split(x, [sizes[0], sizes[0] + sizes[1]], -1))


def _unpadded(mask: Value, batch: int, keys: int) -> Value:
    """From a flag for each key, or from each row's end and then, perhaps, each row's start."""
    if mask.ndim in (2, 3) and mask.shape[-1] == keys:
        return (mask[:, None, None] if mask.ndim == 2 else mask[:, None]) > 0
    if mask.shape not in ((batch,), (2 * batch,)):
        raise ValueError(
            f"the mask for {batch} rows of {keys} keys is (rows,), (2 * rows,), (rows, keys) or "
            f"(rows, queries, keys), not {mask.shape}"
        )
    ends, *starts = mask.reshape(-1, batch, 1, 1, 1)
    places = pk.arange(keys)
    return (places < ends) & (places >= starts[0]) if starts else places < ends


@operator("com.microsoft.GroupQueryAttention")
def grouped_attention(
    query: Value,
    key: Value = None,
    value: Value = None,
    past_key: Value = None,
    past_value: Value = None,
    lasts: Value = None,
    total: Host = None,
    cosines: Value = None,
    sines: Value = None,
    positions: Value = None,
    attention_bias: Value = None,
    sinks: Value = None,
    *,
    kv_num_heads: int,
    num_heads: int,
    causal: Literal[1] = 1,
    do_rotary: Literal[0, 1] = 0,
    k_quant_type: Literal["NONE"] = "NONE",
    local_window_size: int = -1,
    qk_output: Literal[0] = 0,
    rotary_interleaved: Literal[0, 1] = 0,
    scale: float = 0.0,
    sliding_window_cache: Literal[0] = 0,
    smooth_softmax: Literal[-1, 0, 1] = -1,
    softcap: float = 0.0,
    v_quant_type: Literal["NONE"] = "NONE",
) -> list[Value]:
    """`lasts` is each row's last position. The cache may have room for more, or grow to `total`."""
    if key is None and value is None:
        features = query.shape[-1] // (num_heads + 2 * kv_num_heads)
        sizes = [features * heads for heads in (num_heads, kv_num_heads, kv_num_heads)]
        query, key, value = _three_parts(query, sizes)
    needed = (key, value, lasts, total, *((cosines, sines) if do_rotary else ()))
    if any(each is None for each in needed) or (past_key is None) != (past_value is None):
        raise ValueError("GroupQueryAttention lacks keys, values, lengths or rotary tables")
    q, k, v = by_head(query, num_heads), by_head(key, kv_num_heads), by_head(value, kv_num_heads)
    batch, _, queries, _ = q.shape
    if k.shape[2] != queries:
        raise ValueError(f"GroupQueryAttention has {queries} queries for {k.shape[2]} new keys")
    total, held = one(total), 0 if past_key is None else past_key.shape[2]
    lasts, limit = lasts.reshape(batch), computed(min, total, held + queries)
    message = "GroupQueryAttention: a row cannot end at position {}, outside its keys"
    lasts = refuse_where((lasts < 0) | (lasts >= limit), lasts, IndexError, message)
    starts = pk.maximum(lasts + 1 - queries, 0)  # a first prompt may be padded
    places = starts[:, None] + pk.arange(queries, dtype=pk.int32)
    if do_rotary:
        tables = (places if positions is None else positions, cosines, sines)
        width = 2 * cosines.shape[-1]
        q, k = (
            rotate(x, *tables, interleaved=rotary_interleaved, rotary_embedding_dim=width)
            for x in (q, k)
        )
    room = max(total, held)
    k, v = _appended(past_key, k, starts, room), _appended(past_value, v, starts, room)

    behind = places[:, None, :, None] - pk.arange(total, dtype=pk.int32)
    is_visible = behind >= 0
    if local_window_size >= 0:
        is_visible = is_visible & (behind < local_window_size)
    offsets = pk.where(
        is_visible, 0.0 if attention_bias is None else attention_bias[..., :total], -math.inf
    )
    if sinks is None and smooth_softmax == 1:
        sinks = pk.zeros(num_heads)
    result = attend(q, k[:, :, :total], v[:, :, :total], offsets, scale or None, softcap, sinks)
    return [shaped_like(query, result), k, v]


def _appended(past: Value, new: Value, starts: Value, room: int) -> Value:
    """What lies beyond the new rows is cleared, since a weight of zero would not hide a NaN."""
    past = new[:, :, :0] if past is None else past
    cache = pk.pad(past, [(0, 0), (0, 0), (0, room - past.shape[2]), (0, 0)])
    is_filled = pk.arange(room)[:, None] < (starts + new.shape[2]).reshape(-1, 1, 1, 1)
    return pk.where(is_filled, update_cache(cache, new, starts), 0.0)


@operator("com.microsoft.RotaryEmbedding")
def rotate(
    x: Value,
    positions: Value,
    cosines: Value,
    sines: Value,
    *,
    interleaved: Literal[0, 1] = 0,
    is_packed_batching: Literal[0] = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
    scale: Literal[1] = 1,
) -> Value:
    """A lone position is that of the first token."""
    count = x.shape[-2]
    if positions.ndim < 2 and positions.size == 1:
        positions = positions.reshape(1, 1) + pk.arange(count)
    if positions.shape not in ((1, count), (len(x), count)):
        raise ValueError(f"RotaryEmbedding: the positions {positions.shape} do not suit {x.shape}")
    message = "RotaryEmbedding: the position {} is negative"
    return rotary_embedding(
        *(x, cosines, sines, refuse_where(positions < 0, positions, IndexError, message)),
        interleaved=interleaved,
        num_heads=num_heads or x.shape[-1] // (2 * cosines.shape[-1]),
        rotary_embedding_dim=rotary_embedding_dim,
    )
