"""Runs the same GLSL on WebGL2 and, translated, on a WebGPU device of the tests' own."""

import functools

import numpy as np
from pyodide.code import run_js
from pyodide.ffi import run_sync, to_js

import pykernels as pk
from pykernels.compiler.glsl import print_glsl
from pykernels.compiler.parser import parse
from pykernels.compiler.wgsl import to_wgsl

SLOTS, RUNS = 128, 8
COMPUTE_HEADER = """#version 310 es
precision highp float;
precision highp int;
layout(std430, binding = 1) buffer resultsBlock { uvec4 results[]; };
"""

_RUNNER = """(async () => {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const { UNIFORM, STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const entries = ["uniform", "storage"].map((type, binding) => (
    { binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } }));
  const layout = device.createBindGroupLayout({ entries });
  return async (code, words, size, groups) => {
    device.pushErrorScope("validation");
    const uniforms = device.createBuffer({ size: words.byteLength, usage: UNIFORM | COPY_DST });
    const results = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
    const copy = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    device.queue.writeBuffer(uniforms, 0, words);
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(device.createComputePipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: device.createShaderModule({ code }), entryPoint: "main" },
    }));
    const bound = [uniforms, results].map((buffer, binding) => ({ binding, resource: { buffer } }));
    pass.setBindGroup(0, device.createBindGroup({ layout, entries: bound }));
    pass.dispatchWorkgroups(groups);
    pass.end();
    encoder.copyBufferToBuffer(results, 0, copy, 0, size);
    device.queue.submit([encoder.finish()]);
    const error = await device.popErrorScope();
    if (error) return error.message;
    await copy.mapAsync(GPUMapMode.READ);
    return new Uint8Array(copy.getMappedRange());
  };
})()"""

# Each invocation runs the whole of `test(n)`, and keeps one of the scalars that it puts.
_RECORDER = """
int slot, count;
uvec2 kept;
void keep(uint bits, uint isFloat) { kept = count == slot ? uvec2(bits, isFloat) : kept; count++; }
void put(float x) { keep(floatBitsToUint(x), 1u); }
void put(int x) { keep(uint(x), 0u); }
void put(uint x) { keep(x, 0u); }
void put(bool x) { keep(uint(x), 0u); }
""" + "".join(
    f"void put({type} x) {{ {' '.join(f'put(x[{n}]);' for n in range(size))} }}\n"
    for size, type in (
        *((n, f"{prefix}vec{n}") for n in (2, 3, 4) for prefix in ("", "i", "u", "b")),
        *((columns, f"mat{columns}x{rows}") for columns in (2, 3, 4) for rows in (2, 3, 4)),
    )
)
_RUN = f"""
uvec4 record(int index) {{
  slot = index % {SLOTS};
  test(index / {SLOTS});
  return uvec4(kept, count, 0);
}}
"""


@functools.cache
def _runner():
    return run_sync(run_js(_RUNNER))


def run_compute(glsl, count, groups, uniforms=None):
    """The `count` items of `results`. Each uniform's value is an array of a 32-bit dtype."""
    wgsl = to_wgsl(glsl)
    words = np.zeros(wgsl.uniform_words, np.uint32)
    for name, value in (uniforms or {}).items():
        words[list(wgsl.uniforms[name])] = value.view(np.uint32).ravel()
    outcome = run_sync(_runner()(wgsl.text, to_js(words), count * 16, groups))
    assert not isinstance(outcome, str), f"{outcome}\n{wgsl.text}"
    return np.frombuffer(outcome.to_bytes(), np.uint32).reshape(count, 4)


def on_webgpu(code):
    main = """
        layout(local_size_x = 64) in;
        void main() { results[gl_GlobalInvocationID.x] = record(int(gl_GlobalInvocationID.x)); }
    """
    glsl = COMPUTE_HEADER + _RECORDER + code + _RUN + main
    return _values(run_compute(glsl, SLOTS * RUNS, SLOTS * RUNS // 64))


def on_webgl(code, *, is_reprinted=False):
    code = _RECORDER + code + _RUN
    if is_reprinted:
        printed = print_glsl(parse(code + "void main() { record(0); }"))
        code = printed.removeprefix("#version 300 es").rpartition("void main()")[0]

    class Recorded(pk.Program):
        output_shape = (SLOTS * RUNS, 4)
        output_dtype = np.uint32
        packed_output = True
        steps_per_element = 1
        user_code = code + "void main() { setOutput(record(getOutputIndex() / 4)); }"

    return _values(np.asarray(pk.run_program(Recorded())))


def _values(records):
    """For each n, the numbers that were put. A float64 holds them all; ints are shown signed."""
    values = []
    for run in records.reshape(RUNS, SLOTS, 4):
        assert 0 < run[0, 2] <= SLOTS
        bits, is_float = run[: run[0, 2], :2].T.copy()
        with np.errstate(invalid="ignore"):
            numbers = np.where(is_float, bits.view(np.float32), bits.view(np.int32))
        values.append((numbers, is_float.astype(bool)))
    return values


def assert_agree(actual, expected, code):
    for n, ((numbers, is_float), (wanted, _)) in enumerate(zip(actual, expected, strict=True)):
        assert len(numbers) == len(wanted), f"n = {n}\n{code}"
        is_close = np.isclose(numbers, wanted, rtol=1e-3, atol=1e-3, equal_nan=True)
        wrong = np.flatnonzero(~np.where(is_float, is_close, numbers == wanted))
        assert not wrong.size, f"n = {n}, at {wrong}: {numbers[wrong]} != {wanted[wrong]}\n{code}"
