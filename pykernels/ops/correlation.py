"""NumPy's convolve and correlate."""

from ..dtypes import BOOL, INT32
from ..graph.node import Node
from ..primitives import binary, correlation, unary
from ..primitives.views import flip, reshape
from .array import Array, ArrayLike
from .checks import check_choice
from .precision import promoted


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> Array:
    """The discrete convolution of two vectors. It is exact for integers, which wrap.

    `mode` is "full" for every overlap, "same" for as many as the longer vector has elements, or
    "valid" for the complete ones.
    """
    short, long = sorted(_vectors("convolve", v, a), key=lambda vector: vector.size)
    return Array(_slide("convolve", long, flip(short, 0), mode, short.size // 2))


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> Array:
    """The cross-correlation `c[k] = sum(a[n + k] * conj(v[n]))`, with the modes of `convolve`."""
    signal, taps = _vectors("correlate", a, v)
    taps = unary.conjugated(taps)
    if taps.size <= signal.size:
        return Array(_slide("correlate", signal, taps, mode, taps.size // 2))
    # Reversing both is the same as swapping them, and the shorter vector makes the shorter loop.
    centre = (signal.size - 1) // 2
    return Array(_slide("correlate", flip(taps, 0), flip(signal, 0), mode, centre))


def _vectors(operation: str, *values: ArrayLike) -> list[Node]:
    nodes = [x._node for x in promoted(*values)]
    for node in nodes:
        if node.ndim > 1 or node.size == 0:
            raise ValueError(
                f"{operation} takes vectors that are not empty, but one has shape {node.shape}"
            )
    return [reshape(node, shape=(node.size,)) for node in nodes]


def _slide(operation: str, signal: Node, taps: Node, mode: str, centre: int) -> Node:
    reach = taps.size - 1
    modes = {"full": (reach, reach), "same": (centre, 0), "valid": (0, -reach)}
    check_choice(operation, "the mode", mode, modes)
    before, growth = modes[mode]

    def slide(a: Node, b: Node) -> Node:
        return correlation.correlate(a, b, before=before, size=signal.size + growth)

    if signal.dtype == BOOL:
        return unary.cast(slide(unary.cast(signal, INT32), unary.cast(taps, INT32)), BOOL)
    if signal.dtype.kind != "c":
        return slide(signal, taps)
    a, b, c, d = unary.real(signal), unary.imag(signal), unary.real(taps), unary.imag(taps)
    return binary.make_complex(
        binary.subtract(slide(a, c), slide(b, d)), binary.add(slide(a, d), slide(b, c))
    )
