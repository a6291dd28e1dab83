"""The forms of kernels that leave out their first input, and write their changes over it."""

from ..backends.layout import Layout
from ..dtypes import DType, Shape
from ..flags import Settings
from ..glsl.group import Operation
from ..glsl.movement import MovementSpec
from ..glsl.program import ProgramSpec
from .assign import DrawnInPlace, Placement
from .build import specialize
from .tuned.writing import write_through_view


def in_place_form(
    operation: Operation, dtype: DType, settings: Settings, layout: Layout
) -> tuple[Operation, Shape] | None:
    """That form, if there is one, and any numbers that it takes after the kernel's first."""
    if isinstance(operation, ProgramSpec):
        return (operation.in_place, ()) if operation.in_place else None
    if not (
        isinstance(operation, MovementSpec) and isinstance(view := operation.origin, Placement)
    ):
        return None
    is_packed = settings.WEBGL_PACK_ARRAY_OPERATIONS and dtype.itemsize <= 4
    if layout.width and is_packed and view.is_whole_texels:
        return specialize(DrawnInPlace, operation.shape, view), ()
    if not layout.width and layout.layers == 1 and dtype.itemsize == 4:
        return write_through_view(operation.shape, view.sizes, view.strides, dtype)
    return None
