"""Resizing, cropping and warping.

The method "bilinear" gives floats, and "nearest" keeps the dtype.
"""

import numpy as np

from ...dtypes import INT32, Shape
from ...graph.node import Node
from ...primitives import image as imaging
from ...primitives.image import Alignment as Alignment
from ...primitives.views import reshape
from ..array import Array, ArrayLike
from ..checks import ShapeLike, check_choice, to_ints
from ..conversion import asarray, to_inexact, to_node
from ..manipulation.indices import as_given, to_places
from .arguments import (
    EDGE_MODES,
    as_result,
    float_for,
    for_method,
    from_batch,
    height_axis,
    to_batch,
    to_fill,
    to_parameters,
    to_size,
)


def resize(
    image: ArrayLike, size: ShapeLike, method: str = "bilinear", *, align_corners: bool = False
) -> Array:
    """Resample to `size`, which is (height, width), by "bilinear" or "nearest".

    The outer edges of the two images coincide (the half-pixel convention), or with
    `align_corners`, the centres of their corner pixels. Shrinking does not smooth first.
    """
    return resample("resize", image, size, method, "corners" if align_corners else "edges")


def resample(
    operation: str, image: ArrayLike, size: ShapeLike, method: str, alignment: Alignment
) -> Array:
    x = to_node(image)
    images = for_method(operation, to_batch(operation, x), method)
    size = to_size(operation, size)
    return from_batch(imaging.resize(images, size=size, method=method, alignment=alignment), x)


def resample_gradient(dy: Array, size: Shape, method: str, alignment: Alignment) -> Array:
    """For a batch of images that had this size."""
    node = to_inexact(dy)._node
    return Array(imaging.resize_gradient(node, size=size, method=method, alignment=alignment))


def crop(image: ArrayLike, top: int, left: int, height: int, width: int) -> Array:
    """A view of a rectangle, which must lie within the image."""
    x = asarray(image)
    axis = height_axis("crop", x.shape)
    top, left, height, width = to_ints((top, left, height, width))
    rows, columns = x.shape[axis : axis + 2]
    if not (0 <= top <= top + height <= rows and 0 <= left <= left + width <= columns):
        raise ValueError(
            f"crop: {height} by {width} pixels from row {top} and column {left} do not lie within "
            f"an image of {rows} by {columns}"
        )
    return x[(slice(None),) * axis + (slice(top, top + height), slice(left, left + width))]


def crop_and_resize(
    image: ArrayLike,
    boxes: ArrayLike,
    size: ShapeLike,
    method: str = "bilinear",
    *,
    box_indices: ArrayLike | None = None,
    fill: ArrayLike = 0,
) -> Array:
    """Resample each box to `size`. The result's first axis counts the boxes.

    A box is (top, left, bottom, right), where 0 and 1 are the centres of the first and last
    pixels; samples beyond them take `fill`. For a batch, `box_indices` names each box's image.
    The boxes take the image's precision.
    """
    name, x = "crop_and_resize", to_node(image)
    images = for_method(name, to_batch(name, x), method)
    corners = to_node(boxes, float_for(x))
    if corners.ndim != 2 or corners.shape[1] != 4:
        raise ValueError(f"{name}: boxes must have the shape (count, 4), not {corners.shape}")
    indices = _to_box_indices(box_indices, corners.shape[0], images.shape[0])
    colour = to_fill(name, fill, images.shape[3], images.dtype)
    size = to_size(name, size)
    crops = imaging.crop_and_resize(images, corners, indices, colour, size=size, method=method)
    return as_result(reshape(crops, shape=crops.shape[:3]) if x.ndim == 2 else crops, x)


def affine_warp(
    image: ArrayLike,
    matrix: ArrayLike,
    size: ShapeLike | None = None,
    method: str = "bilinear",
    *,
    mode: str = "constant",
    fill: ArrayLike = 0,
) -> Array:
    """Output pixel (x, y) samples the image at `matrix @ (x, y, 1)`, where x is the column.

    `matrix` is 2 by 3, or 3 by 3 for a perspective; a batch may have one for each image. `mode`
    extends the image as in `pad`: "constant" (with `fill`), "edge", "reflect", "symmetric" or
    "wrap". The matrix takes the image's precision, so a float64 one widens nothing.
    """
    name, x = "affine_warp", to_node(image)
    images = for_method(name, to_batch(name, x), method)
    matrices = to_parameters(matrix, float_for(x))
    check_choice(name, "mode", mode, EDGE_MODES)
    batch, rows = matrices.shape[:-2], matrices.shape[-2:]
    if rows not in ((2, 3), (3, 3)) or batch not in ((), (1,), images.shape[:1]):
        raise ValueError(
            f"{name}: the matrix is 2 by 3 or 3 by 3, alone or one for each of the "
            f"{images.shape[0]} images, but its shape is {matrices.shape}"
        )
    matrices = reshape(matrices, shape=(*(batch or (1,)), 3 * rows[0]))
    return from_batch(_warp(name, images, matrices, size, method, mode, fill), x)


def project(
    operation: str,
    images: Array,
    matrices: Array,
    size: ShapeLike | None,
    method: str,
    mode: str,
    fill: ArrayLike,
) -> Array:
    """`affine_warp` of a batch, by rows of eight numbers: 3 by 3 matrices whose last is 1."""
    x = for_method(operation, to_batch(operation, images._node), method)
    result = _warp(operation, x, to_node(matrices, float_for(x)), size, method, mode, fill)
    return as_result(result, images._node)


def _warp(
    operation: str,
    images: Node,
    matrices: Node,
    size: ShapeLike | None,
    method: str,
    mode: str,
    fill: ArrayLike,
) -> Node:
    colour = to_fill(operation, fill, images.shape[3], images.dtype)
    size = images.shape[1:3] if size is None else to_size(operation, size)
    return imaging.warp(images, matrices, colour, size=size, method=method, mode=mode)


def _to_box_indices(given: ArrayLike | None, boxes: int, images: int) -> Node:
    if given is None and images != 1:
        raise ValueError(f"crop_and_resize: a batch of {images} images needs box_indices")
    indices = as_given(np.zeros(boxes, INT32) if given is None else given)
    if indices.size and indices.dtype.kind not in "iu":
        raise TypeError(f"crop_and_resize: box_indices must be integers, not {indices.dtype}")
    if indices.shape != (boxes,):
        raise ValueError(
            f"crop_and_resize: {boxes} boxes need as many box_indices, not shape {indices.shape}"
        )
    message = f"crop_and_resize: there is no image {{}} in a batch of {images}"
    return to_places(indices, -images, images - 1, IndexError, message)
