"""Fitting a drawing: pk.grad goes through a kernel, and moves its discs.

The kernel paints soft discs over one another. Drop a picture of your own.
"""

import math

import pykernels as pk

DISCS = 100
photo = pk.picture(max_side=48) / 255
rows, columns, _ = photo.shape
side = max(rows, columns)

# Each disc has a place, a radius, a colour and an opacity. The large go first.
random = pk.random.default_rng(0)
places = random.uniform(0, 1, (DISCS, 2)) * [rows / side, columns / side]
radii = pk.linspace(0.2, 0.03, DISCS)[:, None]
y, x = (places * side).astype(int).T
discs = pk.concatenate([places, radii, photo[y, x], pk.ones((DISCS, 1))], 1)
adam = pk.optim.Adam(betas=(0.8, 0.99))
moments = adam.init(discs)


@pk.kernel
def paint(discs):
    y, x = pk.index()
    size = max(pk.output_shape())
    here = pk.vec2(y + 0.5, x + 0.5) / size
    colour = pk.vec3(0.5)
    for disc in discs:
        inside = abs(disc[2]) - (here - pk.vec2(disc[0], disc[1])).length()
        cover = min(max(0.5 + 0.5 * inside * size, 0.0), 1.0)
        if cover > 0:
            opacity = 1 / (1 + math.exp(-disc[6]))
            tint = pk.vec3(disc[3], disc[4], disc[5])
            colour += cover * opacity * (tint - colour)
    return colour


def loss(discs):
    return ((paint(discs, shape=(rows, columns)) - photo) ** 2).mean()


@pk.jit
def train(discs, moments, rate):
    slopes = pk.grad(loss)(discs)
    discs, moments = adam.update(discs, slopes, moments, rate)
    return discs, moments, paint(discs, shape=(4 * rows, 4 * columns))


def frame(now):
    global discs, moments
    rate = pk.slider("rate", 0, 0.02, 0.006)
    discs, moments, drawing = train(discs, moments, rate)
    pk.show(drawing.clip(0, 1), title=f"{DISCS} discs")
    pk.show(photo, title="The picture")


pk.animate(frame)
