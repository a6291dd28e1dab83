"""The cost of Python and of the bridge, and what pk.jit saves of it."""

import pykernels as pk

from ..case import Case, normal

OPERATIONS = 100
SIDE = 512


def unfusable(x):
    with pk.flags.override(FUSION=False):
        for _ in range(OPERATIONS):
            x = -x
    return x


def stencil(u):
    padded = pk.pad(u, 1)
    return 0.25 * (padded[2:, 1:-1] + padded[:-2, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2])


def repeated(step):
    def run(u):
        for _ in range(20):
            u = step(u)
        return u

    return run


TFJS_UNFUSABLE = f"x => {{ for (let i = 0; i < {OPERATIONS}; i++) x = tf.neg(x); return x; }}"
TFJS_LOOP = "u => {{ {} for (let i = 0; i < 20; i++) u = tf.tidy(() => {{ {} }}); return u; }}"
TFJS_SLICES = f"""
    const p = tf.pad(u, [[1, 1], [1, 1]]), at = (y, x) => tf.slice(p, [y, x], [{SIDE}, {SIDE}]);
    return tf.mul(0.25, tf.addN([at(2, 1), at(0, 1), at(1, 2), at(1, 0)]));
"""
TFJS_TAPS = f"""
    const taps = tf.tensor([0, 0.25, 0, 0.25, 0, 0.25, 0, 0.25, 0], [3, 3, 1, 1]);
    u = tf.reshape(u, [{SIDE}, {SIDE}, 1]);
"""
TFJS_CONVOLUTION = "return tf.depthwiseConv2d(u, taps, 1, 'same');"

CASES = [
    Case("Overhead per op", normal(16), unfusable, TFJS_UNFUSABLE, operations=OPERATIONS),
    Case(
        "Overhead per op, jit", normal(16), pk.jit(unfusable), TFJS_UNFUSABLE, operations=OPERATIONS
    ),
    Case(
        f"Stencil step {SIDE}x{SIDE}, jit, against slices",
        normal((SIDE, SIDE)),
        repeated(pk.jit(stencil)),
        TFJS_LOOP.format("", TFJS_SLICES),
        operations=20,
    ),
    Case(
        f"Stencil step {SIDE}x{SIDE}, jit, against a convolution",
        normal((SIDE, SIDE)),
        repeated(pk.jit(stencil)),
        TFJS_LOOP.format(TFJS_TAPS, TFJS_CONVOLUTION),
        operations=20,
    ),
    Case(
        f"Stencil step {SIDE}x{SIDE}, the whole loop in jit, against a convolution",
        normal((SIDE, SIDE)),
        pk.jit(repeated(stencil)),
        TFJS_LOOP.format(TFJS_TAPS, TFJS_CONVOLUTION),
        operations=20,
    ),
]
