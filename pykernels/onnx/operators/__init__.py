"""ONNX's operators, one module for each family, written with the public API."""

# ruff: noqa: F401 (importing a family registers it)

from . import (
    activations,
    attention,
    control,
    creation,
    elementwise,
    indexing,
    normalization,
    products,
    quantization,
    recurrent,
    reductions,
    resizing,
    sampling,
    shapes,
    windows,
)
from .registry import OPERATORS, Operator

__all__ = ["OPERATORS", "Operator"]
