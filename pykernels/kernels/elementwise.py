"""How an element-wise operation is defined: one snippet for each kind of dtype."""

import functools
from typing import Any

from ..dtypes import BOOL, COMPLEX64, FLOAT32, INT32, UINT8, UINT32, DType, Scalar, Shape
from ..glsl.group import CONSTANT, Snippet
from ..graph import tape
from ..graph.build import constant, lazy
from ..graph.node import Node
from ..graph.primitive import Rule, apply, define_gradient
from .views import broadcast

_KINDS = {
    "number": (FLOAT32, INT32, UINT32, UINT8),
    "integer": (INT32, UINT32, UINT8),
    "float": (FLOAT32,),
    "int": (INT32,),
    "uint": (UINT32, UINT8),
    "bool": (BOOL,),
    "complex": (COMPLEX64,),
}

ZERO = (None, None)  # the gradient of a step function


class Elementwise:
    """An operation on operands that broadcast together. Call it with nodes and Python scalars.

    Snippets are given by kind: `float`, `int`, `uint`, `bool`, `complex`, or `integer` and
    `number` for several; a later one replaces an earlier. The last node's dtype chooses among
    them. A snippet is a scalar function's body, or an expression that also holds for vectors.
    The result has that dtype too, unless `result` gives one.

    `gradient` is `rule(dy, y, *operands)`, or a tuple with one rule, or None, for each operand.
    """

    parameters: tuple[str, ...]
    pack_flag: str

    def __init__(
        self,
        name: str,
        *,
        result: DType | None = None,
        cost: int = 1,
        gradient: Rule | tuple[Rule | None, ...] = (),
        **snippets: str,
    ) -> None:
        self.name = name
        self.result = result
        self.snippets = {
            dtype: Snippet(name, self.parameters, code, self.pack_flag, cost)
            for kind, code in snippets.items()
            for dtype in _KINDS[kind]
        }
        if gradient:
            rules = gradient if isinstance(gradient, tuple) else (gradient,)
            define_gradient(self._build, *(rule and _without_attributes(rule) for rule in rules))

    def __call__(self, *operands: Node | Scalar) -> Node:
        shape: Shape = ()
        dtype, needs_fitting = FLOAT32, False
        for operand in operands:
            if type(operand) is not Node:
                needs_fitting = True
                continue
            dtype = operand.dtype
            if not operand.shape:
                needs_fitting |= operand.operation is not CONSTANT
            elif not shape:
                shape = operand.shape
            elif operand.shape != shape:
                shape, needs_fitting = broadcast_shapes(self.name, shape, operand.shape), True
        inputs: Any = operands
        if needs_fitting:
            inputs = tuple([_fitted(operand, shape, dtype) for operand in operands])
        if not tape.active:
            return self._build(*inputs, shape=shape, dtype=dtype)
        result: Node = apply(self._build, inputs, {"shape": shape, "dtype": dtype})
        return result

    def _build(self, *inputs: Node, shape: Shape, dtype: DType) -> Node:
        snippet = self.snippets.get(dtype)
        if snippet is None:
            supported = ", ".join(map(str, self.snippets))
            raise TypeError(f"{self.name} does not support {dtype}; it takes {supported}")
        return lazy(snippet, inputs, shape, dtype if self.result is None else self.result)


def _fitted(operand: Node | Scalar, shape: Shape, dtype: DType) -> Node:
    """A constant is the same at any index, so it needs no broadcast."""
    if not isinstance(operand, Node):
        return constant(operand, (), dtype)
    is_fit = operand.shape == shape or operand.operation is CONSTANT
    return operand if is_fit else broadcast(operand, shape=shape)


def _without_attributes(rule: Rule) -> Rule:
    return lambda *nodes, shape, dtype: rule(*nodes)


def keeping_nan(expression: str, *operands: str) -> str:
    """Make a float expression NaN wherever an operand is; GLSL's min and max may drop it."""
    for operand in operands:
        expression = f"mix({expression}, {operand}, isnan({operand}))"
    return expression


@functools.lru_cache(maxsize=1024)
def broadcast_shapes(operation: str, *shapes: Shape) -> Shape:
    rank = max(map(len, shapes), default=0)
    padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]
    result = []
    for sizes in zip(*padded, strict=True):
        stretched = set(sizes) - {1}
        if len(stretched) > 1:
            raise ValueError(
                f"{operation}: shapes {' and '.join(map(str, shapes))} do not broadcast; counted "
                "from the last axis, sizes must be equal or 1"
            )
        result.append(stretched.pop() if stretched else 1)
    return tuple(result)
