"""The device's own ceilings, measured: how fast it writes texels, and how fast it multiplies."""

import functools
import math
import time
from dataclasses import dataclass

import pykernels as pk

from .case import IS_SOFTWARE, Case, normal
from .contenders import Pykernels
from .measure import seconds_per_call

_ELEMENTS = 2**22
_STEPS, _UNROLLED = (4, 16) if IS_SOFTWARE else (16, 64)
_FLOPS = 2 * _ELEMENTS * _STEPS * _UNROLLED
_WAKING_SECONDS = 1
_PROBE_SECONDS = 0.015  # long enough to hide the wait for a read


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


@dataclass(frozen=True)
class Limits:
    written_bytes_per_second: float
    flops: float

    def wake_gpu(self):
        """An idle GPU slows its clock, up to sixfold, and needs work to raise it again."""
        deadline, best = time.perf_counter() + _WAKING_SECONDS, _FLOPS / self.flops
        calls = math.ceil(_PROBE_SECONDS / best)
        while not IS_SOFTWARE and time.perf_counter() < deadline:
            start = time.perf_counter()
            _arithmetic().run(calls)
            if time.perf_counter() - start < calls * 1.25 * best:
                break

    def milliseconds(self, flops, output_bytes):
        """The least time that writing the result, or doing the arithmetic, can take."""
        return 1e3 * max(flops / self.flops, output_bytes / self.written_bytes_per_second)


def _timed(function):
    case = Case("limit", normal(_ELEMENTS), function)
    return Pykernels(case, case.inputs())


@functools.cache
def _arithmetic():
    return _timed(lambda x: pk.run_program(MultiplyAdds(), [x], {"steps": _STEPS}))


def measure_limits():
    copy = _timed(pk.negative)
    arithmetic = min(seconds_per_call(_arithmetic()) for _ in range(3))
    return Limits(4 * _ELEMENTS / seconds_per_call(copy), _FLOPS / arithmetic)
