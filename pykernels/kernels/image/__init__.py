"""Kernels on images of shape (batch, height, width, channels)."""
