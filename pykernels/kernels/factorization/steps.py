"""What the steps of factorizations share. Each draw rewrites a whole stack of matrices."""

import math

from ...backends.layout import lanes_of
from ...compiler.lexer import mentions, rename
from ...dtypes import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, WIDE, DType, Shape
from ...glsl.program import Program
from ...glsl.source import function, sections
from ...graph.node import Node
from ...primitives.strides import contiguous_strides
from ...primitives.views import strided_read
from ..build import reinterpret
from ..tiling import stored

# One source serves every dtype: a texel of memory holds LANES elements, each a Scalar.
SCALARS = {
    "f": """
        #define Scalar float
        #define ONE 1.0
        #define conjugateOf(x) (x)
        #define realOf(x) (x)
        #define magnitude(x) abs(x)
        #define signOf(x) (isnan(x) ? x : sign(x))
        #define productOf(a, b) ((a) * (b))
        #define quotient(a, b) safeDivide(a, b)
    """,
    "c": """
        #define Scalar vec2
        #define ONE vec2(1.0, 0.0)
        #define conjugateOf(z) ((z) * vec2(1.0, -1.0))
        #define realOf(z) (z).x
        #define magnitude(z) safeHypot((z).x, (z).y)
        #define signOf(z) (z == vec2(0.0) ? z : z / magnitude(z))
        #define productOf(a, b) complexMultiply(a, b)

        vec2 quotient(vec2 a, vec2 b) {
          return a == b && !(b == vec2(0.0)) ? ONE : complexDivide(a, b);
        }
    """,
}
_LANES = {
    FLOAT32: """
        #define LANE_BITS 2
        #define repeated(x) vec4(x)
        #define times(factor, lanes) ((factor) * (lanes))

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
        #define LANE_BITS 1
        #define repeated(z) (z).xyxy

        vec4 times(vec2 factor, vec4 lanes) {
          return vec4(complexMultiply(factor, lanes.xy), complexMultiply(factor, lanes.zw));
        }

        vec2 laneOf(vec4 lanes, int column) {
          return (column & 1) == 0 ? lanes.xy : lanes.zw;
        }

        vec4 over(vec4 lanes, vec2 divisor) {
          return vec4(quotient(lanes.xy, divisor), quotient(lanes.zw, divisor));
        }
    """,
    FLOAT64: """
        #define LANE_BITS 1
        #define repeated(x) dvec2(x)
        #define times(factor, lanes) ((factor) * (lanes))
        #define over(lanes, divisor) ((lanes) / (divisor))

        double laneOf(dvec2 lanes, int column) {
          return (column & 1) == 0 ? lanes.x : lanes.y;
        }
    """,
    COMPLEX128: """
        #define LANE_BITS 0
        #define repeated(z) (z)
        #define times(factor, lanes) complexMultiply(factor, lanes)
        #define over(lanes, divisor) quotient(lanes, divisor)
        #define laneOf(lanes, column) (lanes)
    """,
}
# INDEX_BITS turns an index into a texel's number, and LANE_COLUMNS is each lane's column in it.
# EPSILON is about the spacing at 1, and a TINY square is close to underflow.
_IN_FLOATS = {
    "INDEX_BITS": "2",
    "LANE_COLUMNS": "ivec4(0, 1, 2, 3) * LANES / 4",
    "EPSILON": "1.18e-7",
    "TINY": "1e-30",
    "UNROLLED": "8",
}
# A texel holds two doubles, which a program reads and writes as one complex128.
_IN_DOUBLES = {
    "INDEX_BITS": "0",
    "LANE_COLUMNS": "ivec2(0, LANES - 1)",
    "EPSILON": "2.2e-16",
    "TINY": "1e-290",
    "UNROLLED": "1",
    "vec4": "dvec2",
    "ivec4": "ivec2",
}

_PLACE = """
    #define LANES (1 << LANE_BITS)
    #define columnsOf(texel) ((texel) * LANES + LANE_COLUMNS)

    int matrix;
"""
_READERS = """
    vec4 texelOf{0}(int row, int texel) {{
      return get{0}Texel((matrix * {0}Shape[1] + row) * ({0}Shape[2] >> INDEX_BITS) + texel);
    }}

    Scalar elementOf{0}(int row, int column) {{
      return laneOf(texelOf{0}(row, column >> LANE_BITS), column);
    }}
"""
_LOCATE = """
    matrix = getOutputIndex() >> INDEX_BITS;
    int texel = splitOff(matrix, outShape[2] >> INDEX_BITS), row = splitOff(matrix, outShape[1]);
"""
# The step's column; the first column of its block, and how many there are; the matrices' rows;
# and the parts that a walk down a column is cut into.
_UNIFORMS = ("k", "first", "depth", "size", "parts")


class Step(Program):
    """A step on stacks as `to_texels` lays them out. `main` has its `row` and `texel`."""

    variable_names: tuple[str, ...] = ("X",)
    locate = _LOCATE
    definitions = ""
    main: str

    def __init__(self, shape: Shape, dtype: DType, *context: str) -> None:
        self.output_shape = shape
        self.packed_inputs = self.packed_output = dtype not in WIDE
        self.output_dtype = _holder(dtype)
        self.input_dtypes = dict.fromkeys(self.variable_names, self.output_dtype)
        readers = map(_READERS.format, self.variable_names)
        parts = SCALARS[dtype.kind], _LANES[dtype], _PLACE, *readers, *context, self.definitions
        code = sections(*parts, function("void main()", self.locate, self.main))
        self.uniforms = {name: "int" for name in _UNIFORMS if name in mentions(code)}
        self.user_code = rename(code, _IN_DOUBLES if dtype in WIDE else _IN_FLOATS)


def _holder(dtype: DType) -> DType:
    """The dtype under which steps see a matrix."""
    return COMPLEX128 if dtype in WIDE else FLOAT32


def to_texels(x: Node, spare_rows: int = 0) -> Node:
    """Of shape (matrix, row, lane), where rows start a texel. What is added is garbage."""
    *batch, rows, columns = x.shape
    lanes, holder = lanes_of(x.dtype), _holder(x.dtype)
    count, texels = math.prod(batch), -(-columns // lanes)
    shape = (count, rows + spare_rows, texels * lanes)
    padded = strided_read(x, shape=shape, strides=(rows * columns, columns, 1), offset=0)
    return reinterpret(padded, shape=(*shape[:2], lanes_of(holder) * texels), dtype=holder)


def from_texels(x: Node, shape: Shape, dtype: DType) -> Node:
    """The top left corner of each matrix."""
    count, height, pitch = *x.shape[:2], x.shape[2] // lanes_of(x.dtype) * lanes_of(dtype)
    elements = reinterpret(x, shape=(count, height, pitch), dtype=dtype)
    strides = tuple(height * pitch * stride for stride in contiguous_strides(shape[:-2]))
    return strided_read(elements, shape=shape, strides=(*strides, pitch, 1), offset=0)


def pitch_of(columns: int, dtype: DType) -> int:
    """The last axis of so many columns, which fill whole texels."""
    return columns // lanes_of(dtype) * lanes_of(_holder(dtype))


def cut(x: Node, shape: Shape, row: int, lane: int) -> Node:
    """The part of each matrix from that place on. What lies beyond the matrix is garbage."""
    strides = contiguous_strides(x.shape)
    return stored(strided_read(x, shape=shape, strides=strides, offset=row * strides[1] + lane))
