"""The playground's Python side. The page calls Session's methods, and listens to its events."""

import asyncio
import contextlib
import gc
import inspect
import signal
import sys
import time
import traceback

from _suspension import is_in_pyodide

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.browser import to_javascript
from pykernels.display.stages import use_stage
from pykernels.inspection import on_unread
from pykernels.scopes import setting

from . import backends, benchmark, files, hints, script, waits
from .comparison.offer import find_obstacle
from .failures import describe_failure
from .inspector import Inspector
from .leftovers import Interpreter
from .output import Output
from .stage import PlaygroundStage

_SETTLE_SECONDS = 0.01  # lets a backlog of slider moves arrive, so that one run serves them all
_CALM_SECONDS = 30


class Session:
    def __init__(self, port, emit):
        self._emit = lambda event, detail=None: emit(event, to_javascript(detail))
        self._output = Output(self._emit)
        self._stage = PlaygroundStage(port)
        self._stage.on_stale = self._run_again_soon
        self._task = self._rerun = self._inspection = self._last_run = None
        self._last_loss = -_CALM_SECONDS
        self._namespace = {}
        use_stage(self._stage)
        sys.excepthook = _print_unless_stopped
        waits.install()
        signal.signal(signal.SIGINT, _interrupt_the_script)
        self._interpreter = Interpreter(self._output.stream)

    async def call(self, method, arguments):
        """The page's one way in. It runs as a task, so a read can suspend it."""
        owners = (self, backends, files, hints, benchmark, script)
        owner = next(each for each in owners if hasattr(each, method))
        result = getattr(owner, method)(*arguments.to_py())
        return to_javascript(await result if inspect.isawaitable(result) else result)

    async def run(self, code, flags, is_inspected, exercise):
        """Start a script. "state" events tell how it goes, and a "verdict" judges an exercise."""
        await self.stop()
        self._last_run = code, flags, is_inspected, exercise
        self._start(self._run)

    async def compare(self, code, flags, exercise):
        """Check a script against NumPy, with a "comparison" event, and then run it as usual."""
        from .comparison.check import Check

        def reset():
            script.cancel_its_tasks()
            script.release_modules()
            self._reset(flags)

        async def work(*last_run):
            if obstacle := find_obstacle(code, exercise):
                outcome = {"obstacle": obstacle}
            else:
                reset()
                with self._output.silenced(), self._stage.ignoring_new_pictures():
                    outcome = await Check(code, reset).outcome()
                script.cancel_its_tasks()
            self._emit("comparison", outcome)
            await self._run(*last_run)

        await self.stop()
        self._last_run = code, flags, False, exercise
        self._start(work)

    def inspect_frame(self):
        """Send the "draws" of the animation's next frame."""

        async def report(frames, code, flags, *_):
            await frames
            details = {"code": code, "flags": flags, "isFrame": True, **await inspector.report()}
            if task is self._task:
                self._emit("draws", details)

        if self._stage.animations:
            task, inspector = self._task, Inspector()
            frames = self._stage.watch_next_frames(inspector)
            self._inspection = asyncio.ensure_future(report(frames, *self._last_run))

    def forget_controls(self):
        self._stage.forget_controls()

    async def clear(self):
        await self.stop()
        self._begin_run()
        self._stage.sweep()
        self._emit("state", {"state": "ready"})

    async def stop(self):
        self._cancel_rerun()
        await self._end_task()

    async def close(self):
        """Before a restart: release the script's objects, so that its open files are flushed."""
        await self.stop()
        self._namespace.clear()
        script.release_modules()
        gc.collect()

    def _start(self, work):
        self._cancel_rerun()
        self._task = self._interpreter.start(self._supervise(work, *self._last_run))

    def _cancel_rerun(self):
        if self._rerun is not None:
            self._rerun.cancel()
            self._rerun = None

    async def _end_task(self):
        waits.stop_all()
        if self._task is not None and self._task.cancel():
            # Inside `asyncio.run` the script is suspended, and wakes only when its task ends.
            script.cancel_its_tasks()
            await asyncio.wait([self._task])

    async def _run(self, code, flags, is_inspected, exercise):
        self._reset(flags)
        self._begin_run()
        self._emit("offer", {"code": code, "obstacle": find_obstacle(code, exercise)})
        inspector = Inspector() if is_inspected else contextlib.nullcontext()
        try:
            with inspector, self._judging(exercise) if exercise else contextlib.nullcontext():
                await self._execute(code)
        finally:
            self._stage.sweep()
            if is_inspected:
                self._emit("draws", {"code": code, "flags": flags, **await inspector.report()})
        await self._stage.verify()
        if self._stage.animations:
            await self._animate()
        await self._stage.verify_all()
        await get_device().work_done()
        get_device().check_health()

    async def _execute(self, code):
        goes_on = False
        try:
            with setting(on_unread, self._stage.note_unread):
                await script.execute(code, self._namespace)
            goes_on = bool(self._stage.animations)
        except SystemExit as request:
            if request.code:
                raise
        finally:
            if not goes_on:  # what follows needs the builtins as they were
                self._interpreter.restore()
                self._stage.cancel_animations()

    @contextlib.contextmanager
    def _judging(self, exercise):
        """The check is no part of the script, so that edits stored long ago get it too."""
        from .course import EXERCISES

        def report(verdict):
            self._emit("verdict", verdict | {"exercise": exercise})

        try:
            yield
        except Exception:
            report(EXERCISES[exercise].refusal("The script ended with the error below."))
            raise
        report(EXERCISES[exercise].judge(self._namespace))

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

    async def _supervise(self, work, code, *options):
        self._emit("state", {"state": "running"})
        start, ending = time.perf_counter(), {"state": "done"}
        try:
            try:
                await work(code, *options)
            finally:
                self._interpreter.restore()
        except (asyncio.CancelledError, script.Stopped):
            ending = {"state": "stopped"}
        except BaseException as error:
            if not (isinstance(error, SystemExit) and not error.code):
                ending = {"state": "failed", **describe_failure(error, code)}
        self._interpreter.end_run()
        self._stage.cancel_animations()
        waits.stop_all()
        self._emit("state", ending | {"seconds": time.perf_counter() - start})

    def _begin_run(self):
        self._output.restart()
        self._stage.begin_run()
        self._namespace.clear()  # frees the last run's arrays without waiting for the collector
        self._namespace = {}
        script.release_modules()

    def _reset(self, flags):
        self._interpreter.prepare()
        use_stage(self._stage)
        try:
            with contextlib.suppress(pk.ContextLostError, pk.OutOfMemoryError):
                get_device().check_health(is_suspect=True)  # retires one that went meanwhile
            get_device()
        except pk.WebGPUUnavailableError:
            self._emit("stranded")  # only a new Python can take the other back end
            raise script.Stopped from None
        for name in dir(pk.flags):
            if name.isupper() and name != "BACKEND":
                delattr(pk.flags, name)
        for name, value in flags.items():
            setattr(pk.flags, name, value)

    def _run_again_soon(self):
        async def run_again():
            await asyncio.sleep(_SETTLE_SECONDS)
            while waits.is_reading(self._task):  # or dragging a slider would let no run finish
                await asyncio.sleep(_SETTLE_SECONDS)
            with contextlib.suppress(pk.WebGPUUnavailableError):  # the run will find this too
                await get_device().work_done()
            await self._end_task()
            self._rerun = None
            self._start(self._run)

        self._rerun = self._rerun or asyncio.ensure_future(run_again())


def _print_unless_stopped(kind, error, trace):
    """Pyodide calls this for each exception that passes through JavaScript."""
    if not isinstance(error, asyncio.CancelledError | script.Stopped):
        traceback.print_exception(kind, error, trace)


def _interrupt_the_script(signal_number, frame):
    """Raising anywhere else could break the session, or the event loop."""
    if script.is_behind(frame):
        waits.stop_all()
        if not is_in_pyodide(frame):
            raise script.Stopped
