"""What Numba's programs call between launches. A device array is an ordinary `pk.Array`."""

import contextlib
import weakref
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import numpy.typing as npt

from ..backends.current import backend_name, get_device
from ..dtypes import UINT8
from ..graph.faults import NO_CHECKS
from ..ops.array import Array, ArrayLike
from ..ops.checks import ShapeLike
from ..ops.conversion import asarray
from ..ops.creation import zeros
from ..primitives.faults import depending_on
from ..schedule.evaluate import evaluate
from ..schedule.recording import is_traced, is_tracing
from ..schedule.transfers import from_host, read
from .threads import WARP

# The arrays that launches have written to since the last `synchronize`, by their ids.
unfinished: weakref.WeakValueDictionary[int, Array] = weakref.WeakValueDictionary()


def to_device(obj: ArrayLike, stream: Any = 0, copy: bool = True, to: Array | None = None) -> Array:
    """A copy of the data, as a new Array or in `to`. Without `copy`, only its shape and dtype."""
    if to is not None:
        if copy:
            to.copy_to_device(obj)
        return to
    return asarray(obj, copy=True) if copy else device_array_like(obj)


def device_array(shape: ShapeLike, dtype: npt.DTypeLike | None = None, *, stream: Any = 0) -> Array:
    """An Array for a kernel to fill. It starts as zeros, of the default float unless told."""
    return zeros(shape, dtype)


def device_array_like(ary: Any, stream: Any = 0) -> Array:
    """As `device_array`, with another array's shape and dtype."""
    return zeros(ary.shape, ary.dtype)


def synchronize() -> None:
    """Run the launches that are pending, wait for the GPU, and raise any error that they met."""
    if is_tracing() or backend_name() != "webgpu":
        return
    nodes = [array._node for array in unfinished.values() if not is_traced(array._node)]
    unfinished.clear()
    evaluate(nodes)
    checks = NO_CHECKS.union(*(node.checks for node in nodes))
    read(depending_on(checks, from_host(np.zeros((), UINT8))))


class _Stream:
    def synchronize(self) -> None:
        synchronize()

    @contextlib.contextmanager
    def auto_synchronize(self) -> Iterator["_Stream"]:
        yield self
        synchronize()


def stream() -> Any:
    """A stream, with `synchronize` and `auto_synchronize`. All share WebGPU's one queue."""
    return _Stream()


def is_available() -> bool:
    """Whether kernels can be launched, which takes WebGPU. `simulate` works regardless."""
    return backend_name() == "webgpu"


def get_current_device() -> Any:
    """The `name`, `MAX_THREADS_PER_BLOCK`, `MAX_SHARED_MEMORY_PER_BLOCK` and `WARP_SIZE` here."""
    info = get_device().info
    return SimpleNamespace(
        name=info.renderer,
        MAX_THREADS_PER_BLOCK=info.max_threads,
        MAX_SHARED_MEMORY_PER_BLOCK=info.max_shared_bytes,
        WARP_SIZE=WARP,
    )
