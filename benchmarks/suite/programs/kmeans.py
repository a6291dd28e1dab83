import numpy as np


def run(points, clusters, steps):
    """Lloyd's algorithm, started from the first points."""
    points = np.asarray(points)
    centres = points[:clusters].copy()
    for _ in range(steps):
        distances = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
        members = (distances.argmin(axis=1)[:, None] == np.arange(clusters)).astype(np.float32)
        centres = members.T @ points / np.maximum(members.sum(axis=0), 1)[:, None]
    return centres
