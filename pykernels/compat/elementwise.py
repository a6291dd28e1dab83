"""Element-wise kernels."""

import functools
from collections.abc import Callable

from ..dtypes import INT32, INTEGER_RANGES
from ..ops import elementwise, nn
from ..ops.array import Array
from ..ops.elementwise import unlisted
from ..ops.reduction.ignoring_nan import replace_nan
from .narrowing import alike
from .registry import builtin

_UNARY: dict[str, Callable[[Array], Array]] = {
    "Abs": elementwise.absolute,
    "Acos": elementwise.arccos,
    "Acosh": elementwise.arccosh,
    "Asin": elementwise.arcsin,
    "Asinh": elementwise.arcsinh,
    "Atan": elementwise.arctan,
    "Atanh": elementwise.arctanh,
    "Ceil": elementwise.ceil,
    "ComplexAbs": elementwise.absolute,
    "Cos": elementwise.cos,
    "Cosh": elementwise.cosh,
    "Elu": nn.elu,
    "Erf": elementwise.erf,
    "Exp": elementwise.exp,
    "Expm1": elementwise.expm1,
    "Floor": elementwise.floor,
    "Identity": Array.copy,
    "IsFinite": elementwise.isfinite,
    "IsInf": elementwise.isinf,
    "IsNan": elementwise.isnan,
    "Log": elementwise.log,
    "Log1p": elementwise.log1p,
    "LogicalNot": elementwise.logical_not,
    "Neg": elementwise.negative,
    "Reciprocal": lambda x: 1.0 / x,
    "Relu": lambda x: x if x.dtype == bool else nn.relu(x),
    "Relu6": lambda x: x if x.dtype == bool else nn.relu6(x),
    "Round": elementwise.round,
    "Rsqrt": unlisted.rsqrt,
    "Selu": nn.selu,
    "Sigmoid": nn.sigmoid,
    "Sign": lambda x: elementwise.sign(replace_nan(x, 0)),
    "Sin": elementwise.sin,
    "Sinh": elementwise.sinh,
    "Softplus": nn.softplus,
    "Sqrt": elementwise.sqrt,
    "Square": elementwise.square,
    "Tan": elementwise.tan,
    "Tanh": elementwise.tanh,
}
_BINARY: dict[str, Callable[[Array, Array], Array]] = {
    "Add": elementwise.add,
    "Atan2": elementwise.arctan2,
    "BitwiseAnd": elementwise.bitwise_and,
    "Equal": elementwise.equal,
    "FloorDiv": lambda a, b: elementwise.floor_divide(a, b).astype(INT32),
    "Greater": elementwise.greater,
    "GreaterEqual": elementwise.greater_equal,
    "Less": elementwise.less,
    "LessEqual": elementwise.less_equal,
    "LogicalAnd": elementwise.logical_and,
    "LogicalOr": elementwise.logical_or,
    "Maximum": elementwise.maximum,
    "Minimum": elementwise.minimum,
    "Mod": elementwise.remainder,
    "Multiply": elementwise.multiply,
    "NotEqual": elementwise.not_equal,
    "Pow": unlisted.whole_power,
    "RealDiv": elementwise.divide,
    "SquaredDifference": unlisted.squared_difference,
    "Sub": elementwise.subtract,
}


def _register_unary(name: str, function: Callable[[Array], Array]) -> None:
    builtin(name)(lambda x: function(x))


def _register_binary(name: str, function: Callable[[Array, Array], Array]) -> None:
    builtin(name)(lambda a, b: function(a, b) if a.dtype is b.dtype else function(*alike(a, b)))


for _name, _unary in _UNARY.items():
    _register_unary(_name, _unary)
for _name, _binary in _BINARY.items():
    _register_binary(_name, _binary)

builtin("Complex")(unlisted.make_complex)
builtin("Real")(lambda input: elementwise.real(input))
builtin("Imag")(lambda input: elementwise.imag(input))
builtin("Prelu")(lambda x, alpha: nn.prelu(x, alpha))
builtin("Select")(lambda condition, t, e: elementwise.where(condition, t, e))


@builtin("AddN")
def add_n(*tensors: Array) -> Array:
    if len(shapes := {x.shape for x in tensors}) != 1:
        raise ValueError(f"AddN needs one or more inputs of one shape, not {sorted(shapes)}")
    return functools.reduce(elementwise.add, alike(*tensors))


@builtin("Cast")
def cast(x: Array, *, dtype: str) -> Array:
    return (x.real if x.dtype.kind == "c" and dtype != "complex64" else x).astype(dtype)


@builtin("ClipByValue")
def clip_by_value(x: Array, *, clip_value_min: float, clip_value_max: float) -> Array:
    if clip_value_min > clip_value_max:
        raise ValueError(
            f"ClipByValue: clipValueMin {clip_value_min} is above clipValueMax {clip_value_max}"
        )
    low, high = clip_value_min, clip_value_max
    if limits := INTEGER_RANGES.get(x.dtype):  # so that no integer is compared with a float
        low, high = (int(min(max(end, limits[0]), limits[-1])) for end in (low, high))
    return elementwise.clip(x, low, high).astype(x.dtype)


@builtin("EluGrad")
def elu_grad(dy: Array, y: Array) -> Array:
    return dy * (elementwise.minimum(y, 0) + 1)


@builtin("LeakyRelu")
def leaky_relu(x: Array, *, alpha: float = 0.2) -> Array:
    return nn.leaky_relu(x, alpha)


@builtin("Step")
def step(x: Array, *, alpha: float = 0.0) -> Array:
    return unlisted.step(x, alpha).astype(x.dtype)
