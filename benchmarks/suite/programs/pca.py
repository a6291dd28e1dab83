import numpy as np


def run(samples, components):
    """The samples' coordinates along their principal axes, largest first."""
    centred = np.asarray(samples) - np.mean(samples, axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / (len(centred) - 1))
    axes = axes[:, np.argsort(variances)[::-1][:components]]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(components)])
    return centred @ axes
