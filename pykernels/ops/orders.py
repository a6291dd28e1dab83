"""NumPy's `order`. Memory is always in C order, so a Fortran array is a transposed view."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .array import Array


def laid_out(operation: str, x: "Array", order: str | None) -> "Array":
    """`x` if it lies in that order, or else a copy that does. Any layout suits "A" and "K"."""
    if order not in ("C", "F", "A", "K", None):
        raise ValueError(f"{operation}: the order is 'C', 'F', 'A' or 'K', not {order!r}")
    if order == "F" and x.ndim:
        turned = laid_out(operation, transpose := x.T, "C")
        return x if turned is transpose else turned.T
    return x._relaid(x if x._geometry.is_contiguous else x.copy()) if order == "C" else x


def is_fortran(operation: str, order: str | None) -> bool:
    """For an order in which elements are counted."""
    if order not in ("C", "F", None):
        reason = ", which depends on how NumPy lays out its memory" * (order in ("A", "K"))
        raise ValueError(f"{operation}: the order is 'C' or 'F', not {order!r}{reason}")
    return order == "F"
