"""Softmax and its relatives. Each subtracts the largest element first, so none overflows."""

import operator
from collections.abc import Callable

import numpy as np

from ...dtypes import HostArray
from ...graph.node import Node
from ...primitives import binary, normalization, unary
from ...primitives.comparison import equal, select
from ...primitives.gather import take_along_axis
from ...primitives.reduction import LOGSUMEXP, SUM, reduce, reduced_shape
from ...primitives.views import reshape
from ..array import Array, ArrayLike
from ..checks import AxisLike, check_choice, to_axis
from ..conversion import asarray
from ..manipulation.indices import to_places
from ..precision import rounded, to_floats
from ..reduction import mean, sum
from ..reduction.arguments import reduced_axes

_REDUCTIONS: dict[str, Callable[[Array], Array]] = {"mean": mean, "sum": sum, "none": asarray}


def softmax(x: ArrayLike, /, axis: AxisLike = -1) -> Array:
    """exp(x) / sum(exp(x)) along `axis`. An element of -inf gets exactly 0."""
    return _softmax("softmax", x, axis, logarithm=False)


def log_softmax(x: ArrayLike, /, axis: AxisLike = -1) -> Array:
    """log(softmax(x)), which stays accurate where softmax would round to 0."""
    return _softmax("log_softmax", x, axis, logarithm=True)


def logsumexp(x: ArrayLike, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """log(sum(exp(x))) along `axis`, or of all elements."""
    (node,), dtype = to_floats("logsumexp", x)
    axes = reduced_axes("logsumexp", axis, node)
    return rounded(reduce(node, reducer=LOGSUMEXP, axes=axes, keepdims=bool(keepdims)), dtype)


def cross_entropy(
    logits: ArrayLike,
    target: ArrayLike,
    /,
    *,
    axis: int = -1,
    reduction: str = "mean",
    ignore_index: int = -100,
) -> Array:
    """-sum(target * log_softmax(logits)) along `axis`, which counts the classes.

    `target` holds probabilities in the shape of `logits`, or integer labels in that shape without
    `axis`. A label of `ignore_index` has no loss, and a mean leaves it out; any other that is no
    class raises. `reduction` is "mean", "sum" or "none".
    """
    name = "cross_entropy"
    check_choice(name, "reduction", reduction, _REDUCTIONS)
    given = target if isinstance(target, Array) else np.asarray(target)
    has_labels = given.dtype.kind in "iu"
    nodes, dtype = to_floats(name, logits) if has_labels else to_floats(name, logits, target)
    node, weights = nodes[0], nodes[-1]
    axis = to_axis(name, axis, node.ndim)
    others = reduced_shape(node.shape, (axis,), False)
    if given.shape != (wanted := others if has_labels else node.shape):
        raise ValueError(
            f"{name}: for logits of shape {node.shape}, "
            f"{'integer labels' if has_labels else 'probabilities'} need shape {wanted}, not "
            f"{given.shape}"
        )
    logs = normalization.softmax(node, axes=(axis,), logarithm=True)
    if has_labels:
        loss = _loss_of_labels(logs, given, axis, reduction, operator.index(ignore_index))
        return rounded(loss, dtype)
    is_masked = binary.multiply(equal(weights, 0), unary.isinf(logs))  # 0 * log(0) is 0
    terms = binary.multiply(weights, select(is_masked, 0, logs))
    totals = reduce(terms, reducer=SUM, axes=(axis,))
    return rounded(_REDUCTIONS[reduction](Array(unary.negative(totals))), dtype)


def _loss_of_labels(
    logs: Node, given: Array | HostArray, axis: int, reduction: str, ignored: int
) -> Array:
    classes = logs.shape[axis]
    message = f"cross_entropy: the label {{}} is not one of {classes} classes, nor ignore_index"
    labels = to_places(given, 0, classes - 1, IndexError, message, ignored)
    lines = reshape(labels, shape=reduced_shape(logs.shape, (axis,), True))
    losses = unary.negative(reshape(take_along_axis(logs, lines, axis=axis), shape=labels.shape))
    if not (isinstance(given, Array) or np.any(given == ignored)):
        return _REDUCTIONS[reduction](Array(losses))
    is_counted = Array(labels) != ignored
    kept = Array(select(is_counted._node, losses, 0))
    if reduction == "mean":
        return sum(kept) / rounded(sum(is_counted), kept.dtype)
    return _REDUCTIONS[reduction](kept)


def _softmax(operation: str, x: ArrayLike, axis: AxisLike, *, logarithm: bool) -> Array:
    (node,), dtype = to_floats(operation, x)
    axes = reduced_axes(operation, axis, node)
    return rounded(normalization.softmax(node, axes=axes, logarithm=logarithm), dtype)
