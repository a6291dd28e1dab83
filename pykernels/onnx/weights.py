"""Puts a graph's constants on the GPU."""

import functools
from collections.abc import Hashable, Sequence, Set
from typing import Any

import numpy as np

from ..dtypes import FLOAT16, HostArray, Shape
from ..inspection import eval as evaluate
from ..ops.array import Array
from ..ops.compact import from_halves
from ..ops.conversion import asarray
from ..ops.facts import is_pending
from .deferred import Deferred
from .graph import Call
from .operators import OPERATORS
from .operators.layout import restore_order
from .operators.registry import SMALL, Folding

_WIDENINGS = ("Cast", "DequantizeLinear")


def can_rewrite(value: Any) -> bool:
    """Whether `np.asarray` of a constant needs no GPU, and takes no more room than it does."""
    return isinstance(value, np.ndarray) or (isinstance(value, Deferred) and not value.is_compact)


def scaled(filters: Any, gains: HostArray) -> Any:
    """A constant that can be rewritten, times a gain for each index of its first axis."""
    if isinstance(filters, Deferred):
        return Deferred(
            filters.shape, filters.dtype, False, lambda: scaled(np.asarray(filters), gains)
        )
    return filters * gains.astype(filters.dtype).reshape(-1, *[1] * (filters.ndim - 1))


def upload_weights(constants: dict[str, Any], calls: Sequence[Call], host_names: Set[str]) -> None:
    """Each lies in memory as its kernel reads it, beneath a view that has ONNX's order."""
    orders, never_folded = _orders(constants, calls), _never_folded(calls)
    upload_once = functools.cache(_uploaded)
    for name, value in constants.items():
        # Other small integers may be sizes. Each trace uploads those that it needs.
        is_data = value.dtype.kind == "f" or (name in never_folded and value.dtype.itemsize <= 4)
        is_weight = value.size > (1 if is_data else SMALL)
        order = orders.get(_identity(name, value), tuple(range(value.ndim)))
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


def _never_folded(calls: Sequence[Call]) -> set[str]:
    """The names that only the GPU reads, as a quantized layer's zero points and bias."""
    on_gpu: set[str] = set()
    others: set[str] = set()
    for call in calls:
        operator = OPERATORS[call.operator]
        is_plain = operator.folds is Folding.NEVER and not operator.varies  # so it has no subgraph
        (on_gpu if is_plain else others).update(call.reads())
    return on_gpu - others


def _orders(constants: dict[str, Any], calls: Sequence[Call]) -> dict[Hashable, Shape]:
    # Filters that are widened as the model runs keep their order. A product can read either.
    sources = {
        output: call.inputs[0]
        for call in calls
        for output in call.outputs
        if call.operator in _WIDENINGS and getattr(constants.get(call.inputs[0]), "ndim", 0) > 2
    }
    orders = {}
    for call in calls:
        operator = OPERATORS[call.operator]
        weight_order, place = operator.weight_order, operator.weight_place
        if (
            weight_order
            and (name := sources.get(call.inputs[place], call.inputs[place])) in constants
        ):
            rank = constants[name].ndim
            order = weight_order(rank, call.attributes)
            if sorted(order) == list(range(rank)):  # or else running it gives the error
                orders[_identity(name, constants[name])] = order
    return orders


def _identity(name: str, value: Any) -> Hashable:
    """An Identity or a Cast gives a deferred weight a second name."""
    return value if isinstance(value, Deferred) else name


def _uploaded(weight: Deferred, order: Shape) -> Any:
    stored = _stored(weight.read(), order)
    is_half = weight.is_bfloat or stored.dtype == FLOAT16
    return restore_order(from_halves(stored) if is_half else stored, order)


def _stored(values: Array | HostArray, order: Shape) -> Array:
    evaluate(stored := asarray(values.transpose(order), copy=True))
    return stored
