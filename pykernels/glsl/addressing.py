"""GLSL that finds an element: coordinates to a flat index, and a flat index to a texel's lane."""

from collections.abc import Sequence

from ..dtypes import COMPLEX64, COMPLEX128, DType
from .types import TEXEL_TYPE, lanes_in_code


def unravel(index: str, shape: str, rank: int, prefix: str = "c") -> str:
    """Statements that declare the coordinates c0, c1, ... of a flat index."""
    if rank == 0:
        return ""
    statements = [f"int {prefix}0 = {index};"]
    for axis in range(rank - 1, 0, -1):
        statements.append(f"int {prefix}{axis} = splitOff({prefix}0, {shape}[{axis}]);")
    return "\n".join(statements)


def ravel(coordinates: Sequence[str], shape: str) -> str:
    """An expression for the flat index of coordinates."""
    index = coordinates[0] if coordinates else "0"
    for axis in range(1, len(coordinates)):
        outer = index if axis == 1 else f"({index})"
        index = f"{outer} * {shape}[{axis}] + {coordinates[axis]}"
    return index


def read_four(name: str, index: str, is_aligned: bool) -> str:
    """An expression for the four elements of an input from `index` on."""
    return f"get{name}Texel(({index}) >> 2)" if is_aligned else f"get{name}Run({index})"


def pick_lane(texel_reader: str, dtype: DType) -> str:
    """The body of a function that returns element `index`. Selects beat a dynamic subscript."""
    if dtype == COMPLEX128:
        return f"return {texel_reader}(index);"
    if dtype == COMPLEX64:
        return f"""
            vec4 lanes = {texel_reader}(index >> 1);
            return (index & 1) == 0 ? lanes.xy : lanes.zw;
        """
    texel_type = TEXEL_TYPE[dtype]
    return f"""
        {texel_type} lanes = {texel_reader}(index >> 2);
        {texel_type[:-1]}2 pair = (index & 2) == 0 ? lanes.xy : lanes.zw;
        return (index & 1) == 0 ? pair.x : pair.y;
    """


def join_run(texel_reader: str, dtype: DType) -> str:
    """The body of a function that returns the four elements from `index` on."""
    vector = TEXEL_TYPE[dtype]
    return f"""
        {vector} low = {texel_reader}(index >> 2);
        {vector} high = {texel_reader}((index + 3) >> 2);
        bool skipTwo = (index & 2) != 0;
        low = skipTwo ? {vector}(low.zw, high.xy) : low;
        high.x = skipTwo ? high.z : high.x;
        return (index & 1) != 0 ? {vector}(low.yzw, high.x) : low;
    """


def gather_lanes(flat_reader: str, dtype: DType, index: str = "index") -> str:
    """An expression for a texel, from one call for each of its elements."""
    offsets = ("", " + 1", " + 2", " + 3")[: lanes_in_code(dtype)]
    calls = ", ".join(f"{flat_reader}({index}{offset})" for offset in offsets)
    return f"{TEXEL_TYPE[dtype]}({calls})"
