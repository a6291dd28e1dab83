"""Writes the playground as a static site, replacing only what an earlier build wrote."""

import json
from pathlib import Path

from . import runtime
from .cache import HostError, announce, digest
from .playground import Playground
from .site import to_bytes

_RECORD = ".pykernels-build"  # the digests of the files that a build wrote, one a line


def build_site(folder: Path) -> None:
    """Write every file of the playground, or none. Nothing in `folder` is deleted."""
    if not runtime.can_serve_pyodide():
        raise HostError("a self-contained site needs npm, which comes with Node.js")
    record = folder / _RECORD
    if folder.exists() and any(folder.iterdir()) and not (record.is_file() or _is_site(folder)):
        raise HostError(f"{folder} holds other files; give an empty or new folder")
    files = {
        folder / path: to_bytes(content)
        for path, content in Playground().contents().items()
        if not path.startswith("webapp/headless/") and not path.endswith(".d.ts")
    }
    new = set(map(digest, files.values()))
    present = {file: digest(file.read_bytes()) for file in files if file.exists()}
    old = set(record.read_text().split() if record.is_file() else present.values())
    if foreign := [str(file) for file, found in present.items() if found not in old | new]:
        raise HostError(f"build would overwrite {', '.join(foreign)}; move your own files away")

    # Until the end the record lists both builds, so that an interrupted one can be run again.
    _replace(record, "\n".join(sorted(old | new)).encode())
    for file, content in files.items():
        _replace(file, content)
    (folder / ".nojekyll").touch()  # or GitHub Pages would rework the files
    _replace(record, "\n".join(sorted(new)).encode())
    announce(f"wrote the site to {folder}; any static web server can serve it")


def _is_site(folder: Path) -> bool:
    """Whether this is a built site without a record. A page that only embeds pykernels is not."""
    try:
        archives = json.loads((folder / "site.json").read_bytes())["archives"]
        page = (folder / "index.html").read_bytes()
        return "pykernels.zip" in archives and b'src="webapp/main.js"' in page
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _replace(file: Path, content: bytes) -> None:
    """Write whole or not at all, and never through a link to a file elsewhere."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f"{_RECORD}-partial")
    partial.write_bytes(content)
    partial.replace(file)
