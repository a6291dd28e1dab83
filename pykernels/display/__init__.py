"""Pictures, animation and controls, on any page."""

from .animation import Frame, animate
from .controls import menu, slider, toggle
from .offers import offer_download
from .photos import picture
from .showing import show
from .stages import connect
from .stages.base import Pointer

__all__ = [
    "Frame",
    "Pointer",
    "animate",
    "connect",
    "menu",
    "offer_download",
    "picture",
    "show",
    "slider",
    "toggle",
]
