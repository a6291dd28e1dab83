from .filters import filter2d as filter2d
from .filters import gaussian_blur as gaussian_blur
from .geometry import affine_warp as affine_warp
from .geometry import crop as crop
from .geometry import crop_and_resize as crop_and_resize
from .geometry import resize as resize
from .pixels import from_pixels as from_pixels
from .pixels import to_pixels as to_pixels
