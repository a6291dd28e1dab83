"""GLSL that finds an element: coordinates to a flat index, and a flat index to a texture's lane."""

from collections.abc import Sequence

from ..dtypes import BOOL, COMPLEX64, FLOAT32, INT32, UINT8, UINT32, DType
from ..webgl.draws import PASS_UNIFORM
from ..webgl.layout import Layout
from .source import lines
from .types import TEXEL_TYPE

OUTPUT_WIDTH = "pk_width"  # the uniform that a fitted output needs

# Every texture holds raw bits, so that moving data never changes a NaN or a large integer.
_FROM_BITS = {
    BOOL: "bvec4({})",
    UINT8: "{}",
    INT32: "ivec4({})",
    UINT32: "{}",
    FLOAT32: "uintBitsToFloat({})",
    COMPLEX64: "uintBitsToFloat({})",
}


def to_bits(value: str, dtype: DType) -> str:
    return f"floatBitsToUint({value})" if dtype.kind in "fc" else f"uvec4({value})"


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


def sampler_type(layout: Layout) -> str:
    return "usampler2D" if layout.layers == 1 else "usampler2DArray"


def fetch_texel(sampler: str, layout: Layout, layer_texels: str, dtype: DType) -> str:
    """The body of a function that returns texel number `texel`.

    A fitted layout needs an int named as the sampler with `Width` added.
    """
    position = f"texel & {layout.width - 1}, texel >> {layout.width.bit_length() - 1}"
    if layout.is_fitted:
        find, place = f"int column = splitOff(texel, {sampler}Width);", "ivec2(column, texel)"
    elif layout.layers == 1:
        find, place = "", f"ivec2({position})"
    else:
        find = f"int layer = texel;\ntexel = splitOff(layer, {layer_texels});"
        place = f"ivec3({position}, layer)"
    return lines(find, f"return {_FROM_BITS[dtype].format(f'texelFetch({sampler}, {place}, 0)')};")


def sample_under_fragment(sampler: str, texture_size: str, dtype: DType) -> str:
    """An expression for the texel at this fragment's own position, which needs no address."""
    return _FROM_BITS[dtype].format(f"texture({sampler}, gl_FragCoord.xy / vec2({texture_size}))")


def pick_lane(texel_reader: str, dtype: DType) -> str:
    """The body of a function that returns element `index`. Selects beat a dynamic subscript."""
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
    offsets = ("", " + 1") if dtype == COMPLEX64 else ("", " + 1", " + 2", " + 3")
    calls = ", ".join(f"{flat_reader}({index}{offset})" for offset in offsets)
    return f"{TEXEL_TYPE[dtype]}({calls})"


def fragment_texel(layout: Layout, layer_texels: str, tiles: int) -> str:
    """An expression for the number of the texel that this fragment writes."""
    width = OUTPUT_WIDTH if layout.is_fitted else layout.width
    texel = f"int(gl_FragCoord.y) * {width} + int(gl_FragCoord.x)"
    return f"{PASS_UNIFORM} * {layer_texels} + {texel}" if layout.layers > tiles else texel
