"""The values of B-splines between their knots, in any rank."""

from ..dtypes import INT32, Shape
from ..graph.node import Node
from .batching import Call, define_batching
from .binary import add, multiply, subtract
from .comparison import equal
from .core import Result, constant, define_gradient_by_position, primitive
from .reduction import SUM, reduce
from .scatter import add_along
from .sequences import diagonals, integer_sequence
from .strides import with_size
from .unary import cast
from .views import move_axis, narrow, reshape


@primitive()
def spline_values(
    coefficients: Node, corners: Node, *fractions: Node, orders: Shape, strides: Shape
) -> Result:
    """From (outer, rows, inner) to (outer, places, inner). The rows are a flattened grid.

    Each place blends the rows from its int32 corner on: `order + 1` of them along each of the
    grid's axes, a stride apart. Its fraction along each is from 0 to 1. Corners and fractions
    have the shape (places,).
    """
    return with_size(coefficients.shape, 1, corners.size), coefficients.dtype


def _weights_along(fractions: Node, order: int) -> Node:
    """(places, taps), as the splines of the rows of an identity."""
    identity = cast(equal(diagonals(shape=(1, order + 1, order + 1)), 0), fractions.dtype)
    first = constant(0, fractions.shape, INT32)
    return spline_values(identity, first, fractions, orders=(order,), strides=(1,))


def _gradient(
    position: int,
    dy: Node,
    y: Node,
    x: Node,
    corners: Node,
    *fractions: Node,
    orders: Shape,
    strides: Shape,
) -> Node | None:
    (outer, rows, inner), places = x.shape, corners.size
    if position == 0:
        parts, targets = dy, corners
        for fraction, order, stride in zip(fractions, orders, strides, strict=True):
            weights = reshape(_weights_along(fraction, order), shape=(places, 1, order + 1, 1))
            taps = targets.size // places
            parts = multiply(reshape(parts, shape=(outer, places, taps, 1, inner)), weights)
            steps = integer_sequence(size=order + 1, step=stride)
            targets = add(reshape(targets, shape=(targets.size, 1)), steps)
        return add_along(reshape(parts, shape=(outer, targets.size, inner)), targets, 1, rows)
    # A spline's slope is that of one order less, through the differences of its coefficients.
    axis = position - 2
    if not orders[axis]:
        return None
    kept = rows - strides[axis]
    differences = subtract(narrow(x, 1, strides[axis], kept), narrow(x, 1, 0, kept))
    lower = with_size(orders, axis, orders[axis] - 1)
    slopes = spline_values(differences, corners, *fractions, orders=lower, strides=strides)
    return reduce(multiply(slopes, dy), reducer=SUM, axes=(0, 2))


define_gradient_by_position(spline_values, _gradient)


def _values_of_each(call: Call, x: Node, *places: Node, orders: Shape, strides: Shape) -> Node:
    """Where the places differ, the examples' grids are joined into one."""
    if not any(call.mapped[1:]):
        return spline_values(*call.folded(x), *places, orders=orders, strides=strides)
    (outer, rows, inner), count = x.shape[-3:], call.node.shape[1]
    corners, *fractions = call.stacked(*places, first=1)
    if call.mapped[0]:
        x = reshape(move_axis(x, 0, 1), shape=(outer, call.size * rows, inner))
        corners = add(corners, call.numbers(rows, 1))
    lines = (reshape(each, shape=(each.size,)) for each in (corners, *fractions))
    values = spline_values(x, *lines, orders=orders, strides=strides)
    return move_axis(reshape(values, shape=(outer, call.size, count, inner)), 1, 0)


define_batching(_values_of_each, spline_values)
