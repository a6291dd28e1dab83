"""Windows and splines in any rank."""

import numpy as np

from ..case import Case

PLACES = np.float32([[1.3, 2.6, 1.9], [2.2, 1.4, 2.75]])


def windows(xp, x, rows, columns):
    """With zeros beyond the edges, and the taps on a last axis."""
    widths = (columns // 2, (columns - 1) // 2, rows // 2, (rows - 1) // 2)
    return xp.nn.functional.pad(x, widths).unfold(0, rows, 1).unfold(1, columns, 1).flatten(2)


def cubic(xp, coefficients, places):
    def weights(axis):
        gap = abs(places[axis][:, None] - xp.arange(coefficients.shape[axis]))
        return ((2 - gap).clamp(min=0) ** 3 - 4 * (1 - gap).clamp(min=0) ** 3) / 6

    return (weights(0) @ coefficients * weights(1)).sum(1)


CASES = [
    Case(
        "correlate",
        lambda xp, x, w: xp.ndimage.correlate(x, w, mode="constant"),
        [(4, 5), (2, 3)],
        torch=lambda xp, x, w: windows(xp, x, 2, 3) @ w.flatten(),
    ),
    Case(
        "median_filter",
        lambda xp, x: xp.ndimage.median_filter(x, 3, mode="constant"),
        [(4, 5)],
        torch=lambda xp, x: windows(xp, x, 3, 3).median(-1).values,
        order=1,
    ),
    Case(
        "grey_erosion",
        lambda xp, x, s: xp.ndimage.grey_erosion(x, structure=s, mode="constant"),
        [(4, 5), (2, 3)],
        torch=lambda xp, x, s: (windows(xp, x, 2, 3) - s.flatten()).amin(-1),
        order=1,
    ),
    Case(
        "map_coordinates",
        lambda xp, x, places: xp.ndimage.map_coordinates(x, places, prefilter=False),
        [(5, 6), PLACES],
        torch=cubic,
        order=1,
    ),
]
