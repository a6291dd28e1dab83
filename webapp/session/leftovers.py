"""Takes away what a script leaves in the interpreter, so that each run finds it as new."""

import asyncio
import contextvars
import functools
import gc
import io
import os
import signal
import sys
import warnings

from . import script
from .patches import Originals

_GENERATORS = ("random", "numpy.random", "pykernels.ops.random")
_LIBRARIES = ("pykernels", "pyodide", "_pyodide", __package__)

_run = contextvars.ContextVar("run", default=None)


class Interpreter:
    """It remembers how things are when it is made. `open_stream(kind)` gives stdout or stderr."""

    def __init__(self, open_stream):
        self._open_stream = open_stream
        self._context = contextvars.copy_context()
        self._current_run = None
        self._environment = dict(os.environ)
        self._filters = list(warnings.filters)
        self._reset_depth = functools.partial(sys.setrecursionlimit, sys.getrecursionlimit())
        self._settings = [
            functools.partial(sys.set_int_max_str_digits, sys.get_int_max_str_digits()),
            functools.partial(sys.settrace, None),
            functools.partial(sys.setprofile, None),
            functools.partial(os.chdir, os.getcwd()),  # noqa: PTH109
            functools.partial(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT)),
            functools.partial(gc.set_threshold, *gc.get_threshold()),
            functools.partial(gc.set_debug, 0),
            functools.partial((loop := asyncio.get_event_loop()).set_exception_handler, None),
            gc.enable,
        ]
        loop.call_later = functools.partial(self._call_later, loop.call_later)
        self._originals = Originals()
        self._is_used = True
        self.restore()

    def start(self, coroutine):
        """A task with a context of its own, where NumPy keeps its error and print options."""
        context = self._context.copy()
        self._current_run = object()
        context.run(_run.set, self._current_run)
        return context.run(asyncio.ensure_future, coroutine)

    def end_run(self):
        """Cancel the tasks and the callbacks that the run has started."""
        script.cancel_its_tasks()
        for task in asyncio.all_tasks():
            if task.get_context().get(_run) is self._current_run and _is_scripts_work(task):
                task.cancel()
        self._current_run = None

    def prepare(self):
        """For a script that is about to run."""
        self.restore()
        self._is_used = True

    def restore(self):
        if not self._is_used:  # it takes milliseconds, which a slider would feel
            return
        self._is_used = False
        self._reset_depth()
        self._originals.restore()
        for apply in self._settings:
            apply()
        sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
        sys.stdout, sys.stderr = self._open_stream("stdout"), self._open_stream("stderr")
        if os.environ != self._environment:
            os.environ.clear()
            os.environ.update(self._environment)
        warnings.resetwarnings()  # this also forgets which warnings were given
        warnings.filters.extend(self._filters)
        for name in sys.modules.keys() & _GENERATORS:
            sys.modules[name].seed()
        if logging := sys.modules.get("logging"):
            _reset_logging(logging)

    def _call_later(self, plain, delay, callback, *args, context=None):
        """The loop's `call_soon` and `call_at` come here too."""
        caller, run = sys._getframe(1), self._current_run
        if caller.f_code.co_name.startswith("call_") and caller.f_back:
            caller = caller.f_back
        # A future's callbacks bring a context, and must run for its task to end.
        if context is not None or not script.is_own(caller.f_code.co_filename):
            return plain(delay, callback, *args, context=context)
        return plain(delay, lambda: run is self._current_run and callback(*args))


def _is_scripts_work(task):
    """Such as a task of `asyncio.wait_for`. Pyodide's own waits must be left to end."""
    frame = getattr(task.get_coro(), "cr_frame", None)
    if frame is None or frame.f_code is asyncio.sleep.__code__:
        return False
    return frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES


def _reset_logging(logging):
    logging.disable(logging.NOTSET)
    for logger in (logging.root, *logging.root.manager.loggerDict.values()):
        if isinstance(logger, logging.Logger):
            logger.handlers[:] = [h for h in logger.handlers if type(h) is logging.NullHandler]
            logger.setLevel(logging.WARNING if logger is logging.root else logging.NOTSET)
            logger.disabled, logger.propagate = False, True
