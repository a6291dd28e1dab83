"""To and from the browser's own images."""

import operator
from typing import Any

from ...dtypes import FLOAT32
from ...images import paint, source_size, to_image_data, upright
from ...primitives.image import to_rgba
from ...primitives.unary import cast
from ...primitives.views import reshape
from ...schedule.transfers import from_image, read
from ..array import Array, ArrayLike
from ..conversion import to_node
from .arguments import to_batch


def from_pixels(source: Any, channels: int = 3) -> Array:
    """The first channels of a browser image's RGBA, as uint8 of (height, width, channels).

    `source` is an ImageBitmap, ImageData, VideoFrame, canvas, or image or video element. Its
    pixels go straight to the GPU, as they are now.
    """
    if operator.index(channels) not in (1, 2, 3, 4):
        raise ValueError(f"from_pixels: channels is 1 to 4, not {channels}")
    height, width = source_size(source)
    if not (height and width):
        raise ValueError("from_pixels: the source has no pixels: it is empty, closed or not loaded")
    return Array(from_image(upright(source), (height, width, operator.index(channels))))


def to_pixels(image: ArrayLike, canvas: Any = None) -> Any:
    """An ImageData of a grey, RGB or RGBA image, also put on `canvas` if given. This reads back.

    Floats and booleans span 0 to 1, and integers 0 to 255. Values beyond that are clipped.
    """
    image_data = encode("to_pixels", image)
    if canvas is not None:
        paint(canvas, image_data)
    return image_data


def encode(operation: str, image: ArrayLike, alpha: float = 1.0) -> Any:
    """An ImageData. `alpha` is the opacity of an image that has none of its own."""
    x = to_node(image)
    if x.ndim < 2 or x.shape[2:] not in ((), (1,), (3,), (4,)):
        raise ValueError(
            f"{operation}: the image is (height, width), with 1, 3 or 4 channels or no such axis, "
            f"but the shape is {x.shape}"
        )
    levels = cast(reshape(x, shape=to_batch(operation, x).shape[1:]), FLOAT32)
    gain = 1.0 if x.dtype.kind in "iu" else 255.0
    return to_image_data(read(to_rgba(levels, gain=gain, alpha=alpha)))
