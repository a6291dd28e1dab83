"""Element-wise operations on one array."""

from collections.abc import Sequence

from ..dtypes import BOOL, COMPLEX64, FLOAT32, INT32, UINT8, UINT32, DType
from ..glsl.program import Program
from ..glsl.source import function
from ..graph.node import Node
from .elementwise import Elementwise, keeping_nan


class UnaryOpProgram(Program):
    """Applies a GLSL snippet, such as `return x * x;`, to each element `x`, a float."""

    variable_names = ("A",)
    reads_per_element = 1

    def __init__(self, shape: Sequence[int], snippet: str) -> None:
        value = "vec4" if self.packed_output else "float"
        self.output_shape = shape
        self.user_code = "\n\n".join(
            [
                function(f"{value} unaryOperation({value} x)", snippet),
                function("void main()", "setOutput(unaryOperation(getAAtOutCoords()));"),
            ]
        )


class UnaryOpPackedProgram(UnaryOpProgram):
    """Applies a GLSL snippet to four elements at a time: `x` and the result are `vec4`s."""

    packed_inputs = True
    packed_output = True


class Unary(Elementwise):
    parameters = ("x",)
    pack_flag = "WEBGL_PACK_UNARY_OPERATIONS"


identity = Unary("identity", number="x", bool="x", complex="x")
negative = Unary("negative", number="-x", complex="-x")
absolute = Unary("abs", number="abs(x)", uint="x", bool="x")
complex_absolute = Unary("abs", complex="return safeHypot(x.x, x.y);", result=FLOAT32, cost=4)
square = Unary("square", number="x * x", complex="return complexMultiply(x, x);")
invert = Unary("invert", integer="~x", bool="return !x;")

sqrt = Unary("sqrt", float="return safeSqrt(x);", cost=4)
exp = Unary("exp", float="return safeExp(x);", cost=4)
log = Unary("log", float="return safeLog(x);", cost=4)
tanh = Unary("tanh", float="return safeTanh(x);", cost=8)
sin = Unary("sin", float="sin(x)", cost=8)
cos = Unary("cos", float="cos(x)", cost=8)
log10 = Unary("log10", float="return safeLog(x) * 0.4342944819;", cost=4)
floor = Unary("floor", float="floor(x)", integer="x", bool="x")
ceil = Unary("ceil", float="ceil(x)", integer="x", bool="x")
isnan = Unary("isnan", result=BOOL, float="isnan(x)", complex="return any(isnan(x));")
real = Unary("real", result=FLOAT32, complex="x.x")
imag = Unary("imag", result=FLOAT32, complex="x.y")

_RELU, _RELU6 = "max(x, T(0))", "clamp(x, T(0), T(6))"
relu = Unary("relu", integer=_RELU, float=keeping_nan(_RELU, "x"))
relu6 = Unary("relu6", integer=_RELU6, float=keeping_nan(_RELU6, "x"))
elu = Unary("elu", float="return x < 0.0 ? safeExpm1(x) : x;", cost=8)


def _cast_to(dtype: DType, **special: str) -> Unary:
    snippets = {"number": "T(x)", "bool": "T(x)", "complex": "T(x.x)"} | special
    return Unary(f"to {dtype}", result=dtype, cost=1, **snippets)


_CASTS = {
    FLOAT32: _cast_to(FLOAT32),
    INT32: _cast_to(INT32),
    # GLSL leaves a negative float's conversion to uint undefined, where NumPy's wraps.
    UINT32: _cast_to(UINT32, float="return x < 0.0 ? uint(int(x)) : uint(x);"),
    UINT8: _cast_to(UINT8, float="return uint(int(x));"),
    BOOL: _cast_to(BOOL, float="return !(x == 0.0);", complex="return !(x == vec2(0.0));"),
    COMPLEX64: _cast_to(COMPLEX64, number="vec2(x, 0.0)", bool="vec2(x, 0.0)"),
}


def cast(x: Node, dtype: DType) -> Node:
    return x if x.dtype == dtype else _CASTS[dtype](x)
