"""Fluid: ink in water, by Jos Stam's method. Stir it with the pointer."""

import math

import pykernels as pk

GRID, SIZE = 128, 512  # the ink is finer than the flow
flow, pressure = pk.zeros((GRID, GRID, 2)), pk.zeros((GRID, GRID))
ink = pk.zeros((SIZE, SIZE, 3))


@pk.kernel
def carry(field, flow, keep: float, spot, added):
    """Fetch what the flow brings to each cell, and add more around a spot."""
    y, x = pk.index()
    scale = field.shape[0] / GRID
    speed = scale * pk.sample(flow, y / scale, x / scale)
    away = pk.vec2(x, y) / field.shape[0] - spot
    brought = pk.sample(field, y - speed.y, x - speed.x)
    return keep * brought + added * math.exp(-900 * away.dot(away))


def neighbours(a):
    a = pk.pad(a, 1, mode="edge")
    return a[1:-1, :-2], a[1:-1, 2:], a[:-2, 1:-1], a[2:, 1:-1]


@pk.jit
def keep_volume(flow, pressure):
    left, right, _, _ = neighbours(flow[..., 0])
    _, _, above, below = neighbours(flow[..., 1])
    outflow = (right - left + below - above) / 2
    for _ in range(20):
        pressure = (sum(neighbours(pressure)) - outflow) / 4
    left, right, above, below = neighbours(pressure)
    return flow - pk.stack([right - left, below - above], -1) / 2, pressure


def frame(now):
    global flow, pressure, ink
    t, pointer = now.index / 30, now.pointer
    spot = 0.5 + 0.28 * pk.vec2(math.sin(1.3 * t), math.sin(2 * t))
    push = 0.7 * pk.vec2(math.cos(1.3 * t), 1.5 * math.cos(2 * t))
    if pointer.over:
        spot = pk.vec2(pointer.x, pointer.y)
        push = 90 * pk.vec2(pointer.dx, pointer.dy)
    colour = 0.09 + 0.09 * (1.1 * t + pk.vec3(0, 2, 4)).map(math.cos)

    flow = carry(flow, flow, 0.995, spot, push)
    flow, pressure = keep_volume(flow, 0.9 * pressure)
    ink = carry(ink, flow, pk.slider("lasting", 0.95, 1, 0.994), spot, colour)
    return 1 - pk.exp(-2 * ink)


pk.animate(frame)
