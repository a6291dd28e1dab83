"""What the steps of factorizations share. Each draw rewrites a whole stack of matrices."""

import math

from ...backends.layout import lanes_of
from ...dtypes import COMPLEX64, FLOAT32, DType, Shape
from ...glsl.program import Program
from ...glsl.source import function, tidy
from ...graph.node import Node
from ...primitives.strides import contiguous_strides
from ...primitives.views import strided_read
from ..build import reinterpret

# One source serves both dtypes: a texel holds LANES elements, each a Scalar.
ARITHMETIC = {
    FLOAT32: """
        #define Scalar float
        #define LANE_BITS 2
        #define ONE 1.0
        #define conjugateOf(x) (x)
        #define realOf(x) (x)
        #define repeated(x) vec4(x)
        #define magnitude(x) abs(x)
        #define signOf(x) (isnan(x) ? x : sign(x))
        #define times(factor, lanes) ((factor) * (lanes))
        #define productOf(a, b) ((a) * (b))
        #define quotient(a, b) safeDivide(a, b)

        float laneOf(vec4 lanes, int column) {
          vec2 pair = (column & 2) == 0 ? lanes.xy : lanes.zw;
          return (column & 1) == 0 ? pair.x : pair.y;
        }

        vec4 over(vec4 lanes, float divisor) {
          return vec4(quotient(lanes.x, divisor), quotient(lanes.y, divisor),
                      quotient(lanes.z, divisor), quotient(lanes.w, divisor));
        }
    """,
    COMPLEX64: """
        #define Scalar vec2
        #define LANE_BITS 1
        #define ONE vec2(1.0, 0.0)
        #define conjugateOf(z) ((z) * vec2(1.0, -1.0))
        #define realOf(z) (z).x
        #define repeated(z) (z).xyxy
        #define magnitude(z) safeHypot((z).x, (z).y)
        #define signOf(z) (z == vec2(0.0) ? z : z / magnitude(z))
        #define productOf(a, b) complexMultiply(a, b)

        vec4 times(vec2 factor, vec4 lanes) {
          return vec4(complexMultiply(factor, lanes.xy), complexMultiply(factor, lanes.zw));
        }

        vec2 quotient(vec2 a, vec2 b) {
          return a == b && !(b == vec2(0.0)) ? ONE : complexDivide(a, b);
        }

        vec2 laneOf(vec4 lanes, int column) {
          return (column & 1) == 0 ? lanes.xy : lanes.zw;
        }

        vec4 over(vec4 lanes, vec2 divisor) {
          return vec4(quotient(lanes.xy, divisor), quotient(lanes.zw, divisor));
        }
    """,
}

_PLACE = """
    #define LANES (1 << LANE_BITS)

    int matrix;

    vec4 texelAt(int row, int texel) {
      return getXTexel((matrix * XShape[1] + row) * (XShape[2] >> 2) + texel);
    }

    Scalar elementAt(int row, int column) {
      return laneOf(texelAt(row, column >> LANE_BITS), column);
    }
"""
_LOCATE = """
    matrix = getOutputIndex() >> 2;
    int texel = splitOff(matrix, outShape[2] >> 2), row = splitOff(matrix, outShape[1]);
"""


class Step(Program):
    """Step `k` on the stack X, as `to_texels` lays it out. `main` has its `row` and `texel`."""

    variable_names: tuple[str, ...] = ("X",)
    uniforms = {"k": "int"}
    packed_inputs = True
    packed_output = True
    definitions = ""
    main: str

    def __init__(self, shape: Shape, dtype: DType) -> None:
        self.output_shape = shape
        parts = ARITHMETIC[dtype], _PLACE, self.definitions
        main = function("void main()", _LOCATE, self.main)
        self.user_code = "\n\n".join([*(tidy(part) for part in parts if part), main])


def to_texels(x: Node, spare_rows: int = 0) -> Node:
    """Floats of shape (matrix, row, lane), where rows start a texel. What is added is garbage."""
    *batch, rows, columns = x.shape
    lanes = lanes_of(x.dtype)
    count, texels = math.prod(batch), -(-columns // lanes)
    shape = (count, rows + spare_rows, texels * lanes)
    padded = strided_read(x, shape=shape, strides=(rows * columns, columns, 1), offset=0)
    return reinterpret(padded, shape=(*shape[:2], 4 * texels), dtype=FLOAT32)


def from_texels(x: Node, shape: Shape, dtype: DType) -> Node:
    """The top left corner of each matrix."""
    count, height, pitch = *x.shape[:2], x.shape[2] // 4 * lanes_of(dtype)
    elements = reinterpret(x, shape=(count, height, pitch), dtype=dtype)
    strides = tuple(height * pitch * stride for stride in contiguous_strides(shape[:-2]))
    return strided_read(elements, shape=shape, strides=(*strides, pitch, 1), offset=0)
