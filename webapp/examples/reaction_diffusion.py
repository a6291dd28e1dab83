"""Reaction-diffusion: two chemicals of the Gray-Scott model grow a pattern.

Press on the picture to add a drop.
"""

import pykernels as pk

SIZE = 512
PATTERNS = {  # the rates of feeding and of removal
    "coral": (0.0545, 0.062),
    "maze": (0.029, 0.057),
    "cells": (0.0367, 0.0649),
    "waves": (0.014, 0.045),
}
drops = pk.random.default_rng(1).random((SIZE // 8, SIZE // 8)) < 0.03
v = 0.5 * drops.repeat(8, 0).repeat(8, 1)
u = 1 - v
places = pk.linspace(0, 1, SIZE)


def laplacian(a):
    across = pk.roll(a, 1, 1) + pk.roll(a, -1, 1)
    return across + pk.roll(a, 1, 0) + pk.roll(a, -1, 0) - 4 * a


@pk.jit
def advance(u, v, feed, kill, x, y, brush):
    v = pk.where(pk.hypot(places - x, places[:, None] - y) < brush, 0.5, v)
    for _ in range(12):
        reaction = u * v * v
        u = u + 0.2 * laplacian(u) - reaction + feed * (1 - u)
        v = v + 0.1 * laplacian(v) + reaction - (feed + kill) * v
    return u, v


def frame(now):
    global u, v
    feed, kill = pk.menu("pattern", PATTERNS)
    pointer = now.pointer
    u, v = advance(u, v, feed, kill, pointer.x, pointer.y, 0.02 * pointer.down)
    pk.show(v, cmap="ocean", vmin=0, vmax=0.4)


pk.animate(frame)
