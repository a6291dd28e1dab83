"""The benchmark page's cases. Each is one function, which runs on NumPy and on pykernels."""

import math
import time

import numpy as np

import pykernels as pk

_BATCH_SECONDS = 0.08  # long beside the one wait for the GPU that ends a batch
_TOLERANCE = 1e-4  # of the largest value


def _gelu(xp, x):
    return 0.5 * x * (1 + xp.tanh(0.7978846 * (x + 0.044715 * x * x * x)))


def _softmax(xp, x):
    powers = xp.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _laplacian(xp, x):
    return x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:] - 4 * x[1:-1, 1:-1]


CASES = {  # the side of the square input, and the work
    "Matrix product": (512, lambda xp, x: x @ x),
    "GELU, from nine ops": (1024, _gelu),
    "Softmax": (1024, _softmax),
    "Five-point stencil": (1024, _laplacian),
    "Row sums": (1024, lambda xp, x: x.sum(axis=1)),
    "Clip": (1024, lambda xp, x: xp.clip(x, -1, 1)),
    "Mirror pad": (1024, lambda xp, x: xp.pad(x, 8, mode="reflect")),
    "2-D FFT": (512, lambda xp, x: xp.fft.fft2(x)),
    "Sort rows": (512, lambda xp, x: xp.sort(x, axis=1)),
}


def list_cases():
    return [{"name": name, "side": side} for name, (side, _) in CASES.items()]


def time_in_numpy(name, side):
    """Milliseconds for each call."""
    work, data = _prepare(name, side)

    def repeat(calls):
        for _ in range(calls):
            work(np, data)

    return {"time": _milliseconds(repeat)}


def time_on_gpu(name, side):
    """Milliseconds for each call, or else a fault: a wrong result is not timed."""
    work, data = _prepare(name, side)
    resident, expected = pk.asarray(data), work(np, data)
    error = np.abs(work(pk, resident).numpy() - expected).max()
    if not error <= _TOLERANCE * np.abs(expected).max():
        return {"fault": "Differs from NumPy"}

    def without_copies(calls):
        for _ in range(calls):
            pk.eval(result := work(pk, resident))
        result[(0,) * result.ndim].item()  # waits for the GPU

    def with_copies(calls):
        for _ in range(calls):
            work(pk, pk.asarray(data)).numpy()

    return {"time": _milliseconds(without_copies), "withCopies": _milliseconds(with_copies)}


def _prepare(name, side):
    return CASES[name][1], np.random.default_rng(0).standard_normal((side, side), np.float32)


def _milliseconds(repeat):
    """The better of two batches, after a call that compiles and batches that find their length."""

    def seconds_for(calls):
        start = time.perf_counter()
        repeat(calls)
        return time.perf_counter() - start

    repeat(calls := 1)
    while (seconds := seconds_for(calls)) < _BATCH_SECONDS:
        calls = math.ceil(calls * 1.2 * _BATCH_SECONDS / max(seconds, _BATCH_SECONDS / 10))
    return 1e3 * min(seconds, seconds_for(calls)) / calls
