"""Ray marcher: a kernel and its helpers render a scene. Move the pointer."""

import math

import pykernels as pk

SIZE = 512


def distance(p, time):
    """How far it is from a point to the nearest surface."""
    ring = pk.vec2(p.xz.length() - 0.9, p.y - 0.3).length() - 0.22
    ball = (p - pk.vec3(0.7 * math.sin(time), 0.75, 0)).length() - 0.45
    melt = max(0.4 - abs(ring - ball), 0)
    return min(min(ring, ball) - melt * melt / 1.6, p.y)


def normal_at(p, time):
    dx = distance(p + pk.vec3(0.002, 0, 0), time)
    dy = distance(p + pk.vec3(0, 0.002, 0), time)
    dz = distance(p + pk.vec3(0, 0, 0.002), time)
    return (pk.vec3(dx, dy, dz) - distance(p, time)).normalized()


@pk.kernel(fast_math=True)
def render(eye, time: float):
    row, column = pk.index()
    ahead = (pk.vec3(0, 0.35, 0) - eye).normalized()
    right = ahead.cross(pk.vec3(0, 1, 0)).normalized()
    aside = right * (column / SIZE - 0.5) + ahead.cross(right) * (
        row / SIZE - 0.5
    )
    ray, travelled = (1.2 * ahead + aside).normalized(), 0.0
    for _ in range(96):
        gap = distance(eye + travelled * ray, time)
        if gap < 0.001 or travelled > 20:
            break
        travelled += gap

    p, sun = eye + travelled * ray, pk.vec3(0.5, 0.75, 0.43)
    normal, light = normal_at(p, time), 1.0
    for k in range(1, 16):  # a near miss on the way to the sun is a soft shadow
        light = min(light, max(distance(p + 0.1 * k * sun, time), 0) * 50 / k)
    paint = 0.55 + 0.45 * (2.2 * p.y + p.x + pk.vec3(4, 2.6, 1)).map(math.cos)
    if p.y < 0.01:
        paint = pk.vec3(0.55 + 0.1 * ((math.floor(p.x) + math.floor(p.z)) % 2))
    shine = max(normal.dot((sun - ray).normalized()), 0) ** 60
    colour = paint * (0.25 + light * max(normal.dot(sun), 0)) + light * shine
    haze = 1 - math.exp(-0.012 * travelled * travelled)
    return colour + haze * (pk.vec3(0.08, 0.09, 0.2) - colour)


def frame(now):
    turn, height = 0.3 * now.time + 6 * now.pointer.x, 3 - 2.4 * now.pointer.y
    eye = pk.vec3(3 * math.sin(turn), height, -3 * math.cos(turn))
    return render(eye, now.time + 1, shape=(SIZE, SIZE))


pk.animate(frame)
