"""The parts of `numpy.lib` that programs reach by their full path."""

from . import stride_tricks

__all__ = ["stride_tricks"]
