"""The atomic operations, as plain Python for `simulate`."""

import math
from collections.abc import Callable
from typing import Any

from .threads import this_thread


def _update(ary: Any, idx: Any, change: Callable[..., Any], *operands: Any) -> Any:
    this_thread("atomic")
    return ary.update(idx, change, operands)


class atomic:
    """Each changes `ary[idx]` in one step that no other thread can split, and gives the old value.

    All take int32 and uint32, and some take float32 or int64.
    """

    @staticmethod
    def add(ary: Any, idx: Any, val: Any) -> Any:
        """Add to it. It takes float32 and 64-bit integers too."""
        return _update(ary, idx, lambda old, value: old + value, val)

    @staticmethod
    def sub(ary: Any, idx: Any, val: Any) -> Any:
        """Subtract from it. It takes float32 and 64-bit integers too."""
        return _update(ary, idx, lambda old, value: old - value, val)

    @staticmethod
    def min(ary: Any, idx: Any, val: Any) -> Any:
        """Replace it with a lesser value. It takes float32 too."""
        return _update(ary, idx, min, val)

    @staticmethod
    def max(ary: Any, idx: Any, val: Any) -> Any:
        """Replace it with a greater value. It takes float32 too."""
        return _update(ary, idx, max, val)

    @staticmethod
    def nanmin(ary: Any, idx: Any, val: Any) -> Any:
        """As `min`, but any value replaces a NaN."""
        return _update(ary, idx, lambda old, x: x if math.isnan(old) else min(old, x), val)

    @staticmethod
    def nanmax(ary: Any, idx: Any, val: Any) -> Any:
        """As `max`, but any value replaces a NaN."""
        return _update(ary, idx, lambda old, x: x if math.isnan(old) else max(old, x), val)

    @staticmethod
    def and_(ary: Any, idx: Any, val: Any) -> Any:
        """Keep only the bits that the value has."""
        return _update(ary, idx, lambda old, value: old & value, val)

    @staticmethod
    def or_(ary: Any, idx: Any, val: Any) -> Any:
        """Set the bits that the value has."""
        return _update(ary, idx, lambda old, value: old | value, val)

    @staticmethod
    def xor(ary: Any, idx: Any, val: Any) -> Any:
        """Flip the bits that the value has."""
        return _update(ary, idx, lambda old, value: old ^ value, val)

    @staticmethod
    def inc(ary: Any, idx: Any, val: Any) -> Any:
        """Count a uint32 up, and from `val` to 0."""
        return _update(ary, idx, lambda old, top: 0 if old >= top else old + 1, val)

    @staticmethod
    def dec(ary: Any, idx: Any, val: Any) -> Any:
        """Count a uint32 down, and from 0 to `val`."""
        return _update(ary, idx, lambda old, top: old - 1 if 0 < old <= top else top, val)

    @staticmethod
    def exch(ary: Any, idx: Any, val: Any) -> Any:
        """Replace it. It takes float32 too."""
        return _update(ary, idx, lambda old, value: value, val)

    @staticmethod
    def cas(ary: Any, idx: Any, old: Any, val: Any) -> Any:
        """Replace it if it equals `old`."""
        return _update(ary, idx, lambda now, expected, x: x if now == expected else now, old, val)

    @staticmethod
    def compare_and_swap(ary: Any, old: Any, val: Any) -> Any:
        """`cas` of the first element."""
        return atomic.cas(ary, 0, old, val)
