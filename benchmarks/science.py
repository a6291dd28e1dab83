"""Times filters, sparse products and decompositions beside SciPy or NumPy on one core.

    python benchmarks/science.py [--backend webgpu] [--output DIR] [PATTERN ...]
    python benchmarks/science.py --record        the CPU's side, which needs SciPy

The CPU's times and checksums are recorded beforehand, so the machine with the GPU needs only what
benchmarks/run.py does.
"""

import argparse
import json
import os
import platform
import sys
import tempfile
import types
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from serve import load_host_tools  # noqa: E402

load_host_tools()

from pykernels.host.browser import BACKENDS  # noqa: E402
from pykernels.host.runner import run_script  # noqa: E402

SUITE = ROOT / "benchmarks" / "suite"
REPEATS = 5


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("patterns", nargs="*", help="run only the cases whose name contains one")
    add("--backend", choices=BACKENDS, help="default $PYKERNELS_BACKEND, or auto")
    add("--output", type=Path, metavar="DIR", help="write DIR/science-BACKEND.json")
    add("--record", action="store_true", help="time the CPU's side, and write it to --recorded")
    default = ROOT / "benchmarks" / "science_cpu.json"
    add("--recorded", type=Path, default=default, metavar="FILE", help=f"default {default.name}")
    return parser.parse_args()


def cpu_name():
    described = Path("/proc/cpuinfo")
    for line in described.read_text().splitlines() if described.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def record(file):
    for library in ("OMP", "OPENBLAS", "MKL"):  # they read these as they load
        os.environ[f"{library}_NUM_THREADS"] = "1"
    import numpy as np
    import scipy
    from scipy import ndimage, signal, sparse
    from suite.science import cases

    xp = types.SimpleNamespace(**vars(np), ndimage=ndimage, signal=signal, sparse=sparse)
    native = {name: cases.record(make, xp, REPEATS) for name, make in cases.AGAINST_NATIVE.items()}
    with tempfile.TemporaryDirectory() as folder:
        script = SUITE / "science" / "in_pyodide.py"
        if status := run_script(script, inputs=[SUITE], output=Path(folder), backend="webgl"):
            return status
        pyodide = json.loads(Path(folder, "pyodide.json").read_text())
    versions = {"Python": platform.python_version(), "NumPy": np.__version__}
    versions |= {"SciPy": scipy.__version__} | pyodide["versions"]
    recorded = {"cpu": cpu_name(), "versions": versions, "cases": native | pyodide["cases"]}
    file.write_text(json.dumps(recorded, indent=1) + "\n")
    for name, case in recorded["cases"].items():
        print(f"{name:36} {case['ms']:9.5g} ms")
    return 0


def main():
    options = parse_arguments()
    if options.record:
        return record(options.recorded)
    if not options.recorded.is_file():
        return f"{options.recorded} is missing; write it with --record"
    with tempfile.TemporaryDirectory() as folder:
        return run_script(
            SUITE / "science" / "in_page.py",
            [options.recorded.name, *options.patterns],
            inputs=[SUITE, options.recorded],
            output=options.output or Path(folder),
            backend=options.backend,
        )


if __name__ == "__main__":
    sys.exit(main())
