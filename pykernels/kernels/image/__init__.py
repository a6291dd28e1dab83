"""Kernels on images of shape (batch, height, width, channels)."""

from . import filter, pixels, resize, warp  # noqa: F401 (they lower the primitives)
