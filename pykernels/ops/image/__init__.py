"""Images: (height, width), (height, width, channels) or (batch, height, width, channels).

The image alone decides a result's dtype: floats keep theirs, and other images blend to the default
float. A matrix, boxes, a kernel or a fill is converted to suit it, so none widens a float32 image.
"""

from ...lazy import names_from_stub

__getattr__, __dir__ = names_from_stub(__name__, __file__)
