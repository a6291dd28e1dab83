"""Matrix products."""

from .product import adjoint, matmul

__all__ = ["adjoint", "matmul"]
