"""Fourier transforms, resizing, warps and filters."""

import numpy as np

from ..case import Case, complex_noise

MATRIX = np.float32([[0.8, 0.3, -0.7], [-0.2, 1.1, 0.45]])
BOXES = np.float32([[0.1, 0.15, 0.8, 0.7], [0.9, 0.3, 0.2, 0.95]])


def in_planes(function):
    """PyTorch's images have their channels first."""
    return lambda xp, x, *rest: function(xp, x.permute(2, 0, 1)[None], *rest)[0].permute(1, 2, 0)


def resized(size, method, torch_method, **keywords):
    return Case(
        f"resize to {size} by {method}",
        lambda xp, x: xp.image.resize(x, size, method, **keywords),
        [(4, 5, 3)],
        torch=in_planes(
            lambda xp, x: xp.nn.functional.interpolate(x, size, mode=torch_method, **keywords)
        ),
    )


def torch_sampled(xp, x, columns, rows, method="bilinear", padding="zeros"):
    height, width = x.shape[2:]
    grid = xp.stack([columns / (width - 1), rows / (height - 1)], -1)[None] * 2 - 1
    return xp.nn.functional.grid_sample(x, grid, method, padding, align_corners=True)


def torch_warp(xp, x, matrix, *how):
    rows, columns = (xp.asarray(each) for each in np.indices(x.shape[2:], float))
    across, down, *depth = (a * columns + b * rows + c for a, b, c in matrix)
    scale = depth[0] if depth else 1
    return torch_sampled(xp, x, across / scale, down / scale, *how)


def warp_matrix(matrix, mode, padding):
    return Case(
        f"the {len(matrix)} by 3 matrix of a warp, {mode}",
        lambda xp, x, matrix: xp.image.affine_warp(x, matrix, mode=mode),
        [(4, 5, 2), matrix],
        torch=lambda xp, x, matrix: in_planes(torch_warp)(xp, x, matrix, "bilinear", padding),
        order=1,
    )


def torch_crops(xp, x, boxes):
    height, width = x.shape[:2]
    down, across = (xp.asarray(each) for each in np.mgrid[0:1:3j, 0:1:2j])
    crop = in_planes(torch_sampled)
    return xp.stack(
        [
            crop(xp, x, (a + (b - a) * across) * (width - 1), (c + (d - c) * down) * (height - 1))
            for c, a, d, b in boxes
        ]
    )


def torch_filter(xp, x, kernel, paddings=(1, 0, 1, 1)):
    padded = xp.nn.functional.pad(x, paddings, "reflect")
    return xp.nn.functional.conv2d(padded.transpose(0, 1), kernel[None, None]).transpose(0, 1)


def torch_blur(xp, x, sigmas):
    down, across = xp.softmax(-0.5 * (xp.arange(-2, 3) / sigmas[:, None]) ** 2, 1)
    return torch_filter(xp, x, down[:, None] * across, (2, 2, 2, 2))


CASES = [
    Case(
        "fft, cut and padded",
        lambda xp, x: (xp.fft.fft(x, 4), xp.fft.ifft(x, 4, 0, "ortho")),
        [complex_noise((3, 6))],
    ),
    Case("rfft", lambda xp, x: xp.fft.rfft(x), [(2, 6)]),
    Case("irfft", lambda xp, x: (xp.fft.irfft(x), xp.fft.hfft(x, 3, 0)), [complex_noise((3, 4))]),
    resized((7, 3), "bilinear", "bilinear"),
    resized((3, 9), "bilinear", "bilinear", align_corners=True),
    resized((9, 3), "nearest", "nearest-exact"),
    Case(
        "affine_warp",
        lambda xp, x, fill: xp.image.affine_warp(x, MATRIX, fill=fill),
        [(4, 5, 3), (3,)],
        torch=lambda xp, x, fill: in_planes(torch_warp)(xp, x - fill, MATRIX.tolist()) + fill,
    ),
    Case(
        "affine_warp by nearest",
        lambda xp, x: xp.image.affine_warp(x, MATRIX + 0.003, method="nearest", mode="edge"),
        [(4, 5, 2)],
        torch=lambda xp, x: in_planes(torch_warp)(
            xp, x, (MATRIX + 0.003).tolist(), "nearest", "border"
        ),
    ),
    Case(
        "crop_and_resize",
        lambda xp, x: xp.image.crop_and_resize(x, BOXES, (3, 2)),
        [(4, 5, 3)],
        torch=lambda xp, x: torch_crops(xp, x, BOXES.tolist()),
    ),
    warp_matrix(MATRIX + 0.003, "constant", "zeros"),
    warp_matrix(MATRIX * 2.013, "reflect", "reflection"),
    warp_matrix(np.vstack([MATRIX, np.float32([0.03, -0.02, 0.91])]), "edge", "border"),
    Case(
        "the boxes of crop_and_resize",
        lambda xp, x, boxes: xp.image.crop_and_resize(x, boxes, (3, 2)),
        [(4, 5, 3), BOXES],
        torch=torch_crops,
        order=1,
    ),
    Case(
        "filter2d",
        lambda xp, x, kernel: xp.image.filter2d(x, kernel),
        [(4, 5, 3), (3, 2)],
        torch=in_planes(torch_filter),
    ),
    Case(
        "gaussian_blur",
        lambda xp, x, sigmas: xp.image.gaussian_blur(x, sigmas, radius=2),
        [(4, 5, 3), np.float32([0.8, 1.5])],
        torch=in_planes(torch_blur),
    ),
]
