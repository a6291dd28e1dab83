"""Stand-ins for Pyodide's CDN folder and for PyPI, with the same runtime and the same wheels."""

import hashlib
import json
import re
import shutil

from pykernels.host import runtime
from pykernels.host.cache import cached_folder, digest, holds_sound_archives, run_pip

_FOR_ALL = (runtime.NUMPY, "micropip==0.11.1", "comm==0.2.3", "ipython==9.12.0", "jedi==0.19.2")
_MARIMO = (
    *("marimo-base==0.25.2", "docutils==0.23.2", "itsdangerous==2.2.0", "markdown==3.11.5"),
    *("msgspec==0.23.0", "narwhals==2.31.0", "packaging==26.4", "pyodide-http==0.2.2"),
    *("pymdown-extensions==11.0.2", "pyyaml==6.0.3", "tomlkit==0.15.3"),
)
_ANYWIDGET = (
    *("anywidget==0.11.0", "ipywidgets==8.1.9", "jupyterlab-widgets==3.0.17", "psygnal==0.17.0"),
    *("typing-extensions==4.16.0", "widgetsnbextension==4.0.16"),
)


def write_distribution(folder):
    _write(folder, runtime.fetch_pyodide(), {})


def write_marimo_distribution(folder):
    """marimo takes only the version of Pyodide that it was built with."""
    pyodide = runtime.fetch_package(
        "pyodide@314.0.0",
        "runtime/pyodide-314.0.0",
        "de74e5e27036",
        lambda name: ".map" not in name,
    )
    # PyPI has no PyYAML for Pyodide, but any of its wheels works without its C part.
    wheels = _fetch_alone(_MARIMO, "--platform", "manylinux2014_x86_64")
    _write(folder, pyodide, {_MARIMO[0]: wheels})


def write_index(folder, *more_wheels):
    for wheel in (*_fetch_alone(_ANYWIDGET), *more_wheels):
        (project := folder / _name(wheel.name)).mkdir(parents=True)
        shutil.copy(wheel, project)
        link = f"/{folder.name}/{project.name}/{wheel.name}"
        (project / "index.html").write_text(f'<a href="{link}">{wheel.name}</a>')


def disguise(folder, script):
    """Have each page or worker that loads Pyodide run this first, and only once."""
    once = f"if (!globalThis.isDisguised) {{ globalThis.isDisguised = true; {script} }}\n"
    for name in ("pyodide.mjs", "pyodide.asm.mjs"):  # marimo has its own copy of the first
        if not (plain := folder / f"{name}.plain").exists():
            shutil.copy(folder / name, plain)
        (folder / name).write_text(once + plain.read_text("utf-8"), "utf-8")


def _write(folder, pyodide, more):
    shutil.copytree(pyodide, folder)
    lock_file = folder / "pyodide-lock.json"
    lock = json.loads(lock_file.read_bytes())
    known, lock["packages"] = lock["packages"], {}
    needed = {requirement: runtime.fetch_wheels(requirement) for requirement in _FOR_ALL} | more
    for requirement, files in needed.items():
        wheels = {_name(wheel.name): wheel for wheel in files}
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


def _fetch_alone(requirements, *more_options):
    """Without dependencies, since pip would take those of this platform."""

    def download(folder):
        options = ("--no-deps", "--only-binary", ":all:", *runtime.WHEEL_TARGET, *more_options)
        run_pip("download", *options, "-d", folder, *requirements)

    name = f"runtime/{_name(requirements[0])}-{digest(' '.join(requirements).encode())}"
    return sorted(cached_folder(name, download, holds_sound_archives).glob("*.whl"))


def _name(wheel_or_requirement):
    pattern = "==" if "==" in wheel_or_requirement else "-"
    return re.sub("[_.]", "-", wheel_or_requirement.split(pattern)[0].lower())
