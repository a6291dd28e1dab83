"""ONNX's operators, one module for each family, written with the public API."""

# ruff: noqa: F401 (importing a family registers it)

from . import (
    activations,
    attention,
    control,
    creation,
    elementwise,
    fused,
    fused_attention,
    indexing,
    noise,
    normalization,
    products,
    quantization,
    quantized_layers,
    recurrent,
    reductions,
    regions,
    resizing,
    sampling,
    sequences,
    shapes,
    signals,
    windows,
)
from .registry import OPERATORS, Operator

__all__ = ["OPERATORS", "Operator"]
