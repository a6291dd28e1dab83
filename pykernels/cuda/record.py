"""What `simulate` saw each thread do to memory, and the faults that only it can find."""

from typing import NamedTuple

import numpy as np

from ..dtypes import HostArray, Shape
from .threads import Configuration


class Access(NamedTuple):
    """One thread's touch of one element.

    Attributes:
        thread: Its number in the launch: its block's number times the threads in a block, plus its
            own there. In both, x varies fastest.
        kind: "read", "write" or "atomic".
        space: "global" or "shared".
        array: The name of the parameter, or of the variable that a shared array was assigned to.
        element: The index in that array.
        line: The line of Python.
        phase: How many barriers its block had passed.
    """

    thread: int
    kind: str
    space: str
    array: str
    element: Shape
    line: int
    phase: int


class Record:
    """What `kernel.simulate[blocks, threads](...)` returns. Counts have an item for each thread.

    Attributes:
        accesses: Every `Access` to global or shared memory, in the order in which they were made.
        arrays: The shape of each global or shared array, by its name.
        blocks: The launch's size in blocks, as `(x, y, z)`.
        threads: A block's size in threads, likewise.
    """

    def __init__(self, launch: Configuration) -> None:
        self.accesses: list[Access] = []
        self.blocks, self.threads = launch.blocks, launch.threads
        self.arrays: dict[str, Shape] = {}

    def __repr__(self) -> str:
        pairs = ((space, kind) for space in ("global", "shared") for kind in ("read", "write"))
        most = ", ".join(f"{self._count(*pair).max()} {' '.join(pair)}s" for pair in pairs)
        return (
            f"<Record of {self.blocks.volume * self.threads.volume} threads; at most {most} each>"
        )

    @property
    def global_reads(self) -> HostArray:
        """How many elements of arguments and captured arrays each thread read."""
        return self._count("global", "read")

    @property
    def global_writes(self) -> HostArray:
        """How many elements of arguments each thread wrote."""
        return self._count("global", "write")

    @property
    def global_atomics(self) -> HostArray:
        """How many atomics each thread made on arguments. They count as no read or write."""
        return self._count("global", "atomic")

    @property
    def shared_reads(self) -> HostArray:
        """How many elements of shared arrays each thread read."""
        return self._count("shared", "read")

    @property
    def shared_writes(self) -> HostArray:
        """How many elements of shared arrays each thread wrote."""
        return self._count("shared", "write")

    @property
    def shared_atomics(self) -> HostArray:
        """How many atomics each thread made on shared arrays."""
        return self._count("shared", "atomic")

    def touches(self, array: str, kind: str | None = None) -> HostArray:
        """How often each thread touched each element of an array: `(threads, *its shape)`.

        `kind` is "read", "write" or "atomic", or None for all.
        """
        if array not in self.arrays:
            raise KeyError(f"the launch has no array {array!r}; it has {', '.join(self.arrays)}")
        if kind not in (None, "read", "write", "atomic"):
            raise ValueError(f'kind must be "read", "write", "atomic" or None, not {kind!r}')
        counts = np.zeros((self.blocks.volume * self.threads.volume, *self.arrays[array]), int)
        for access in self.accesses:
            if access.array == array and kind in (None, access.kind):
                counts[(access.thread, *access.element)] += 1
        return counts

    def _count(self, space: str, kind: str) -> HostArray:
        threads = [x.thread for x in self.accesses if x.kind == kind and x.space == space]
        return np.bincount(
            np.array(threads, int), minlength=self.blocks.volume * self.threads.volume
        )


class SanitizerError(RuntimeError):
    """`simulate` found what a GPU would get wrong in silence.

    Its `accesses` are those involved, and its `record` has all up to then.
    """

    def __init__(self, message: str, record: Record, *accesses: Access) -> None:
        super().__init__(message)
        self.record, self.accesses = record, accesses


class DataRaceError(SanitizerError):
    """Two threads touched an element with no barrier between, and not both by reads or atomics."""


class UndefinedValueError(SanitizerError):
    """A thread read shared or local memory that was never written, or a lane that took no part."""
