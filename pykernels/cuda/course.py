"""Marks the playground's exercises on threads, and draws what each thread touched."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..display import show
from ..dtypes import HostArray
from .host import is_available
from .kernel import Kernel
from .record import Record, SanitizerError

_COLOURS = {"read": (60, 140, 250), "write": (250, 150, 40), "atomic": (190, 80, 220)}
_BLOCK_SHADES = (238, 218)
_CULPRIT = (225, 30, 30)
_CELL = 12  # pixels


def check(
    kernel: Kernel,
    blocks: Any,
    threads: Any,
    inputs: Sequence[HostArray],
    expected: HostArray,
    *,
    budget: int,
) -> None:
    """Print whether `kernel[blocks, threads](out, *inputs)` solves an exercise.

    `out` starts as zeros. No thread may make more than `budget` reads and atomics in global memory.
    """
    try:
        record = kernel.simulate[blocks, threads](out := np.zeros_like(expected), *inputs)
    except (SanitizerError, IndexError) as error:
        if isinstance(error, SanitizerError):
            _draw(error.record, error)
        print(f"Not yet: {error}.")
        return
    _draw(record)
    most = (record.global_reads + record.global_atomics).max()
    if wrong := _count_wrong(out, expected):
        print(f"Not yet: {wrong} of {out.size} differ.\nYours:\n{out}\nExpected:\n{expected}")
    elif most > budget:
        print(f"Not yet: a thread goes to global memory {most} times, and the budget is {budget}.")
    else:
        if is_available():
            kernel[blocks, threads](out := np.zeros_like(expected), *inputs)
        print("Not yet: the GPU's result differs." if _count_wrong(out, expected) else "Solved!")


def _count_wrong(out: HostArray, expected: HostArray) -> int:
    return int(np.count_nonzero(~np.isclose(out, expected, rtol=1e-4, atol=1e-5)))


def _draw(record: Record, error: SanitizerError | None = None) -> None:
    for name in record.arrays:
        title = f"{name}: a row for each thread, a column for each element"
        show(_chart(record, name, error), title=f"{title} (blue read, orange write, purple atomic)")


def _chart(record: Record, name: str, error: SanitizerError | None) -> HostArray:
    """A cell has a stripe for each kind of access, and is red where an error was found."""
    touched = {kind: record.touches(name, kind) > 0 for kind in _COLOURS}
    count, *shape = touched["read"].shape
    shades = np.take(_BLOCK_SHADES, np.arange(count) // record.threads.volume % 2)
    cells = np.empty((count, *shape, _CELL, 3), np.uint8)
    cells.reshape(count, -1)[...] = shades[:, None]
    kinds, before = sum(touched.values()), np.zeros((count, *shape), int)
    stripes = np.arange(_CELL - 1) * np.asarray(kinds)[..., None] // (_CELL - 1)
    for kind, colour in _COLOURS.items():
        cells[..., :-1, :][touched[kind][..., None] & (stripes == before[..., None])] = colour
        before += touched[kind]
    for access in error.accesses if error else ():
        if access.array == name:
            cells[(access.thread, *access.element)] = _CULPRIT
    cells[..., -1, :] = 255
    pixels = np.repeat(cells.reshape(count, -1, 3), _CELL, 0)
    pixels[_CELL - 1 :: _CELL] = 255
    return pixels
