"""Lays GLSL's loose uniforms out in one WGSL struct."""

from collections.abc import Iterable

from ..tree import Variable
from ..types import BOOL, UINT, Type, vector
from .names import UNIFORMS, safe_name, type_name


def _stored_item(type: Type) -> Type:
    """A buffer cannot hold a bool, and an array's items must be 16 bytes apart."""
    item = type.item
    if item.is_matrix:
        return item
    return vector(UINT if item.scalar is BOOL else item.scalar, 4 if type.is_array else item.size)


def read(variable: Variable, index: str | None = None) -> str:
    """A primary expression for a uniform, or for one item of a uniform array."""
    item, text = variable.type.item, f"{UNIFORMS}.{safe_name(variable.name)}"
    if index is not None:
        text += f"[{index}].{'xyz'[: item.size]}" if item.size < 4 else f"[{index}]"
    return f"{type_name(item)}({text})" if item.scalar is BOOL else text


def lay_out(variables: Iterable[Variable]) -> tuple[str, int, dict[str, tuple[int, ...]]]:
    """The declaration, its size in words, and the word that holds each scalar of each uniform."""
    members, offsets, end = [], {}, 0
    for variable in variables:
        type = variable.type
        item, stored = type.item, _stored_item(type)
        alignment = 4 if stored.rows == 3 else stored.rows
        count = type.length if type.is_array else 1
        boundary = 4 if item.is_matrix else alignment  # which an array of mat2 must be told
        start = -(-end // boundary) * boundary
        offsets[variable.name] = tuple(
            start + column * alignment + row
            for column in range(count * item.columns)
            for row in range(item.rows)
        )
        vectors = count * item.columns
        end = start + (stored.size if vectors == 1 else vectors * alignment)
        held = stored.array(count) if type.is_array else stored
        member = f"{safe_name(variable.name)}: {type_name(held)},"
        members.append(f"  @align(16) {member}" if item.is_matrix else f"  {member}")
    if not members:
        return "", 4, {}
    binding = f"@group(0) @binding(0) var<uniform> {UNIFORMS}: Uniforms__all;"
    return "\n".join(["struct Uniforms__all {", *members, "}", binding]), -(-end // 4) * 4, offsets
