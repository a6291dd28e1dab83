"""Runs ONNX models: `pk.onnx.load(path)(**inputs)`."""

from .graph import TensorInfo, UnsupportedModelError
from .loading import load, load_url, operator_names
from .model import Model

__all__ = ["Model", "TensorInfo", "UnsupportedModelError", "load", "load_url", "operator_names"]
