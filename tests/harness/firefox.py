"""Runs a script in the system's Firefox, which Playwright cannot drive: the page reports back."""

import base64
import io
import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from pykernels.host.cache import HostError, announce, run_tool
from pykernels.host.runner import gather_inputs
from pykernels.host.server import serving
from pykernels.host.site import Site, zip_files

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
# The server only answers GET, so each message travels as URLs, in pieces that end with a newline.
_PAGE = """<!doctype html>
<script type="module">
  let sent = Promise.resolve();
  function report(message) {
    for (const piece of `${JSON.stringify(message)}\\n`.match(/[^]{1,4000}/gu)) {
      sent = sent.then(() => fetch(`report/${encodeURIComponent(piece)}~`));
    }
  }
  const worker = new Worker("webapp/headless/worker.js", { type: "module" });
  worker.onmessage = (event) => report(event.data);
  worker.onerror = (event) => report({ type: "failed", text: event.message });
  worker.postMessage(await (await fetch("job.json")).json());
</script>
"""


class _ListeningSite(Site):
    def __init__(self, requirements):
        super().__init__(requirements)
        self.messages = queue.Queue()
        self._unfinished = ""

    def read(self, path):
        if not path.startswith("report/"):
            return super().read(path)
        self._unfinished += path.removeprefix("report/").removesuffix("~")
        if self._unfinished.endswith("\n"):
            self.messages.put(json.loads(self._unfinished))
            self._unfinished = ""
        return b""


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


def run_script(script, arguments, *, inputs, output, timeout, requirements):
    """As the host's `run_script`."""
    site = _ListeningSite(requirements)
    site.extras["inputs.zip"] = zip_files(gather_inputs([script, *inputs]))
    site.extras["job.json"] = json.dumps({"argv": [script.name, *arguments]}).encode()
    site.extras["firefox.html"] = _PAGE.encode()
    with serving(site) as url, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        settings = (f"user_pref({json.dumps(item)[1:-1]});" for item in _PREFERENCES.items())
        Path(profile, "user.js").write_text("\n".join(settings))
        command = [*find_or_install(), "--no-remote", "--profile", profile, f"{url}firefox.html"]
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(command, start_new_session=True, **quiet) as process:
            try:
                ending = _follow(site.messages, process, time.monotonic() + timeout)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)
    if ending["files"]:
        zipfile.ZipFile(io.BytesIO(base64.b64decode(ending["files"]))).extractall(output)
    return ending["status"]


def _follow(messages, process, deadline):
    while process.poll() is None and time.monotonic() < deadline:
        try:
            message = messages.get(timeout=1)
        except queue.Empty:
            continue
        match message["type"]:
            case "stdout" | "stderr":
                print(message["text"], end="", flush=True)
            case "failed":
                raise HostError(f"Python stopped in Firefox: {message['text']}")
            case "exited":
                return message
    raise HostError("Firefox ended or ran out of time before the script did")
