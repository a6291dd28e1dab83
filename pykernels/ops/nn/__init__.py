"""Neural-network operations. Images are (batch, height, width, channels)."""

from ...lazy import names_from_stub

__getattr__, __dir__ = names_from_stub(__name__, __file__)
