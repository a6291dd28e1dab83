"""Life: Conway's game, in the code that you would write for NumPy.

Press on the picture to sow new cells.
"""

import pykernels as pk

SIZE = 512
places = pk.linspace(0, 1, SIZE)
seeds = pk.random.default_rng(0).random((SIZE, SIZE)) < 0.3
cells = seeds & (pk.hypot(places - 0.5, places[:, None] - 0.5) < 0.4)
trail = pk.zeros((SIZE, SIZE))


@pk.jit
def step(cells, trail, x, y, brush):
    alive = cells.astype(pk.int32)
    column = alive + pk.roll(alive, 1, 0) + pk.roll(alive, -1, 0)
    block = column + pk.roll(column, 1, 1) + pk.roll(column, -1, 1)
    cells = (block == 3) | (cells & (block == 4))  # a block counts its centre

    cells |= seeds & (pk.hypot(places - x, places[:, None] - y) < brush)
    return cells, pk.where(cells, 1.0, pk.minimum(trail, 0.55) * 0.97)


def frame(now):
    global cells, trail
    brush = pk.slider("brush", 0.01, 0.2, 0.04) * now.pointer.down
    cells, trail = step(cells, trail, now.pointer.x, now.pointer.y, brush)
    pk.show(trail, cmap="magma", vmin=0, vmax=1)


pk.animate(frame)
