"""Arrays in files."""

from .loading import frombuffer, fromfile, fromstring, genfromtxt, load, loadtxt
from .saving import save, save_safetensors, savez, savez_compressed

__all__ = [
    "frombuffer",
    "fromfile",
    "fromstring",
    "genfromtxt",
    "load",
    "loadtxt",
    "save",
    "save_safetensors",
    "savez",
    "savez_compressed",
]
