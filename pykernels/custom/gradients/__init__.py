"""Gradients of Python kernels.

A translation becomes a `Flow`, which `modes` differentiates and `writing` turns back into GLSL.
"""

from .recording import with_derivatives

__all__ = ["with_derivatives"]
