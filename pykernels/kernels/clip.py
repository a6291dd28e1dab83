"""Clipping to a range."""

from ..graph.node import Node
from .binary import bitwise_and
from .comparison import equal, not_equal, select
from .elementwise import Elementwise, keeping_nan


def _to_x(dy: Node, y: Node, x: Node, low: Node, high: Node) -> Node:
    return select(equal(y, x), dy, 0)


def _to_low(dy: Node, y: Node, x: Node, low: Node, high: Node) -> Node:
    return select(bitwise_and(not_equal(y, x), not_equal(y, high)), dy, 0)


def _to_high(dy: Node, y: Node, x: Node, low: Node, high: Node) -> Node:
    return select(bitwise_and(not_equal(y, x), equal(y, high)), dy, 0)


class Clip(Elementwise):
    """The bounds are operands, so scalar bounds are uniforms and new ones compile nothing."""

    parameters = ("x", "low", "high")
    pack_flag = "WEBGL_PACK_CLIP"

    def __init__(self) -> None:
        # GLSL's clamp may drop a NaN, and is undefined when low is above high.
        super().__init__(
            "clip",
            cost=2,
            gradient=(_to_x, _to_low, _to_high),
            float=keeping_nan("min(max(x, low), high)", "x", "low", "high"),
            integer="min(max(x, low), high)",
            bool="return (x || low) && high;",
        )


clip = Clip()
