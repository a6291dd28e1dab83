"""Truth values, eight to a byte."""

import operator

from ..dtypes import UINT8
from .array import Array, ArrayLike
from .assembly.padding import lengthen
from .checks import check_choice
from .conversion import asarray, to_node_and_axis
from .creation import arange
from .manipulation import moveaxis

__all__ = ["packbits", "unpackbits"]


def _lines(operation: str, a: Array, axis: int | None, bitorder: str) -> tuple[Array, int, Array]:
    """The array with its axis last, that axis, and the place in a byte of each of its bits."""
    check_choice(operation, "the bitorder", bitorder, ("big", "little"))
    node, axis = to_node_and_axis(operation, a, axis)
    places = arange(8, dtype=UINT8)
    return moveaxis(Array(node), axis, -1), axis, 7 - places if bitorder == "big" else places


def packbits(a: ArrayLike, /, axis: int | None = None, bitorder: str = "big") -> Array:
    """A uint8 for each eight elements along an axis, with a bit set for each that is not zero."""
    if (a := asarray(a)).dtype.kind not in "biu":
        raise TypeError(f"packbits takes booleans or integers, not {a.dtype}")
    lines, axis, places = _lines("packbits", a != 0, axis, bitorder)
    count = -(-lines.shape[-1] // 8)
    packed = (lengthen(lines, -lines.shape[-1] % 8).reshape(-1, 8) << places).sum(1, UINT8)
    return moveaxis(packed.reshape(*lines.shape[:-1], count), -1, axis).copy()


def unpackbits(
    a: ArrayLike, /, axis: int | None = None, count: int | None = None, bitorder: str = "big"
) -> Array:
    """The bits of each uint8 along an axis: `count` of them in all, or that many fewer."""
    if (a := asarray(a)).dtype != UINT8:
        raise TypeError(f"unpackbits takes uint8, not {a.dtype}")
    lines, axis, places = _lines("unpackbits", a, axis, bitorder)
    total = 8 * lines.shape[-1]
    if count is not None and operator.index(count) < -total:
        raise ValueError(f"unpackbits: count is {count}, but there are only {total} bits")
    bits = (lines.reshape(-1, 1) >> places & 1).reshape(*lines.shape[:-1], total)
    return moveaxis(lengthen(bits, max((count or 0) - total, 0))[..., :count], -1, axis).copy()
