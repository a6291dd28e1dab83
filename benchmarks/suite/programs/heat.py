import numpy as np


def run(size, steps):
    """A plate with one hot edge."""
    u = np.zeros((size, size), dtype=np.float32)
    u[0, :] = 100
    for _ in range(steps):
        u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
    return u
