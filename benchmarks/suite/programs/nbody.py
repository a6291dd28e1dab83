import numpy as np


def run(positions, steps):
    """Equal masses that start at rest, under softened gravity."""
    positions = np.array(positions)
    velocities = np.zeros_like(positions)
    for _ in range(steps):
        offsets = positions[None, :, :] - positions[:, None, :]
        weights = (np.sum(offsets**2, axis=-1) + 0.1) ** -1.5
        velocities += 0.05 * np.mean(offsets * weights[..., None], axis=1)
        positions += 0.05 * velocities
    return positions
