"""Runs a script inside Pyodide the way `python FILE ARGS` would, with top-level await."""

import ast
import asyncio
import inspect
import linecache
import sys
import traceback
from pathlib import Path
from typing import Any

import pykernels as pk
from pykernels.display.figures import Figure
from pykernels.display.stages import use_stage
from pykernels.display.stages.base import Picture
from pykernels.display.stages.files import FileStage

from . import interrupts, memory_maps, neighbours
from .shutdown import shut_down

_INTERRUPTED_STATUS = 130


async def run(job: dict[str, Any], host: Any) -> int:
    """Return the exit status. `job` comes from session.py, and `host` from worker.js."""

    class ReportingStage(FileStage):
        def place(self, key: str, figure: Figure, title: str | None) -> None:
            is_new = key not in self.files
            super().place(key, figure, title)
            if is_new:
                host.shown(self.files[key].name)

    home = Path.cwd()
    sys.argv = job["argv"]
    sys.dont_write_bytecode = True
    sys.stdout.reconfigure(line_buffering=True)
    script = home / sys.argv[0]
    use_stage(stage := ReportingStage(home / script.stem, job["frames"] or None))
    stage.given_picture = Picture(host.image)
    neighbours.install(home, job["modules"], job["folders"], host)
    memory_maps.install()
    interrupts.install()
    pk.flags.BACKEND = job["backend"]
    host.started()
    status = await _execute(script, stage)
    interrupts.ignore()
    shut_down(home)
    return status


async def _execute(script: Path, stage: FileStage) -> int:
    namespace = vars(sys.modules["__main__"])
    namespace["__file__"] = str(script)
    # Kernels and tracebacks read their source from here, wherever the script changes folder to.
    linecache.cache[script.name] = (0, None, linecache.getlines(str(script)), script.name)
    try:
        code = compile(script.read_bytes(), script.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        await pk.init()
        if inspect.iscoroutine(result := eval(code, namespace)):
            await result
        await stage.finish()
        stage.flush()
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return int(stop.code or 0)
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [f for f in report.stack if Path(f.filename).parent.name != __package__]
        report.print()
        is_cancelled = asyncio.current_task().cancelling()
        return _INTERRUPTED_STATUS if is_cancelled or isinstance(error, KeyboardInterrupt) else 1
    return 0
