"""Kernels on images and boxes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..dtypes import FLOAT32, INT32
from ..images import at_layout_size, paint
from ..ops import image as imaging
from ..ops.array import Array
from ..ops.checks import check_choice
from ..ops.image.arguments import check_image, to_size
from ..ops.image.geometry import Alignment, project, resample, resample_gradient
from ..ops.image.pixels import encode
from .registry import builtin, check_rank

_FILL_MODES = {
    "constant": "constant",
    "nearest": "edge",
    "reflect": "symmetric",
    "wrap": "tensorflow wrap",
}


def _alignment(kernel: str, align_corners: bool, half_pixel_centers: bool) -> Alignment:
    if align_corners and half_pixel_centers:
        raise ValueError(f"{kernel}: alignCorners and halfPixelCenters cannot both be true")
    return "corners" if align_corners else "edges" if half_pixel_centers else "origin"


def _register_resize(name: str, method: str) -> None:
    @builtin(name)
    def forward(
        images: Array,
        *,
        size: Sequence[int],
        align_corners: bool = False,
        half_pixel_centers: bool = False,
    ) -> Array:
        check_rank(name, "images", images, 4)
        alignment = _alignment(name, align_corners, half_pixel_centers)
        return resample(name, images, size, method, alignment)

    @builtin(grad := f"{name}Grad")
    def backward(
        images: Array,
        dy: Array,
        *,
        size: Sequence[int] | None = None,
        align_corners: bool = False,
        half_pixel_centers: bool = False,
    ) -> Array:
        check_rank(grad, "images", images, 4)
        check_image(grad, images)
        batch, height, width, channels = images.shape
        expected = (batch, *to_size(grad, dy.shape[1:3] if size is None else size), channels)
        if dy.shape != expected:
            raise ValueError(f"{grad}: dy must have the shape {expected}, not {dy.shape}")
        alignment = _alignment(grad, align_corners, half_pixel_centers)
        return resample_gradient(dy, (height, width), method, alignment)


_register_resize("ResizeBilinear", "bilinear")
_register_resize("ResizeNearestNeighbor", "nearest")


@builtin("CropAndResize")
def crop_and_resize(
    image: Array,
    boxes: Array,
    box_ind: Array,
    *,
    crop_size: Sequence[int],
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
) -> Array:
    check_rank("CropAndResize", "image", image, 4)
    x, fill = image.astype(FLOAT32), extrapolation_value
    return imaging.crop_and_resize(x, boxes, crop_size, method, box_indices=box_ind, fill=fill)


@builtin("FlipLeftRight")
def flip_left_right(image: Array) -> Array:
    check_rank("FlipLeftRight", "image", image, 4)
    return image[:, :, ::-1]


@builtin("RotateWithOffset")
def rotate_with_offset(
    image: Array,
    *,
    radians: float,
    fill_value: float | Sequence[float] = 0,
    center: float | Sequence[float] = 0.5,
) -> Array:
    check_rank("RotateWithOffset", "image", image, 4)
    _, height, width, channels = image.shape
    across, down = center if isinstance(center, Sequence) else (center, center)
    x, y, cos, sin = across * width, down * height, math.cos(radians), math.sin(radians)
    matrix = [[cos, -sin, x - x * cos + y * sin], [sin, cos, y - x * sin - y * cos]]
    if isinstance(fill_value, Sequence):
        fill_value = [*fill_value, 255][:channels]  # an RGB colour is opaque
    return imaging.affine_warp(image, matrix, method="nearest", fill=fill_value)


@builtin("Transform")
def transform(
    image: Array,
    transforms: Array,
    *,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    fill_value: float = 0.0,
    output_shape: Sequence[int] | None = None,
) -> Array:
    name = "Transform"
    check_rank(name, "image", image, 4)
    check_choice(name, "fillMode", fill_mode, list(_FILL_MODES))
    if transforms.shape not in ((1, 8), (len(image), 8)):
        raise ValueError(
            f"{name}: transforms must be (1, 8) or ({len(image)}, 8), not {transforms.shape}"
        )
    mode = _FILL_MODES[fill_mode]
    return project(name, image, transforms, output_shape, interpolation, mode, fill_value)


@builtin("FromPixels")
def from_pixels(pixels: Any, *, num_channels: int = 3) -> Array:
    return imaging.from_pixels(at_layout_size(pixels), num_channels).astype(INT32)


@builtin("Draw")
def draw(image: Array, *, canvas: Any, options: Mapping[str, Any] = {}) -> Array:
    """Reads back. The canvas gets a 2d context, which shows the same as any `contextType`."""
    alpha = (options.get("imageOptions") or {}).get("alpha")
    attributes = (options.get("contextOptions") or {}).get("contextAttributes")
    if alpha is not None and not 0 <= alpha <= 1:
        raise ValueError(f"Draw: alpha is 0 to 1, not {alpha}")
    paint(canvas, encode("Draw", image, 1.0 if alpha is None else alpha), attributes or {})
    return image
