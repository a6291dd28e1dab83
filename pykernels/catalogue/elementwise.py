"""Element-wise kernels."""

from collections.abc import Callable

from ..kernels import binary
from ..ops import nn
from ..ops.array import Array
from ..ops.elementwise import arithmetic, maths
from ..ops.promotion import promote
from .registry import builtin

_UNARY: dict[str, Callable[[Array], Array]] = {
    "Abs": arithmetic.absolute,
    "Elu": nn.elu,
    "Exp": maths.exp,
    "Identity": Array.copy,
    "Log": maths.log,
    "Neg": arithmetic.negative,
    "Relu": nn.relu,
    "Relu6": nn.relu6,
    "Sqrt": maths.sqrt,
    "Tanh": maths.tanh,
}
_BINARY: dict[str, Callable[[Array, Array], Array]] = {
    "Add": arithmetic.add,
    "Maximum": arithmetic.maximum,
    "Minimum": arithmetic.minimum,
    "Multiply": arithmetic.multiply,
    "Pow": arithmetic.power,
    "RealDiv": arithmetic.divide,
    "SquaredDifference": lambda a, b: Array(binary.squared_difference(*promote(a, b))),
    "Sub": arithmetic.subtract,
}


def _register_unary(name: str, function: Callable[[Array], Array]) -> None:
    builtin(name)(lambda x: function(x))


def _register_binary(name: str, function: Callable[[Array, Array], Array]) -> None:
    builtin(name)(lambda a, b: function(a, b))


for _name, _unary in _UNARY.items():
    _register_unary(_name, _unary)
for _name, _binary in _BINARY.items():
    _register_binary(_name, _binary)


@builtin("Cast")
def cast(x: Array, *, dtype: str) -> Array:
    return x.astype(dtype)


@builtin("ClipByValue")
def clip_by_value(x: Array, *, clip_value_min: float, clip_value_max: float) -> Array:
    if clip_value_min > clip_value_max:
        raise ValueError(
            f"ClipByValue: clipValueMin {clip_value_min} is above clipValueMax {clip_value_max}"
        )
    return arithmetic.clip(x, clip_value_min, clip_value_max).astype(x.dtype)
