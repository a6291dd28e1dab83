"""The benchmark page's cases. Each is one function, which runs on NumPy and on pykernels."""

import time

import numpy as np

import pykernels as pk

_TIMING_SECONDS = 0.2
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


def measure_case(name):
    """Milliseconds for each call, and whether the two results agree."""
    side, work = CASES[name]
    data = np.random.default_rng(0).standard_normal((side, side), np.float32)
    resident = pk.asarray(data)

    def on_gpu(calls):
        for _ in range(calls):
            pk.eval(result := work(pk, resident))
        result[(0,) * result.ndim].item()  # waits for the GPU

    def with_copies(calls):
        for _ in range(calls):
            work(pk, pk.asarray(data)).numpy()

    def in_numpy(calls):
        for _ in range(calls):
            work(np, data)

    expected = work(np, data)
    error = np.abs(work(pk, resident).numpy() - expected).max()
    on_gpu(1)  # compiles the read of one element
    return {
        "agrees": bool(error <= _TOLERANCE * np.abs(expected).max()),
        "numpy": _milliseconds(in_numpy),
        "gpu": _milliseconds(on_gpu),
        "withCopies": _milliseconds(with_copies),
    }


def _milliseconds(repeat):
    calls = 1
    while True:
        start = time.perf_counter()
        repeat(calls)
        if (seconds := time.perf_counter() - start) >= _TIMING_SECONDS:
            return 1e3 * seconds / calls
        calls *= 2
