"""Broadcasting, views and writes through them."""

from ..case import Case


def written(xp, base, value):
    base = base * 1
    base[1:, ::2] = value
    base[0] *= 2
    return base


CASES = [
    Case("broadcast", lambda xp, a, b, c: a * b + c, [(3, 1, 5), (4, 1), ()]),
    Case("reshape", lambda xp, x: x.reshape(5, 6).T, [(2, 3, 5)]),
    Case("slices", lambda xp, x: (x[1:, ::2], x[0, 3], x[:, None, -2:]), [(3, 7)]),
    Case("reversal", lambda xp, x: x[::-1], [(4, 3)], torch=lambda xp, x: x.flip(0)),
    Case("broadcast_to", lambda xp, x: xp.broadcast_to(x[::2], (3, 4))[1:], [(7,)]),
    Case("write", written, [(3, 5), (3,)]),
]
