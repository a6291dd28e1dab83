"""Weights in 4 or 8 bits."""

import math
import operator
from collections.abc import Callable

from ...dtypes import FLOAT32, UINT8, UINT16, Shape
from ...primitives.compact import around
from ...primitives.strides import with_size
from ...schedule.evaluate import evaluate
from ..array import Array, ArrayLike
from ..assembly.padding import pad
from ..checks import to_axis
from ..compact import dequantized
from ..conversion import asarray
from ..creation import empty
from ..elementwise import clip, isfinite, maximum, minimum, rint, trunc, where

_BLOCK = 32
_PIECE = 2**20  # elements


def quantize(
    weights: ArrayLike, /, bits: int = 4, *, axis: int = -2, block_size: int = _BLOCK
) -> Array:
    """The weights rounded to 4 or 8 bits, as a float32 Array that stays that small on the GPU.

    Each `block_size` neighbours along `axis` share a scale and a zero point, which take 5 bytes.
    The default axis suits `x @ w`; for `x @ w.T` and embeddings, pass -1. A block that holds NaN
    or an infinity becomes NaN.
    """
    x, block = asarray(weights), operator.index(block_size)
    if x.dtype.kind != "f":
        raise TypeError(f"quantize takes real floats, not {x.dtype}")
    check_bits("quantize", bits)
    if block < 1:
        raise ValueError(f"quantize: block_size must be at least 1, not {block}")
    axis, x = to_axis("quantize", axis, x.ndim), x.astype(FLOAT32, copy=False)
    if not x.size:
        return x.copy()
    block = min(block, x.shape[axis])
    return dequantized(*_parts(x, bits, axis, block), x.shape, axis, block, int(bits))


def check_bits(operation: str, bits: object) -> None:
    if bits not in (4, 8):
        raise ValueError(f"{operation}: bits must be 4 or 8, not {bits!r}")


def quantize_rows(read: Callable[[int, int], Array], shape: Shape, bits: int) -> Array:
    """`quantize(w, bits, axis=-1)` of a matrix that is never whole on the GPU.

    `read(start, stop)` gives some of its rows.
    """
    (rows, length), block = shape, min(_BLOCK, shape[1])
    step = max(_PIECE // max(2 * length, 1), 1) * 2  # so that each piece starts a byte
    if rows <= step or not length:
        return quantize(read(0, rows), bits, axis=-1)
    groups = rows, math.ceil(length / block)
    codes = empty(-(-rows * length * bits // 8), UINT8)
    scales, zeros = empty(groups, FLOAT32), empty(groups, UINT8)
    for start in range(0, rows, step):
        stop = min(start + step, rows)
        own = slice(start * length * bits // 8, -(-stop * length * bits // 8))
        piece = read(start, stop).astype(FLOAT32, copy=False)
        codes[own], scales[start:stop], zeros[start:stop] = _parts(piece, bits, 1, block)
        evaluate([codes._node, scales._node, zeros._node])
    return dequantized(codes, scales, zeros, shape, 1, block, int(bits))


def _parts(x: Array, bits: int, axis: int, block: int) -> tuple[Array, Array, Array]:
    """The codes, the scales and the zero points, stored."""
    outer, length, inner = around(x.shape, axis)
    padding = (0, 0), (0, -length % block), (0, 0)
    blocks = pad(x.reshape(outer, length, inner), padding).reshape(outer, -1, block, inner)
    codes, scales, zeros = _rounded(blocks, 2**bits - 1)
    codes = codes.astype(UINT8).reshape(outer, -1, inner)[:, :length].reshape(-1)
    if bits == 4:
        pairs = pad(codes, (0, x.size % 2)).view(UINT16)
        codes = (pairs | pairs >> 4).astype(UINT8)
    groups = with_size(x.shape, axis, math.ceil(length / block))
    parts = codes, scales.reshape(groups), zeros.astype(UINT8).reshape(groups)
    evaluate([part._node for part in parts])
    return parts


def _rounded(blocks: Array, most: int) -> tuple[Array, Array, Array]:
    """The steps cover each block's range, and one of them is exactly zero."""
    low = minimum(blocks.min(2, keepdims=True), 0)
    scales = maximum(blocks.max(2, keepdims=True), 0) / most - low / most
    is_finite = isfinite(scales)

    def in_steps(x: Array) -> Array:
        return where(is_finite & (scales > 0), rint(x / scales), 0)

    zeros = minimum(-in_steps(low), most)
    steps = in_steps(blocks)
    steps = where(isfinite(steps * scales), steps, trunc(blocks / scales))  # or it would overflow
    codes = clip(where(is_finite, steps, 0) + zeros, 0, most)
    return codes, where(is_finite, scales, math.nan), zeros
