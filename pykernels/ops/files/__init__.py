"""Arrays in files."""

from .loading import load, loadtxt
from .saving import save, save_safetensors, savez

__all__ = ["load", "loadtxt", "save", "save_safetensors", "savez"]
