"""GPU computing for Python in the browser: NumPy's API on WebGL2."""

# ruff: noqa: F401, F403 (these are the public names; each family lists its own in __all__)

from . import display, lib, optim
from .catalogue.registry import kernel_names, register_kernel, run_kernel
from .custom import *
from .display import animate, menu, picture, show, slider, toggle
from .errors import (
    ContextLostError,
    KernelError,
    OutOfMemoryError,
    ShaderCompileError,
    TracedValueError,
    WebGLUnavailableError,
)
from .flags import flags
from .glsl.program import Program
from .kernels.binary import BinaryOpPackedProgram, BinaryOpProgram
from .kernels.unary import UnaryOpPackedProgram, UnaryOpProgram
from .ops import fft, image, linalg, nn, random
from .ops.array import Array
from .ops.assembly import *
from .ops.conversion import asarray, astype
from .ops.correlation import convolve, correlate
from .ops.creation import *
from .ops.dtype_queries import *
from .ops.elementwise import *
from .ops.from_numpy import *
from .ops.inspection import device_info, eval, explain, stats
from .ops.manipulation import *
from .ops.ordering import *
from .ops.products import *
from .ops.profiling import profile
from .ops.programs import run_program
from .ops.protocols import API_VERSION as __array_api_version__
from .ops.protocols import NamespaceInfo as __array_namespace_info__
from .ops.reduction import *
from .transforms.custom_vjp import custom_vjp
from .transforms.grad import grad, stop_gradient, value_and_grad, vjp
from .transforms.jit import jit
