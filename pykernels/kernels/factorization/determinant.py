"""Determinants, as the product of the pivots."""

from ...dtypes import COMPLEX64, FLOAT32, DType, Shape
from ...glsl.program import Program
from ...glsl.source import function, tidy
from ...graph.build import constant, launch, specialize
from ...graph.node import Node
from ...graph.primitive import define_gradient, primitive
from ..binary import make_complex, multiply
from ..comparison import equal
from ..matmul import adjoint
from ..sequences import diagonals
from ..unary import cast, conjugated, imag
from ..views import reshape
from .elimination import eliminate, solve
from .steps import ARITHMETIC, diagonal_of

_WITHOUT_EXPONENT = """
    int exponent;

    float powerOfTwo(int power) {
      return intBitsToFloat((127 + clamp(power, -126, 127)) << 23);
    }

    Scalar withoutExponent(Scalar x) {
      int power = clamp((floatBitsToInt(magnitude(x)) >> 23 & 255) - 127, -126, 126);
      exponent += power;
      return opaque(x * powerOfTwo(-power));
    }
"""
_RESULTS = {
    "value": "opaque(product * powerOfTwo(exponent >> 1)) * powerOfTwo((exponent + 1) >> 1)",
    "sign": "signOf(product)",
    "logarithm": "safeLog(magnitude(product)) + 0.69314718 * float(exponent)",
}


class MultiplyPivots(Program):
    """Keeps the exponent apart, since a partial product may overflow where the whole does not."""

    variable_names = ("Pivots",)
    uniforms = {"size": "int"}
    reads_per_element = 1

    def __init__(self, shape: Shape, dtype: DType, result: str) -> None:
        self.output_shape = shape
        self.input_dtypes = {"Pivots": dtype}
        self.output_dtype = FLOAT32 if result == "logarithm" else dtype
        main = f"""
            Scalar product = ONE;
            exponent = 0;
            for (int i = 0; i < size; i++) {{
              Scalar pivot = withoutExponent(getPivotsFlat(getOutputIndex() * size + i));
              product = withoutExponent(productOf(product, pivot));
            }}
            product = product == Scalar(0) ? Scalar(0) : product; // never -0
            setOutput({_RESULTS[result]});
        """
        parts = tidy(ARITHMETIC[dtype]), tidy(_WITHOUT_EXPONENT), function("void main()", main)
        self.user_code = "\n\n".join(parts)


def _multiply_pivots(a: Node, *results: str) -> list[Node]:
    shape, size = a.shape[:-2], a.shape[-1]
    pivots = diagonal_of(eliminate(a)) if a.size else constant(0, (1,), a.dtype)
    programs = (specialize(MultiplyPivots, shape, a.dtype, result) for result in results)
    return [launch(program, [pivots], {"size": size}) for program in programs]


@primitive
def determinant(a: Node) -> Node:
    return _multiply_pivots(a, "value")[0]


@primitive
def log_determinant(a: Node) -> list[Node]:
    """The determinant's sign, and the logarithm of its magnitude."""
    return _multiply_pivots(a, "sign", "logarithm")


def _times_inverse_adjoint(factors: Node, a: Node) -> Node:
    """The gradient of log(det(a)), scaled. It is NaN for a singular matrix."""
    identity = cast(equal(diagonals(shape=a.shape), 0), a.dtype)
    inverse = solve(adjoint(a), identity, may_raise=False)
    return multiply(reshape(factors, shape=(*factors.shape, 1, 1)), inverse)


def _log_determinant_gradient(dy: list[Node], y: list[Node], a: Node) -> Node:
    turn, factors = dy
    if a.dtype == COMPLEX64:
        factors = make_complex(factors, imag(multiply(turn, conjugated(y[0]))))
    return _times_inverse_adjoint(factors, a)


define_gradient(
    determinant, lambda dy, y, a: _times_inverse_adjoint(multiply(dy, conjugated(y)), a)
)
define_gradient(log_determinant, _log_determinant_gradient)
