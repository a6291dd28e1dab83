"""The shape of a launch, and the thread that `simulate` is running."""

import math
import operator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..custom.translator.values import INT_MAX

WARP = 32  # on every device, since programs count on it


class Dim3(NamedTuple):
    x: int
    y: int = 1
    z: int = 1

    @property
    def volume(self) -> int:
        return self.x * self.y * self.z

    def index_of(self, number: int) -> "Dim3":
        """As in CUDA, x varies fastest."""
        return Dim3(number % self.x, number // self.x % self.y, number // (self.x * self.y))


class Configuration(NamedTuple):
    blocks: Dim3
    threads: Dim3
    grid_axes: int  # as many as were given, so that a grid that grows keeps its shader
    shared_bytes: int  # for shared arrays whose size is 0

    def describe(self, thread: int) -> str:
        """A thread of the launch, by its number."""
        block, member = divmod(thread, self.threads.volume)
        return f"thread {_shown(member, self.threads)} of block {_shown(block, self.blocks)}"


def _shown(number: int, sizes: Dim3) -> str:
    axes = 3 if sizes.z > 1 else 2 if sizes.y > 1 else 1
    return str(sizes.index_of(number)[:axes] if axes > 1 else number)


def configure(name: str, key: Any) -> Configuration:
    """From what stands in the brackets of a launch."""
    if not isinstance(key, tuple) or not 2 <= len(key) <= 4:
        raise ValueError(
            f"a launch is {name}[blocks, threads](...), perhaps with a stream and the bytes of "
            f"shared memory after them, but the brackets hold {key!r}"
        )
    blocks, threads = _sizes(name, "blocks", key[0]), _sizes(name, "threads", key[1])
    if (shared_bytes := operator.index(key[3]) if len(key) == 4 else 0) < 0:
        raise ValueError(f"{name}: the bytes of shared memory cannot be {shared_bytes}")
    grid, block = Dim3(*blocks), Dim3(*threads)
    if max(math.prod(blocks), *map(operator.mul, grid, block)) > INT_MAX:
        raise ValueError(
            f"{name}: {blocks} blocks of {threads} threads are too many to number in 32 bits; "
            "launch fewer, and have each loop with a stride of cuda.gridsize(1)"
        )
    return Configuration(grid, block, len(blocks), shared_bytes)


def _sizes(name: str, role: str, given: Any) -> tuple[int, ...]:
    try:
        sizes = tuple(map(operator.index, given if isinstance(given, tuple | list) else (given,)))
    except TypeError:
        raise TypeError(
            f"{name}: {role} must be an int or a tuple of ints, not {given!r}"
        ) from None
    if not 1 <= len(sizes) <= 3 or min(sizes) < 1:
        raise ValueError(f"{name}: {role} must be one to three positive sizes, not {given!r}")
    return sizes


@dataclass(eq=False)
class Thread:
    launch: Configuration
    number: int  # in the whole launch
    threadIdx: Dim3
    blockIdx: Dim3
    calls: list[int] = field(default_factory=list)  # the way to where it waits

    @property
    def lane(self) -> int:
        return self.number % self.launch.threads.volume % WARP


class Meeting(NamedTuple):
    """What a thread waits with. Its `outcome` is of the values that all bring, by their lanes."""

    value: Any
    outcome: Any
    mask: int | None = None  # the lanes of its warp that it waits for, or None for its whole block


running: ContextVar[Thread] = ContextVar("running")


def this_thread(name: str) -> Thread:
    if (thread := running.get(None)) is None:
        raise RuntimeError(f"cuda.{name} has a meaning only inside a @cuda.jit function")
    return thread
