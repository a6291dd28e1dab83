"""Whole NumPy programs, with only their import changed. Uploads are part of the time."""

import numpy as np

from .. import programs
from ..case import IS_SOFTWARE, Case, normal


def case(title, name, *arguments, tolerance=1e-3):
    ours, theirs = programs.load(name, "pykernels"), programs.load(name, "numpy")
    return Case(
        f"Program: {title}",
        list,
        lambda: ours(*arguments),
        numpy=lambda: theirs(*arguments),
        tolerance=tolerance,
    )


points, samples, signal, bodies = normal((100_000, 8), (20_000, 64), 2**20, (1000, 3))()
points += np.float32(20 * np.eye(8))[np.arange(len(points)) % 8]
samples *= np.linspace(1, 2, 64, dtype=np.float32) ** 6
SIDE = 128 if IS_SOFTWARE else 512

CASES = [
    case(f"heat equation {SIDE}x{SIDE}, 100 steps", "heat", SIDE, 100),
    case(f"heat equation {SIDE}x{SIDE}, 1000 steps", "heat", SIDE, 1000),
    case("k-means 100000x8, 5 steps", "kmeans", points, 8, 5),
    case("PCA 20000x64", "pca", samples, 4),
    case("Monte Carlo 100000x64", "monte_carlo", 100_000, 64, tolerance=0.03),  # other streams
    case("spectrogram of 1048576 samples", "spectrogram", signal, 1024, 256),
    case("n-body 1000, 5 steps", "nbody", bodies, 5),
]
