"""Taking a signal's trend away."""

import itertools
import math

import numpy as np

from ..dtypes import real_part
from ..ops.array import Array, ArrayLike
from ..ops.checks import ShapeLike, to_axis, to_ints
from ..ops.conversion import asarray, to_inexact
from ..ops.creation import arange
from ..ops.manipulation import concatenate, moveaxis
from ..ops.precision import rounded, widened


def detrend(
    data: ArrayLike,
    axis: int = -1,
    type: str = "linear",
    bp: ShapeLike = 0,
    overwrite_data: bool = False,
) -> Array:
    """Subtract the least-squares line along an axis, or for the type "constant" the mean.

    A new line starts at each index in `bp`. `data` is never overwritten.
    """
    if type not in ("linear", "l", "constant", "c"):
        raise ValueError(f"detrend: the type is 'linear' or 'constant', not {type!r}")
    given = to_inexact(data)
    x, axis = widened(given), to_axis("detrend", axis, given.ndim)
    if type.startswith("c") or not x.size:
        return rounded(x - x.mean(axis, keepdims=True) if x.size else x.copy(), given.dtype)
    x = moveaxis(x, axis, -1)
    breaks = np.unique([0, *to_ints(bp), x.shape[-1]]).tolist()
    if breaks[0] < 0 or breaks[-1] > x.shape[-1]:
        raise ValueError(f"detrend: the breakpoints {bp} must be within the {x.shape[-1]} samples")
    pieces = [_without_line(x[..., first:end]) for first, end in itertools.pairwise(breaks)]
    return rounded(moveaxis(concatenate(pieces, -1), -1, axis), given.dtype)


def _without_line(x: Array) -> Array:
    count, centred = x.shape[-1], x - x.mean(-1, keepdims=True)
    if count == 1:
        return centred
    squares = count * (count**2 - 1) / 3
    ramp = asarray(2 * arange(count) - (count - 1), real_part(x.dtype)) / math.sqrt(squares)
    return centred - ramp * (centred * ramp).sum(-1, keepdims=True)
