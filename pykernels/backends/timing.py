"""Timing draws."""

import contextlib
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..dtypes import UINT32
from .layout import choose_layout

if TYPE_CHECKING:
    from .device import Device


class Timer(Protocol):
    method: str

    @property
    def milliseconds(self) -> list[float]: ...

    def timing(self) -> contextlib.AbstractContextManager[None]:
        """Adds one time, that of the draws in a block."""

    async def finish(self) -> None: ...


class WaitingTimer:
    """Waits for the GPU before and after each draw, so each time includes one round trip."""

    method = "waiting for each draw"

    def __init__(self, device: "Device") -> None:
        self._device = device
        self._marker = device.upload(
            np.zeros(1, UINT32), choose_layout(1, UINT32, device.info, None)
        )
        self.milliseconds: list[float] = []

    @contextlib.contextmanager
    def timing(self) -> Iterator[None]:
        self._device.download((self._marker, 1, UINT32))
        start = time.perf_counter()
        yield
        self._device.download((self._marker, 1, UINT32))
        self.milliseconds.append(1e3 * (time.perf_counter() - start))

    async def finish(self) -> None:
        """There is nothing left to wait for."""
