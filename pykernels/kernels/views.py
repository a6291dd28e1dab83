"""Views: each is a reshape, which needs no code, or a strided read."""

from ..dtypes import Shape
from ..glsl.group import RESHAPE
from ..glsl.strided import broadcast_spec, view_spec
from ..graph.node import Node
from ..primitives import views
from . import assign  # noqa: F401 (it lowers a write through a view)
from .build import emit, lowers
from .pad import Padding, shifted_input
from .varying import starts_texel


@lowers(views.reshape)
def _reshape(x: Node, *, shape: Shape) -> Node:
    return emit(RESHAPE, x.inputs if x.operation is RESHAPE else (x,), shape, x.dtype)


@lowers(views.broadcast)
def _broadcast(x: Node, *, shape: Shape) -> Node:
    return emit(broadcast_spec(x.shape, shape), (x,), shape, x.dtype)


@lowers(views.strided_read)
def _strided_read(x: Node, *, shape: Shape, strides: Shape, offset: int) -> Node:
    padding = getattr(x.operation, "origin", None)
    if type(padding) is Padding and (shifted := shifted_input(x, padding, shape, strides, offset)):
        return shifted
    return emit(view_spec(shape, strides, starts_texel(offset)), (x,), shape, x.dtype, (offset,))
