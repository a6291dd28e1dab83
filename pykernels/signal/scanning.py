"""Runs a cascade of sections over an array's last axis, with SciPy's states at either end."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..dtypes import FLOAT64, DType, HostArray, double_for, real_part
from ..graph.node import Node
from ..ops.array import Array
from ..ops.conversion import to_node
from ..ops.precision import working_dtype
from ..primitives.binary import make_complex, multiply
from ..primitives.concat import concatenate
from ..primitives.core import constant
from ..primitives.matmul import matmul
from ..primitives.recurrence import filtered, final_state
from ..primitives.unary import cast, imag, real
from ..primitives.views import narrow, reshape
from ..schedule.transfers import from_host
from .systems import Sections, prepare

State: TypeAlias = Array | HostArray


class Scan:
    """`x` is not empty, and is complex if the sections or the states are."""

    def __init__(self, sections: Sections, x: Array) -> None:
        self._dtype, self._parts = x.dtype, 2 if x.dtype.kind == "c" else 1
        dtype = working_dtype(real_part(x.dtype))
        self._system = system = prepare(sections, x.shape[-1], self._parts, dtype)
        self._table = from_host(system.table)
        self._x = cast(_in_parts(x._node), self._table.dtype)
        self._start = constant(0, (*x.shape[:-1], len(system.from_own)), self._x.dtype)

    def start_from(self, state: State) -> None:
        """The state has the shape of `x`, except on the last axis."""
        self._start = self._own(state)

    def start_settled(self, steady: HostArray, level: Array) -> None:
        """As if the signal had always been at this level. `steady` is the state for 1."""
        own, levels = self._own(steady), cast(_in_parts(level._node), self._x.dtype)
        if self._parts == 2:
            own, levels = _joined(own), _joined(levels)
        self._start = _in_parts(multiply(levels, own))

    def outputs(self) -> Array:
        y = self._run(filtered)
        return Array(cast(_joined(y) if self._parts == 2 else y, self._dtype))

    def last_state(self, dtype: DType) -> Array:
        state = _exchanged(cast(self._run(final_state), FLOAT64), self._system.from_own)
        return Array(cast(_joined(state) if self._parts == 2 else state, dtype))

    def _run(self, operation: Callable[..., Node]) -> Node:
        inputs = self._x, self._start, self._table
        return operation(*inputs, parts=self._parts, may_overflow=self._system.may_overflow)

    def _own(self, state: State) -> Node:
        """In doubles, since SciPy's states may differ from each other only in their last digits."""
        wide = double_for(self._dtype)
        if isinstance(state, Array):
            own = _exchanged(_in_parts(to_node(state, wide)), self._system.to_own)
            return cast(own, self._x.dtype)
        parts = np.ascontiguousarray(state, wide).view(FLOAT64)
        return from_host((parts @ self._system.to_own).astype(self._x.dtype))


def _exchanged(state: Node, matrix: HostArray) -> Node:
    rows = reshape(state, shape=(state.size // len(matrix), len(matrix)))
    product = matmul(rows, from_host(np.ascontiguousarray(matrix)))
    return reshape(product, shape=(*state.shape[:-1], matrix.shape[1]))


def _in_parts(x: Node) -> Node:
    """Complex numbers as pairs of real ones, along the last axis."""
    if x.dtype.kind != "c":
        return x
    column = reshape(x, shape=(x.size, 1))
    pairs = concatenate(real(column), imag(column), axis=1)
    return reshape(pairs, shape=(*x.shape[:-1], 2 * x.shape[-1]))


def _joined(parts: Node) -> Node:
    pairs = reshape(parts, shape=(parts.size // 2, 2))
    joined = make_complex(narrow(pairs, 1, 0, 1), narrow(pairs, 1, 1, 1))
    return reshape(joined, shape=(*parts.shape[:-1], parts.shape[-1] // 2))
