"""Finds or installs Playwright and a Chromium, and launches it."""

import contextlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .cache import HostError, announce, cached_folder, run_pip, run_tool

if TYPE_CHECKING:
    from playwright.sync_api import Browser, BrowserType

_PLAYWRIGHT = "playwright==1.66.1"
BACKENDS = ("auto", "webgl", "webgpu")
_BACKEND_SETTING = "PYKERNELS_BACKEND"
_BROWSER_SETTING = "PYKERNELS_BROWSER"
_BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "chromium-headless-shell")
_BROWSER_ARGUMENTS = (
    "--enable-gpu",  # headless Chromium ignores the GPU unless asked
    "--ignore-gpu-blocklist",
    "--enable-unsafe-swiftshader",  # the fallback where there is no GPU
    "--disable-gpu-watchdog",  # a software renderer's long draw is not a hang
    "--enable-unsafe-webgpu",  # WebGPU on Linux, and in software where there is no GPU
)


def default_backend() -> str:
    if (name := os.environ.get(_BACKEND_SETTING) or "auto") not in BACKENDS:
        raise HostError(f"{_BACKEND_SETTING} is one of {', '.join(BACKENDS)}, not {name!r}")
    return name


@contextlib.contextmanager
def headless_browser(*extra_arguments: str) -> Iterator["Browser"]:
    ensure_playwright()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, launch(playwright.chromium, *extra_arguments) as browser:
        yield browser


def launch(chromium: "BrowserType", *extra_arguments: str) -> "Browser":
    from playwright.sync_api import Error

    executable = _find_browser(chromium) or _install_browser(chromium)
    try:
        return chromium.launch(
            executable_path=executable,
            args=[*_BROWSER_ARGUMENTS, *extra_arguments],
            handle_sigint=False,  # Ctrl+C is for the script, which needs the browser to end
        )
    except Error as error:
        raise HostError(f"{executable} did not start: {error.message}") from None


def ensure_playwright() -> None:
    def install(folder: Path) -> None:
        announce("installing Playwright with pip")
        run_pip("install", "--quiet", "--target", folder, _PLAYWRIGHT)

    if importlib.util.find_spec("playwright") is None:
        name = f"{_PLAYWRIGHT.replace('==', '-')}-{sys.implementation.cache_tag}"
        sys.path.append(str(cached_folder(name, install)))


def _find_browser(chromium: "BrowserType") -> str | None:
    if chosen := os.environ.get(_BROWSER_SETTING):
        if found := shutil.which(chosen):
            return found
        raise HostError(f"{_BROWSER_SETTING} is {chosen!r}, which is not a program")
    candidates = (*_BROWSER_NAMES, chromium.executable_path)
    return next(filter(None, map(shutil.which, candidates)), None)


def _install_browser(chromium: "BrowserType") -> str:
    if shutil.which("apt-get") and os.geteuid() == 0:
        announce("installing Chromium with apt")
        with contextlib.suppress(HostError):  # only Debian has this package
            run_tool("apt-get", "update", "-qq")
            run_tool("apt-get", "install", "-y", "-qq", "chromium-headless-shell")
    if not _find_browser(chromium):
        announce("downloading Playwright's Chromium")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-m", "playwright", "install", "chromium", "--no-shell"]
        subprocess.run(command, env=environment, stdout=sys.stderr)
    if found := _find_browser(chromium):
        return found
    raise HostError(
        f"no browser was found or could be installed; put Chromium on PATH, or set "
        f"{_BROWSER_SETTING} to its path"
    )
