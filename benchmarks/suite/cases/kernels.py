"""`@pk.kernel` beside the same algorithms in hand-written GLSL and in GPU.js."""

import functools
from pathlib import Path

import numpy as np
from pyodide.code import run_js

import pykernels as pk

from ..case import IS_SOFTWARE, IS_WEBGPU, Case, label, normal
from ..contenders import InJavaScript, Pykernels

IMAGE = (250, 255) if IS_SOFTWARE else (2000, 2047)
BODIES = 1000 if IS_SOFTWARE else 30_000
SIDE = 127 if IS_SOFTWARE else 1000
STEPS = 200


@pk.kernel
def mandelbrot(real, imaginary, steps: int):
    a, b = real[pk.index()], imaginary[pk.index()]
    x = y = 0.0
    for count in range(steps):
        if x * x + y * y > 4:
            return float(count)
        x, y = x * x - y * y + a, 2 * x * y + b
    return float(steps)


MANDELBROT_GLSL = """
    float a = getAAtOutCoords(), b = getBAtOutCoords(), x = 0.0, y = 0.0;
    int count = 0;
    while (count < steps && x * x + y * y <= 4.0) {
      float next = x * x - y * y + a;
      y = 2.0 * x * y + b;
      x = next;
      count++;
    }
    setOutput(float(count));
"""
MANDELBROT_GPUJS = """function (real, imaginary) {
    const a = real[this.thread.y][this.thread.x], b = imaginary[this.thread.y][this.thread.x];
    let x = 0, y = 0, count = 0;
    for (let step = 0; step < this.constants.steps; step++) {
      if (x * x + y * y > 4) break;
      const next = x * x - y * y + a;
      y = 2 * x * y + b;
      x = next;
      count++;
    }
    return count;
}"""


