"""Two ways to time a draw."""

import asyncio
import contextlib
import time
from collections.abc import Iterator

import numpy as np

from ..dtypes import UINT32
from . import constants as gl_enum
from .device import Device
from .layout import Layout
from .transfers import POLL_SECONDS, download, upload


class WaitingTimer:
    """Waits for the GPU before and after each draw, so each time includes one round trip."""

    method = "waiting for each draw"

    def __init__(self, device: Device) -> None:
        self._device = device
        self._marker = upload(device, np.zeros(1, UINT32), Layout(1, 1, 1))
        self.milliseconds: list[float] = []

    @contextlib.contextmanager
    def timing(self) -> Iterator[None]:
        download(self._device, self._marker, 1, UINT32)
        start = time.perf_counter()
        yield
        download(self._device, self._marker, 1, UINT32)
        self.milliseconds.append(1e3 * (time.perf_counter() - start))

    async def finish(self) -> None:
        """There is nothing left to wait for."""


class QueryTimer:
    """Asks the GPU's own clock, whose answers come only after a return to the event loop."""

    method = "timer queries"

    def __init__(self, device: Device) -> None:
        self._gl = device.gl
        self._queries: list[object] = []
        self._gl.getParameter(gl_enum.GPU_DISJOINT_EXT)  # reading the flag clears it
        self.milliseconds: list[float] = []

    @contextlib.contextmanager
    def timing(self) -> Iterator[None]:
        self._queries.append(self._gl.createQuery())
        self._gl.beginQuery(gl_enum.TIME_ELAPSED_EXT, self._queries[-1])
        try:
            yield
        finally:
            self._gl.endQuery(gl_enum.TIME_ELAPSED_EXT)

    async def finish(self) -> None:
        gl = self._gl
        gl.flush()
        for query in self._queries:
            while not (
                gl.isContextLost() or gl.getQueryParameter(query, gl_enum.QUERY_RESULT_AVAILABLE)
            ):
                await asyncio.sleep(POLL_SECONDS)
            self.milliseconds.append(
                1e-6 * (gl.getQueryParameter(query, gl_enum.QUERY_RESULT) or 0)
            )
            gl.deleteQuery(query)
        if gl.isContextLost() or gl.getParameter(gl_enum.GPU_DISJOINT_EXT):  # the clock jumped
            self.milliseconds = [float("nan")] * len(self._queries)
