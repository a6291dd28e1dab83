"""Softmax and its logarithms. Each subtracts the largest element first, so none overflows."""

from ...kernels import binary, normalization, unary
from ...kernels.reduction.reduce import reduce
from ...kernels.reduction.reducers import LOGSUMEXP, MAX, SUM
from ..array import Array, ArrayLike
from ..checks import AxisLike
from ..conversion import to_node
from ..reduction.arguments import are_last, real_floats, reduced_axes


def softmax(x: ArrayLike, /, axis: AxisLike = -1) -> Array:
    """exp(x) / sum(exp(x)) along `axis`. An element of -inf gets exactly 0."""
    return _softmax("softmax", x, axis, log=False)


def log_softmax(x: ArrayLike, /, axis: AxisLike = -1) -> Array:
    """log(softmax(x)), which stays accurate where softmax would round to 0."""
    return _softmax("log_softmax", x, axis, log=True)


def logsumexp(x: ArrayLike, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """log(sum(exp(x))) along `axis`, or of all elements."""
    node = real_floats("logsumexp", to_node(x))
    axes = reduced_axes("logsumexp", axis, node)
    return Array(reduce(node, reducer=LOGSUMEXP, axes=axes, keepdims=bool(keepdims)))


def _softmax(operation: str, x: ArrayLike, axis: AxisLike, *, log: bool) -> Array:
    node = real_floats(operation, to_node(x))
    axes = reduced_axes(operation, axis, node)
    if are_last(axes, node):
        return Array(normalization.softmax(node, rank=len(axes), log=log))
    largest = reduce(node, reducer=MAX[node.dtype], axes=axes, keepdims=True)
    shifted = binary.subtract(node, largest)
    weights = unary.exp(shifted)
    total = reduce(weights, reducer=SUM[node.dtype], axes=axes, keepdims=True)
    return Array(
        binary.subtract(shifted, unary.log(total)) if log else binary.divide(weights, total)
    )
