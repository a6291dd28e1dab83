"""Resizing, and its gradient. Positions are exact fractions, so no pixel is chosen by rounding."""

import math

from ...dtypes import FLOAT32, Shape
from ...glsl.program import Program
from ...glsl.source import function, lines
from ...graph.node import Node
from ...primitives.image import Alignment, resize, resize_gradient
from ..build import launch, lowers, move, specialize
from .sampling import Placement, Sampling


def _position(source: int, target: int, method: str, alignment: Alignment) -> Shape:
    """Output pixel i lies at (i * pace + start) / unit; for `nearest`, half a pixel further."""
    is_nearest = method == "nearest"
    if alignment == "origin":
        return source, 0, target
    if alignment == "edges":
        return 2 * source, source if is_nearest else source - target, 2 * target
    return 2 * (source - 1), (target - 1) * is_nearest, 2 * max(target - 1, 1)


def _locate(place: str, size: str, ints: str, floats: str) -> str:
    """Statements that declare `low`, `high` and `weight`. The integer products may wrap."""
    return f"""
        {floats} inverse = 1.0 / {floats}(unit);
        {ints} low = {ints}(({floats}({place}) * {floats}(pace) + {floats}(start)) * inverse);
        {ints} rest = {place} * pace + start - low * unit;
        {ints} correction = (rest >> 31) - ((unit - 1 - rest) >> 31);
        low += correction;
        {floats} weight = {floats}(rest - correction * unit) * inverse;
        {ints} high = min(low + 1, {size} - 1);
        low = max(low, 0);
    """


class Resize(Sampling):
    def __init__(self, shape: Shape, size: Shape, method: str, alignment: Alignment) -> None:
        code = lines("int image = batch;", _locate("ivec2(x, y)", "inSize", "ivec2", "vec2"))
        super().__init__(Placement("resize", method, code), shape, (shape[0], *size))
        axes = [_position(shape[1 + k], size[k], method, alignment) for k in (1, 0)]
        pace, start, unit = zip(*axes, strict=True)
        self.shape_uniforms = {**self.shape_uniforms, "pace": pace, "start": start, "unit": unit}


class ResizeGradient(Program):
    """Along one axis, each input pixel gathers from the output pixels that it went into."""

    variable_names = ("Dy",)
    uniforms = dict.fromkeys(("pace", "start", "unit", "sources", "targets", "columns"), "int")
    reads_per_element = 4

    def __init__(self, shape: Shape, method: str, is_packed: bool) -> None:
        self.output_shape = shape
        self.packed_output = is_packed
        value, read = ("vec4", "Texel(index >> 2)") if is_packed else ("float", "Flat(index)")
        share = "float(low == source)"
        if method == "bilinear":
            share = "low == high ? float(low == source)\n"
            share += "    : low == source ? 1.0 - weight : high == source ? weight : 0.0"
        self.user_code = lines(
            function(
                "float shareOf(int source, int target)",
                _locate("target", "sources", "int", "float"),
                f"return {share};",
            ),
            f"""
            void main() {{
              int outer = getOutputIndex();
              int column = splitOff(outer, columns);
              int source = splitOff(outer, sources);
              vec2 reach = vec2(source - {int(method == "bilinear")}, source + 1);
              vec2 span = (reach * float(unit) - float(start)) / float(max(pace, 1));
              int first = max(int(span.x), 0), last = min(int(span.y), targets - 1);
              last = source == sources - 1 ? targets - 1 : last;
              {value} total = {value}(0);
              for (int target = first; target <= last; target++) {{
                float share = shareOf(source, target);
                int index = (outer * targets + target) * columns + column;
                total += share > 0.0 ? share * getDy{read} : {value}(0);
              }}
              setOutput(total);
            }}
            """,
        )


@lowers(resize)
def _resize(x: Node, *, size: Shape, method: str, alignment: Alignment) -> Node:
    return move(specialize(Resize, x.shape, size, method, alignment), [x])


@lowers(resize_gradient)
def _resize_gradient(dy: Node, *, size: Shape, method: str, alignment: Alignment) -> Node:
    for axis, sources in enumerate(size, 1):
        targets, columns = dy.shape[axis], math.prod(dy.shape[axis + 1 :])
        pace, start, unit = _position(sources, targets, method, alignment)
        shape = (*dy.shape[:axis], sources, *dy.shape[axis + 1 :])
        uniforms = {"pace": pace, "start": start, "unit": unit, "columns": columns}
        is_packed = columns % 4 == 0 and dy.dtype is FLOAT32
        program = specialize(ResizeGradient, shape, method, is_packed)
        dy = launch(program, [dy], uniforms | {"sources": sources, "targets": targets})
    return dy
