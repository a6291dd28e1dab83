"""Each library's way to run a case: `values()` gives the result, and `run(n)` finishes n calls."""

from pathlib import Path

import numpy as np
from pyodide.code import run_js
from pyodide.ffi import to_js

import pykernels as pk


class Pykernels:
    def __init__(self, case, inputs):
        self._compute = case.pykernels
        self._inputs = [pk.asarray(data) for data in inputs]

    def values(self):
        return self._compute(*self._inputs).numpy()

    def run(self, calls):
        for _ in range(calls - 1):
            pk.eval(self._compute(*self._inputs))
        pk.eval(result := self._compute(*self._inputs))
        result[(0,) * result.ndim].item()  # only after eval, or fusion would compute just this


class NumPy:
    def __init__(self, case, inputs):
        self.values = lambda: case.numpy(*inputs)

    def run(self, calls):
        for _ in range(calls):
            self.values()


class Tfjs:
    def __init__(self, case, inputs, library):
        arrays = to_js([data.ravel() for data in inputs])
        self._prepared = library.prepare(case.tfjs, arrays, to_js([data.shape for data in inputs]))
        self.run = self._prepared.run

    def __del__(self):
        self._prepared.dispose()

    def values(self):
        return np.asarray(self._prepared.values().to_memoryview())


async def load_tfjs():
    for bundle in ("tf-core.min.js", "tf-backend-webgl.min.js"):
        run_js(Path(bundle).read_text())
    return await run_js(Path(__file__).with_name("tfjs.js").read_text())
