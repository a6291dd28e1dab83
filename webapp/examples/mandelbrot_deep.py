"""Deep Mandelbrot zoom: one kernel, in float32 and in float64.

A kernel computes in the type that it is given. Once float32 cannot tell
neighbouring pixels apart, the left half breaks into blocks. The right half
goes on, a hundred million times further.
"""

import math

import pykernels as pk

SIZE = 128
# Three branches meet at this point, and look alike at every depth.
REAL, IMAGINARY = -0.10109636384562216, 0.9562865108091415


@pk.kernel
def mandelbrot(real, imaginary, steps: int):
    row, column = pk.index()
    x, y, n = 0.0, 0.0, 0  # x and y take the type of the arrays
    size = 0.0
    while n < steps and size < 256:
        x, y = x * x - y * y + real[column], 2 * x * y + imaginary[row]
        size = pk.float32(x) ** 2 + pk.float32(y) ** 2  # this needs few digits
        n += 1
    if n == steps:
        return pk.vec3(0, 0, 0)

    escape = n + 3 - math.log2(math.log2(size))  # has no bands
    return 0.5 + 0.5 * (0.3 * escape + pk.vec3(2.6, 3.2, 3.9)).map(math.cos)


def picture(radius, dtype):
    offsets = pk.linspace(-1, 1, SIZE, dtype=pk.float64) * radius
    real, imaginary = (
        (REAL + offsets).astype(dtype),
        (IMAGINARY - offsets).astype(dtype),
    )
    return mandelbrot(real, imaginary, 200, shape=(SIZE, SIZE))


def frame(now):
    radius = 10 ** (6.5 * math.cos(0.1 * now.time + 0.9) - 7)
    return pk.concatenate(
        [picture(radius, pk.float32), picture(radius, pk.float64)], axis=1
    )


pk.animate(frame)
