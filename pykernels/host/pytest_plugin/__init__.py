"""The `in_browser` fixture, for testing kernels from an ordinary pytest suite.

Turn it on with `pytest_plugins = ["pykernels.host.pytest_plugin"]` in conftest.py.
"""

import base64
import contextlib
import pickle
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest

from ..browser import default_backend, headless_browser
from ..bytecode import add_bytecode
from ..server import serving
from ..site import Site

__all__ = ["in_browser"]

_START = """async ([source, backend]) => {
  const pyodide = await (await import("./webapp/boot.js")).bootPython();
  pyodide.runPython(source, { filename: "in_pyodide.py" });
  const pk = pyodide.pyimport("pykernels");
  pk.flags.BACKEND = backend;
  await pk.init();
  globalThis.answer = pyodide.globals.get("answer");
}"""


@pytest.fixture(scope="session")
def in_browser(pytestconfig: pytest.Config) -> Iterator[Callable[..., Any]]:
    """`in_browser(function, *args, **kwargs)` makes that call in headless Chromium.

    The function, which may be a kernel or async, is at the top level of a module under pytest's
    root folder. Arguments, results and exceptions are pickled, and Arrays come back as NumPy's.
    """
    with _page_on_its_own_thread() as ask:

        def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            sources = _sources_under(pytestconfig.rootpath)
            name = getattr(function, "__qualname__", "<unnamed>")
            if "<" in name or function.__module__ not in sources:
                raise TypeError(
                    f"in_browser takes a function at the top level of a module under "
                    f"{pytestconfig.rootpath}, not {function!r}"
                )
            request = (sources, function.__module__, name, pickle.dumps((args, kwargs)))
            result, error, printed = pickle.loads(ask(pickle.dumps(request)))
            print(printed, end="")
            if error is not None:
                raise error
            return result

        yield call


@contextlib.contextmanager
def _page_on_its_own_thread() -> Iterator[Callable[[bytes], bytes]]:
    """Playwright keeps an event loop running, which would upset the suite's own async tests."""
    site = Site([f"pytest=={pytest.__version__}"])  # test modules import it
    add_bytecode(site)
    site.extras["index.html"] = b"<!doctype html><link rel=icon href=data:,>"
    stack = contextlib.ExitStack()

    def start() -> Any:
        page = stack.enter_context(headless_browser()).new_page()
        page.goto(stack.enter_context(serving(site)))
        source = Path(__file__).with_name("in_pyodide.py").read_text("utf-8")
        page.evaluate(_START, [source, default_backend()])
        return page

    def ask(request: bytes) -> bytes:
        text = base64.b64encode(request).decode()
        return base64.b64decode(thread.submit(page.evaluate, "text => answer(text)", text).result())

    with ThreadPoolExecutor(1) as thread:
        try:
            page = thread.submit(start).result()
            yield ask
        finally:
            thread.submit(stack.close).result()


def _sources_under(root: Path) -> dict[str, tuple[bool, bytes]]:
    """The project's imported modules by name: whether each is a package, and its source."""
    sources = {}
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        is_own = file.is_relative_to(root) and "site-packages" not in file.parts
        if is_own and file.suffix == ".py" and name.partition(".")[0] != "pykernels":
            sources[name] = (file.name == "__init__.py", file.read_bytes())
    return sources
