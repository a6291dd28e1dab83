"""Runs a Python script in headless Chromium as if it were a local process."""

import base64
import io
import sys
import time
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .browser import headless_browser
from .cache import HostError, announce
from .server import serving
from .site import Site, files_under, zip_files

if TYPE_CHECKING:
    from playwright.sync_api import Page

TIMEOUT_STATUS = 124  # as timeout(1)
_POLL_MILLISECONDS = 20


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
) -> int:
    """Run `script` in a worker, relay what it prints, and return its exit status.

    `inputs` appear under their own names in its working directory. The files that it writes
    there are saved into `output`; with no `output`, the figures that it shows are saved into the
    current folder. `frames` ends its animations, and `picture` is what `pk.picture()` gives.
    """
    if not script.is_file():
        raise HostError(f"{script} is not a file")
    if output is not None and output.exists() and not output.is_dir():
        raise HostError(f"the output folder {output} is a file")
    files = gather_inputs([script, *inputs])
    site = Site(requirements)
    site.extras["inputs.zip"] = zip_files(files)
    job: dict[str, Any] = {"argv": [script.name, *arguments], "frames": frames}
    if picture is not None:
        site.extras["picture"], job["picture"] = picture.read_bytes(), picture.name
    with serving(site) as url, headless_browser() as browser:
        ending = _follow(browser.new_page(), url, job, timeout)
    if ending.get("files"):
        _save(base64.b64decode(ending["files"]), ending["figures"], output)
    return int(ending["status"])


def gather_inputs(paths: Sequence[Path]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise HostError(f"the input {path} does not exist")
        top = path.resolve() if path.is_dir() else path
        for file in files_under(top) if top.is_dir() else [top]:
            name = file.relative_to(top.parent).as_posix()
            if not files.setdefault(name, file).samefile(file):
                raise HostError(f"two inputs would both be called {name}: {files[name]}, {file}")
    return files


def _follow(
    page: "Page", url: str, job: dict[str, Any], timeout: float | None
) -> Mapping[str, Any]:
    """Relay the worker's messages until one ends the run. The clock starts with the script."""
    from playwright.sync_api import Error

    deadline = float("inf")
    try:
        page.goto(f"{url}webapp/headless/index.html")
        page.evaluate("job => start(job)", job)
        while time.monotonic() < deadline:
            for message in page.evaluate("takeMessages()"):
                match message["type"]:
                    case "started" if timeout is not None:
                        deadline = time.monotonic() + timeout
                    case "stdout" | "stderr":
                        print(
                            message["text"], end="", file=getattr(sys, message["type"]), flush=True
                        )
                    case "failed":
                        raise HostError(f"Python stopped in the browser: {message['text']}")
                    case "exited":
                        return dict(message)
            page.wait_for_timeout(_POLL_MILLISECONDS)
    except Error as error:
        raise HostError(f"the browser stopped: {error.message}") from None
    announce(f"{job['argv'][0]} was stopped after {timeout:g} s")
    return {"status": TIMEOUT_STATUS}


def _save(archive_bytes: bytes, figures: list[str], output: Path | None) -> None:
    with zipfile.ZipFile(io.BytesIO(archive_bytes)) as archive:
        names = archive.namelist()
        figures = [name for name in figures if name in names]
        archive.extractall(output, figures if output is None else names)
    for name in figures:
        announce(f"wrote {(output or Path()) / name}")
    if output is None and (others := [name for name in names if name not in figures]):
        announce(f"not saved, as there is no --output folder: {', '.join(others)}")
