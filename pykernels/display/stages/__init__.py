"""Where figures and controls go: a page, a notebook's cell, or files."""

import sys
from collections.abc import Callable
from typing import Any

from ...backends.current import get_device
from ...browser import to_javascript
from ...errors import TracedValueError
from ...schedule.recording import is_tracing
from .base import Stage
from .page import PageStage, page_module_url

_stage: Stage | None = None
_stage_of_cell: Callable[[], Stage] | None = None


def connect(element: Any = None) -> None:
    """Choose where on the page figures and controls appear.

    On a page's main thread they go into `element`. Without this call they go into the element
    whose id is "pykernels", or at the end of the body.

    In a worker, call it with no element. It posts one message, which the page passes on:

        worker.addEventListener("message", async ({ data, ports }) => {
          if (data.pykernels) (await import(data.pykernels)).mount(element, ports[0]);
        });
    """
    get_device()  # explains that this is no browser
    import js
    from pyodide.code import run_js

    channel = js.MessageChannel.new()
    if hasattr(js, "document"):
        element = element or js.document.getElementById("pykernels") or js.document.body
        mount = run_js("async (url, element, port) => (await import(url)).mount(element, port)")
        mount(page_module_url(), element, channel.port2)
    elif element is None:
        message = {"pykernels": page_module_url()}
        js.postMessage(to_javascript(message), to_javascript([channel.port2]))
    else:
        raise ValueError("connect: a worker has no elements; the page chooses one, with mount()")
    use_stage(PageStage(channel.port1))


def use_stage(stage: Stage) -> None:
    global _stage
    _stage = stage


def current_stage() -> Stage:
    if _stage is None and _stage_of_cell is None:
        _find_host()
    if _stage is not None:
        return _stage
    assert _stage_of_cell is not None
    return _stage_of_cell()


def _find_host() -> None:
    global _stage_of_cell
    get_device()
    import js

    if "marimo" in sys.modules and sys.modules["marimo"].running_in_notebook():
        from .notebooks.marimo import Marimo

        _stage_of_cell = Marimo().stage
    elif "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        from .notebooks.jupyter import Jupyter

        _stage_of_cell = Jupyter().stage
    elif hasattr(js, "document"):
        connect()
    else:
        use_stage(Stage())


def refuse_under_jit(operation: str, advice: str) -> None:
    if is_tracing():
        raise TracedValueError(
            f"pk.jit would not repeat a call of {operation}, nor would pk.vmap or a loop; {advice}"
        )
