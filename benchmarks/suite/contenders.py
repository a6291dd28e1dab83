"""Each library's way to run a case: `values()` gives the result, and `run(n)` finishes n calls.

Nothing reaches the GPU before the first call, so that call's time has all of a library's start.
"""

import functools
import gc
from pathlib import Path

import numpy as np
from pyodide.code import run_js
from pyodide.ffi import run_sync, to_js

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.browser import to_javascript

from .case import IS_WEBGPU
from .onnx_models import chain


class Pykernels:
    def __init__(self, case, inputs):
        self._case, self._inputs = case, inputs
        gc.collect()  # or what earlier cases left would be freed during this one
        self._held_before = pk.stats().texture_bytes - pk.stats().idle_texture_bytes

    @functools.cached_property
    def _call(self):
        case = self._case
        arrays = self._inputs if case.has_transfers else map(pk.asarray, self._inputs)
        return functools.partial(case.pykernels, *([case.load()] if case.load else []), *arrays)

    def values(self):
        return self._call().numpy()

    def run(self, calls):
        call = self._call
        if self._case.has_transfers:
            for _ in range(calls):
                call().numpy()
            return
        for _ in range(calls - 1):
            pk.eval(call())
        pk.eval(result := call())
        result[(0,) * result.ndim].item()  # only after eval, or fusion would compute just this

    def peak_bytes(self):
        """The most bytes on the GPU at once, with the inputs, during one call."""
        device = get_device()
        device.pool.trim(0, 0)
        device.stats.peak_texture_bytes = 0
        pk.eval(self._call())
        stats = pk.stats()
        return max(stats.peak_texture_bytes, stats.texture_bytes) - self._held_before


class NumPy:
    def __init__(self, case, inputs):
        self.values = lambda: case.numpy(*inputs)

    def run(self, calls):
        for _ in range(calls):
            self.values()


class InJavaScript:
    """A peer whose side of the case is `source`, which its adapter prepares."""

    def __init__(self, adapter, source, inputs, **options):
        arrays, shapes = to_js([x.ravel() for x in inputs]), to_js([x.shape for x in inputs])
        self._peer = shared_javascript().patiently(
            adapter.prepare, to_js(source), arrays, shapes, to_javascript(options)
        )

    def run(self, calls):
        run_sync(self._peer.run(calls))

    def values(self):
        return np.asarray(run_sync(self._peer.values()).to_memoryview())

    def peak_bytes(self):
        return run_sync(self._peer.peakBytes())

    def close(self):
        run_sync(self._peer.dispose())


def peers_of(case, inputs):
    """By name, a function that makes each peer's contender."""

    def scripted(adapter, source):
        return InJavaScript(adapter(), source, inputs, hasTransfers=case.has_transfers)

    def onnx_runtime(is_captured):
        model = case.onnx(*inputs)
        options = {"hasTransfers": case.has_transfers, "sizes": model.sizes}
        return InJavaScript(_onnx(), model.file, model.feeds, isCaptured=is_captured, **options)

    peers = {}
    if case.tfjs:
        peers["TensorFlow.js"] = lambda: scripted(tfjs, case.tfjs)
    if case.jax and IS_WEBGPU:
        peers["jax-js"] = lambda: scripted(_jax, case.jax)
    if case.onnx and IS_WEBGPU:
        peers["ONNX Runtime"] = lambda: onnx_runtime(is_captured=not case.is_cold)
        if case.has_transfers and not case.is_cold:
            peers["ONNX Runtime uncaptured"] = lambda: onnx_runtime(is_captured=False)
    return peers | {name: functools.partial(make, inputs) for name, make in case.others.items()}


@functools.cache
def shared_javascript():
    return _script("shared")


@functools.cache
def tfjs():
    device = pk.device_info()
    # The layers register the gradients.
    bundles = "tf-core.min.js", f"tf-backend-{device.backend}.min.js", "tf-layers.min.js"
    adapter = _adapter("tfjs", bundles, device.backend)
    if adapter.renderer.lower() not in device.renderer.lower():
        raise SystemExit(f"TensorFlow.js runs on {adapter.renderer}, not on {device.renderer}")
    return adapter


@functools.cache
def _jax():
    return _adapter("jax", ["jax.bundle.js"])


@functools.cache
def _onnx():
    runtime = run_js(Path("ort.jspi.min.js").read_text() + "\n;ort")
    files = (Path(f"ort-wasm-simd-threaded.jspi.{end}").read_bytes() for end in ("mjs", "wasm"))
    any_model = chain([np.zeros(4, np.float32)], ("Relu",)).file
    return _adapter("onnxruntime", [], runtime, *map(to_js, [*files, any_model]))


def _adapter(name, bundles, *arguments):
    for bundle in bundles:
        run_js(Path(bundle).read_text())
    return run_sync(_script(name)(shared_javascript(), *arguments))


def _script(name):
    return run_js(Path(__file__).with_name(f"{name}.js").read_text())
