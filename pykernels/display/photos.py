"""pk.picture: the picture that the user chose, as an array."""

import operator
import warnings
from typing import Any

from ..backends.current import get_device, get_live_device
from ..ops.array import Array
from ..ops.image import from_pixels
from .landscape import landscape
from .stages import current_stage, refuse_under_jit


def picture(*, alpha: bool = False, max_side: int | None = None) -> Array:
    """The user's picture or the webcam's latest frame, as uint8 of shape (height, width, 3).

    It adds buttons for both to the page, and until one is used gives a generated landscape.
    `pykernels run --picture FILE` supplies it too. It is used as `slider` is.

    Args:
        alpha: Keep a fourth channel.
        max_side: Scale a larger picture down to this many pixels on its longer side.
    """
    refuse_under_jit("picture", "call it outside, and pass the array as an argument")
    if max_side is not None and operator.index(max_side) < 1:
        raise ValueError(f"picture: max_side must be at least 1, not {max_side}")
    channels = 4 if alpha else 3
    given = current_stage().picture()
    image, arrays = given.image, given.arrays
    key = (get_live_device(), channels, max_side)
    if (array := arrays.get(key)) is None:
        arrays.clear()  # one may be as large as 100 MB
        if image is None:
            array = landscape(max_side, channels)
        else:
            array = from_pixels(_scaled_down(image, max_side), channels)
        arrays[key] = array
    return array.copy()


def _scaled_down(image: Any, max_side: int | None) -> Any:
    import js

    longest = max(image.width, image.height)
    side = min(longest, max_side or longest)
    if side > (limit := get_device().info.max_texture_size):
        warnings.warn(f"the picture was scaled to this GPU's limit of {limit} pixels", stacklevel=3)
        side = limit
    if side == longest:
        return image
    size = [max(round(each * side / longest), 1) for each in (image.width, image.height)]
    pen = js.OffscreenCanvas.new(*size).getContext("2d")
    pen.imageSmoothingQuality = "high"
    pen.drawImage(image, 0, 0, *size)
    return pen.canvas
