"""The method: check that the results agree, warm up, then time interleaved rounds."""

import itertools
import math
import statistics
import time

import numpy as np

from .contenders import InJavaScript, NumPy, Pykernels

ROUND_SECONDS = 0.1
_PROBE_SECONDS = 0.02
_SLOW_SECONDS = 1  # a slower contender is timed once


def measure(case, adapters, limits, with_numpy, rounds):
    inputs = case.inputs()
    contenders = {"pykernels": Pykernels(case, inputs)}
    for name, source in (("tfjs", case.tfjs), ("jax-js", case.jax)):
        if source and name in adapters:
            contenders[name] = InJavaScript(adapters[name], source, inputs)
    if case.numpy and with_numpy:
        contenders["numpy"] = NumPy(case, inputs)
    contenders |= {name: make(inputs) for name, make in case.others.items()}

    first_call, values, errors = {}, {}, {}
    for name, contender in contenders.items():
        start = time.perf_counter()
        values[name] = np.ravel(contender.values())
        first_call[name] = 1e3 * (time.perf_counter() - start)
    for name, expected in values.items():
        error = np.abs(values["pykernels"] - expected.astype(np.result_type(expected, 1.0))).max()
        if not error <= case.tolerance * np.abs(expected).max():
            if name not in case.suspects:
                raise AssertionError(f"{case.name}: pykernels and {name} differ by {error}")
            errors[name] = float(error)

    calls, times = {}, {name: [] for name in contenders}
    if "numpy" in contenders:
        is_slow = first_call["numpy"] > 1e3 * _SLOW_SECONDS  # and it has nothing to compile
        once = first_call["numpy"] if is_slow else 1e3 * _quick_seconds(contenders["numpy"])
        times["numpy"].append(once / case.operations)
    for name, contender in contenders.items():
        if name == "numpy":
            continue
        first = _seconds(contender, 1)  # this one also compiles the final read
        limits.wake_gpu()
        if first > _SLOW_SECONDS:
            times[name].append(1e3 * _seconds(contender, 1) / case.operations)
        else:
            calls[name] = _calls_to_fill_a_round(contender)
    for _ in range(rounds):
        for name, count in calls.items():
            limits.wake_gpu()
            times[name].append(1e3 * _seconds(contenders[name], count) / count / case.operations)

    result = {"name": case.name, "first_call_ms": first_call, "errors": errors}
    result["ms"] = {name: statistics.median(each) for name, each in times.items()}
    result["limit_ms"] = limits.milliseconds(case.flops, values["pykernels"].nbytes)
    result["peak_bytes"] = {
        name: contenders[name].peak_bytes() for name in ("pykernels", "tfjs") if name in contenders
    }
    if case.tfjs:
        pairs = zip(itertools.cycle(times["tfjs"]), times["pykernels"])
        ratios = [theirs / ours for theirs, ours in pairs]
        result["speedup"] = [statistics.median(ratios), min(ratios), max(ratios)]
    return result


def seconds_per_call(contender):
    contender.run(1)
    calls = _calls_to_fill_a_round(contender)
    return min(_seconds(contender, calls) for _ in range(3)) / calls


def _quick_seconds(contender):
    calls = int(_PROBE_SECONDS / max(once := _seconds(contender, 1), 1e-5))
    return _seconds(contender, calls) / calls if calls else once


def _seconds(contender, calls):
    start = time.perf_counter()
    contender.run(calls)
    return time.perf_counter() - start


def _calls_to_fill_a_round(contender):
    calls = 1
    while (seconds := _seconds(contender, calls)) < _PROBE_SECONDS:
        calls = math.ceil(calls * min(1.5 * _PROBE_SECONDS / max(seconds, 1e-6), 20))
    return math.ceil(calls * 1.1 * ROUND_SECONDS / seconds)
