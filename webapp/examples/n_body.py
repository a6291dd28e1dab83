"""N-body: two galaxies meet, and each star pulls on every other."""

import math

import pykernels as pk

STARS, SIZE, STEP = 4096, 512, 0.004
random = pk.random.default_rng(3)
side = pk.where(pk.arange(STARS) < STARS // 2, -1.0, 1.0)[:, None]
radius = 0.3 * random.random((STARS, 1))
angle = 2 * math.pi * random.random((STARS, 1))
outward = pk.concatenate([pk.cos(angle), pk.sin(angle)], 1)
around = pk.concatenate([-pk.sin(angle), pk.cos(angle)], 1)
position = side * pk.asarray([0.5, 0.2]) + radius * outward
velocity = side * pk.asarray([-0.3, 0.25]) + 1.2 * pk.tanh(20 * radius) * around


@pk.kernel(fast_math=True)
def gravity(position):
    (i,) = pk.index()
    here, pull = position[i], pk.vec2(0, 0)
    for j in range(STARS):
        apart = position[j] - here
        softened = apart.dot(apart) + 0.002
        pull += apart / (softened * math.sqrt(softened))
    return pull / STARS


@pk.jit
def advance(position, velocity):
    velocity = velocity + STEP * gravity(position)
    return position + STEP * velocity, velocity


@pk.jit
def photograph(position, zoom):
    pixel = ((0.5 + 0.5 * zoom * position) * SIZE).astype(pk.int32)
    pixel = pk.where(
        pixel < 0, SIZE, pixel
    )  # a negative index would count from the end
    sky = pk.zeros((SIZE, SIZE, 3))
    warm, cool = pk.asarray([1.0, 0.55, 0.25]), pk.asarray([0.3, 0.55, 1.0])
    pk.add_at(
        sky,
        (pixel[:, 1], pixel[:, 0]),
        pk.where(side < 0, warm, cool),
        mode="drop",
    )
    return 1 - pk.exp(-1.5 * sky - 5 * pk.image.gaussian_blur(sky, 3))


def frame(now):
    global position, velocity
    position, velocity = advance(position, velocity)
    return photograph(position, pk.slider("zoom", 0.3, 2, 1))


pk.animate(frame)
