"""Convolution and correlation in any rank, directly or through the FFT."""

import functools
import math
import operator
from collections.abc import Sequence

import numpy as np

from ..dtypes import BOOL, INT32, Shape
from ..ops import correlation, fft
from ..ops.array import Array, ArrayLike
from ..ops.assembly import pad
from ..ops.checks import ShapeLike, check_choice, to_axes
from ..ops.conversion import asarray, to_inexact
from ..ops.manipulation import flip
from ..ops.precision import promoted, rounded, widened, working_dtype
from ..primitives.strides import contiguous_strides
from ..primitives.views import strided_read

_BOUNDARIES = {
    **dict.fromkeys(["fill", "pad"], "constant"),
    **dict.fromkeys(["wrap", "circular"], "wrap"),
    **dict.fromkeys(["symm", "symmetric"], "symmetric"),
}
# Past either, "auto" takes the FFT. Each row of a kernel is a draw.
_MOST_DIRECT_TAPS, _MOST_DIRECT_ROWS = 512, 16


def convolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """The convolution of two arrays of one rank. It is exact for integers, which wrap.

    Args:
        mode: "full" for every overlap, "same" for the middle of that in the shape of `in1`, or
            "valid" for the complete overlaps.
        method: "direct", "fft", or "auto" for the FFT where both arrays are large. The FFT spreads
            a NaN over the whole result. Integers are always summed directly.
    """
    x, kernel = promoted(in1, in2)
    return _convolve("convolve", x, kernel, mode, method)


def correlate(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """The cross-correlation: `convolve` with `in2` reversed and conjugated."""
    x, kernel = promoted(in1, in2)
    return _convolve("correlate", x, _mirrored(kernel), mode, method)


def fftconvolve(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", axes: ShapeLike | None = None
) -> Array:
    """`convolve` through the FFT, along all or some axes. The others broadcast."""
    x, kernel = map(to_inexact, promoted(in1, in2))
    chosen = to_axes("fftconvolve", axes, x.ndim)
    if axes is not None and not chosen:
        raise ValueError("fftconvolve: axes cannot be empty")
    if x.ndim == kernel.ndim and not (x.size and kernel.size):
        return asarray([], x.dtype)
    firsts, shape = _kept("fftconvolve", x.shape, kernel.shape, mode, chosen, may_broadcast=True)
    return rounded(_crop(_by_fft(widened(x), widened(kernel), chosen), firsts, shape), x.dtype)


def convolve2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str = "full",
    boundary: str = "fill",
    fillvalue: complex = 0,
) -> Array:
    """The direct `convolve` of two matrices, with a choice of what lies beyond `in1`.

    `boundary` is "fill" for `fillvalue`, "wrap", or "symm" for a reflection.
    """
    x, kernel = promoted(in1, in2)
    return _convolve2d("convolve2d", x, kernel, mode, boundary, fillvalue)


def correlate2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str = "full",
    boundary: str = "fill",
    fillvalue: complex = 0,
) -> Array:
    """The cross-correlation of two matrices, with the arguments of `convolve2d`."""
    x, kernel = promoted(in1, in2)
    return _convolve2d("correlate2d", x, _mirrored(kernel), mode, boundary, fillvalue)


def _mirrored(kernel: Array) -> Array:
    return flip(kernel.conj() if kernel.dtype.kind == "c" else kernel)


