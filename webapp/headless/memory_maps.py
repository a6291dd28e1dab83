"""Makes a memory map, such as `np.memmap`, write to its own file.

Emscripten writes a map back through the descriptor that made it, even if that has since been
closed or given to another file.
"""

import contextlib
import mmap
import os
from typing import Any, Self


class _Map(mmap.mmap):
    _descriptor = -1

    def __new__(cls, fileno: int, *args: Any, **options: Any) -> Self:
        descriptor = -1 if fileno == -1 else os.dup(fileno)
        self = super().__new__(cls, descriptor, *args, **options)
        self._descriptor = descriptor
        return self

    def __del__(self) -> None:
        with contextlib.suppress(BufferError, OSError):
            self.close()
            os.close(self._descriptor)


def install() -> None:
    mmap.mmap = _Map
