"""Puts a graph's constants on the GPU."""

from collections.abc import Iterable, Set
from typing import Any

import numpy as np

from ..dtypes import HostArray
from ..inspection import eval as evaluate
from ..ops.array import Array
from ..ops.conversion import asarray
from ..ops.facts import is_pending
from .graph import Call
from .operators import OPERATORS
from .operators.layout import restore_order
from .operators.registry import SMALL


def is_on_host(value: Any) -> bool:
    """Whether a constant has a shape and a dtype, and `np.asarray` of it needs no GPU."""
    return isinstance(value, np.ndarray)


def scaled(filters: Any, gains: HostArray) -> Any:
    """A constant that is on the host, times a gain for each index of its first axis."""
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
    for name, value in constants.items():
        is_weight = value.size > (1 if value.dtype.kind == "f" else SMALL)
        if isinstance(value, Array) and name not in orders:
            base = value if value._owner is None else value._owner  # a broadcast stays a view
            if is_pending(base):
                evaluate(base)
        elif is_weight and name not in host_names:
            order = orders.get(name, tuple(range(value.ndim)))
            evaluate(stored := asarray(value.transpose(order), copy=True))
            constants[name] = restore_order(stored, order)
