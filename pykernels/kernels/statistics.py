"""Means and deviations."""

from ..dtypes import Shape
from ..graph.node import Node
from ..primitives.reduction import Reducer
from ..primitives.statistics import half_difference, moment
from .build import lowers
from .elementwise import define_binary
from .reduction.reduce import reduce_in_passes

_HALF_DIFFERENCE = "opaque(opaque(0.5 * a) - 0.5 * b)"
define_binary(half_difference, float=_HALF_DIFFERENCE, complex=_HALF_DIFFERENCE)


@lowers(moment)
def _moment(x: Node, count: Node, *, reducer: Reducer, axes: Shape) -> Node:
    return reduce_in_passes(x, reducer, axes, count.shape, count)
