"""Images: (height, width), (height, width, channels) or (batch, height, width, channels)."""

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
