"""The benchmark's main program, inside Pyodide."""

import json
import sys
from pathlib import Path

from suite import cases, report
from suite.contenders import load_tfjs
from suite.measure import measure

import pykernels as pk

settings = json.loads(sys.argv[1])
renderer = pk.device_info().renderer
tfjs = await load_tfjs()
if tfjs.renderer != renderer:
    sys.exit(f"TensorFlow.js runs on {tfjs.renderer}, but pykernels on {renderer}")

print(f"Renderer: {renderer}\n\n{report.HEADER}")
results = []
for case in cases.load_all():
    if not settings["patterns"] or any(
        p.lower() in case.name.lower() for p in settings["patterns"]
    ):
        results.append(measure(case, tfjs, with_numpy=settings["numpy"]))
        print(report.row(results[-1]))
if settings["save"]:
    Path("results.json").write_text(json.dumps({"renderer": renderer, "cases": results}, indent=1))
