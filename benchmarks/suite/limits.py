"""The device's own ceilings, measured: how fast it copies, and how fast it multiplies."""

import math
import time
from pathlib import Path

from pyodide.code import run_js
from pyodide.ffi import run_sync

import pykernels as pk

from .case import IS_SOFTWARE, IS_WEBGPU, Case, normal
from .contenders import Pykernels
from .measure import seconds_per_call

_ELEMENTS = 2**22
_STEPS, _UNROLLED = (4, 16) if IS_SOFTWARE else (16, 64)
_WAKING_SECONDS = 0.5
_AWAKE_SECONDS = 0.1
_PROBE_SECONDS = 0.008
_READ_SECONDS = 0.002


class MultiplyAdds(pk.Program):
    variable_names = ("A",)
    output_shape = (_ELEMENTS,)
    uniforms = {"steps": "int"}
    packed_inputs = packed_output = True
    user_code = f"""
        void main() {{
          vec4 a = getAAtOutCoords(), b = a.yzwx, c = a.zwxy, d = a.wxyz;
          float gain = 0.001 * a.x;
          for (int i = 0; i < steps; i++) {{
            {" ".join(f"{v} = {v} * gain + 1.0;" for v in "abcd" * (_UNROLLED // 4))}
          }}
          setOutput(a * b + c * d);
        }}
    """


class Limits:
    """Each probe has `run(calls)`. The copy's bytes are those read and those written."""

    def __init__(self, copy, copied_bytes, arithmetic, flops):
        self._arithmetic, self._woken_at = arithmetic, 0
        self._best = min(seconds_per_call(arithmetic) for _ in range(1 if IS_SOFTWARE else 3))
        self.flops = flops / self._best
        self.bytes_per_second = copied_bytes / seconds_per_call(copy)

    def rates(self):
        return {
            "GB/s": round(self.bytes_per_second / 1e9, 1),
            "GFLOP/s": round(self.flops / 1e9, 1),
        }

    def wake_gpu(self):
        """An idle GPU slows its clock, up to sixfold, and needs work to raise it again."""
        if IS_SOFTWARE or time.perf_counter() < self._woken_at + _AWAKE_SECONDS:
            return
        deadline = time.perf_counter() + _WAKING_SECONDS
        calls = math.ceil(_PROBE_SECONDS / self._best)
        while (start := time.perf_counter()) < deadline:
            self._arithmetic.run(calls)
            if time.perf_counter() - start < calls * 1.25 * self._best + _READ_SECONDS:
                break
        self._woken_at = time.perf_counter()

    def milliseconds(self, flops, moved_bytes):
        """The least time that moving the data, or doing the arithmetic, can take."""
        return 1e3 * max(flops / self.flops, moved_bytes / self.bytes_per_second)


class _BareShader:
    def __init__(self, dispatch):
        self.run = lambda calls: run_sync(dispatch(calls))


def _drawn(function):
    case = Case("limit", normal(_ELEMENTS), function)
    return Pykernels(case, case.inputs())


def measure_limits():
    """WebGL's rates are too low for the library to stand in their way; WebGPU's are not."""
    if IS_WEBGPU:
        make = run_js(Path(__file__).with_name("limits.js").read_text())
        probes = run_sync(make(IS_SOFTWARE))
        copy, arithmetic = _BareShader(probes.copy), _BareShader(probes.arithmetic)
        return Limits(copy, probes.bytes, arithmetic, probes.flops)
    arithmetic = _drawn(lambda x: pk.run_program(MultiplyAdds(), [x], {"steps": _STEPS}))
    flops = 2 * _ELEMENTS * _STEPS * _UNROLLED
    return Limits(_drawn(pk.negative), 8 * _ELEMENTS, arithmetic, flops)
