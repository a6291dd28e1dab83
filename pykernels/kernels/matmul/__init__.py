"""Matrix products."""

from .product import matmul

__all__ = ["matmul"]
