"""The method: check that the results agree, warm up, then time interleaved rounds."""

import contextlib
import itertools
import math
import statistics
import time
from dataclasses import dataclass

import numpy as np

from . import report
from .case import IS_WEBGPU
from .contenders import NumPy, Pykernels, peers_of

_PROBE_SECONDS = 0.008
_SLOW_SECONDS = 0.2  # a slower contender is timed once
_HOPELESS_SECONDS = 1  # and a slower peer is not warmed up any further
_MOST_COMPARED = 2**18


@dataclass(frozen=True)
class Method:
    rounds: int
    round_seconds: float
    with_peers: bool
    with_numpy: bool


def measure(case, method, limits):
    """The case's entry in the results."""
    trial = _Trial(case)
    try:
        trial.enter_all(method)
        if not case.is_cold:
            trial.time(method, limits)
        return trial.result(limits)
    finally:
        for name, contender in trial.entered.items():
            with trial.excusing(name):
                getattr(contender, "close", bool)()


class _Trial:
    def __init__(self, case):
        self.case, self.inputs = case, case.inputs()
        self.entered, self.first, self.times, self.peaks, self.faults = {}, {}, {}, {}, {}

    @contextlib.contextmanager
    def excusing(self, name):
        """A peer's failure costs only that peer's figures."""
        try:
            yield
        except Exception as error:
            if name in ("pykernels", "yardstick"):
                raise
            self.faults.setdefault(name, report.cause(error))

    def enter(self, name, contender):
        self.entered[name] = contender
        start = time.perf_counter()
        values = np.asarray(contender.values())
        self.first[name] = time.perf_counter() - start
        # The hand-written shaders run in pykernels' pool, and would count our inputs.
        if name == "pykernels" or (name.startswith(report.PEERS) and name != "GPU.js"):
            self.peaks[name] = contender.peak_bytes()
        return values

    def enter_all(self, method):
        case, inputs = self.case, self.inputs
        ours = self.enter("pykernels", Pykernels(case, inputs))
        self.moved_bytes = ours.nbytes + sum(x.nbytes for x in inputs)
        makers = peers_of(case, inputs) if method.with_peers else {}
        if case.numpy and method.with_numpy:
            makers["NumPy"] = lambda: NumPy(case, inputs)
        differing = set()
        for name, make in makers.items():
            with self.excusing(name):
                if error := _difference(ours, self.enter(name, make()), case.tolerance):
                    self.faults[name] = f"differs by {error:.3g}"
                    differing.add(name)
        if "NumPy" in differing or (differing and set(makers) <= set(self.faults)):
            self.faults["pykernels"] = "its result is not confirmed"
        if case.yardstick:
            self.enter("yardstick", Pykernels(case.yardstick, case.yardstick.inputs()))

    def time(self, method, limits):
        calls = {}
        for name, contender in self.entered.items():
            if name in self.faults and name != "pykernels":
                continue
            with self.excusing(name):
                if name == "NumPy":  # it has nothing to compile, and does not vary
                    first = self.first[name]
                    self.times[name] = [first if first > _PROBE_SECONDS else _probe(contender)]
                    continue
                once = _seconds(contender, 1)  # this one also compiles the final read
                limits.wake_gpu()
                is_hopeless = once > _HOPELESS_SECONDS and name.startswith(report.PEERS)
                if (seconds := once if is_hopeless else _probe(contender)) > _SLOW_SECONDS:
                    self.times[name] = [seconds]
                else:
                    calls[name] = math.ceil(method.round_seconds / seconds)
        for _, name in itertools.product(range(method.rounds), calls):
            limits.wake_gpu()
            with self.excusing(name):
                if name == "pykernels" or name not in self.faults:
                    seconds = _seconds(self.entered[name], calls[name]) / calls[name]
                    self.times.setdefault(name, []).append(seconds)
                    calls[name] = math.ceil(method.round_seconds / seconds)

    def result(self, limits):
        case = self.case
        times = (
            {name: [first] for name, first in self.first.items()} if case.is_cold else self.times
        )
        times = {n: each for n, each in times.items() if n == "pykernels" or n not in self.faults}
        ms = {name: 1e3 * statistics.median(each) / case.operations for name, each in times.items()}
        result = {
            "ms": ms,
            "MB": {name: peak / 1e6 for name, peak in self.peaks.items() if name in ms and peak},
            "first_ms": 1e3 * self.first["pykernels"],
            "faults": self.faults,
            "is_headline": case.is_headline,
        }
        if peer := report.fastest_peer(result):
            pairs = itertools.product(times[peer], times["pykernels"])
            ratios = [theirs / ours for theirs, ours in pairs]
            result["range"] = [min(ratios), max(ratios)]
        if not (case.is_cold or case.has_transfers or case.operations > 1):
            result["of_limit"] = limits.milliseconds(case.flops, self.moved_bytes) / ms["pykernels"]
        if case.yardstick:
            result["yardstick"] = case.yardstick.name
        if IS_WEBGPU:
            goals = "enough_of_limit", "least_of_limit", "most_multiple"
            result |= {goal: getattr(case, goal) for goal in goals}
            result["target"] = case.target if case.target != 1 else None
        return {key: _rounded(value) for key, value in result.items() if value}


def _rounded(value):
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return float(f"{value:.3g}") if isinstance(value, float) else value


def _difference(ours, theirs, tolerance):
    """The largest difference over evenly spread elements, or 0 if it is within the tolerance."""
    if ours.size != theirs.size:
        raise ValueError(f"it gave {theirs.size} elements, not {ours.size}")
    step = ours.size // _MOST_COMPARED | 1
    ours, theirs = ours.ravel()[::step], theirs.ravel()[::step]
    theirs = theirs.astype(np.result_type(theirs, 1.0))
    error = np.abs(ours - theirs).max()
    return 0 if error <= tolerance * np.abs(theirs).max() else float(error)


def seconds_per_call(contender, round_seconds=0.05):
    contender.run(1)
    calls = math.ceil(round_seconds / _probe(contender))
    return min(_seconds(contender, calls) for _ in range(2)) / calls


def _seconds(contender, calls):
    start = time.perf_counter()
    contender.run(calls)
    return time.perf_counter() - start


def _probe(contender):
    """Roughly the seconds of one call."""
    calls = 1
    while (seconds := _seconds(contender, calls)) < _PROBE_SECONDS:
        calls = math.ceil(calls * min(2 * _PROBE_SECONDS / max(seconds, 1e-6), 20))
    is_stalled = calls == 1 and seconds < _SLOW_SECONDS and 2 * _seconds(contender, 1) < seconds
    return _probe(contender) if is_stalled else seconds / calls
