"""Runs the editor's code as the main module."""

import ast
import asyncio
import inspect
import io
import linecache
import traceback

FILENAME = "main.py"


class Stopped(BaseException):
    """Stop was pressed. It is no KeyboardInterrupt, which would end the event loop's callback."""


async def execute(code, namespace):
    # Tracebacks and @pk.kernel read the source from here.
    # `splitlines` would also break at characters that the compiler takes for text.
    linecache.cache[FILENAME] = (len(code), None, io.StringIO(code).readlines(), FILENAME)
    namespace["__name__"] = "__main__"
    compiled = compile(code, FILENAME, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if inspect.iscoroutine(result := eval(compiled, namespace)):
        await result


def is_behind(frame):
    """Whether the script's code led to this frame."""
    return any(each.f_code.co_filename == FILENAME for each, _ in traceback.walk_stack(frame))


def cancel_its_tasks():
    for task in asyncio.all_tasks():
        code = getattr(task.get_coro(), "cr_code", None)
        if code is not None and code.co_filename == FILENAME:
            task.cancel()
