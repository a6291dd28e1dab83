"""Kernels by name, with TensorFlow.js's inputs, attributes and results.

Importing a family's module registers its kernels.
"""

from . import elementwise, movement, normalization  # noqa: F401
