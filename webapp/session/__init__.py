"""The playground's Python side. The page calls Session's methods, and listens to its events."""

import asyncio
import contextlib
import inspect
import os
import signal
import sys
import time
import traceback

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.browser import to_javascript
from pykernels.display.stages import use_stage
from pykernels.display.stages.page import PageStage

from . import benchmark, files, hints, script
from .failures import describe_failure
from .inspector import Inspector
from .output import Output
from .sleep import sleep, stop_sleepers

_SETTLE_SECONDS = 0.01  # lets a backlog of slider moves arrive, so that one run serves them all
_CALM_SECONDS = 30


class Session:
    def __init__(self, port, emit):
        self.renderer = pk.device_info().renderer
        self._emit = lambda event, detail=None: emit(event, to_javascript(detail))
        self._output = Output(self._emit)
        self._stage = PageStage(port)
        self._stage.is_supervised = True
        self._stage.on_stale = self._run_again_soon
        self._task = self._rerun = self._last_run = None
        self._last_loss = -_CALM_SECONDS
        self._namespace = {}
        self._home = os.getcwd()  # noqa: PTH109
        use_stage(self._stage)
        sys.stdout, sys.stderr = self._output.stream("stdout"), self._output.stream("stderr")
        sys.argv = [script.FILENAME]
        sys.excepthook = _print_unless_stopped
        time.sleep = sleep
        signal.signal(signal.SIGINT, _interrupt_the_script)

    async def call(self, method, arguments):
        owner = next(each for each in (self, files, hints, benchmark) if hasattr(each, method))
        result = getattr(owner, method)(*arguments.to_py())
        return to_javascript(await result if inspect.isawaitable(result) else result)

    async def run(self, code, flags, is_inspected):
        """Start a script. "state" events tell how it goes."""
        await self.stop()
        self._last_run = code, flags, is_inspected
        self._task = asyncio.ensure_future(self._supervise(code, self._run(*self._last_run)))

    async def compare(self, code, flags):
        """Check a script against NumPy, with a "comparison" event, and then run it as usual."""
        from .comparison import compare

        async def work():
            self._reset(flags)
            with self._output.silenced():
                self._emit("comparison", await compare(code))
            await self._run(*self._last_run)

        await self.stop()
        self._last_run = code, flags, False
        self._task = asyncio.ensure_future(self._supervise(code, work()))

    async def clear(self):
        await self.stop()
        self._begin_run()
        self._stage.sweep()
        self._emit("state", {"state": "ready"})

    async def stop(self):
        if self._rerun is not None:
            self._rerun.cancel()
            self._rerun = None
        stop_sleepers()
        if self._task is not None and self._task.cancel():
            # Inside `asyncio.run` the script is suspended, and wakes only when its task ends.
            script.cancel_its_tasks()
            await asyncio.wait([self._task])

    async def _run(self, code, flags, is_inspected):
        self._reset(flags)
        self._begin_run()
        inspector = Inspector(is_on=is_inspected)
        try:
            with inspector:
                await script.execute(code, self._namespace)
        finally:
            self._stage.sweep()
            if is_inspected:
                self._emit("draws", {"code": code, "flags": flags, **await inspector.report()})
        if self._stage.animations:
            await self._animate()
        await get_device().work_done()
        get_device().check_health()

    async def _animate(self):
        """A lost context starts it again, but not twice in a row: the script may be the cause."""
        self._emit("state", {"state": "animating"})
        try:
            await self._stage.finish()
        except pk.ContextLostError:
            before, self._last_loss = self._last_loss, time.monotonic()
            if self._last_loss - before < _CALM_SECONDS:
                raise
            self._emit("notice", "The browser reset the GPU, so the animation began again.")
            self._run_again_soon()
            raise script.Stopped from None

    async def _supervise(self, code, work):
        self._emit("state", {"state": "running"})
        start, ending = time.perf_counter(), {"state": "done"}
        try:
            await work
        except (asyncio.CancelledError, script.Stopped):
            ending = {"state": "stopped"}
        except BaseException as error:
            if not (isinstance(error, SystemExit) and not error.code):
                ending = {"state": "failed", **describe_failure(error, code)}
        script.cancel_its_tasks()
        for task in self._stage.animations:
            task.cancel()
        self._stage.animations.clear()
        self._emit("state", ending | {"seconds": time.perf_counter() - start})

    def _begin_run(self):
        self._output.restart()
        self._stage.begin_run()
        self._namespace.clear()  # frees the last run's arrays without waiting for the collector
        self._namespace = {}

    def _reset(self, flags):
        os.chdir(self._home)
        with contextlib.suppress(pk.ContextLostError, pk.OutOfMemoryError):
            get_device().check_health(is_suspect=True)  # replaces one that went since the last run
        for name in filter(str.isupper, dir(pk.flags)):
            delattr(pk.flags, name)
        for name, value in flags.items():
            setattr(pk.flags, name, value)

    def _run_again_soon(self):
        async def run_again():
            await asyncio.sleep(_SETTLE_SECONDS)
            await get_device().work_done()
            self._rerun = None
            await self.run(*self._last_run)

        self._rerun = self._rerun or asyncio.ensure_future(run_again())


def _print_unless_stopped(kind, error, trace):
    """Pyodide calls this for each exception that passes through JavaScript."""
    if not isinstance(error, asyncio.CancelledError | script.Stopped):
        traceback.print_exception(kind, error, trace)


def _interrupt_the_script(signal_number, frame):
    """Raising anywhere else could break the session, or the event loop."""
    if any(each.f_code.co_filename == script.FILENAME for each, _ in traceback.walk_stack(frame)):
        raise script.Stopped
