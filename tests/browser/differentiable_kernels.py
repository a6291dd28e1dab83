"""Kernels whose gradients are tested, each with the shapes of its arrays."""

import cmath
import math

import pykernels as pk

CASES = {}
WEIGHTS = (0.5, -1.5, 2.0)


def case(*shapes, numbers=(), shape=None, **options):
    def register(function):
        extra = {} if shape is None else {"shape": shape}
        CASES[function.__name__] = pk.kernel(function, **options), shapes, numbers, extra
        return function

    return register


@case((7,), (7,), ())
def branches(a, b, gain):
    i = pk.index()
    x, y = a[i], b[i]
    if x < -0.5:
        return x * x * gain, y
    if 0 < y < 0.6 or x > 0.7:
        x, y = y / (2 + x), x * y
    else:
        y = max(x, y * gain) - abs(x)
    return x * y + (y if i % 2 else gain), x % 0.37


@case((6,), numbers=(40,))
def loop_exits(a, steps):
    x = z = a[pk.index()]
    other = 0.3
    for k in range(steps):
        if k % 3 == 1:
            continue
        z, other = 0.9 * z + 0.1 * x * other, z
        if x > 0.5 and k > 30:
            break
        for j in range(3):
            other += 0.05 * z * WEIGHTS[j]
            if x < -0.5 and k + j > 6:
                return other * x
    return z * other


@case((6,))
def open_loop(a):
    x = a[pk.index()]
    z, total = 0.1, 0.0
    while total < 3 + 2 * x:
        z = z * (1 - z) * 0.9 + 0.05 + 0.01 * x
        total += z
    return total * z


def _square_in_place(items, k):
    items[k] = items[k] * items[k - 1]
    return items[0], 2 * items[k]


@case((5, 3), shape=(5,))
def lists_and_helpers(a):
    i = pk.index()
    items = [1.0] * 4
    for k in range(3):
        items[(i + k) % 4] += a[i][k]
    first, last = _square_in_place(items, i % 4)
    return sum(items) * first + last * items[3 - i % 4]


@case((2, 3, 3), (4,))
def vectors(image, tint):
    y, x = pk.index()
    colour, (r, g, b, gain) = image[y, x], tint
    points = [colour.cross(pk.vec3(r, g, b)), colour.bgr * gain]
    v = points[x % 2] + points[0].clip(-0.2, 0.3)
    return v * v.dot(colour) - v[y], v.xy / (2 + v.z * v.z), gain * r


@case((7, 9), (3, 3), bounds="clip")
def clipped_stencil(image, weights):
    y, x = pk.index()
    total = 0.0
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            total += image[y + dy, x + dx] * weights[dy + 1, dx + 1]
    return total * total


@case((6, 7))
def wrapped_stencil(u):
    y, x = pk.index()
    height, width = u.shape
    edge = u[y, x + 2] if x + 2 < width else 0.0
    for dy, dx in ((0, 1), (1, -1)):
        edge += u[(y + dy) % height, (x + dx) % width]
    return u[y - 1, x] * u[(y + 1) % height, x] - u[y, (x - 2) % width] * edge


@case((9, 10), numbers=(3,))
def wide_stencil(u, radius):
    y, x = pk.index()
    total = 0.0
    for j in range(max(y - radius, 0), min(y + radius + 1, u.shape[0])):
        for i in range(max(x - radius, 0), min(x + radius + 1, u.shape[1])):
            total = 0.9 * total + u[j, i] * u[y, x]
    return total


@case((10, 11), numbers=(4,), bounds="clip")
def bilateral(u, radius):
    y, x = pk.index()
    centre, total, weights = u[y, x], 0.0, 0.0
    for dy in range(-radius, radius + 1):
        for dx in range(-radius, radius + 1):
            if dx * dx + dy * dy <= radius * radius + 1:
                weight = 1 / (1 + (u[y + dy, x + dx] - centre) ** 2)
                total += weight * u[y + dy, x + dx]
                weights += weight
    return total / weights


@case((40,))
def far_neighbours(u):
    i = pk.index()
    return u[i] * u[(i + 17) % len(u)] + u[min(i + 30, len(u) - 1)] ** 2


@case((3, 5), (5, 4), shape=(3, 4))
def product(a, b):
    i, j = pk.index()
    total = 0.0
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    return total


@case((12, 5), shape=(5, 6))
def layers(discs):
    y, x = pk.index()
    shade = 0.2
    for k in range(len(discs)):
        gap = pk.vec2(x / 3 - 1 - discs[k, 0], y / 2 - 1 - discs[k, 1])
        if gap.dot(gap) < 2:
            cover = discs[k, 2] / (1 + gap.dot(gap) * discs[k, 3] ** 2)
            shade += cover * (discs[k, 4] - shade)
    return shade


@case((60,), (4,), shape=(4,))
def search(a, limits):
    limit, count, total = 6 + 5 * limits[pk.index()], 0, 0.0
    while count < len(a) and total < limit:
        total = 0.99 * total + a[count] * a[count]
        count += 1
    for k in range(40):
        total += a[k + 5] * limit
    return total * total / count


@case((20, 20, 2), (3, 4, 2), shape=(3, 4))
def warp(image, flow):
    y, x = pk.index()
    return pk.sample(image, 8 + 9 * flow[y, x].y, 8 + 12 * flow[y, x].x, mode="reflect")


@case((4100,), shape=(5,))
def walk(a):
    i, total = pk.index(), 0.0
    while total < 1:
        total += a[i] * a[i]
        i = (i * 37 + 11) % len(a)
    return total


@case((5,), numbers=(3,))
def noisy(a, seed):
    z = a[pk.index()]
    for _ in range(6):
        z = z * z * pk.rand(seed) + pk.rand(seed) * 0.5
    return z


@case((5,), (5,))
def exponentials(a, b):
    x, y = a[pk.index()], 2 + b[pk.index()]
    grown = math.exp(x) * math.log(y) + math.exp2(x) * math.log2(y) + math.expm1(x) * math.log10(y)
    rooted = math.sqrt(y) * math.cbrt(x) + y**-0.5 + y**x + math.log1p(y) * math.hypot(x, y)
    return grown + rooted + math.erf(x) * math.erfc(y - 2) + math.gamma(y) + math.lgamma(y)


@case((5,), (5,))
def angles(a, b):
    x, y = a[pk.index()], b[pk.index()]
    circular = math.sin(x) * math.cos(y) + math.tan(x) + math.asin(x) * math.acos(y)
    hyperbolic = math.sinh(x) * math.cosh(y) + math.tanh(x) * math.asinh(y) + math.acosh(2 + x)
    return circular + hyperbolic + math.atan(x) * math.atanh(y) + math.atan2(x, y)


@case((5,), (5,))
def steps(a, b):
    x, y = 3 * a[pk.index()], b[pk.index()]
    parts = math.modf(x)[0] * math.frexp(y)[0] + math.ldexp(x, 2) + math.copysign(x, y)
    rests = math.fmod(x, y) + math.remainder(x, y) * (x % y) + x // y * round(x, 1)
    return parts + rests + math.floor(x) * math.nextafter(y, 9) + float(x) * min(x, y)


@case((5,), (5,))
def complex_functions(a, b):
    z = complex(a[pk.index()], b[pk.index()])
    w = cmath.exp(z) * z.conjugate() + cmath.log(z) / cmath.sqrt(z) + cmath.sin(z) * abs(z)
    return w + z ** (1 + z) + cmath.asinh(z) * cmath.phase(z) + cmath.acos(z), w.imag
