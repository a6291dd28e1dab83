"""float64, which the GPU does in software. NumPy is the only peer that has it."""

import numpy as np

import pykernels as pk

from ..case import IS_SOFTWARE, Case, label

SQUARE = (512, 512) if IS_SOFTWARE else (2048, 2048)
SIDE = 128 if IS_SOFTWARE else 1024
POINTS = 2**14 if IS_SOFTWARE else 2**20


def case(title, work, *shapes, dtype=np.float64):
    def noise(seed, shape):
        part = np.random.default_rng(seed).standard_normal
        return part(shape) + 1j * part(shape) if dtype is np.complex128 else part(shape)

    return Case(
        f"Float64 {title}",
        lambda: [noise(seed, shape) for seed, shape in enumerate(shapes)],
        lambda *arrays: work(pk, *arrays),
        numpy=lambda *arrays: work(np, *arrays),
        tolerance=1e-11,
    )


def chain(xp, a, b):
    return xp.sqrt(a * a + b * b) * 0.5 + (a - b) / (1 + abs(b))


CASES = [
    case(f"chain of {label(SQUARE)}", chain, SQUARE, SQUARE),
    case(f"sum of {label(SQUARE)}", lambda xp, x: x.sum(), SQUARE),
    case(f"matmul {label((SIDE,) * 3)}", lambda xp, a, b: a @ b, (SIDE, SIDE), (SIDE, SIDE)),
    case(f"FFT of {POINTS}", lambda xp, x: xp.fft.fft(x), (POINTS,), dtype=np.complex128),
]
