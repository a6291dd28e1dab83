"""Makes a loop over single elements cost the same at each step, whatever the array's size.

A few such writes, as at a stencil's borders, fuse into the work around them. Once an array has had
many in a row, each is made in its memory, and no element that is read stays pending on that memory.
"""

from typing import Any

from ...primitives.core import listener
from ...schedule.evaluate import evaluate_one
from ...schedule.recording import is_tracing
from .. import array
from ..array import Array, owner_of

_WRITES_OF_A_LOOP = 8
_LEAST_BYTES = 2**16  # a smaller array is redrawn once for dozens of writes, which is quicker


def _writes_in_a_row(owner: Array) -> int:
    version, count = getattr(owner, "_element_writes", (0, 0))
    return count if version == owner._version else 0


def _is_in_a_loop(owner: Array) -> bool:
    return (
        owner._version >= _WRITES_OF_A_LOOP
        and _writes_in_a_row(owner) >= _WRITES_OF_A_LOOP
        and owner.nbytes >= _LEAST_BYTES
        and not (listener.get() or is_tracing())
    )


def detached(x: Array, element: Array) -> Array:
    """What was read from `x`."""
    if element._is_scalar and _is_in_a_loop(owner_of(x)):
        evaluate_one(element._node)
    return element


def on_host(x: Array, key: tuple[Any, ...]) -> tuple[Any, ...]:
    """For a write at coordinates that are Arrays: to read them beats copying a large array."""
    owner = owner_of(x)
    is_worth_it = owner.nbytes >= array._BYTES_TO_WRITE_IN_PLACE and _is_in_a_loop(owner)
    return tuple(map(int, key)) if is_worth_it else key


def note_write(x: Array) -> None:
    """One element of `x` has just been written."""
    owner = owner_of(x)
    version, count = getattr(owner, "_element_writes", (0, 0))
    owner._element_writes = owner._version, count + 1 if version + 1 == owner._version else 1
    if _is_in_a_loop(owner):
        from ...schedule.overwriting import write_in_place

        write_in_place(owner._latest, stores_base=True)
