"""Matrix products."""

from .product import adjoint, conjugated, matmul

__all__ = ["adjoint", "conjugated", "matmul"]
