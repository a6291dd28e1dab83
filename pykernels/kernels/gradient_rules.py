"""Imports the rules that stand apart from their kernels, to avoid import cycles."""

# ruff: noqa: F401

from . import index_gradients, lrn_gradient, view_gradients
from .image import gradients as image_gradients
from .reduction import gradients as reduction_gradients
