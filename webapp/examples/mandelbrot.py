"""Mandelbrot zoom: a Python function with a loop, run once for each pixel.

In the Inspector, point at a line of GLSL to see the Python that it came from.
"""

import math

import pykernels as pk

SIZE = 512


@pk.kernel
def mandelbrot(radius: float, steps: int):
    row, column = pk.index()
    offset = pk.vec2(column, row) / SIZE * 2 - 1
    c = pk.vec2(-0.743644, 0.131826) + radius * offset
    x, y, n = 0.0, 0.0, 0
    while n < steps and x * x + y * y < 256:
        x, y = x * x - y * y + c.x, 2 * x * y + c.y
        n += 1
    if n == steps:
        return pk.vec3(0, 0, 0)

    escape = n + 3 - math.log2(math.log2(x * x + y * y))  # has no bands
    phase = 0.55 * math.sqrt(max(escape, 0)) + pk.vec3(2.6, 3.2, 3.9)
    return 0.5 + 0.5 * phase.map(math.cos)


def frame(now):
    depth = 4.5 - 4.5 * math.cos(0.15 * now.time)  # as far as float32 goes
    steps = pk.slider("steps", 20, 1000, 300, step=10)
    return mandelbrot(1.4 * math.exp(-depth), steps, shape=(SIZE, SIZE))


pk.animate(frame)
