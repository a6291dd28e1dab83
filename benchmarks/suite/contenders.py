"""Each library's way to run a case: `values()` gives the result, and `run(n)` finishes n calls."""

import inspect
from pathlib import Path

import numpy as np
from pyodide.code import run_js
from pyodide.ffi import run_sync, to_js

import pykernels as pk
from pykernels.backends.current import get_device


class Pykernels:
    def __init__(self, case, inputs):
        self._compute = case.pykernels
        self._held_before = pk.stats().texture_bytes - pk.stats().idle_texture_bytes
        self._inputs = [pk.asarray(data) for data in inputs]

    def values(self):
        return self._compute(*self._inputs).numpy()

    def run(self, calls):
        for _ in range(calls - 1):
            pk.eval(self._compute(*self._inputs))
        pk.eval(result := self._compute(*self._inputs))
        result[(0,) * result.ndim].item()  # only after eval, or fusion would compute just this

    def peak_bytes(self):
        """The most bytes in textures at once, with the inputs, during one call."""
        device = get_device()
        device.pool.trim(0, 0)
        device.stats.peak_texture_bytes = 0
        pk.eval(self._compute(*self._inputs))
        stats = pk.stats()
        return max(stats.peak_texture_bytes, stats.texture_bytes) - self._held_before


class NumPy:
    def __init__(self, case, inputs):
        self.values = lambda: case.numpy(*inputs)

    def run(self, calls):
        for _ in range(calls):
            self.values()


class InJavaScript:
    """A peer whose side of the case is JavaScript source, which its adapter prepares."""

    def __init__(self, adapter, source, inputs):
        arrays = to_js([data.ravel() for data in inputs])
        self._prepared = adapter.prepare(source, arrays, to_js([data.shape for data in inputs]))

    def __del__(self):
        self._prepared.dispose()

    def run(self, calls):
        _settled(self._prepared.run(calls))

    def values(self):
        return np.asarray(_settled(self._prepared.values()).to_memoryview())

    def peak_bytes(self):
        return self._prepared.peakBytes()


def _settled(result):
    return run_sync(result) if inspect.isawaitable(result) else result


def load_adapter(name, *bundles):
    for bundle in bundles:
        run_js(Path(bundle).read_text())
    return run_js(Path(__file__).with_name(f"{name}.js").read_text())
