"""Stands in for Pyodide's CDN folder: the same runtime, with its packages' wheels from PyPI."""

import hashlib
import json
import re
import shutil

from pykernels.host import runtime

_FOR_JUPYTERLITE = ("comm==0.2.3", "jedi==0.19.2", "ipython==9.12.0")


def write_distribution(folder):
    shutil.copytree(runtime.fetch_pyodide(), folder)
    lock_file = folder / "pyodide-lock.json"
    lock = json.loads(lock_file.read_bytes())
    known, lock["packages"] = lock["packages"], {}
    for requirement in (runtime.NUMPY, "micropip==0.11.1", *_FOR_JUPYTERLITE):
        wheels = {_name(wheel.name): wheel for wheel in runtime.fetch_wheels(requirement)}
        for name, wheel in wheels.items():
            shutil.copy(wheel, folder)
            is_asked_for = name == _name(requirement)
            lock["packages"][name] = known.get(name, known["micropip"] | {"imports": []}) | {
                "name": name,
                "version": wheel.name.split("-")[1],
                "file_name": wheel.name,
                "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
                "depends": sorted(wheels.keys() - {name}) if is_asked_for else [],
            }
    lock_file.write_text(json.dumps(lock))


def disguise(folder, script):
    """Have each page or worker that loads Pyodide run this first."""
    loader = runtime.fetch_pyodide() / "pyodide.mjs"
    (folder / loader.name).write_text(script + loader.read_text("utf-8"), "utf-8")


def _name(wheel_or_requirement):
    return re.split("-|==", wheel_or_requirement)[0].lower().replace("_", "-")
