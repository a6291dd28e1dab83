"""Matrix products."""

from . import product  # noqa: F401 (it lowers the primitive)
