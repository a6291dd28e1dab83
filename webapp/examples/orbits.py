"""Orbits: comets that start almost together drift apart around two stars."""

import math

import pykernels as pk

COMETS, STEPS, SIZE, STEP = 1024, 24, 512, 0.004
comet = pk.linspace(0, 1, COMETS)[:, None]
zero = pk.zeros_like(comet)
position = pk.concatenate([1.3 + 0.1 * comet, zero], 1)
velocity = pk.concatenate([zero, 0.72 + 0.1 * comet], 1)
colour = 0.55 + 0.45 * pk.cos(5 * comet + pk.asarray([0.0, 2.1, 4.2]))


def pull(position, time):
    """The stars circle each other, one at each end of `arm`."""
    arm = 0.3 * pk.sin(2 * time + pk.asarray([math.pi / 2, 0]))
    total = 0
    for apart in (arm - position, -arm - position):
        total = total + 0.5 * apart * ((apart * apart).sum() + 0.01) ** -1.5
    return total


def orbit(position, velocity, times):
    """One comet: where it ends, and each place on the way."""

    def step(state, time):
        position, velocity = state
        velocity = velocity + STEP * pull(position, time)
        position = position + STEP * velocity
        return (position, velocity), position

    return pk.scan(step, (position, velocity), times)


@pk.jit
def advance(position, velocity, sky, start):
    times = start + STEP * pk.arange(STEPS)
    state, paths = pk.vmap(orbit, (0, 0, None))(position, velocity, times)
    pixel = ((0.5 + 0.25 * paths) * SIZE).astype(pk.int32)
    pixel = pk.where(pixel < 0, SIZE, pixel)  # or it would count from the end
    sky = 0.97 * sky
    pk.add_at(sky, (pixel[..., 1], pixel[..., 0]), colour[:, None], mode="drop")
    return *state, sky


sky, time = pk.zeros((SIZE, SIZE, 3)), 0.0


def frame(now):
    global position, velocity, sky, time
    position, velocity, sky = advance(position, velocity, sky, time)
    time += STEP * STEPS
    return 1 - pk.exp(-0.4 * sky)


pk.animate(frame)
