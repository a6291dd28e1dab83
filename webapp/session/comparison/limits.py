"""Keeps a check within its time and memory. NumPy stores what the GPU would fuse away."""

import contextlib
import math
import sys
import time
import weakref

import numpy as np

RUN_SECONDS = 20
MAX_ELEMENTS = 2**25
MAX_BYTES = 2**30
MAX_PRODUCTS = 2**31  # in one call, which nothing can interrupt

_TOOL = 1  # of sys.monitoring; this one is for coverage
_COUNTED_BYTES = 2**20
_OUTER = ("outer", "kron", "convolve", "correlate")
_CUBIC = ("einsum", "tensordot", "inner", "cov", "corrcoef")


class Obstacle(BaseException):
    """Why a script cannot be checked. The script's own `except Exception` lets it pass."""


@contextlib.contextmanager
def deadline(place, is_own):
    """End the loops of the files that are the user's, once a run has taken too long."""
    monitoring, end = sys.monitoring, time.monotonic() + RUN_SECONDS

    def check(code=None, *_):
        if code and not is_own(code.co_filename):
            return monitoring.DISABLE
        if time.monotonic() > end:
            raise Obstacle(f"it takes over {RUN_SECONDS} seconds {place}.")
        return None

    monitoring.use_tool_id(_TOOL, "deadline")
    try:
        monitoring.register_callback(_TOOL, monitoring.events.JUMP, check)
        monitoring.set_events(_TOOL, monitoring.events.JUMP)
        yield check
    finally:
        monitoring.free_tool_id(_TOOL)


def check_size(size):
    if size > MAX_ELEMENTS:
        raise Obstacle(
            f"NumPy would store an array of {size:,} elements, and the limit is {MAX_ELEMENTS:,}."
        )


def check_work(name, arguments, *, is_factoring=False):
    """Refuse the calls whose work grows faster than their arrays."""
    arrays = [each for each in arguments if isinstance(each, np.ndarray) and each.ndim]
    products = 0
    if name in ("matmul", "dot") and len(arrays) == 2:
        a, b = arrays
        rows, columns = a.shape[-2:-1], b.shape[-1:] if b.ndim > 1 else ()
        size = math.prod([*np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), *rows, *columns])
        check_size(size)
        products = size * a.shape[-1]
    elif name in _OUTER:
        products = math.prod(each.size for each in arrays)
        check_size(products if name in ("outer", "kron") else 0)
    elif is_factoring or name in _CUBIC:
        products = max((x.size * min(x.shape[-2:]) for x in arrays if x.ndim > 1), default=0)
    if products > MAX_PRODUCTS:
        raise Obstacle(f"NumPy would take too long over one {name}, of {products:.2g} products.")


class Memory:
    """Counts the large arrays that are alive."""

    def __init__(self):
        self._bytes = {}

    def add(self, array):
        if array.nbytes < _COUNTED_BYTES or array.base is not None or id(array) in self._bytes:
            return
        check_size(array.size)
        self._bytes[id(array)] = array.nbytes
        weakref.finalize(array, self._bytes.pop, id(array))
        if sum(self._bytes.values()) > MAX_BYTES:
            raise Obstacle(f"NumPy would hold over {MAX_BYTES / 2**30:g} GiB of arrays.")
