"""Weights in 4 or 8 bits."""

import math
import operator

from ...dtypes import FLOAT32, UINT8, UINT16
from ...primitives.compact import around
from ...schedule.evaluate import evaluate
from ..array import Array, ArrayLike
from ..assembly.padding import pad
from ..checks import to_axis
from ..compact import dequantized
from ..conversion import asarray
from ..elementwise import clip, isfinite, maximum, minimum, rint, trunc, where


def quantize(
    weights: ArrayLike, /, bits: int = 4, *, axis: int = -2, block_size: int = 32
) -> Array:
    """The weights rounded to 4 or 8 bits, as a float32 Array that stays that small on the GPU.

    Each `block_size` neighbours along `axis` share a scale and a zero point, which take 5 bytes.
    The default axis suits `x @ w`; for `x @ w.T` and embeddings, pass -1. A block that holds NaN
    or an infinity becomes NaN.
    """
    x, block = asarray(weights), operator.index(block_size)
    if x.dtype.kind != "f":
        raise TypeError(f"quantize takes real floats, not {x.dtype}")
    if bits not in (4, 8):
        raise ValueError(f"quantize: bits must be 4 or 8, not {bits!r}")
    if block < 1:
        raise ValueError(f"quantize: block_size must be at least 1, not {block}")
    axis, x = to_axis("quantize", axis, x.ndim), x.astype(FLOAT32, copy=False)
    if not x.size:
        return x.copy()
    outer, length, inner = around(x.shape, axis)
    block = min(block, length)
    padding = (0, 0), (0, -length % block), (0, 0)
    blocks = pad(x.reshape(outer, length, inner), padding).reshape(outer, -1, block, inner)
    codes, scales, zeros = _rounded(blocks, 2**bits - 1)
    codes = codes.astype(UINT8).reshape(outer, -1, inner)[:, :length].reshape(-1)
    if bits == 4:
        pairs = pad(codes, (0, x.size % 2)).view(UINT16)
        codes = (pairs | pairs >> 4).astype(UINT8)
    groups = (*x.shape[:axis], math.ceil(length / block), *x.shape[axis + 1 :])
    parts = codes, scales.reshape(groups), zeros.astype(UINT8).reshape(groups)
    evaluate([part._node for part in parts])
    return dequantized(*parts, x.shape, axis, block, int(bits))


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
