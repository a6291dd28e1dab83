"""Images as a canvas holds them."""

from ...dtypes import UINT8, Shape
from ...glsl.movement import Movement
from ...glsl.source import lines
from ...graph.node import Node
from ...primitives.image import to_rgba
from ..build import lowers, move, specialize

_READ_LEVELS = {
    1: "vec4(vec3(gain * getXFlat(texel)), 255.0 * alpha)",
    3: "vec4(gain * getXRun(3 * texel).rgb, 255.0 * alpha)",
    4: "gain * getXTexel(texel)",
}


class ToRgba(Movement):
    name = "to_rgba"
    uniforms = {"gain": "float", "alpha": "float"}

    def __init__(self, shape: Shape) -> None:
        height, width, channels = shape
        self.output_shape = (height, width, 4)
        convert = f"""
            vec4 levels = {_READ_LEVELS[channels]};
            uvec4 bytes = uvec4(mix(clamp(levels, 0.0, 255.0), vec4(0.0), isnan(levels)) + 0.5);
        """
        self.code = lines("int texel = index >> 2;", convert, "return bytes[index & 3];")
        self.packed_code = lines(convert, "return bytes;")


@lowers(to_rgba)
def _to_rgba(x: Node, *, gain: float, alpha: float) -> Node:
    return move(specialize(ToRgba, x.shape), [x], {"gain": gain, "alpha": alpha}, UINT8)
