"""A convolution as a product of its windows and its filters, where the windows are never stored."""

import math

from ...dtypes import Shape
from ...glsl.addressing import ravel
from ...glsl.source import function, lines
from ...graph.node import Node
from ...primitives.windows import Slides, count_taps
from ..build import launch, specialize
from ..partial_sums import add_parts
from ..windows import is_inside, pixel_reached
from .matmul import Blocking, BlockProduct, divide_work


class TiledConvolution(BlockProduct):
    """A row is a window, and the inner axis runs over each tap's channels, padded to texels."""

    uniforms = {"depth": "int", "share": "int"}

    def __init__(self, shape: Shape, blocking: Blocking, slides: Slides) -> None:
        rank, axes = len(slides), list(enumerate(slides))[::-1]
        channels = f"AShape[{rank + 1}]"
        quad = function(
            "vec4 quadOfWindow(int image, int tap, int channel, bool exists)",
            *(
                f"int at{a} = splitOff(image, {s.windows}) * {s.stride} - ({s.before})"
                f" + splitOff(tap, {s.window}) * {s.dilation};"
                for a, s in axes
            ),
            f"int source = ({ravel(pixel_reached(rank), 'AShape')}) * {channels} + channel;",
            f"bvec4 isInside = bvec4(exists && {is_inside(range(rank), 'AShape')});",
            "return mix(vec4(0.0), getATexel(source >> 2), isInside);",
        )
        windows = (f"quadOfWindow(first + {i}, tap, channel, k < end)" for i in range(4))
        weights = (
            f"mix(vec4(0.0), getBTexel(source + {i} * pitch), bvec4({i} < left))" for i in range(4)
        )
        locate = f"int tap = k, channel = splitOff(tap, {channels});"
        of_a = lines(locate, f"return transpose(mat4({', '.join(windows)}));")
        of_b = lines(
            locate,
            f"int pitch = outShape[3] >> 2, left = k < end ? BShape[{rank}] - channel : 0;",
            f"int source = (tap * BShape[{rank}] + channel) * pitch + (first >> 2);",
            f"return mat4({', '.join(weights)});",
        )
        patches = (
            function(f"mat4 patchOf{name}(int first, int k, int end)", body)
            for name, body in (("A", of_a), ("B", of_b))
        )
        super().__init__(shape, blocking, "\n\n".join([quad, *patches]))


def convolve_in_blocks(x: Node, filters: Node, slides: Slides) -> Node:
    """Both have their last axis padded to whole texels, and so has the result, of any shape."""
    rows = x.shape[0] * math.prod(slide.windows for slide in slides)
    depth, columns = count_taps(slides) * x.shape[-1], filters.shape[-1]
    blocking, parts, share = divide_work(1, rows, depth, columns)
    program = specialize(TiledConvolution, (parts, 1, rows, columns), blocking, slides)
    return add_parts(launch(program, [x, filters], {"depth": depth, "share": share}), axis=0)
