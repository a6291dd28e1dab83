"""The GLSL of checks."""

from ..glsl.group import RESHAPE
from ..graph.node import Node
from ..primitives.faults import CODE_MASK, checked, fault_code
from .build import emit, lowers
from .elementwise import BINARY_FLAG, define

_CODE = f"return isBad ? max({{}}(x) ^ {CODE_MASK:#x}u, 1u) : 0u;"
define(
    fault_code,
    "isBad x",
    BINARY_FLAG,
    integer=_CODE.format("uint"),
    float=_CODE.format("floatBitsToUint"),
)


@lowers(checked)
def _checked(x: Node) -> Node:
    return emit(RESHAPE, (x,), x.shape, x.dtype)
