"""Extending a signal along its last axis."""

from ..ops.array import Array
from ..ops.assembly import pad
from ..ops.manipulation import concatenate, flip

_MODES = {"even": "reflect", "constant": "edge", "zeros": "constant"}


def extend(x: Array, edge: int, kind: str) -> Array:
    """At both ends. An "odd" extension is the signal turned about its end."""
    if kind != "odd":
        return pad(x, [(0, 0)] * (x.ndim - 1) + [(edge, edge)], _MODES[kind])
    before, after = flip(x[..., 1 : edge + 1], -1), flip(x[..., -edge - 1 : -1], -1)
    return concatenate([2 * x[..., :1] - before, x, 2 * x[..., -1:] - after], -1)
