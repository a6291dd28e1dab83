"""Launches a program that is written for one item over a stack of them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..dtypes import Shape
from ..glsl.program import ProgramSpec
from ..graph.node import Node
from ..primitives.custom import for_examples
from ..primitives.views import narrow, reshape
from .build import launch_all


def launch_over(
    stack: Shape, spec: ProgramSpec, inputs: Sequence[Node], uniforms: Mapping[str, Any] = {}
) -> list[Node]:
    """The axes of `stack` lead each input and each result."""
    if not stack:
        return launch_all(spec, inputs, uniforms)
    whole = for_examples(spec, math.prod(stack), tuple(x.shape[len(stack) :] for x in inputs))
    rows = (narrow(x, 1, 0, math.prod(spec.shape)) for x in launch_all(whole, inputs, uniforms))
    return [reshape(each, shape=(*stack, *spec.shape)) for each in rows]
