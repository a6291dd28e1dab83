# The public names. lazy.py reads this file, and imports each at its first use.

# ruff: noqa: F401, F403 (each family lists its own names in __all__)

from . import cuda as cuda
from . import display as display
from . import lib as lib
from . import ndimage as ndimage
from . import onnx as onnx
from . import optim as optim
from . import signal as signal
from . import sparse as sparse
from . import special as special
from . import testing as testing
from . import tree as tree
from .backends.current import init as init
from .compat.registry import kernel_names as kernel_names
from .compat.registry import register_kernel as register_kernel
from .compat.registry import run_kernel as run_kernel
from .custom import *
from .custom.glsl_programs import run_program as run_program
from .display import animate as animate
from .display import menu as menu
from .display import picture as picture
from .display import show as show
from .display import slider as slider
from .display import toggle as toggle
from .downloads.files import fetch as fetch
from .errors import ContextLostError as ContextLostError
from .errors import KernelError as KernelError
from .errors import OutOfMemoryError as OutOfMemoryError
from .errors import ShaderCompileError as ShaderCompileError
from .errors import TracedValueError as TracedValueError
from .errors import WebGLUnavailableError as WebGLUnavailableError
from .errors import WebGPUUnavailableError as WebGPUUnavailableError
from .flags import flags as flags
from .glsl.op_programs import BinaryOpPackedProgram as BinaryOpPackedProgram
from .glsl.op_programs import BinaryOpProgram as BinaryOpProgram
from .glsl.op_programs import UnaryOpPackedProgram as UnaryOpPackedProgram
from .glsl.op_programs import UnaryOpProgram as UnaryOpProgram
from .glsl.program import Program as Program
from .inspection import device_info as device_info
from .inspection import eval as eval
from .inspection import explain as explain
from .inspection import stats as stats
from .ops import fft as fft
from .ops import image as image
from .ops import linalg as linalg
from .ops import nn as nn
from .ops import random as random
from .ops.array import Array as Array
from .ops.assembly import *
from .ops.conversion import asarray as asanyarray
from .ops.conversion import asarray as asarray
from .ops.conversion import astype as astype
from .ops.correlation import convolve as convolve
from .ops.correlation import correlate as correlate
from .ops.creation import *
from .ops.dtype_queries import *
from .ops.elementwise import *
from .ops.files import *
from .ops.from_numpy import *
from .ops.manipulation import *
from .ops.ordering import *
from .ops.packing import *
from .ops.polynomials import *
from .ops.products import *
from .ops.protocols import API_VERSION as __array_api_version__
from .ops.protocols import NamespaceInfo as __array_namespace_info__
from .ops.reduction import *
from .profiling import profile as profile
from .special.in_numpy import i0 as i0
from .special.in_numpy import kaiser as kaiser
from .tokenizer import Tokenizer as Tokenizer
from .tokenizer import load_tokenizer as load_tokenizer
from .transforms.custom_vjp import custom_vjp as custom_vjp
from .transforms.grad import grad as grad
from .transforms.grad import stop_gradient as stop_gradient
from .transforms.grad import value_and_grad as value_and_grad
from .transforms.grad import vjp as vjp
from .transforms.jacobians import hessian as hessian
from .transforms.jacobians import jacobian as jacobian
from .transforms.jacobians import jvp as jvp
from .transforms.jit import jit as jit
from .transforms.loops import fori_loop as fori_loop
from .transforms.loops import scan as scan
from .transforms.loops import while_loop as while_loop
from .transforms.vmap import vmap as vmap
from .vectorizing import *
