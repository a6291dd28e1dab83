"""Random samples. Each is a function of a key and of its own index."""

from ..dtypes import INT32, DType, Shape
from ..graph.node import Node
from .core import Result, primitive
from .elementwise import family


@primitive()
def samples(*key: Node, kind: str, shape: Shape, dtype: DType) -> Result:
    """`kind` is "words", "further words", "half-open uniforms", "open uniforms" or "normals".

    Words are uint32, uniforms float32 or float64, and normals float32.
    """
    return shape, dtype


# Each takes two random words, which are its own 64-bit key, and then its parameters.
define = family(__name__)
integers_up_to = define("random integers", "uint")  # of the last
long_integers_up_to = define("random integers", "uint")  # of two further words, and the last
shuffled_place = define("random permutation", "int")  # of a place and the count
log_gamma = define("random gamma")  # of the shape
gamma_normal = define("random gamma")  # the normal sample that it would be made from
poisson = define("random poisson", result=INT32)  # of the mean
binomial = define("random binomial", result=INT32)  # of n, and p up to a half
