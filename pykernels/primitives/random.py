"""Random samples. Each is a function of a key and of its own index."""

from collections.abc import Sequence

from ..dtypes import INT32, UINT32, DType, Shape
from ..graph.node import Node
from .binary import add, multiply
from .core import Result, primitive
from .elementwise import family
from .stand_ins import example_in, passes
from .tape import open_batches
from .unary import cast

_ODD_STEP = 0x9E3779B1


@primitive()
def samples(*key: Node, kind: str, shape: Shape, dtype: DType) -> Result:
    """`kind` is "words", "further words", "half-open uniforms", "open uniforms" or "normals".

    Words are uint32, uniforms float32 or float64, and normals float32.
    """
    return shape, dtype


def fresh_samples(
    key: Sequence[Node], since: int, *, kind: str, shape: Shape, dtype: DType
) -> Node:
    """Samples that differ in each example and pass of the vmaps and loops opened after `since`."""
    words = list(key)
    for depth, (counter, opening) in enumerate(passes.get()):
        if opening > since:  # the stream counts in the first word, so passes count in the others
            turns, place = divmod(depth, len(words) - 1)
            step = multiply(cast(counter, UINT32), pow(_ODD_STEP, turns, 2**32))
            words[1 + place] = add(words[1 + place], step)
    batches = [batch for batch in open_batches() if batch.opening > since]
    sizes = (batch.size for batch in batches)
    return example_in(batches, samples(*words, kind=kind, shape=(*sizes, *shape), dtype=dtype))


# Each takes two random words, which are its own 64-bit key, and then its parameters.
define = family(__name__)
integers_up_to = define("random integers", "uint")  # of the last
long_integers_up_to = define("random integers", "uint")  # of two further words, and the last
shuffled_place = define("random permutation", "int")  # of a place and the count
log_gamma = define("random gamma")  # of the shape
gamma_normal = define("random gamma")  # the normal sample that it would be made from
poisson = define("random poisson", result=INT32)  # of the mean
binomial = define("random binomial", result=INT32)  # of n, and p up to a half
hypergeometric = define("random hypergeometric")  # of the rarer and commoner items, and up to half
vonmises = define("random von Mises")  # of kappa
zipf = define("random zipf")  # of the exponent less 1
