"""Times draws by the GPU's own clock."""

import asyncio
import contextlib
from collections.abc import Iterator

from ...browser import BoundMethods
from . import constants as gl_enum
from .transfers import POLL_SECONDS


class QueryTimer:
    """Asks the GPU's own clock, whose answers come only after a return to the event loop."""

    method = "timer queries"

    def __init__(self, gl: BoundMethods) -> None:
        self._gl = gl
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
