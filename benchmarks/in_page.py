"""The benchmark's main program, inside Pyodide. It logs each result as soon as it has one."""

import json
import sys
import traceback
from pathlib import Path

from suite import cases, crossover, report
from suite.limits import measure_limits
from suite.measure import Method, measure

import pykernels as pk

settings = json.loads(sys.argv[1])
method = Method(**settings["method"])
patterns = [pattern.lower() for pattern in settings["patterns"]] or [""]
device = pk.device_info()


def log(**fields):
    with Path(report.LOG).open("a") as file:
        print(json.dumps({device.backend: about | fields}), file=file)


def is_chosen(name):
    is_skipped = any(pattern.lower() in name.lower() for pattern in settings["skip"])
    return not is_skipped and any(pattern in name.lower() for pattern in patterns)


chosen = [c for c in cases.load(settings["headline"], settings["models"]) if is_chosen(c.name)]
about = {"renderer": device.renderer, "has_peers": method.with_peers}
limits, failures = None, 0
print(f"{len(chosen)} cases on {device.backend}, {device.renderer}. Times are in ms.")
for case in sorted(chosen, key=lambda case: not case.is_cold):
    if not (limits or case.is_cold):
        limits = measure_limits()
        about["limits"] = limits.rates()
        print(report.rates(about["limits"]))
    try:
        result = measure(case, method, limits)
    except Exception as error:
        traceback.print_exc()
        result = {"ms": {}, "faults": {"pykernels": report.cause(error)}}
    failures += "pykernels" in result.get("faults", ())
    log(cases={case.name: result})
    print(report.line(case.name, result))
if method.with_numpy and not settings["headline"] and is_chosen("crossover"):
    log(crossover=(sizes := crossover.measure()))
    print(report.crossover_table(sizes))
sys.exit(1 if failures else 0)
