"""Determinants, as the product of the pivots."""

from ...dtypes import FLOAT32, FLOAT64, DType, Shape, real_part
from ...glsl.program import Program
from ...glsl.source import function, sections
from ...graph.node import Node
from ...primitives.factorization import multiply_pivots
from ..build import launch, lowers, specialize
from .steps import SCALARS

_POWERS_OF_TWO = {
    FLOAT32: """
        #define exponentOf(x) clamp((floatBitsToInt(x) >> 23 & 255) - 127, -126, 126)
        #define powerOfTwo(n) intBitsToFloat((127 + clamp(n, -126, 127)) << 23)
    """,
    FLOAT64: """
        #define exponentOf(x) clamp(int(doubleBitsToInt64(x) >> 52 & 2047) - 1023, -1022, 1022)
        #define powerOfTwo(n) int64BitsToDouble(int64_t(1023 + clamp(n, -1022, 1023)) << 52)
    """,
}
_WITHOUT_EXPONENT = """
    int exponent;

    Scalar withoutExponent(Scalar x) {
      int power = exponentOf(magnitude(x));
      exponent += power;
      return opaque(x * powerOfTwo(-power));
    }
"""
_RESULTS = {
    "value": "opaque(product * powerOfTwo(exponent >> 1)) * powerOfTwo((exponent + 1) >> 1)",
    "sign": "signOf(product)",
    "logarithm": "safeLog(magnitude(product)) + 0.6931471805599453 * float(exponent)",
}


class MultiplyPivots(Program):
    """Keeps the exponent apart, since a partial product may overflow where the whole does not."""

    variable_names = ("Pivots",)
    uniforms = {"size": "int"}
    reads_per_element = 1

    def __init__(self, shape: Shape, dtype: DType, result: str) -> None:
        self.output_shape = shape
        self.input_dtypes = {"Pivots": dtype}
        self.output_dtype = real_part(dtype) if result == "logarithm" else dtype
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
        parts = SCALARS[dtype.kind], _POWERS_OF_TWO[real_part(dtype)], _WITHOUT_EXPONENT
        self.user_code = sections(*parts, function("void main()", main))


@lowers(multiply_pivots)
def _multiply_pivots(pivots: Node, *, result: str) -> Node:
    program = specialize(MultiplyPivots, pivots.shape[:-1], pivots.dtype, result)
    return launch(program, [pivots], {"size": pivots.shape[-1]})
