"""Runs a script inside Pyodide the way `python FILE ARGS` would, with top-level await."""

import ast
import base64
import inspect
import io
import linecache
import os
import sys
import traceback
import zipfile
from pathlib import Path

from pykernels.display.stages import use_stage
from pykernels.display.stages.files import FileStage


async def run(argv: list[str], frames: int | None, image: object) -> tuple[int, str, list[str]]:
    """Return the exit status, the files written as a base64 zip, and which of them are figures."""
    home = Path.cwd()
    # Dating the inputs far back makes any later write visible, however coarse the clock.
    for file in home.rglob("*"):
        os.utime(file, (0, 0))
    sys.argv = argv
    sys.dont_write_bytecode = True
    sys.stdout.reconfigure(line_buffering=True)
    use_stage(stage := FileStage(home / Path(argv[0]).stem, frames))
    stage.image = image
    status = await _execute(home / argv[0], stage)
    sys.stdout.flush()
    sys.stderr.flush()
    return status, _written_files(home), [file.name for file in stage.files.values()]


async def _execute(script: Path, stage: FileStage) -> int:
    namespace = vars(sys.modules["__main__"])
    namespace["__file__"] = str(script)
    # Kernels and tracebacks read their source from here, wherever the script changes folder to.
    linecache.cache[script.name] = (0, None, linecache.getlines(str(script)), script.name)
    try:
        code = compile(script.read_bytes(), script.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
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
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        return 1
    return 0


def _written_files(home: Path) -> str:
    written = [file for file in home.rglob("*") if file.is_file() and file.stat().st_mtime]
    if not written:
        return ""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in written:
            archive.write(file, file.relative_to(home))
    return base64.b64encode(buffer.getbuffer()).decode()
