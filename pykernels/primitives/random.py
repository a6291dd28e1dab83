"""Random samples. Each is a function of a key and of its own index."""

from ..dtypes import FLOAT32, INT32, UINT32, Shape
from ..graph.node import Node
from .core import Result, primitive
from .elementwise import family


@primitive()
def samples(*key: Node, kind: str, shape: Shape) -> Result:
    """`kind` is "words", "half-open uniforms", "open uniforms" or "normals"."""
    return shape, UINT32 if kind == "words" else FLOAT32


# Each takes two random words, which are its own 64-bit key, and then its parameters.
define = family(__name__)
integers_up_to = define("random integers", "uint")  # of the last
shuffled_place = define("random permutation", "int")  # of a place and the count
log_gamma = define("random gamma")  # of the shape
poisson = define("random poisson", result=INT32)  # of the mean
binomial = define("random binomial", result=INT32)  # of n, and p up to a half
