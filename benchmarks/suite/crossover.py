"""The size from which the GPU beats NumPy in Pyodide."""

import time

import numpy as np

import pykernels as pk

WORK = {
    "`x + x`": lambda xp, x: x + x,
    "`exp(-x * x) * sin(x)`": lambda xp, x: xp.exp(-x * x) * xp.sin(x),
    "`x.sum()`": lambda xp, x: x.sum(),
    "`x @ x`": lambda xp, x: x @ x,
}
SIDES = (8, 16, 32, 64, 128, 256, 512, 1024, 2048)
_SECONDS = 0.02


def _seconds_per_call(call, finish=lambda result: None):
    finish(call())
    calls = 1
    while True:
        start = time.perf_counter()
        for _ in range(calls):
            result = call()
        finish(result)
        if (seconds := time.perf_counter() - start) > _SECONDS:
            return seconds / calls
        calls *= 4


def _first_win(work, on_gpu):
    for side in SIDES:
        x = np.random.default_rng(0).standard_normal((side, side), np.float32)
        if on_gpu(work, x) < _seconds_per_call(lambda x=x: work(np, x)):
            return f"{side}x{side}"
    return f"not up to {SIDES[-1]}x{SIDES[-1]}"


def _resident(work, data):
    x = pk.asarray(data)

    def call():
        pk.eval(result := work(pk, x))
        return result

    return _seconds_per_call(call, lambda result: result[(0,) * result.ndim].item())


def _round_trip(work, data):
    return _seconds_per_call(lambda: work(pk, pk.asarray(data)).numpy())


def measure():
    return {
        name: [_first_win(w, _resident), _first_win(w, _round_trip)] for name, w in WORK.items()
    }
