"""Times each case from Python to finished work, and checks it against the recorded checksum."""

import json
import statistics
import sys
import time
import traceback
from pathlib import Path

import numpy as np

import pykernels as pk
from suite.limits import measure_limits
from suite.measure import seconds_per_call
from suite.science.cases import AGAINST_NATIVE, AGAINST_PYODIDE, checksum, results_of

TOLERANCE = 1e-4  # relative to the root mean square
SLOW_SECONDS = 0.1  # a slower case is timed in single calls
SIZES = (2**10, 2**24)


class Repeated:
    def __init__(self, call):
        self._call = call

    def run(self, calls):
        for _ in range(calls):
            arrays = [each for each in results_of(self._call) if isinstance(each, pk.Array)]
            pk.eval(*arrays)
        arrays[0][(0,) * arrays[0].ndim].item()


class Elements:
    """Reads or writes one at a time, all over an array."""

    def __init__(self, size, is_writing):
        self._x, self._is_writing = pk.asarray(np.arange(size, dtype=np.float32)), is_writing

    def run(self, calls):
        x = self._x
        for k in range(calls):
            place = 7919 * k % x.size
            if self._is_writing:
                x[place] = -1.0 - place
            else:
                assert float(x[place]) == place
        assert float(x[place]) == (-1 - place if self._is_writing else place)


def seconds_of(contender):
    start = time.perf_counter()
    contender.run(1)
    return time.perf_counter() - start


def milliseconds(contender):
    is_slow = min(seconds_of(contender) for _ in range(2)) > SLOW_SECONDS
    rounds = []
    for _ in range(3):
        limits.wake_gpu()
        rounds.append((seconds_of if is_slow else seconds_per_call)(contender))
    return float(f"{1e3 * statistics.median(rounds):.3g}")


def compare(name, make):
    call, theirs = make(pk), recorded["cases"][name]
    errors = np.subtract(checksum(results_of(call)), theirs["checksum"])
    if not abs(errors).max() <= TOLERANCE * theirs["checksum"][1]:
        raise ValueError(f"its checksum differs by {errors}")
    ours = milliseconds(Repeated(call))
    peer = "native" if name in AGAINST_NATIVE else "Pyodide"
    print(f"{name:36} {ours:9.3g} {theirs['ms']:9.5g} {peer:8} {theirs['ms'] / ours:7.1f}x")
    return {"pykernels": ours, peer: theirs["ms"]}


def time_elements(name, is_writing):
    times = {size: milliseconds(Elements(size, is_writing)) for size in SIZES}
    print(f"{name:36}", ", ".join(f"{ms:.3g} among {size:,}" for size, ms in times.items()))
    return times


file, *patterns = sys.argv[1:]
recorded, device = json.loads(Path(file).read_text()), pk.device_info()
jobs = {name: (compare, make) for name, make in (AGAINST_NATIVE | AGAINST_PYODIDE).items()}
jobs |= {"reading an element": (time_elements, False), "writing an element": (time_elements, True)}
print(f"{device.backend} on {device.renderer}, beside one core of {recorded['cpu']}. In ms:")
limits, results, failures = measure_limits(), {}, 0
for name, (job, argument) in jobs.items():
    if any(pattern.lower() in name.lower() for pattern in patterns or [""]):
        try:
            results[name] = job(name, argument)
        except Exception:
            print(f"{name} failed: {traceback.format_exc()}")
            failures += 1
report = {"renderer": device.renderer, "cpu": recorded["cpu"], "ms": results}
Path(f"science-{device.backend}.json").write_text(json.dumps(report, indent=1) + "\n")
sys.exit(1 if failures else 0)
