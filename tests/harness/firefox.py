"""Runs a script in the system's Firefox, which Playwright cannot drive: the page reports back."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pykernels.host.cache import HostError, announce, run_tool
from pykernels.host.server import serving
from pykernels.host.session import Session
from pykernels.host.written import saving_into

_PACKAGES = ("firefox-esr", "xvfb", "xauth", "libgl1-mesa-dri", "libgl1", "libegl1", "libpci3")
_PREFERENCES = {
    "webgl.force-enabled": True,  # or it refuses a software renderer
    "webgl.sanitize-unmasked-renderer": False,
    "javascript.options.wasm_js_promise_integration": True,  # for the tests' run_sync
    # It resolves no names, so that it reaches only the page on loopback.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.aboutwelcome.enabled": False,
}


def find_or_install():
    """The command that starts Firefox with a display, which its WebGL needs."""

    def find():
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        if sys.platform != "linux":
            return program and [program]
        return program and shutil.which("xvfb-run") and ["xvfb-run", "--auto-servernum", program]

    if not find() and shutil.which("apt-get") and os.geteuid() == 0:
        announce("installing Firefox with apt")
        run_tool("apt-get", "update", "-qq")
        run_tool("apt-get", "install", "-y", "-qq", "--no-install-recommends", *_PACKAGES)
    if not (command := find()):
        raise HostError("the firefox stage needs Firefox on PATH, and on Linux xvfb-run")
    return command


def run_script(script, arguments, *, inputs, output, timeout, requirements, backend):
    """As the host's `run_script`."""
    with saving_into(output) as written:
        session = Session(script, arguments, inputs, requirements, written)
        session.job["backend"] = backend
        with serving(session) as url, _firefox(url + session.page) as process:
            deadline = time.monotonic() + timeout
            while session.status is None:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise HostError("Firefox ended or ran out of time before the script did")
                session.relay()
    return session.status


@contextlib.contextmanager
def _firefox(url):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        settings = (f"user_pref({json.dumps(item)[1:-1]});" for item in _PREFERENCES.items())
        Path(profile, "user.js").write_text("\n".join(settings))
        command = [*find_or_install(), "--no-remote", "--profile", profile, url]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(command, start_new_session=True, **quiet) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)
