"""NumPy's pad."""

from typing import Any

import numpy as np

from ...kernels.pad import Paddings, pad_from_input, pad_with_constant
from ..array import Array, ArrayLike
from ..conversion import to_node

_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")


def pad(
    array: ArrayLike, pad_width: Any, mode: str = "constant", *, constant_values: Any = None
) -> Array:
    """Extend each axis by (before, after) elements.

    `mode` is "constant", "edge", "reflect", "symmetric" or "wrap". `pad_width` and
    `constant_values` (default 0) give one value, one pair, or a pair for each axis.
    """
    x = to_node(array)
    if mode not in _MODES:
        raise ValueError(f"pad: mode {mode!r} is not supported; use one of {', '.join(_MODES)}")
    paddings = to_paddings("pad", pad_width, x.ndim)
    if mode != "constant":
        if constant_values is not None:
            raise ValueError(f"pad: constant_values has no meaning with mode {mode!r}")
        for axis, size in enumerate(x.shape):
            if size == 0 and any(paddings[axis]):
                raise ValueError(f"pad: mode {mode!r} cannot extend the empty axis {axis}")
        return Array(pad_from_input(x, paddings=paddings, mode=mode))

    if constant_values is None or np.ndim(constant_values) == 0:
        fill = to_node(0 if constant_values is None else constant_values, x.dtype)
        return Array(pad_with_constant(x, fill, paddings=paddings))
    # Later axes overwrite the corners, as in NumPy.
    for axis, fills in enumerate(_pairs("pad", "constant_values", constant_values, x.ndim)):
        before, after = paddings[axis]
        for pair, value in zip(((before, 0), (0, after)), fills, strict=True):
            one_side = tuple(pair if other == axis else (0, 0) for other in range(x.ndim))
            x = pad_with_constant(x, to_node(value, x.dtype), paddings=one_side)
    return Array(x)


def to_paddings(operation: str, widths: Any, rank: int) -> Paddings:
    given = np.asarray(widths)
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"{operation}: the padding must be integers, not {widths!r}")
    pairs = (
        given.tolist() if given.shape == (rank, 2) else _pairs(operation, "padding", widths, rank)
    )
    paddings = tuple(map(tuple, pairs))
    if any(min(pair) < 0 for pair in paddings):
        raise ValueError(f"{operation}: the padding cannot be negative, but is {widths!r}")
    return paddings


def _pairs(operation: str, name: str, values: Any, rank: int) -> list[list[Any]]:
    try:
        pairs: list[list[Any]] = np.broadcast_to(values, (rank, 2)).tolist() if rank else []
    except ValueError:
        raise ValueError(
            f"{operation}: the {name} {values!r} is not a value, a pair, or a pair for each of "
            f"{rank} axes"
        ) from None
    return pairs
