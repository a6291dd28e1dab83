"""GPU computing for Python in the browser: NumPy's API on WebGL2."""

# ruff: noqa: F401 (every name imported here without a leading underscore is public)

from numpy import bool, complex64, e, float32, inf, int32, nan, newaxis, pi, uint8, uint32

from .catalogue.registry import kernel_names, register_kernel, run_kernel
from .errors import ContextLostError, OutOfMemoryError, ShaderCompileError, WebGLUnavailableError
from .flags import flags
from .glsl.program import Program
from .kernels.binary import BinaryOpPackedProgram, BinaryOpProgram
from .kernels.unary import UnaryOpPackedProgram, UnaryOpProgram
from .ops import nn
from .ops.arithmetic import (
    absolute,
    add,
    clip,
    divide,
    floor_divide,
    maximum,
    minimum,
    multiply,
    negative,
    positive,
    power,
    remainder,
    square,
    subtract,
)
from .ops.arithmetic import absolute as abs
from .ops.array import Array
from .ops.conversion import asarray, astype
from .ops.inspection import device_info, eval, explain, stats
from .ops.logic import (
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    equal,
    greater,
    greater_equal,
    invert,
    left_shift,
    less,
    less_equal,
    not_equal,
    right_shift,
    where,
)
from .ops.maths import exp, log, sqrt, tanh
from .ops.padding import pad
from .ops.programs import run_program
from .ops.shaping import reshape, transpose
