"""Puts a graph's constants on the GPU."""

import functools
from collections.abc import Iterable, Set
from typing import Any

import numpy as np

from ..dtypes import HostArray, Shape
from ..inspection import eval as evaluate
from ..ops.array import Array
from ..ops.conversion import asarray
from ..ops.facts import is_pending
from .deferred import Deferred
from .graph import Call
from .operators import OPERATORS
from .operators.layout import restore_order
from .operators.registry import SMALL


def is_on_host(value: Any) -> bool:
    """Whether a constant has a shape and a dtype, and `np.asarray` of it needs no GPU."""
    return isinstance(value, np.ndarray | Deferred)


def scaled(filters: Any, gains: HostArray) -> Any:
    """A constant that is on the host, times a gain for each index of its first axis."""
    if isinstance(filters, Deferred):
        return Deferred(
            filters.shape, filters.dtype, False, lambda: scaled(np.asarray(filters), gains)
        )
    return filters * gains.astype(filters.dtype).reshape(-1, *[1] * (filters.ndim - 1))


def upload_weights(constants: dict[str, Any], calls: Iterable[Call], host_names: Set[str]) -> None:
    """Each lies in memory as its kernel reads it, beneath a view that has ONNX's order."""
    orders = {}
    for call in calls:
        weight_order = OPERATORS[call.operator].weight_order
        if weight_order and call.inputs[1] in constants:
            rank = constants[call.inputs[1]].ndim
            order = weight_order(rank, call.attributes)
            if sorted(order) == list(range(rank)):  # or else running it gives the error
                orders[call.inputs[1]] = order
    upload_once = functools.cache(_uploaded)  # an Identity or a Cast gives a weight a second name
    for name, value in constants.items():
        is_weight = value.size > (1 if value.dtype.kind == "f" else SMALL)
        order = orders.get(name, tuple(range(value.ndim)))
        if isinstance(value, Deferred):
            with np.errstate(all="ignore"):
                is_setting = name in host_names
                constants[name] = np.asarray(value) if is_setting else upload_once(value, order)
        elif isinstance(value, Array) and name not in orders:
            base = value if value._owner is None else value._owner  # a broadcast stays a view
            if is_pending(base):
                evaluate(base)
        elif is_weight and name not in host_names:
            constants[name] = restore_order(_stored(value, order), order)


def _uploaded(weight: Deferred, order: Shape) -> Any:
    values = weight.read() if weight.stored == weight.dtype else np.asarray(weight)
    return restore_order(_stored(values, order), order)


def _stored(values: Array | HostArray, order: Shape) -> Array:
    evaluate(stored := asarray(values.transpose(order), copy=True))
    return stored
