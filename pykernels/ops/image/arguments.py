"""Checks on the arguments that image functions share."""

from ...dtypes import FLOAT16, FLOAT32, DType, Shape, real_part
from ...graph.node import Node
from ...primitives.image import MAX_SIDE
from ...primitives.sequences import MAX_LITERAL_SIZE, literal
from ...primitives.unary import cast
from ...primitives.views import broadcast, reshape
from ..array import Array, ArrayLike
from ..checks import ShapeLike, check_choice, to_ints
from ..conversion import host_data, to_node
from ..precision import inexact_dtype, working_dtype

METHODS = ("bilinear", "nearest")
EDGE_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")


def height_axis(operation: str, shape: Shape) -> int:
    if len(shape) not in (2, 3, 4):
        raise ValueError(
            f"{operation}: an image is (height, width), (height, width, channels) or (batch, "
            f"height, width, channels), but the shape is {shape}"
        )
    return int(len(shape) == 4)


def check_image(operation: str, image: Node | Array) -> None:
    axis = height_axis(operation, image.shape)
    if image.dtype.kind == "c":
        raise TypeError(f"{operation} takes real images, not {image.dtype}")
    if not all(0 < side <= MAX_SIDE for side in image.shape[axis : axis + 2]):
        raise ValueError(
            f"{operation}: an image's height and width are 1 to {MAX_SIDE:,}, but the shape is "
            f"{image.shape}"
        )


def to_batch(operation: str, image: Node) -> Node:
    """The image as (batch, height, width, channels)."""
    check_image(operation, image)
    return image if image.ndim == 4 else reshape(image, shape=(1, *image.shape, 1)[:4])


def from_batch(result: Node, image: Node) -> Array:
    """The result without the axes that `to_batch` added to this image."""
    if image.ndim < 4:
        result = reshape(result, shape=result.shape[1 : image.ndim + 1])
    return as_result(result, image)


def as_result(result: Node, image: Node) -> Array:
    return Array(cast(result, FLOAT16) if image.dtype is FLOAT16 else result)


def float_for(image: Node) -> DType:
    """The dtype in which its pixels are blended, and places in it are worked out."""
    return working_dtype(real_part(inexact_dtype(image.dtype)))


def for_method(operation: str, images: Node, method: str) -> Node:
    """Blending needs floats, while the nearest pixel keeps its dtype."""
    check_choice(operation, "method", method, METHODS)
    return cast(images, working_dtype(images.dtype) if method == "nearest" else float_for(images))


def to_size(operation: str, size: ShapeLike) -> Shape:
    sides = to_ints(size)
    if len(sides) != 2 or not all(0 < side <= MAX_SIDE for side in sides):
        raise ValueError(
            f"{operation}: the size is (height, width), each 1 to {MAX_SIDE:,}, not {size}"
        )
    return sides


def to_parameters(value: ArrayLike, dtype: DType) -> Node:
    """Numbers that every pixel reads. A few floats from the host need no upload and no fetches."""
    if dtype is not FLOAT32 or isinstance(value, Array | int | float):
        return to_node(value, dtype)
    data = host_data(value, FLOAT32)
    return (
        literal(numbers=tuple(data.ravel().tolist()), shape=data.shape)
        if 1 < data.size <= MAX_LITERAL_SIZE
        else to_node(data)
    )


def to_fill(operation: str, fill: ArrayLike, channels: int, dtype: DType) -> Node:
    """One value for each channel."""
    node = to_parameters(fill, dtype)
    if node.shape not in ((), (channels,)):
        raise ValueError(
            f"{operation}: fill is a number, or one for each of the {channels} channels, but its "
            f"shape is {node.shape}"
        )
    return broadcast(node, shape=(channels,))