def _kept(
    operation: str,
    first: Shape,
    second: Shape,
    mode: str,
    axes: Sequence[int],
    may_broadcast: bool = False,
) -> tuple[Shape, Shape]:
    """Where a mode's result starts within the full one, and its shape."""
    shapes = f"but their shapes are {first} and {second}"
    check_choice(operation, "the mode", mode, ("full", "same", "valid"))
    if len(first) != len(second) or 0 in first + second:
        raise ValueError(f"{operation}: the arrays must have one rank and not be empty, {shapes}")
    full, valid, larger = [], [], set()
    for axis, (n, m) in enumerate(zip(first, second, strict=True)):
        slides = axis in axes and not (may_broadcast and 1 in (n, m))
        if not slides and n != m and 1 not in (n, m):
            raise ValueError(f"{operation}: the other axes must broadcast, {shapes}")
        full.append(n + m - 1 if slides else max(n, m))
        valid.append(abs(n - m) + 1 if slides else max(n, m))
        larger |= {n > m} if slides and n != m else set()
    if mode == "valid" and len(larger) > 1:
        raise ValueError(f"{operation}: for 'valid', one array must hold the other, {shapes}")
    shape = tuple({"full": full, "same": first, "valid": valid}[mode])
    return tuple((whole - size) // 2 for whole, size in zip(full, shape, strict=True)), shape


def _crop(x: Array, firsts: Sequence[int], shape: Shape) -> Array:
    return x[tuple(slice(at, at + size) for at, size in zip(firsts, shape, strict=True))].copy()


def _convolve(operation: str, x: Array, kernel: Array, mode: str, method: str) -> Array:
    check_choice(operation, "the method", method, ("auto", "direct", "fft"))
    firsts, shape = _kept(operation, x.shape, kernel.shape, mode, range(x.ndim))
    if not x.ndim:
        return x * kernel
    x, kernel = sorted((x, kernel), key=lambda each: -each.size)
    is_small = (
        kernel.size <= _MOST_DIRECT_TAPS and math.prod(kernel.shape[:-1]) <= _MOST_DIRECT_ROWS
    )
    if x.dtype.kind in "fc" and (method == "fft" or (method == "auto" and not is_small)):
        full = _by_fft(widened(x), widened(kernel), range(x.ndim))
        return rounded(_crop(full, firsts, shape), x.dtype)
    if x.ndim == 1:
        if mode == "same":  # NumPy's has the length of the longer vector
            return _crop(correlation.convolve(x, kernel), firsts, shape)
        return correlation.convolve(x, kernel, mode)
    return _complete_overlaps(pad(x, _margins(x, kernel, firsts, shape)), kernel, firsts, shape)


def _convolve2d(
    operation: str, x: Array, kernel: Array, mode: str, boundary: str, fillvalue: complex
) -> Array:
    if not x.ndim == kernel.ndim == 2:
        raise ValueError(f"{operation} takes matrices, not shapes {x.shape} and {kernel.shape}")
    check_choice(operation, "the boundary", boundary, _BOUNDARIES)
    firsts, shape = _kept(operation, x.shape, kernel.shape, mode, (0, 1))
    if mode == "valid" and kernel.size > x.size:
        x, kernel = kernel, x
    if mode == "same" and operation == "correlate2d":  # SciPy's middle is the later of two
        firsts = tuple(size // 2 for size in kernel.shape)
    fill = fillvalue if _BOUNDARIES[boundary] == "constant" else None
    padded = pad(x, _margins(x, kernel, firsts, shape), _BOUNDARIES[boundary], constant_values=fill)
    return _complete_overlaps(padded, kernel, firsts, shape)


def _margins(x: Array, kernel: Array, firsts: Shape, shape: Shape) -> list[tuple[int, int]]:
    sizes = zip(x.shape, kernel.shape, firsts, shape, strict=True)
    return [(max(m - 1 - first, 0), max(first + size - n, 0)) for n, m, first, size in sizes]


def _complete_overlaps(padded: Array, kernel: Array, firsts: Shape, shape: Shape) -> Array:
    """Each row of the kernel slides along the flattened array, from that row's own offset."""
    dtype = INT32 if padded.dtype is BOOL else working_dtype(padded.dtype)
    flat, rows = asarray(padded, dtype).ravel(), asarray(_mirrored(kernel), dtype)
    strides = contiguous_strides(padded.shape)
    corner = int(np.maximum(np.subtract(firsts, kernel.shape) + 1, 0) @ strides)
    length = int(np.subtract(shape, 1) @ strides) + kernel.shape[-1]

    def slide(row: Shape) -> Array:
        offset = corner + sum(map(operator.mul, row, strides))
        return correlation.correlate(flat[offset : offset + length], rows[row])

    total = functools.reduce(operator.add, map(slide, np.ndindex(kernel.shape[:-1])))
    return rounded(strided_read(total._node, shape=shape, strides=strides, offset=0), padded.dtype)


def _by_fft(x: Array, kernel: Array, axes: Sequence[int]) -> Array:
    """The full convolution, and more of any value after it."""
    axes = [axis for axis in axes if 1 not in (x.shape[axis], kernel.shape[axis])]
    if not axes:
        return x * kernel
    sizes = [_fast_length(x.shape[axis] + kernel.shape[axis] - 1) for axis in axes]
    there, back = (fft.fftn, fft.ifftn) if x.dtype.kind == "c" else (fft.rfftn, fft.irfftn)
    return back(there(x, sizes, axes) * there(kernel, sizes, axes), sizes, axes)


def _fast_length(least: int) -> int:
    """A power of two times 1, 3 or 5."""
    return min(odd << max(-(-least // odd) - 1, 1).bit_length() for odd in (1, 3, 5))
