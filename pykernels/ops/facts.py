"""What code that is written over `ops` may ask of the layers beneath."""

from ..backends.current import backend_name
from ..primitives.core import MAX_SIZE, check_size
from ..primitives.strides import broadcast_shapes, contiguous_strides
from ..primitives.unary import beneath_widening
from ..schedule.recording import is_tracing
from .array import Array

__all__ = [
    "MAX_SIZE",
    "backend_name",
    "broadcast_shapes",
    "check_size",
    "contiguous_strides",
    "is_pending",
    "is_tracing",
]


def is_pending(x: Array) -> bool:
    """Whether its value is still to be computed from others."""
    return bool(beneath_widening(x._node).inputs)
