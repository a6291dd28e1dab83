"""Runs a Python script in headless Chromium as if it were a local process."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .browser import ensure_playwright, headless_browser
from .cache import HostError, announce
from .server import serving
from .session import Session
from .written import saving_into

if TYPE_CHECKING:
    from playwright.sync_api import Page

TIMEOUT_STATUS = 124  # as timeout(1)
_GRACE_SECONDS = 5


def run_script(
    script: Path,
    arguments: Sequence[str] = (),
    *,
    inputs: Sequence[Path] = (),
    output: Path | None = None,
    timeout: float | None = None,
    requirements: Sequence[str] = (),
    frames: int | None = None,
    picture: Path | None = None,
    interruptible: bool = False,
    backend: str | None = None,
) -> int:
    """Run `script` in a worker, relay its standard streams, and return its exit status.

    `inputs` appear under their own names in its working directory. The files that it writes
    there are saved into `output`, however it ends; with no `output`, the figures that it shows
    are saved into the current folder. `frames` ends its animations, and `picture` is what
    `pk.picture()` gives. A timeout or Ctrl+C abandons a busy script unless it is `interruptible`,
    which slows Python code by about a tenth.
    """
    if not script.is_file():
        raise HostError(f"{script} is not a file")
    ensure_playwright()  # whose Node.js may have to compile the bytecode
    with saving_into(output) as written:
        session = Session(script, arguments, inputs, requirements, written)
        session.job |= {"frames": frames, "interruptible": interruptible}
        if backend is not None:
            session.job["backend"] = backend
        if picture is not None:
            session.extras["picture"], session.job["picture"] = picture.read_bytes(), picture.name
        with serving(session) as url, _noting_ctrl_c() as presses, headless_browser() as browser:
            return _follow(browser.new_page(), url, session, timeout, presses)


def _follow(
    page: "Page", url: str, session: Session, timeout: float | None, presses: list[int]
) -> int:
    """Relay until the script ends. A timeout or Ctrl+C interrupts it, and then abandons it."""
    from playwright.sync_api import Error

    def relay_until(is_over: Callable[[], object]) -> None:
        while session.status is None and not is_over():
            if not session.relay():
                page.evaluate("0")  # raises if the browser has gone

    def is_late() -> bool:
        if timeout is None or session.started_at is None:
            return False
        return time.monotonic() > session.started_at + timeout

    try:
        page.goto(url + session.page)
        relay_until(lambda: presses or is_late())
        if session.status is not None:
            return session.status
        if session.started_at is not None:
            page.evaluate("interrupt()")
            end = time.monotonic() + _GRACE_SECONDS
            relay_until(lambda: len(presses) > 1 or time.monotonic() > end)
    except Error as error:
        raise HostError(f"the browser stopped: {error.message}") from None
    if not presses:
        announce(f"{session.job['argv'][0]} was stopped after {timeout:g} s")
    return TIMEOUT_STATUS


@contextlib.contextmanager
def _noting_ctrl_c() -> Iterator[list[int]]:
    """Put KeyboardInterrupt off until the block ends, since Playwright does not survive one."""
    presses: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield presses
        return
    previous = signal.signal(signal.SIGINT, lambda number, _: presses.append(number))
    try:
        yield presses
    finally:
        signal.signal(signal.SIGINT, previous)
        if presses:
            raise KeyboardInterrupt
