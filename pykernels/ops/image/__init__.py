"""Images: (height, width), (height, width, channels) or (batch, height, width, channels).

The image alone decides a result's dtype: floats keep theirs, and other images blend to the default
float. A matrix, boxes, a kernel or a fill is converted to suit it, so none widens a float32 image.
"""

from .filters import filter2d, gaussian_blur
from .geometry import affine_warp, crop, crop_and_resize, resize
from .pixels import from_pixels, to_pixels

__all__ = [
    "affine_warp",
    "crop",
    "crop_and_resize",
    "filter2d",
    "from_pixels",
    "gaussian_blur",
    "resize",
    "to_pixels",
]
