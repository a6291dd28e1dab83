"""WebGPU answers only through promises, so whatever needs an answer suspends Python."""

from collections.abc import Awaitable, Callable
from typing import Any

from ...errors import WebGPUUnavailableError


def can_wait() -> bool:
    from pyodide.ffi import can_run_sync

    return bool(can_run_sync())


def wait_for(purpose: str, start: Callable[[], Awaitable[Any]]) -> Any:
    from pyodide.ffi import run_sync

    if not can_wait():
        raise WebGPUUnavailableError(
            f"on WebGPU, {purpose} must suspend Python, which it cannot do here. Enter Python "
            "through runPythonAsync, callPromising or an asyncio task, in a browser with JSPI; or "
            "use `await pk.init()` and `await x.numpy_async()`; or set pk.flags.BACKEND = 'webgl'."
        )
    return run_sync(start())
