"""Arrays in files."""

from ...lazy import names_from_stub

__getattr__, __dir__ = names_from_stub(__name__, __file__)
