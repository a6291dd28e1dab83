"""What a kernel can ask of its thread, its block and its warp, as plain Python for `simulate`."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy.typing as npt

from .threads import WARP, Dim3, Meeting, this_thread

_WORD = 0xFFFFFFFF


class Axes:
    """An int for each axis of a launch."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"cuda.{self.name}"

    def _now(self) -> Dim3:
        thread = this_thread(self.name)
        sizes = {"blockDim": thread.launch.threads, "gridDim": thread.launch.blocks}
        return sizes.get(self.name) or getattr(thread, self.name)

    x = property(lambda self: self._now().x)
    y = property(lambda self: self._now().y)
    z = property(lambda self: self._now().z)


class _Lane:
    """It stands for a thread's place in its warp."""

    def __repr__(self) -> str:
        return "cuda.laneid"


threadIdx, blockIdx = Axes("threadIdx"), Axes("blockIdx")
blockDim, gridDim = Axes("blockDim"), Axes("gridDim")
laneid: Any = _Lane()


def grid(ndim: int) -> Any:
    """The thread's place in the whole launch: an int for one axis, or `(x, y)` or `(x, y, z)`."""
    thread = this_thread("grid")
    axes = zip(thread.blockIdx, thread.launch.threads, thread.threadIdx, strict=True)
    return _first(ndim, [block * size + own for block, size, own in axes])


def gridsize(ndim: int) -> Any:
    """How many threads the launch has along each axis, in the form that `grid` gives."""
    launch = this_thread("gridsize").launch
    return _first(ndim, [a * b for a, b in zip(launch.blocks, launch.threads, strict=True)])


def _first(count: int, axes: list[int]) -> Any:
    return axes[0] if count == 1 else tuple(axes[:count])


def _refuse(name: str) -> NoReturn:
    raise RuntimeError(f"cuda.{name} has a meaning only inside a @cuda.jit function")


class shared:
    """Memory that the threads of one block share."""

    @staticmethod
    def array(shape: int | tuple[int, ...], dtype: npt.DTypeLike) -> Any:
        """An array for each block. Its shape is fixed, or 0 to take the launch's shared bytes."""
        _refuse("shared.array")


class local:
    """Memory that is a thread's own."""

    @staticmethod
    def array(shape: int | tuple[int, ...], dtype: npt.DTypeLike) -> Any:
        """An array for each thread, of a fixed shape."""
        _refuse("local.array")


class const:
    """Memory that no thread writes to."""

    @staticmethod
    def array_like(ary: Any) -> Any:
        """An array from outside the kernel, which could as well be used by its own name."""
        return ary


def _in_block(name: str, vote: Any, outcome: Callable[[list[bool]], Any]) -> Any:
    this_thread(name)
    return Meeting(bool(vote), lambda votes: outcome(list(votes.values())))


def syncthreads() -> Any:
    """Wait for every thread of the block that has not returned. Their writes can then be read."""
    return _in_block("syncthreads", True, lambda votes: None)


def syncthreads_count(predicate: Any) -> Any:
    """As `syncthreads`, and give the number of threads whose predicate is true."""
    return _in_block("syncthreads_count", predicate, sum)


def syncthreads_and(predicate: Any) -> Any:
    """As `syncthreads`, and give 1 if every thread's predicate is true, or else 0."""
    return _in_block("syncthreads_and", predicate, lambda votes: int(all(votes)))


def syncthreads_or(predicate: Any) -> Any:
    """As `syncthreads`, and give 1 if any thread's predicate is true, or else 0."""
    return _in_block("syncthreads_or", predicate, lambda votes: int(any(votes)))


def _shuffle(name: str, mask: int, value: Any, source: Callable[[int], int]) -> Any:
    own = this_thread(name).lane
    lane = lane if 0 <= (lane := source(own)) < WARP else own
    return Meeting(value, lambda values: values[lane], mask & _WORD)


def shfl_sync(mask: int, value: Any, src_lane: int) -> Any:
    """The value that another lane of the warp brings. `mask` has a bit for each lane that calls."""
    return _shuffle("shfl_sync", mask, value, lambda own: src_lane % WARP)


def shfl_up_sync(mask: int, value: Any, delta: int) -> Any:
    """The value of the lane `delta` below this one, or its own if there is none."""
    return _shuffle("shfl_up_sync", mask, value, lambda own: own - delta % WARP)


def shfl_down_sync(mask: int, value: Any, delta: int) -> Any:
    """The value of the lane `delta` above this one, or its own if there is none."""
    return _shuffle("shfl_down_sync", mask, value, lambda own: own + delta % WARP)


def shfl_xor_sync(mask: int, value: Any, lane_mask: int) -> Any:
    """The value of the lane whose number is this one's with those bits flipped."""
    return _shuffle("shfl_xor_sync", mask, value, lambda own: own ^ lane_mask % WARP)


def _vote(name: str, mask: int, predicate: Any, outcome: Callable[[dict[int, bool]], Any]) -> Any:
    this_thread(name)
    return Meeting(bool(predicate), outcome, mask & _WORD)


def ballot_sync(mask: int, predicate: Any) -> Any:
    """A uint32 with a bit for each lane of the mask whose predicate is true."""
    return _vote("ballot_sync", mask, predicate, lambda votes: sum(votes[k] << k for k in votes))


def any_sync(mask: int, predicate: Any) -> Any:
    """Whether the predicate is true in any lane of the mask."""
    return _vote("any_sync", mask, predicate, lambda votes: any(votes.values()))


def all_sync(mask: int, predicate: Any) -> Any:
    """Whether the predicate is true in every lane of the mask."""
    return _vote("all_sync", mask, predicate, lambda votes: all(votes.values()))


def eq_sync(mask: int, predicate: Any) -> Any:
    """Whether the predicate is true in every lane of the mask, or in none."""
    return _vote("eq_sync", mask, predicate, lambda votes: len(set(votes.values())) == 1)


def popc(x: int) -> int:
    """How many of an int's 32 bits are set."""
    return (x & _WORD).bit_count()


def clz(x: int) -> int:
    """How many of an int's 32 bits are clear above the highest that is set."""
    return 32 - (x & _WORD).bit_length()


def ffs(x: int) -> int:
    """The place of an int's lowest set bit, counted from 1, or 0 if there is none."""
    return (x & -x & _WORD).bit_length()


def brev(x: int) -> int:
    """An int's 32 bits in reverse, as a uint32."""
    return int(f"{x & _WORD:032b}"[::-1], 2)


def fma(a: float, b: float, c: float) -> float:
    """`a * b + c`. The driver decides whether that is rounded once or twice."""
    return a * b + c
