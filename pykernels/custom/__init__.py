"""Users' own kernels, written in Python or as snippets of GLSL."""

from .element import index, output_shape, rand, randn
from .elementwise import elementwise_kernel
from .kernel import Kernel, kernel
from .lines import line_map as line_map
from .reduction import reduction_kernel
from .sampling import sample
from .vectors import vec2, vec3, vec4

__all__ = [
    "Kernel",
    "elementwise_kernel",
    "index",
    "kernel",
    "output_shape",
    "rand",
    "randn",
    "reduction_kernel",
    "sample",
    "vec2",
    "vec3",
    "vec4",
]
