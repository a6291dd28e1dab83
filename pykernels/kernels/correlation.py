"""Sliding dot products of two vectors, in any real dtype."""

import math

from ..dtypes import DType
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..glsl.types import TEXEL_TYPE
from ..graph.node import Node
from ..primitives.correlation import correlate
from ..primitives.views import narrow
from .build import lowers, specialize
from .partial_sums import add_parts, count_parts, locate_part, steps_per_term
from .stacks import launch_over
from .tiling import single_layer
from .windows import loop

_TEXELS_WORTH_A_PART = 64


class CorrelationProgram(Program):
    """Four outputs and four taps at a time, which together need seven elements of the signal."""

    variable_names = ("Signal", "Taps")
    uniforms = {"before": "int"}
    packed_inputs = True
    packed_output = True

    def __init__(self, parts: int, texels: int, dtype: DType) -> None:
        self.output_shape = (parts, 4 * texels)
        self.input_dtypes = dict.fromkeys(self.variable_names, dtype)
        self.output_dtype = dtype
        vector = TEXEL_TYPE[dtype]
        product = (
            "mix(vec4(0.0), values * tap, exists)"
            if dtype.kind == "f"
            else f"values * tap * {vector}(exists)"
        )
        products = function(
            f"{vector} products({vector} values, {vector} tap, int source, int tapNumber)",
            f"""
            uvec4 size = uvec4(tapNumber < TapsSize ? SignalSize : 0);
            bvec4 exists = lessThan(uvec4(source + tapNumber + ivec4(0, 1, 2, 3)), size);
            return {product};
            """,
        )
        step = f"""
            int number = 4 * texel;
            {vector} taps = getTapsTexel(texel), high = getSignalRun(source + number + 4);
            {vector} four = products(low, taps.xxxx, source, number);
            four += products({vector}(low.yzw, high.x), taps.yyyy, source, number + 1);
            four += products({vector}(low.zw, high.xy), taps.zzzz, source, number + 2);
            four += products({vector}(low.w, high.xyz), taps.wwww, source, number + 3);
            sum += four;
            low = high;
        """
        main = lines(
            """
            int part = getOutputIndex();
            int source = splitOff(part, outShape[1]) - before;
            int texels = (TapsSize + 3) >> 2;
            """,
            locate_part("texels", "outShape[0]"),
            f"""
            first = max(first, max(-source - 3, 0) >> 2);
            last = min(last, max(SignalSize - source + 3, 0) >> 2);
            {vector} sum = {vector}(0), low = getSignalRun(source + 4 * first);
            """,
            loop("texel", "first", "last", step),
            "setOutput(sum);",
        )
        self.user_code = f"{products}\n\n{function('void main()', main)}"


@lowers(correlate)
def _correlate(signal: Node, taps: Node, *, before: int, size: int) -> Node:
    texels, stack, count = -(-size // 4), signal.shape[:-1], taps.shape[-1]
    parts = count_parts(texels * math.prod(stack), -(-count // 4), _TEXELS_WORTH_A_PART)
    program = specialize(CorrelationProgram, parts, texels, signal.dtype)
    program = program._replace(steps_per_element=count / parts * steps_per_term(signal.dtype))
    inputs = [single_layer(signal), single_layer(taps)]
    (sums,) = launch_over(stack, program, inputs, {"before": before})
    return narrow(add_parts(sums, axis=len(stack)), len(stack), 0, size)
