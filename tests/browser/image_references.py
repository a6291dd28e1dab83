"""What the image functions mean, in float64 NumPy, on (batch, height, width, channels)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_MARGIN = 64  # of padding, which must hold every place that a test samples


def extend(images, rows, columns, mode, fill=0):
    keywords = {"constant_values": fill} if mode == "constant" else {}
    return np.pad(images.astype(float), ((0, 0), rows, columns, (0, 0)), mode, **keywords)


def resize_matrix(sources, targets, method, alignment):
    """The share of each input pixel (column) in each output pixel (row), along one axis."""
    steps = np.arange(targets)
    places = {
        "edges": (2 * steps + 1) * sources / (2 * targets) - 0.5,
        "corners": steps * (sources - 1) / max(targets - 1, 1),
        "origin": steps * sources / targets,
    }[alignment]
    if method == "nearest":
        return np.eye(sources)[np.floor(places + (alignment != "origin") / 2).astype(int)]
    return np.stack([np.interp(places, np.arange(sources), unit) for unit in np.eye(sources)], 1)


def resize(images, size, method, alignment):
    down, across = (resize_matrix(images.shape[1 + k], size[k], method, alignment) for k in (0, 1))
    return np.einsum("yi,xj,bijc->byxc", down, across, images, optimize=True)


def look_up(image, rows, columns, method, mode, fill):
    """One image at fractional places."""
    (padded,) = extend(image[None], (_MARGIN, _MARGIN), (_MARGIN, _MARGIN), mode, fill)
    places = np.stack(np.broadcast_arrays(rows, columns)) + _MARGIN
    if method == "nearest":
        return padded[*np.floor(places + 0.5).astype(int)]
    low = np.floor(places).astype(int)
    corners = np.reshape([(0, 0), (0, 1), (1, 0), (1, 1)], (4, 2, 1, 1)) + low
    return sum(padded[*at] * (1 - abs(places - at)).prod(0)[..., None] for at in corners)


def warp(images, matrices, size, method, mode, fill=0):
    rows, columns = np.indices(size)
    points = np.stack([columns, rows, np.ones(size)])
    matrices = np.broadcast_to(matrices, (len(images), *np.shape(matrices)[-2:]))
    results = []
    for image, matrix in zip(images, matrices, strict=True):
        x, y, *depth = np.tensordot(matrix, points, 1)
        scale = depth[0] if depth else 1
        results.append(look_up(image, y / scale, x / scale, method, mode, fill))
    return np.stack(results)


def crop_and_resize(images, boxes, indices, size, method, fill):
    last = np.subtract(images.shape[1:3], 1)
    crops = []
    for box, index in zip(boxes, indices, strict=True):
        ends = np.reshape(box, (2, 2)) * last
        rows, columns = (
            np.linspace(*ends[:, k], size[k]) if size[k] > 1 else ends[:, k].mean(keepdims=True)
            for k in (0, 1)
        )
        inside = np.outer(rows == rows.clip(0, last[0]), columns == columns.clip(0, last[1]))
        values = look_up(images[index], rows[:, None], columns, method, "edge", 0)
        crops.append(np.where(inside[..., None], values, fill))
    return np.stack(crops)


def correlate(images, kernel, mode, fill=0):
    rows, columns = ((size // 2, (size - 1) // 2) for size in kernel.shape)
    windows = sliding_window_view(extend(images, rows, columns, mode, fill), kernel.shape, (1, 2))
    return (windows * kernel).sum((-2, -1))


def gaussian_blur(images, sigmas, radii, mode):
    bells = [
        np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
        for sigma, radius in zip(sigmas, radii, strict=True)
    ]
    kernel = np.outer(*bells)
    return correlate(images, kernel / kernel.sum(), mode)
