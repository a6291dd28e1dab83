"""Times five algorithms in `cuda` against the same in WGSL, and checks both sides' values.

python serve.py run --backend webgpu benchmarks/cuda_speed.py
"""

import math
import statistics
import time

import numpy as np
from pyodide.code import run_js
from pyodide.ffi import to_js

import pykernels as pk
from pykernels import cuda

TILE, BLOCK, BINS = 16, 256, 256
IS_SOFTWARE = "SwiftShader" in pk.device_info().renderer  # which can check values, but not speed
SIDE, COUNT, BODIES, BLOCKS = (40, 3000, 512, 4) if IS_SOFTWARE else (2000, 16_000_000, 32768, 1024)
ROUNDS, SECONDS_IN_A_ROUND = (1, 0) if IS_SOFTWARE else (5, 0.1)
RUNS_IN_A_CALL = 2 if IS_SOFTWARE else 16  # as many as the WGSL side has in a submit


@cuda.jit
def matmul(c, a, b):
    left = cuda.shared.array((TILE, TILE), cuda.float32)
    right = cuda.shared.array((TILE, TILE), cuda.float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = 0.0
    for tile in range((a.shape[1] + TILE - 1) // TILE):
        across, down = tile * TILE + x, tile * TILE + y
        left[y, x] = a[row, across] if row < a.shape[0] and across < a.shape[1] else 0.0
        right[y, x] = b[down, column] if down < b.shape[0] and column < b.shape[1] else 0.0
        cuda.syncthreads()
        for k in range(TILE):
            total += left[y, k] * right[k, x]
        cuda.syncthreads()
    if row < c.shape[0] and column < c.shape[1]:
        c[row, column] = total


MATMUL = """
    var<workgroup> left: array<array<f32, 16>, 16>;
    var<workgroup> right: array<array<f32, 16>, 16>;
    @compute @workgroup_size(16, 16) fn main(
      @builtin(global_invocation_id) at: vec3u, @builtin(local_invocation_id) own: vec3u,
    ) {
      var total = 0.0;
      for (var start = 0u; start < n; start += 16) {
        var p = 0.0;
        var q = 0.0;
        if at.y < n && start + own.x < n { p = a[at.y * n + start + own.x]; }
        if start + own.y < n && at.x < n { q = b[(start + own.y) * n + at.x]; }
        left[own.y][own.x] = p;
        right[own.y][own.x] = q;
        workgroupBarrier();
        for (var k = 0; k < 16; k++) { total += left[own.y][k] * right[k][own.x]; }
        workgroupBarrier();
      }
      if at.y < n && at.x < n { c[at.y * n + at.x] = total; }
    }
"""


@cuda.jit
def reduction(sums, a):
    cache = cuda.shared.array(BLOCK, cuda.float32)
    own, total = cuda.threadIdx.x, 0.0
    for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
        total += a[i]
    cache[own] = total
    cuda.syncthreads()
    gap = BLOCK // 2
    while gap > 0:
        if own < gap:
            cache[own] += cache[own + gap]
        cuda.syncthreads()
        gap //= 2
    if own == 0:
        sums[cuda.blockIdx.x] = cache[0]


ALONG_X = """
    @compute @workgroup_size(256) fn main(
      @builtin(global_invocation_id) at: vec3u, @builtin(local_invocation_index) own: u32,
      @builtin(workgroup_id) block: vec3u, @builtin(num_workgroups) blocks: vec3u,
    )
"""
REDUCTION = f"""
    var<workgroup> cache: array<f32, 256>;
    {ALONG_X} {{
      var total = 0.0;
      for (var i = at.x; i < n; i += 256 * blocks.x) {{ total += a[i]; }}
      cache[own] = total;
      workgroupBarrier();
      for (var gap = 128u; gap > 0; gap >>= 1) {{
        if own < gap {{ cache[own] += cache[own + gap]; }}
        workgroupBarrier();
      }}
      if own == 0 {{ sums[block.x] = cache[0]; }}
    }}
"""


@cuda.jit
def histogram(bins, a):
    counts = cuda.shared.array(BINS, cuda.int32)
    counts[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
        cuda.atomic.add(counts, a[i], 1)
    cuda.syncthreads()
    cuda.atomic.add(bins, cuda.threadIdx.x, counts[cuda.threadIdx.x])


HISTOGRAM = f"""
    var<workgroup> counts: array<atomic<i32>, 256>;
    {ALONG_X} {{
      for (var i = at.x; i < n; i += 256 * blocks.x) {{ atomicAdd(&counts[a[i]], 1); }}
      workgroupBarrier();
      atomicAdd(&bins[own], atomicLoad(&counts[own]));
    }}
"""


@cuda.jit
def scan_blocks(out, totals, a):
    cache = cuda.shared.array(BLOCK, cuda.int32)
    i, own = cuda.grid(1), cuda.threadIdx.x
    value = a[i] if i < a.size else 0
    gap = 1
    while gap < BLOCK:
        cache[own] = value
        cuda.syncthreads()
        if own >= gap:
            value += cache[own - gap]
        cuda.syncthreads()
        gap *= 2
    if i < out.size:
        out[i] = value
    if own == BLOCK - 1:
        totals[cuda.blockIdx.x] = value


@cuda.jit
def add_earlier_blocks(out, totals):
    i, block = cuda.grid(1), cuda.blockIdx.x
    if block > 0 and i < out.size:
        out[i] += totals[block - 1]


SCAN_BLOCKS = f"""
    var<workgroup> cache: array<i32, 256>;
    {ALONG_X} {{
      var value = 0;
      if at.x < n {{ value = a[at.x]; }}
      for (var gap = 1u; gap < 256; gap *= 2) {{
        cache[own] = value;
        workgroupBarrier();
        if own >= gap {{ value += cache[own - gap]; }}
        workgroupBarrier();
      }}
      if at.x < n {{ out[at.x] = value; }}
      if own == 255 {{ totals[block.x] = value; }}
    }}
"""
ADD_EARLIER_BLOCKS = (
    f"{ALONG_X} {{ if block.x > 0 && at.x < n {{ out[at.x] += totals[block.x - 1]; }} }}"
)


@cuda.jit
def n_body(pulls, bodies):
    tile = cuda.shared.array((BLOCK, 4), cuda.float32)
    i, own = cuda.grid(1), cuda.threadIdx.x
    x, y, z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
    along_x = along_y = along_z = 0.0
    for block in range(cuda.gridDim.x):
        for k in range(4):
            tile[own, k] = bodies[block * BLOCK + own, k]
        cuda.syncthreads()
        for j in range(BLOCK):
            dx, dy, dz = tile[j, 0] - x, tile[j, 1] - y, tile[j, 2] - z
            pull = tile[j, 3] * (dx * dx + dy * dy + dz * dz + 0.01) ** -1.5
            along_x += pull * dx
            along_y += pull * dy
            along_z += pull * dz
        cuda.syncthreads()
    pulls[i, 0], pulls[i, 1], pulls[i, 2] = along_x, along_y, along_z


N_BODY = f"""
    var<workgroup> tile: array<vec4f, 256>;
    {ALONG_X} {{
      let here = bodies[at.x].xyz;
      var along = vec3f();
      for (var start = 0u; start < n; start += 256) {{
        tile[own] = bodies[start + own];
        workgroupBarrier();
        for (var j = 0; j < 256; j++) {{
          let apart = tile[j].xyz - here;
          let near = inverseSqrt(dot(apart, apart) + 0.01);
          along += tile[j].w * near * near * near * apart;
        }}
        workgroupBarrier();
      }}
      for (var k = 0u; k < 3; k++) {{ pulls[3 * at.x + k] = along[k]; }}
    }}
"""
# Each kernel's twin: its code, and the type of each buffer. A "!" marks those that it writes.
TWINS = {
    matmul: (MATMUL, {"c": "!f32", "a": "f32", "b": "f32"}),
    reduction: (REDUCTION, {"sums": "!f32", "a": "f32"}),
    histogram: (HISTOGRAM, {"bins": "!atomic<i32>", "a": "i32"}),
    scan_blocks: (SCAN_BLOCKS, {"out": "!i32", "totals": "!i32", "a": "i32"}),
    add_earlier_blocks: (ADD_EARLIER_BLOCKS, {"out": "!i32", "totals": "i32"}),
    n_body: (N_BODY, {"pulls": "!f32", "bodies": "vec4f"}),
}
# These drop the test of each sum for overflow, which WGSL does not make either.
UNCHECKED = {x: cuda.jit(x.__wrapped__, fastmath=True) for x in (scan_blocks, add_earlier_blocks)}
TWINS |= {fast: TWINS[kernel] for kernel, fast in UNCHECKED.items()}
by_hand = await run_js("""(async () => {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const device = await adapter.requestDevice();
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  function upload(bytes) {
    const usage = STORAGE | UNIFORM | COPY_SRC | COPY_DST;
    const buffer = device.createBuffer({ size: bytes.length, usage });
    device.queue.writeBuffer(buffer, 0, bytes);
    return buffer;
  }
  function dispatch(code, n, buffers, groups) {
    const compute = { module: device.createShaderModule({ code }) };
    const pipeline = device.createComputePipeline({ layout: "auto", compute });
    const bound = [upload(new Uint8Array(Uint32Array.of(n).buffer)), ...buffers];
    const entries = bound.map((buffer, binding) => ({ binding, resource: { buffer } }));
    const layout = pipeline.getBindGroupLayout(0);
    return [pipeline, device.createBindGroup({ layout, entries }), groups];
  }
  async function run(dispatches, times, result, size) {
    for (let done = 0; done < times; done += 16) {
      const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
      for (let k = done; k < Math.min(done + 16, times); k++) {
        for (const [pipeline, group, groups] of dispatches) {
          pass.setPipeline(pipeline);
          pass.setBindGroup(0, group);
          pass.dispatchWorkgroups(...groups);
        }
      }
      pass.end();
      device.queue.submit([encoder.finish()]);
    }
    const encoder = device.createCommandEncoder();
    const staging = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    encoder.copyBufferToBuffer(result, 0, staging, 0, size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    return new Uint8Array(staging.getMappedRange());
  }
  return { upload, dispatch, run };
})()""")


def twin_of(kernel):
    code, buffers = TWINS[kernel]
    lines = ["@group(0) @binding(0) var<uniform> n: u32;"]
    for binding, (name, type) in enumerate(buffers.items(), 1):
        access = "read_write" if type[0] == "!" else "read"
        declared = f"var<storage, {access}> {name}: array<{type.lstrip('!')}>;"
        lines.append(f"@group(0) @binding({binding}) {declared}")
    return "\n".join([*lines, code])


async def compare(name, arrays, launches, is_right):
    """The first array is the result. A launch has a kernel, blocks, `n` and its arrays' places."""

    @pk.jit
    def run(arrays, times):
        for kernel, blocks, _, places in launches * times:
            threads = (TILE, TILE) if len(blocks) == 2 else BLOCK
            kernel[blocks, threads](*(arrays[k] for k in places))

    ours = [cuda.to_device(x) for x in arrays]
    theirs = [by_hand.upload(to_js(x.reshape(-1).view(np.uint8))) for x in arrays]
    dispatches = to_js(
        [
            by_hand.dispatch(twin_of(kernel), n, to_js([theirs[k] for k in places]), to_js(blocks))
            for kernel, blocks, n, places in launches
        ]
    )
    run(ours, 1)
    assert is_right(ours[0].copy_to_host()), f"{name} is wrong"
    result = (await by_hand.run(dispatches, 1, theirs[0], arrays[0].nbytes)).to_bytes()
    assert is_right(np.frombuffer(result, arrays[0].dtype).reshape(arrays[0].shape)), (
        f"WGSL's {name}"
    )

    async def with_cuda(calls):
        for _ in range(calls):
            run(ours, RUNS_IN_A_CALL)
        cuda.synchronize()

    async def seconds(side, calls):
        start = time.perf_counter()
        await side(calls)
        return (time.perf_counter() - start) / calls

    sides = with_cuda, lambda calls: by_hand.run(dispatches, calls * RUNS_IN_A_CALL, theirs[0], 4)
    await with_cuda(1)
    calls = math.ceil(SECONDS_IN_A_ROUND / await seconds(with_cuda, 1 if IS_SOFTWARE else 8)) or 1
    rounds = [[await seconds(side, calls) for side in sides] for _ in range(ROUNDS + 1)][1:]
    cuda_ms, wgsl_ms = (
        1000 * statistics.median(x) / RUNS_IN_A_CALL for x in zip(*rounds, strict=True)
    )
    ratios = sorted(a / b for a, b in rounds)
    spread = f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
    print(f"| {name} | {cuda_ms:.3f} | {wgsl_ms:.3f} | {spread} |")


def scan_launches(arrays, out, source):
    """It scans each block, then the blocks' totals, for which it adds arrays, and joins them."""
    count, totals = len(arrays[source]), len(arrays)
    blocks = -(-count // BLOCK)
    arrays += [np.zeros(blocks, np.int32)] * 2
    launches = [(scan_blocks, (blocks,), count, (out, totals, source))]
    if blocks > 1:
        launches += scan_launches(arrays, totals + 1, totals)
        launches.append((add_earlier_blocks, (blocks,), count, (out, totals + 1)))
    return launches


def pulls_on(bodies, count):
    apart = bodies[None, :, :3].astype(float) - bodies[:count, None, :3]
    return (apart * (bodies[:, 3] * ((apart**2).sum(-1) + 0.01) ** -1.5)[..., None]).sum(1)


random = np.random.default_rng(0)
a, b = random.random((2, SIDE, SIDE), np.float32)
floats, keys = random.random(COUNT, np.float32), random.integers(0, BINS, COUNT, np.int32)
bodies = random.random((BODIES, 4), np.float32)
print(f"Milliseconds on {pk.device_info().renderer}\n")
print("| Algorithm | cuda | WGSL | Ratio |\n|---|--:|--:|--:|")
await compare(
    f"Tiled matmul, {SIDE}²",
    [np.zeros_like(a), a, b],
    [(matmul, (-(-SIDE // TILE),) * 2, SIDE, (0, 1, 2))],
    lambda c: np.allclose(c @ b[0], a @ (b @ b[0]), 1e-3),
)
await compare(
    f"Block reduction, {COUNT:,}",
    [np.zeros(1, np.float32), np.zeros(BLOCKS, np.float32), floats],
    [(reduction, (BLOCKS,), COUNT, (1, 2)), (reduction, (1,), BLOCKS, (0, 1))],
    lambda total: np.isclose(total[0], floats.sum(dtype=float), 1e-5),
)
await compare(
    f"Histogram, {COUNT:,}",
    [np.zeros(BINS, np.int32), keys],
    [(histogram, (BLOCKS,), COUNT, (0, 1))],
    lambda bins: np.array_equal(bins, np.bincount(keys, minlength=BINS)),
)
launches = scan_launches(arrays := [np.zeros_like(keys), keys // 2], 0, 1)
for options, kernels in (("", {}), (", fastmath", UNCHECKED)):
    await compare(
        f"Scan{options}, {COUNT:,}",
        arrays,
        [(kernels.get(kernel, kernel), *rest) for kernel, *rest in launches],
        lambda sums: np.array_equal(sums, np.cumsum(keys // 2)),
    )
await compare(
    f"Tiled n-body, {BODIES:,}",
    [np.zeros((BODIES, 3), np.float32), bodies],
    [(n_body, (BODIES // BLOCK,), BODIES, (0, 1))],
    lambda pulls: np.allclose(pulls[:16], pulls_on(bodies, 16), 1e-3, 1e-4 * BODIES),
)