def plane():
    """Points whose count does not hang on rounding, which compilers are free to differ in."""
    axes = np.linspace(-1, 1, IMAGE[0] // 8), np.linspace(-2, 0.5, IMAGE[1] // 8)
    c = (axes[1] + 1j * axes[0][:, None]).astype(np.complex64)
    counts = []
    for nudge in (0, 1e-4, -1e-4, 1e-4j, -1e-4j):
        z, count = np.zeros(c.shape, complex), np.zeros(c.shape)
        for _ in range(STEPS):
            count += (is_inside := abs(z) <= 2)
            z = np.where(is_inside, z * z + c + nudge, z)
        counts.append(count)
    c[np.ptp(counts, axis=0) > 0] = 0
    c = c[np.ix_(*(np.arange(n) * (n // 8) // n for n in IMAGE))]
    return [c.real.copy(), c.imag.copy()]


@pk.kernel
def life(cells):
    y, x = pk.index()
    height, width = cells.shape
    total = 0.0
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            total += cells[(y + dy) % height, (x + dx) % width]
    return float(total == 3 or (total == 4 and cells[y, x] == 1))


LIFE_GLSL = """
    ivec2 c = getOutputCoords();
    float total = 0.0;
    for (int dy = -1; dy <= 1; dy++) {
      for (int dx = -1; dx <= 1; dx++) {
        ivec2 p = c + ivec2(dy, dx);
        p += AShape * (ivec2(lessThan(p, ivec2(0))) - ivec2(greaterThanEqual(p, AShape)));
        total += getA(p);
      }
    }
    setOutput(float(total == 3.0 || (total == 4.0 && getA(c) == 1.0)));
"""
LIFE_GPUJS = """function (cells) {
    let total = 0;
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) {
        let y = this.thread.y + dy, x = this.thread.x + dx;
        if (y < 0) y += this.constants.height;
        if (y >= this.constants.height) y -= this.constants.height;
        if (x < 0) x += this.constants.width;
        if (x >= this.constants.width) x -= this.constants.width;
        total += cells[y][x];
      }
    }
    if (total === 3 || (total === 4 && cells[this.thread.y][this.thread.x] === 1)) return 1;
    return 0;
}"""


@pk.kernel
def stencil(image, weights):
    y, x = pk.index()
    height, width = image.shape
    total = 0.0
    for i in range(5):
        for j in range(5):
            row, column = min(max(y + i - 2, 0), height - 1), min(max(x + j - 2, 0), width - 1)
            total += weights[i, j] * image[row, column]
    return total


STENCIL_GLSL = """
    ivec2 c = getOutputCoords();
    float total = 0.0;
    for (int i = 0; i < 5; i++) {
      for (int j = 0; j < 5; j++) {
        total += getB(i, j) * getA(clamp(c + ivec2(i, j) - 2, ivec2(0), AShape - 1));
      }
    }
    setOutput(total);
"""
STENCIL_GPUJS = """function (image, weights) {
    let total = 0;
    for (let i = 0; i < 5; i++) {
      for (let j = 0; j < 5; j++) {
        const row = Math.min(Math.max(this.thread.y + i - 2, 0), this.constants.height - 1);
        const column = Math.min(Math.max(this.thread.x + j - 2, 0), this.constants.width - 1);
        total += weights[i][j] * image[row][column];
      }
    }
    return total;
}"""


@pk.kernel
def attract(bodies):
    (i,) = pk.index()
    here, pull = bodies[i], pk.vec3(0)
    for other in bodies:
        offset = other.xyz - here.xyz
        pull += offset * (other.w * (offset.dot(offset) + 0.01) ** -1.5)
    return pk.vec4(here.xyz + 0.01 * pull, here.w)


NBODY_GLSL = """
    vec4 here = getATexel(getOutputIndex() >> 2);
    vec3 pull = vec3(0.0);
    for (int j = 0; j < AShape[0]; j++) {
      vec4 other = getATexel(j);
      vec3 offset = other.xyz - here.xyz;
      float inverse = inversesqrt(dot(offset, offset) + 0.01);
      pull += offset * (other.w * inverse * inverse * inverse);
    }
    setOutput(vec4(here.xyz + 0.01 * pull, here.w));
"""
NBODY_GPUJS = """function (bodies) {
    const here = bodies[this.thread.x];
    let x = 0, y = 0, z = 0;
    for (let j = 0; j < this.constants.height; j++) {
      const other = bodies[j];
      const dx = other[0] - here[0], dy = other[1] - here[1], dz = other[2] - here[2];
      const inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01);
      const weight = other[3] * inverse * inverse * inverse;
      x += dx * weight;
      y += dy * weight;
      z += dz * weight;
    }
    return [here[0] + 0.01 * x, here[1] + 0.01 * y, here[2] + 0.01 * z, here[3]];
}"""


@pk.kernel
def product(a, b):
    i, j = pk.index()
    total = 0.0
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    return total


MATMUL_GLSL = """
    ivec2 c = getOutputCoords();
    float total = 0.0;
    for (int k = 0; k < AShape[1]; k++) total += getA(c.x, k) * getB(k, c.y);
    setOutput(total);
"""
MATMUL_GPUJS = """function (a, b) {
    let total = 0;
    for (let k = 0; k < this.constants.width; k++) {
      total += a[this.thread.y][k] * b[k][this.thread.x];
    }
    return total;
}"""


class HandWritten(pk.Program):
    uniforms = {"steps": "int"}
    steps_per_element = 1  # so that it is drawn whole, as GPU.js's is

    def __init__(self, main, inputs):
        self.variable_names = ("A", "B")[: len(inputs)]
        self.output_shape = inputs[0].shape
        self.packed_output = self.output_shape[1] == 4
        self.user_code = f"void main() {{{main}}}"


def in_glsl(main, inputs):
    program = HandWritten(main, inputs)

    def run(*arrays):
        return pk.run_program(program, arrays, {"steps": STEPS})

    return Pykernels(Case("GLSL", list, run), inputs)


@functools.cache
def gpujs_adapter():
    run_js(Path("gpu-browser.min.js").read_text())
    return run_js(Path(__file__).with_name("gpujs.js").read_text())


def in_gpujs(source, inputs):
    height, width = inputs[0].shape
    constants = {"height": height, "width": width, "steps": STEPS}
    options = {"output": [height] if width == 4 else [width, height], "constants": constants}
    options["loopMaxIterations"] = max(constants.values())
    return InJavaScript(gpujs_adapter(), source, inputs, **options)


def case(name, inputs, kernel, glsl, gpujs):
    others = {"GLSL": functools.partial(in_glsl, glsl)}
    if not IS_WEBGPU:
        others["GPU.js"] = functools.partial(in_gpujs, gpujs)
    return Case(f"Python kernel: {name}", inputs, kernel, others=others)


def cells():
    return [(normal(IMAGE)()[0] > 0.5).astype(np.float32)]


CASES = [
    case(
        f"Mandelbrot {label(IMAGE)}",
        plane,
        lambda a, b: mandelbrot(a, b, STEPS),
        MANDELBROT_GLSL,
        MANDELBROT_GPUJS,
    ),
    case(f"Life {label(IMAGE)}", cells, life, LIFE_GLSL, LIFE_GPUJS),
    case(
        f"5x5 stencil {label(IMAGE)}", normal(IMAGE, (5, 5)), stencil, STENCIL_GLSL, STENCIL_GPUJS
    ),
    case(f"n-body step {BODIES}", normal((BODIES, 4)), attract, NBODY_GLSL, NBODY_GPUJS),
    case(f"naive matmul {SIDE}", normal(*[(SIDE, SIDE)] * 2), product, MATMUL_GLSL, MATMUL_GPUJS),
]
