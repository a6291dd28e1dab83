"""Matrix and tensor products."""

from .matrices import matmul

__all__ = ["matmul"]
