"""Joining arrays along an axis."""

import itertools
import math

from ..dtypes import Shape
from ..glsl.movement import Movement
from ..glsl.source import lines
from ..graph.node import Node
from ..primitives.concat import concatenate
from ..symbols.sizes import is_multiple, largest
from .build import device_info, lowers, move, specialize

_MAX_INPUTS = 8


class Concat(Movement):
    """Each row of the output is one row of each input, side by side."""

    name = "concatenate"

    def __init__(self, axis: int, *shapes: Shape) -> None:
        outer, inner = shapes[0][:axis], shapes[0][axis + 1 :]
        self.output_shape = (*outer, sum(shape[axis] for shape in shapes), *inner)
        self.variable_names = [f"X{k}" for k in range(len(shapes))]
        widths = tuple(math.prod(shape[axis:]) for shape in shapes)
        self.shape_uniforms = {"widths": widths, "ends": tuple(itertools.accumulate(widths))}
        self._last = len(shapes) - 1
        self._has_rows = math.prod(outer) > 1

        self.code = self._choose("return getX{k}Flat({source});")
        if all(is_multiple(width, 4) for width in (widths if self._has_rows else widths[:-1])):
            self.packed_code = self._choose("return getX{k}Texel(({source}) >> 2);")
        elif max(map(largest, widths)) >= 8:  # narrower rows seldom hold a whole texel
            self.overlap = 2
            self.packed_code = lines(
                self._choose("if (column + 4 <= ends[{k}]) return getX{k}Run({source});"),
                "return fourElements(index);",
            )

    def _choose(self, statement: str) -> str:
        """Runs the statement for the input `k` that holds `index`, as its element `source`."""
        branches = []
        for k in range(self._last + 1):
            source = f"column - ends[{k - 1}]" if k else "column"
            if self._has_rows:
                source = f"row * widths[{k}] + {source}"
            test = f"if (column < ends[{k}]) " if k < self._last else ""
            branches.append(f"{test}{{\n  {statement.format(k=k, source=source)}\n}}")
        split = f"int row = index;\nint column = splitOff(row, ends[{self._last}]);"
        return lines(split if self._has_rows else "int column = index;", " else ".join(branches))


@lowers(concatenate)
def _concatenate(*parts: Node, axis: int) -> Node:
    """Many are joined as a tree, which takes n log n work."""
    level = [part for part in parts if part.shape[axis]] or [parts[0]]
    most = min(_MAX_INPUTS, device_info().max_samplers)
    while len(level) > 1:
        groups = [level[k : k + most] for k in range(0, len(level), most)]
        level = [
            move(specialize(Concat, axis, *[part.shape for part in group]), group)
            if len(group) > 1
            else group[0]
            for group in groups
        ]
    return level[0]
