"""The only conversions that need no constructor: from a 32-bit type to its 64-bit one."""

import struct

from . import folding, tree
from .tree import Expression
from .types import DOUBLE, FLOAT, INT, INT64, UINT, UINT64, Type, vector

_WIDER: dict[Type | None, Type] = {FLOAT: DOUBLE, INT: INT64, UINT: UINT64}


def wider(type: Type) -> Type:
    """The type itself if it has no wider one."""
    is_narrow = type.scalar in _WIDER and not type.is_matrix
    return vector(_WIDER[type.scalar], type.size) if is_narrow else type


def widened(node: Expression) -> Expression:
    type = wider(node.type)
    if type is node.type:
        return node
    made = tree.Construct(type, [node])
    made.value = _exact(node) if type.scalar is DOUBLE else node.value
    return made


def _exact(node: Expression) -> tree.Value | None:
    """A float constant as it is written, so that 0.1 beside a double is the double 0.1."""
    match node:
        case tree.Literal():
            return (float(node.text.rstrip("fF")),)
        case tree.Unary() if value := _exact(node.operand):
            return folding.unary(node.operator, value, wider(node.type))
        case tree.Binary() if not node.traits and node.type is FLOAT:
            left, right = widened(node.left), widened(node.right)
            return folding.binary(node.operator, left, right, DOUBLE)
        case tree.Call() if node.signature.name == "uintBitsToFloat" and not node.value:
            bits = node.arguments[0].value
            return bits and struct.unpack(f"{len(bits)}f", struct.pack(f"{len(bits)}I", *bits))
    return node.value
