"""The gradient of local response normalization."""

from ..dtypes import Shape
from ..glsl.program import Program
from ..graph.build import launch, specialize
from ..graph.node import Node
from ..graph.primitive import define_gradient, primitive
from .binary import add, divide, multiply, power, subtract
from .lrn import lrn
from .unary import square


class SumNearbyChannels(Program):
    """Channels are the last axis, so a window is a run of flat indices."""

    variable_names = ("X",)
    uniforms = {"channels": "int", "radius": "int"}
    packed_inputs = True
    packed_output = True
    user_code = """
        void main() {
          int index = getOutputIndex(), pixel = index;
          ivec4 below = (splitOff(pixel, channels) + ivec4(0, 1, 2, 3)) % channels;
          ivec4 above = channels - 1 - below;
          vec4 sum = getXTexel(index >> 2);
          for (int step = 1; step <= radius; step++) {
            sum += mix(vec4(0.0), getXRun(index - step), greaterThanEqual(below, ivec4(step)));
            sum += mix(vec4(0.0), getXRun(index + step), greaterThanEqual(above, ivec4(step)));
          }
          setOutput(sum);
        }
    """

    def __init__(self, shape: Shape, radius: int) -> None:
        self.output_shape = shape
        self.reads_per_element = 4 * radius + 1


@primitive
def sum_nearby_channels(x: Node, *, radius: int) -> Node:
    """The sum of the channels up to `radius` away. It is its own transpose."""
    radius = min(radius, max(x.shape[-1] - 1, 0))
    program = specialize(SumNearbyChannels, x.shape, radius)
    return launch(program, [x], {"channels": x.shape[-1], "radius": radius})


def lrn_gradient(
    x: Node, y: Node, dy: Node, *, radius: int, bias: float, alpha: float, beta: float
) -> Node:
    """The gradient for `x`, given its normalization `y` and the gradient for that."""
    norm = add(multiply(sum_nearby_channels(square(x), radius=radius), alpha), bias)
    through_norms = sum_nearby_channels(divide(multiply(dy, y), norm), radius=radius)
    direct = multiply(dy, power(norm, -beta))
    return subtract(direct, multiply(multiply(x, through_norms), 2 * alpha * beta))


define_gradient(
    sum_nearby_channels, lambda dy, y, x, radius: sum_nearby_channels(dy, radius=radius)
)
define_gradient(lrn, lambda dy, y, x, **attrs: lrn_gradient(x, y, dy, **attrs))
