"""The benchmark's main program, inside Pyodide."""

import dataclasses
import importlib
import json
import sys
import traceback
from pathlib import Path

from suite import cases, crossover, report
from suite.contenders import load_adapter
from suite.limits import measure_limits
from suite.measure import measure

import pykernels as pk


def turn(case):
    """A worker may hold four contexts, so GPU.js's can evict those of the other peers."""
    return not case.is_cold, "GPU.js" in case.others, case.name.startswith("Kernel ")


settings = json.loads(sys.argv[1])
backend, renderer = pk.device_info().backend, pk.device_info().renderer
connect = load_adapter("tfjs", "tf-core.min.js", f"tf-backend-{backend}.min.js")
adapters = {"tfjs": await connect(backend)}
# ONNX Runtime needs the last two of a worker's four contexts.
if backend == "webgl" and not settings["models"]:
    adapters["jax-js"] = await load_adapter("jax", "jax.bundle.js")
if adapters["tfjs"].renderer.lower() not in renderer.lower():
    sys.exit(f"TensorFlow.js runs on {adapters['tfjs'].renderer}, but pykernels on {renderer}")

limits = measure_limits()
record = {
    "backend": backend,
    "renderer": renderer,
    "limits": dataclasses.asdict(limits),
    "cases": [],
}
print(report.heading(renderer, record["limits"]))
patterns = [pattern.lower() for pattern in settings["patterns"]] or [""]
chosen = importlib.import_module("suite.models").CASES if settings["models"] else cases.load_all()
failures = 0
for case in sorted(chosen, key=turn):
    if any(pattern in case.name.lower() for pattern in patterns):
        try:
            record["cases"].append(
                measure(case, adapters, limits, settings["numpy"], settings["rounds"])
            )
        except Exception:
            failures += 1
            print(f"{case.name} failed:\n{traceback.format_exc()}", file=sys.stderr)
        else:
            print(report.row(record["cases"][-1]))
if any(pattern in "crossover" for pattern in patterns) and settings["numpy"]:
    print(f"\n{crossover.table()}")
if settings["save"]:
    Path("results.json").write_text(json.dumps(record, indent=1))
sys.exit(1 if failures else 0)
