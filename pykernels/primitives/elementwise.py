"""What element-wise primitives share: broadcasting, and the dtypes that they take."""

import functools
from collections.abc import Callable

from ..dtypes import BOOL, COMPLEX, FLOAT32, FLOATS, SIGNED, UNSIGNED, DType, Scalar, Shape
from ..graph.node import CONSTANT, Node
from ..symbols.sizes import is_always
from .batching import Call
from .core import Primitive, Rule, apply, constant, define_gradient, family_of
from .strides import broadcast_shapes
from .views import broadcast

KINDS = {
    "number": (*FLOATS, *SIGNED, *UNSIGNED),
    "integer": (*SIGNED, *UNSIGNED),
    "float": FLOATS,
    "int": SIGNED,
    "uint": UNSIGNED,
    "bool": (BOOL,),
    "complex": COMPLEX,
}

ZERO = (None, None)  # the gradient of a step function


class Elementwise(Primitive):
    """An operation on operands that broadcast together. Call it with nodes and Python scalars.

    The last node's dtype must be of one of the `KINDS` that `takes` lists. The result has that
    dtype too, unless `result` is one, or a function of it. `gradient` is
    `rule(dy, y, *operands)`, or a tuple with one rule, or None, for each operand.
    """

    def __init__(
        self,
        family: str,
        name: str,
        takes: str = "float",
        *,
        result: DType | Callable[[DType], DType] | None = None,
        gradient: Rule | tuple[Rule | None, ...] = (),
    ) -> None:
        super().__init__(name, family)
        self.batching = _of_every_example
        self.results = {
            dtype: result(dtype) if callable(result) else dtype if result is None else result
            for kind in takes.split()
            for dtype in KINDS[kind]
        }
        if gradient:
            define_gradient(self, *(gradient if isinstance(gradient, tuple) else (gradient,)))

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
            elif operand.shape is not shape and not is_always(operand.shape, shape):
                shape, needs_fitting = broadcast_shapes(self.name, shape, operand.shape), True
        if (result := self.results.get(dtype)) is None:
            supported = ", ".join(map(str, self.results))
            raise TypeError(f"{self.name} does not support {dtype}; it takes {supported}")
        if needs_fitting:
            operands = tuple([_fitted(operand, shape, dtype) for operand in operands])
        return apply(self, operands, shape, result)  # type: ignore[arg-type]


def family(module: str) -> Callable[..., Elementwise]:
    """The maker of a module's element-wise primitives."""
    return functools.partial(Elementwise, family_of(module))


def _fitted(operand: Node | Scalar, shape: Shape, dtype: DType) -> Node:
    """A constant is the same at any index, so it needs no broadcast."""
    if not isinstance(operand, Node):
        return constant(operand, (), dtype)
    is_fit = operand.operation is CONSTANT or is_always(operand.shape, shape)
    return operand if is_fit else broadcast(operand, shape=shape)


def _of_every_example(call: Call, *operands: Node) -> Node:
    shape = (call.size, *call.node.shape)
    return call.again(*(_fitted(operand, shape, operand.dtype) for operand in operands))
