"""Users' own kernels, written in Python or as snippets of GLSL."""

from .element import index, output_shape, rand, randn
from .kernel import Kernel, kernel
from .lines import line_map as line_map
from .sampling import sample
from .vectors import vec2, vec3, vec4

__all__ = [
    "Kernel",
    "index",
    "kernel",
    "output_shape",
    "rand",
    "randn",
    "sample",
    "vec2",
    "vec3",
    "vec4",
]
