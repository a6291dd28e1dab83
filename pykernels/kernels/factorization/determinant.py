"""Determinants, as the product of the pivots."""

from ...dtypes import FLOAT32, DType, Shape
from ...glsl.program import Program
from ...glsl.source import function, tidy
from ...graph.node import Node
from ...primitives.factorization import multiply_pivots
from ..build import launch, lowers, specialize
from .steps import ARITHMETIC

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


@lowers(multiply_pivots)
def _multiply_pivots(pivots: Node, *, result: str) -> Node:
    program = specialize(MultiplyPivots, pivots.shape[:-1], pivots.dtype, result)
    return launch(program, [pivots], {"size": pivots.shape[-1]})
