"""The browser's half of the `in_browser` fixture."""

import base64
import contextlib
import importlib
import inspect
import io
import operator
import pickle
import traceback
from pathlib import Path
from typing import Any


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        is_array = isinstance(value, importlib.import_module("pykernels").Array)
        return value.numpy().__reduce__() if is_array else NotImplemented


async def answer(request: str) -> str:
    """The result, the exception and what was printed. Both texts are pickles, in base 64."""
    sources, module, name, arguments = pickle.loads(base64.b64decode(request))
    printed = io.StringIO()
    try:
        _write_modules(sources)
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            function = operator.attrgetter(name)(importlib.import_module(module))
            args, kwargs = pickle.loads(arguments)
            if inspect.isawaitable(result := function(*args, **kwargs)):
                result = await result
        return _encode(result, None, printed.getvalue())
    except BaseException as error:
        return _encode(None, _portable(error), printed.getvalue())


def _write_modules(sources: dict[str, tuple[bool, bytes]]) -> None:
    for name, (is_package, source) in sources.items():
        file = Path(name.replace(".", "/") + ("/__init__.py" if is_package else ".py"))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(source)
    importlib.invalidate_caches()


def _portable(error: BaseException) -> BaseException:
    """The exception with its traceback as a note, or a stand-in if the host could not load it."""
    note = "In the browser:\n" + "".join(traceback.format_exception(error))
    try:
        if type(error).__module__.startswith("pyodide"):
            raise TypeError("the host has no such module")
        pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(note)
    return error


def _encode(*values: Any) -> str:
    _Pickler(buffer := io.BytesIO()).dump(values)
    return base64.b64encode(buffer.getbuffer()).decode()
