"""Cyclic shifts."""

from ..dtypes import Shape
from ..glsl.addressing import ravel, unravel
from ..glsl.movement import Movement
from ..glsl.source import lines
from ..graph.node import Node
from ..primitives.roll import roll
from .build import emit, lowers, specialize


class Roll(Movement):
    """`sizes` groups the axes, and each group but perhaps the first is shifted as one axis."""

    name = "roll"
    is_view = True
    cost = 6

    def __init__(self, shape: Shape, sizes: Shape, shifted: int, is_aligned: bool) -> None:
        self.output_shape = shape
        self.shape_uniforms = {"sizes": sizes}
        last = len(sizes) - 1
        axes = range(len(sizes) - shifted, len(sizes))
        self.uniforms = {f"shift{axis}": "int" for axis in axes}
        locate = lines(
            unravel("index", "sizes", len(sizes)),
            *(f"int d{k} = c{k} - shift{k} + (c{k} < shift{k} ? sizes[{k}] : 0);" for k in axes),
            "int source = {};".format(
                ravel([f"d{k}" if k in axes else f"c{k}" for k in range(len(sizes))], "sizes")
            ),
        )
        self.code = lines(locate, "return getXFlat(source);")
        if is_aligned:
            self.packed_code = lines(locate, "return getXTexel(source >> 2);")
        elif sizes[-1] >= 8:
            self.overlap = 2
            self.packed_code = lines(
                locate,
                f"if (max(c{last}, d{last}) + 4 > sizes[{last}]) return fourElements(index);",
                "return getXRun(source);",
            )


@lowers(roll)
def _roll(x: Node, *, shifts: Shape) -> Node:
    sizes: list[int] = []
    steps: list[int] = []
    for size, shift in zip(x.shape, shifts, strict=True):
        if shift:
            sizes.append(size)
            steps.append(shift)
        elif sizes:
            sizes[-1] *= size
            if steps:
                steps[-1] *= size
        elif size != 1:
            sizes.append(size)
    is_aligned = sizes[-1] % 4 == 0 and steps[-1] % 4 == 0
    spec = specialize(Roll, x.shape, tuple(sizes), len(steps), is_aligned)
    return emit(spec, (x,), x.shape, x.dtype, tuple(steps))
