"""Slime mould: a million cells follow the scent that they leave (WebGPU).

Each cell is a thread, written in Numba's CUDA dialect. Many may land on one
pixel, so they add their scent to it with an atomic.
"""

import math

import pykernels as pk
from pykernels import cuda

CELLS, SIZE = 1_000_000, 1024
if not cuda.is_available():
    CELLS, SIZE = 200, 32
    print("This example needs WebGPU, and this page is running on WebGL2.")
    print(f"So here are {CELLS} cells instead of a million, in plain Python.")
elif "SwiftShader" in pk.device_info().renderer:  # there is no real GPU
    CELLS, SIZE = 8000, 96


@cuda.jit(device=True)
def sniff(scent, x, y, heading, reach):
    row = math.floor(y + reach * math.sin(heading))
    column = math.floor(x + reach * math.cos(heading))
    return scent[row % SIZE, column % SIZE]


@cuda.jit(fastmath=True)
def crawl(cells, visits, scent, reach, turn):
    i = cuda.grid(1)
    if i >= len(cells):
        return
    x, y, heading = cells[i]
    left = sniff(scent, x, y, heading + 0.5, reach)
    right = sniff(scent, x, y, heading - 0.5, reach)
    if max(left, right) > sniff(scent, x, y, heading, reach):
        heading += turn if left > right else -turn
    x, y = (x + math.cos(heading)) % SIZE, (y + math.sin(heading)) % SIZE
    cells[i, 0], cells[i, 1], cells[i, 2] = x, y, heading % math.tau
    cuda.atomic.add(visits, (int(y) % SIZE, int(x) % SIZE), 1)


def advance(cells, scent, reach, turn):
    visits = pk.zeros((SIZE, SIZE), pk.int32)
    kernel = crawl if cuda.is_available() else crawl.simulate
    kernel.forall(CELLS)(cells, visits, scent, reach, turn)
    scent = scent + pk.minimum(visits * (SIZE**2 / CELLS), 8)
    for axis in (0, 1):
        scent = 2 * scent + pk.roll(scent, 1, axis) + pk.roll(scent, -1, axis)
    scent *= 0.85 / 16
    glow = scent[..., None] * pk.asarray([0.07, 0.04, 0.015])
    return scent, 1 - pk.exp(-glow)


step = pk.jit(advance) if cuda.is_available() else advance
cells = pk.random.default_rng(1).random((CELLS, 3))
cells *= pk.asarray([SIZE, SIZE, math.tau])
scent = pk.zeros((SIZE, SIZE))


def frame(now):
    global scent
    reach = pk.slider("reach", 3.0, 30.0, 4 + SIZE / 100)
    turn = pk.slider("turn", 0.05, 1.2, 0.4)
    scent, picture = step(cells, scent, reach, turn)
    return picture


pk.animate(frame)
