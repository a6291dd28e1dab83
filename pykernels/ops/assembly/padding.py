"""NumPy's pad."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ...dtypes import FLOAT32, FLOAT64, Scalar
from ...graph.node import Node
from ...primitives.pad import Paddings, pad_from_input, pad_with_constant
from ...primitives.sequences import integer_sequence
from ...primitives.strides import with_size
from .. import elementwise, reduction
from ..array import Array, ArrayLike
from ..conversion import to_node
from ..manipulation.joining import concatenate
from ..manipulation.repeating import broadcast_to
from ..manipulation.shaping import flip, ndim, part_along

_STATISTICS = {"maximum": "max", "minimum": "min", "mean": "mean"}
_COPYING_MODES = ("edge", "reflect", "symmetric", "wrap")
_KEYWORD_OF_MODE = {
    "constant": "constant_values",
    "linear_ramp": "end_values",
    **dict.fromkeys(_STATISTICS, "stat_length"),
    **dict.fromkeys(_COPYING_MODES),
}


def pad(
    array: ArrayLike,
    pad_width: Any,
    mode: str = "constant",
    *,
    constant_values: Any = None,
    end_values: Any = None,
    stat_length: Any = None,
) -> Array:
    """Extend each axis by (before, after) elements.

    `mode` is "constant" (with `constant_values`, default 0), "edge", "reflect", "symmetric",
    "wrap", "linear_ramp" (to `end_values`, default 0), or "maximum", "minimum" or "mean" (of the
    nearest `stat_length` elements, default all). `pad_width` and those keywords give one value,
    one pair, or a pair for each axis.
    """
    x = to_node(array)
    if mode not in _KEYWORD_OF_MODE:
        modes = ", ".join(_KEYWORD_OF_MODE)
        raise ValueError(f"pad: mode {mode!r} is not supported; use one of {modes}")
    given = {
        "constant_values": constant_values,
        "end_values": end_values,
        "stat_length": stat_length,
    }
    for keyword, value in given.items():
        if value is not None and keyword != _KEYWORD_OF_MODE[mode]:
            raise ValueError(f"pad: {keyword} has no meaning with mode {mode!r}")
    paddings = to_paddings("pad", pad_width, x.ndim)
    if mode == "constant":
        return _pad_with_constants(x, paddings, constant_values)
    for axis, size in enumerate(x.shape):
        if size == 0 and any(paddings[axis]):
            raise ValueError(f"pad: mode {mode!r} cannot extend the empty axis {axis}")
    if mode in _COPYING_MODES:
        return Array(pad_from_input(x, paddings=paddings, mode=mode))
    if mode == "linear_ramp":
        ends = _pairs("pad", "end_values", 0 if end_values is None else end_values, x.ndim)
        return _pad_each_axis(x, paddings, ends, _ramp)
    lengths = _pairs("pad", "stat_length", stat_length, x.ndim)
    return _pad_each_axis(x, paddings, lengths, functools.partial(_statistic, _STATISTICS[mode]))


def pad_by_copying(x: Array, paddings: Paddings, mode: str) -> Array:
    """`pad` in a mode that copies elements, for arguments that are checked already."""
    return Array(pad_from_input(x._node, paddings=paddings, mode=mode))


def lengthen(x: Array, zeros: int) -> Array:
    """With so many zeros at the end of its last axis."""
    return pad(x, [(0, 0)] * (x.ndim - 1) + [(0, zeros)]) if zeros else x


def _pad_each_axis(
    node: Node, paddings: Paddings, settings: list[list[Any]], border: Callable[..., Array]
) -> Array:
    """`border(x, axis, width, setting)` gives what goes before `x`; the far side is its mirror."""
    x = Array(node)
    for axis, (before, after) in enumerate(paddings):
        parts = [border(x, axis, before, settings[axis][0]), x] if before else [x]
        if after:
            parts.append(flip(border(flip(x, axis), axis, after, settings[axis][1]), axis))
        x = concatenate(parts, axis)
    return x


def _statistic(name: str, x: Array, axis: int, width: int, length: int | None) -> Array:
    if length is not None and length < 1:
        raise ValueError(f"pad: stat_length must be at least 1, not {length}")
    nearest = part_along(x, axis, 0, length)
    is_rounded = name == "mean" and x.dtype.kind in "iu" and x.itemsize > 2
    value = getattr(reduction, name)(
        nearest.astype(FLOAT64) if is_rounded else nearest, axis, keepdims=True
    )
    if value.dtype != x.dtype and x.dtype.kind in "iu":
        value = elementwise.round(value)
    return broadcast_to(value.astype(x.dtype), with_size(x.shape, axis, width))


def _ramp(x: Array, axis: int, width: int, end: Scalar) -> Array:
    edge = part_along(x, axis, 0, 1)
    edge = edge if x.dtype.kind in "fc" else edge.astype(FLOAT64 if x.itemsize > 2 else FLOAT32)
    steps = Array(integer_sequence(size=width)).reshape((width,) + (1,) * (x.ndim - 1 - axis))
    ramp = (edge - end) * steps / width + end
    return (elementwise.floor(ramp) if x.dtype.kind in "iu" else ramp).astype(x.dtype)


def _pad_with_constants(x: Node, paddings: Paddings, constant_values: Any) -> Array:
    if constant_values is None or ndim(constant_values) == 0:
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
    if type(widths) is int and widths >= 0:
        return ((widths, widths),) * rank
    pairs = [widths] * rank if _is_pair(widths) else widths
    if not (type(pairs) in (list, tuple) and len(pairs) == rank and all(map(_is_pair, pairs))):
        if (given := np.asarray(widths)).size and given.dtype.kind not in "iu":
            raise TypeError(f"{operation}: the padding must be integers, not {widths!r}")
        pairs = _pairs(operation, "padding", widths, rank)
    paddings = tuple(map(tuple, pairs))
    if any(width < 0 for pair in paddings for width in pair):
        raise ValueError(f"{operation}: the padding cannot be negative, but is {widths!r}")
    return paddings


def _is_pair(x: Any) -> bool:
    """Of ints, or of a trace's free sizes, which NumPy would pin."""
    return type(x) in (list, tuple) and len(x) == 2 and x[0].__class__ is x[1].__class__ is int


def _pairs(operation: str, name: str, values: Any, rank: int) -> list[list[Any]]:
    try:
        pairs: list[list[Any]] = np.broadcast_to(values, (rank, 2)).tolist() if rank else []
    except ValueError:
        raise ValueError(
            f"{operation}: the {name} {values!r} is not a value, a pair, or a pair for each of "
            f"{rank} axes"
        ) from None
    return pairs
