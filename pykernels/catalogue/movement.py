"""Kernels that move elements without computing."""

from collections.abc import Sequence

from ..kernels.pad import pad_from_input
from ..ops.array import Array
from ..ops.manipulation.padding import to_paddings
from .registry import builtin


@builtin("MirrorPad")
def mirror_pad(x: Array, *, paddings: Sequence[Sequence[int]], mode: str) -> Array:
    if mode not in ("reflect", "symmetric"):
        raise ValueError(f"MirrorPad: the mode is 'reflect' or 'symmetric', not {mode!r}")
    if len(paddings) != x.ndim:
        raise ValueError(f"MirrorPad: shape {x.shape} needs {x.ndim} paddings, not {paddings}")
    pairs = to_paddings("MirrorPad", paddings, x.ndim)
    for axis, (size, pair) in enumerate(zip(x.shape, pairs, strict=True)):
        widest = max(size - (mode == "reflect"), 0)
        if max(pair) > widest:
            raise ValueError(
                f"MirrorPad: mode {mode!r} can pad axis {axis}, of size {size}, by at most "
                f"{widest}, not {list(pair)}; pk.pad allows any width"
            )
    return Array(pad_from_input(x._node, paddings=pairs, mode=mode))
