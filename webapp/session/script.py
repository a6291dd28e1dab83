"""Runs the editor's code as the main module."""

import ast
import asyncio
import contextlib
import inspect
import io
import sys
import traceback

from .modules import HOME, Scripts

_chosen = _running = "main.py", Scripts()


class Stopped(BaseException):
    """Stop was pressed. It is no KeyboardInterrupt, which would end the event loop's callback."""


def use_scripts(name, folder, texts):
    """Give the coming runs their script's name and folder, and the scripts that it can import."""
    global _chosen
    _chosen = name, Scripts(folder, texts)


def filename():
    """What tracebacks call the script that ran last."""
    return _running[0]


def is_own(file):
    """Whether a frame's file is that script, or one that it imported."""
    return file in _running[1].filenames or file.startswith(f"{HOME}/")


async def execute(code, namespace):
    global _running
    name, scripts = _running = _chosen
    scripts.install(namespace.get("__builtins__"))
    sys.argv = [name]
    namespace.update(__name__="__main__", __file__=name)
    compiled = scripts.compile(code, name, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    try:
        if inspect.iscoroutine(result := eval(compiled, namespace)):
            await result
    finally:
        _flush_files([namespace, *map(vars, scripts.modules)])


def release_modules():
    _running[1].release()


def is_behind(frame):
    """Whether the script's code led to this frame."""
    return any(is_own(each.f_code.co_filename) for each, _ in traceback.walk_stack(frame))


def cancel_its_tasks():
    for task in asyncio.all_tasks():
        code = getattr(task.get_coro(), "cr_code", None)
        if code is not None and is_own(code.co_filename):
            task.cancel()


def _flush_files(namespaces):
    """As the end of a process would, for the files that a script leaves open."""
    for value in [value for namespace in namespaces for value in namespace.values()]:
        if issubclass(type(value), io.IOBase):
            with contextlib.suppress(ValueError, OSError):  # it is closed
                value.flush()
