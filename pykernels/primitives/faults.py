"""Ties a check to the values that depend on it."""

from ..dtypes import UINT32
from ..graph.faults import Check
from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .core import Result, define_gradient, primitive
from .elementwise import family
from .stand_ins import EXAMPLE
from .unary import beneath_widening

# Where the condition holds, a code that keeps the value's bits; elsewhere zero.
fault_code = family(__name__)("fault code", "number", result=UINT32)
CODE_MASK = 0x80000001  # the bits that this turns to zero are no value that anyone would miss


@primitive()
def checked(x: Node) -> Result:
    """The same value as a node of its own, which costs nothing."""
    return x.shape, x.dtype


def depending_on(checks: frozenset[Check], x: Node) -> Node:
    """The same value, whose reads raise if any of these checks fails."""
    if checks <= x.checks:
        return x
    result = layer = checked(x)
    while layer.operation is EXAMPLE:  # later operations take the whole
        layer.checks, (layer,) = x.checks | checks, layer.inputs
    layer.checks = beneath_widening(layer).checks = x.checks | checks
    return result


define_gradient(checked, lambda dy, y, x: depending_on(y.checks, dy))
define_batching(along_new_axis, checked)
