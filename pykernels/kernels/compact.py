"""Unpacks compact weights, inside whatever reads them."""

from ..dtypes import FLOAT16, FLOAT32, Shape
from ..glsl.group import RESHAPE
from ..glsl.movement import Movement
from ..glsl.source import lines
from ..graph.node import Node
from ..primitives.compact import DEQUANTIZE, WIDEN, around
from ..primitives.strides import broadcast_strides, contiguous_strides
from .build import lowers, move, specialize


class Widen(Movement):
    name = "widen"
    cost = 2

    def __init__(self, shape: Shape, is_float16: bool) -> None:
        self.output_shape = shape
        value = "{1}" if is_float16 else "uintBitsToFloat({0}({1}) << 16)"
        self.code = f"return {value.format('uint', 'getXFlat(index)')};"
        self.packed_code = f"return {value.format('uvec4', 'getXTexel(texel)')};"


@lowers(WIDEN)
def _widen(halves: Node) -> Node:
    return move(specialize(Widen, halves.shape, halves.dtype is FLOAT16), [halves], dtype=FLOAT32)


class Dequantize(Movement):
    name = "dequantize"
    variable_names = ("Codes", "Scales", "Zeros")

    def __init__(self, shape: Shape, groups: Shape, axis: int, block: int, bits: int) -> None:
        self.output_shape = shape
        (outer, length, inner), own = around(shape, axis), around(groups, axis)
        whole = outer, -(-length // block), inner
        strides = broadcast_strides(own, contiguous_strides(own), whole)
        self.shape_uniforms = {"count": length, "inner": inner, "strides": strides}
        locate = lines(
            "int outer = index;",
            "int group = splitOff(outer, inner) * strides[2];" if inner > 1 else "int group = 0;",
            f"group += int(uint(splitOff(outer, count)) / {block}u) * strides[1];",
            "group += outer * strides[0];",
        )
        one, four = "getCodesFlat(index)", "getCodesTexel(texel)"
        if bits == 4:
            one = "int(getCodesFlat(index >> 1)) >> 4 * (index & 1) & 15"
            four = "((texel & 1) == 0 ? bytes.xxyy : bytes.zzww) >> ivec4(0, 4, 0, 4) & 15"
        value = "return ({0}({1}) - {0}(getZeros{2})) * {0}(getScales{2});".format
        self.code = lines(locate, value("float", one, "Flat(group)"))
        if inner % 4 == 0:
            step = strides[2]
        elif inner == 1 and length % 4 == 0 and (block == 1 or block % 4 == 0):
            step = strides[1] * (block == 1)
        else:
            return
        self.packed_code = lines(
            locate,
            "ivec4 bytes = ivec4(getCodesTexel(texel >> 1));" * (bits == 4),
            value("vec4", four, "Texel(group >> 2)" if step else "Flat(group)"),
        )


@lowers(DEQUANTIZE)
def _dequantize(
    codes: Node, scales: Node, zeros: Node, *, shape: Shape, axis: int, block: int, bits: int
) -> Node:
    program = specialize(Dequantize, shape, scales.shape, axis, block, bits)
    return move(program, [codes, scales, zeros], dtype=FLOAT32)


def is_unpacking(x: Node) -> bool:
    """Whether a lowered node is compact weights, or a view of them."""
    while x.operation is RESHAPE or getattr(x.operation, "is_view", False):
        x = x.inputs[0]
    return getattr(x.operation, "name", None) in (Widen.name, Dequantize.name)
