"""Silk: NumPy's kind of array code, fused into shaders for your GPU.

Change a number and press Ctrl+Enter. The Inspector shows the GLSL.
"""

import pykernels as pk

SIZE = 512
columns = pk.linspace(-2, 2, SIZE)
rows = columns[:, None]


@pk.jit  # records the draws once, and replays them for each frame
def silk(time, swirl, hue):
    x, y = columns, rows
    for k in range(1, 6):  # each pass folds the plane more finely
        x = x + swirl / k * pk.sin(1.3 * k * y + time + k)
        y = y + swirl / k * pk.cos(1.1 * k * x - 0.7 * time)

    fold = pk.sin(1.5 * (x + y))[..., None]
    tint = pk.cos(hue + 0.6 * (x - y)[..., None] + pk.arange(3) * 0.9)
    return (0.55 + 0.45 * tint) * (0.25 + 0.75 * fold**2) + 0.3 * fold**40


def frame(now):
    swirl = pk.slider("swirl", 0, 1.5, 0.7)
    hue = pk.slider("hue", 0, 6.3, 0.6)
    return silk(0.4 * now.time, swirl, hue)


pk.animate(frame)
