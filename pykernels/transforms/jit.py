"""Traces a function once for each signature, and replays its draws."""

import contextlib
import functools
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from ..backends.current import get_device, get_live_device
from ..backends.device import Device
from ..dtypes import FLOAT32
from ..errors import TracedValueError
from ..flags import current_settings
from ..graph.node import Node, holding
from ..ops.array import Array, stand_in, watching
from ..ops.conversion import asarray
from ..ops.view import View
from ..primitives.core import listener
from ..primitives.views import strided_read
from ..schedule.evaluate import evaluate
from ..schedule.recording import Recorder, Slot, recorder
from ..scopes import setting
from .captures import Captures
from .trees import flatten, unflatten

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_CACHED_TRACES = 64
_FLOATS = (float, np.floating)
_USUAL_LEAVES = frozenset((Array, float, int, bool, str))


def jit(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Make a function of arrays run with almost no Python: its draws are recorded and replayed.

    It is traced once for each signature. Arguments and results may be nested in tuples, lists and
    dicts. Arrays and floats are traced, so the function cannot read or branch on them; ints, bools,
    strings and other hashable values belong to the signature. It may write to its arguments. It is
    traced again when something that it captured has changed.
    """
    traces: dict[Hashable, _Trace] = {}

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if recorder.get() or listener.get():
            return function(*args, **kwargs)
        leaves: list[Any]
        if kwargs or not _USUAL_LEAVES.issuperset(map(type, args)):
            nesting = flatten((args, kwargs), leaves := [])
            given: Sequence[Any] = leaves.copy()
        else:
            nesting, leaves, given = len(args), list(args), args
        parts, buffers, numbers = _take_apart(leaves)
        device = get_device() if buffers else get_live_device()
        for buffer in buffers:
            if buffer.shelf.pool is not device.pool:
                buffer.check_usable(device.pool)
        signature = (nesting, device, current_settings(), *parts)
        try:
            trace = traces.get(signature)
        except TypeError as error:
            raise TypeError(
                "pk.jit takes arrays, numbers and hashable values, in tuples, lists and dicts, "
                f"but met an {error}"
            ) from None
        if trace is None or not trace.is_current():
            if type(nesting) is int:
                nesting = flatten((args, {}), [])
            changing = [] if trace is None else trace.changing_arrays()
            traces[signature] = trace = _Trace(function, nesting, leaves, changing, device)
            if len(traces) > _CACHED_TRACES:
                del traces[next(iter(traces))]
        return trace.run(leaves, given, buffers, numbers)

    return cast(Callable[_Parameters, _Result], call)


def _take_apart(leaves: list[Any]) -> tuple[list[Hashable], list[Any], list[float]]:
    """Each leaf's part of the signature, and the buffers and numbers that are traced.

    Arrays are uploaded and evaluated, in place.
    """
    parts: list[Any] = []
    buffers, numbers = [], []
    for index, leaf in enumerate(leaves):
        if type(leaf) is not Array:
            if isinstance(leaf, _FLOATS):
                parts.append("float")
                numbers.append(float(leaf))
                continue
            if not isinstance(leaf, np.ndarray):
                parts.append((type(leaf), leaf))
                continue
            leaves[index] = leaf = asarray(leaf)
        node = leaf._node
        if node.buffer is None and node.size:
            evaluate([each._node for each in leaves if type(each) is Array])
        if buffer := node.buffer:
            buffers.append(buffer)
        parts.append((node.shape, node.dtype, buffer and buffer.layout, leaf._is_scalar))
    return parts, buffers, numbers


def _owner(array: Array) -> Array:
    return array if array._owner is None else array._owner


class _Watcher:
    """Hears of each Array that is made, read or written during a trace."""

    def __init__(self, tracing: Recorder, stand_ins: dict[int, Node]) -> None:
        """`stand_ins` replace some captured arrays, by their ids."""
        self._tracing = tracing
        self._stand_ins = stand_ins
        self._views: dict[tuple[int, View], Node] = {}
        self._made: set[int] = set()
        self.captured: dict[int, Array] = {}

    def __bool__(self) -> bool:
        return bool(self._tracing)

    def made(self, array: Array) -> None:
        self._made.add(id(array))

    def read(self, array: Array) -> Node | None:
        """The node that stands in for the array, if any does."""
        owner, view = _owner(array), array._view
        if (node := self._stand_ins.get(id(owner))) is None:
            if id(owner) not in self._made:
                self.captured[id(owner)] = owner
            return None
        if view is None:
            return node
        window = strided_read(node, shape=view.shape, strides=view.strides, offset=view.offset)
        return self._views.setdefault((id(owner), view), window)

    def written(self, owner: Array) -> None:
        if id(owner) not in self._made:
            raise TracedValueError(
                "a function under pk.jit cannot write to an array that it captured; pass that "
                "array as an argument, which it can write to"
            )


class _Trace:
    """A captured array is a constant at first. Once it has changed, it is a hidden argument."""

    def __init__(
        self,
        function: Callable[..., Any],
        nesting: Hashable,
        leaves: list[Any],
        changing: list[Array],
        device: Device,
    ) -> None:
        self._hidden, self._pool = changing, device.pool
        self._hidden_parts, _, _ = _take_apart(changing)
        tracing, nodes = Recorder(device), {}
        for index, leaf in enumerate(leaves):
            if type(leaf) is Array:
                nodes[index] = tracing.array_like(leaf._node) if leaf.size else leaf._node
            elif isinstance(leaf, _FLOATS):
                nodes[index] = tracing.scalar(FLOAT32)
        watcher = _Watcher(tracing, {id(x): tracing.array_like(x._node) for x in changing})
        with contextlib.closing(tracing), setting(recorder, tracing), setting(watching, watcher):
            stand_ins = [stand_in(x, nodes[i]) if i in nodes else x for i, x in enumerate(leaves)]
            args, kwargs = unflatten(nesting, iter(stand_ins))
            self._results: list[Any] = []
            self._nesting = flatten(function(*args, **kwargs), self._results)
            _check_containers_unchanged(nesting, stand_ins, (args, kwargs))
            self._written = [
                i for i in nodes if type(leaves[i]) is Array and stand_ins[i]._version > 0
            ]
            self._array_results = [i for i, r in enumerate(self._results) if isinstance(r, Array)]
            self._outputs = [self._results[i]._node for i in self._array_results]
            self._outputs += [stand_ins[i]._node for i in self._written]
            evaluate(self._outputs)

        slots = [node.buffer for node in self._outputs if type(node.buffer) is Slot]
        self._routine, self._sources = tracing.finish(slots), tracing.sources
        self._gives_one_array = self._nesting is None and len(slots) == len(self._outputs) == 1
        self._constants = [(weakref.ref(x), x._version) for x in watcher.captured.values()]
        self._captures = Captures(function, *(x for i, x in enumerate(leaves) if i not in nodes))

    def is_current(self) -> bool:
        for reference, version in self._constants:
            array = reference()
            if array is None or array._version != version:
                return False
        if self._hidden and _take_apart(self._hidden)[0] != self._hidden_parts:
            return False
        return self._captures.are_unchanged()

    def changing_arrays(self) -> list[Array]:
        arrays = ((reference(), version) for reference, version in self._constants)
        changed = [a for a, version in arrays if a is not None and a._version != version and a.size]
        return self._hidden + changed

    def run(
        self, leaves: list[Any], given: Sequence[Any], buffers: list[Any], numbers: list[float]
    ) -> Any:
        if self._written:
            self._check_writes(given)
        for array in self._hidden:
            buffers.append(array._node.buffer)
            buffers[-1].check_usable(self._pool)
        for source in self._sources:
            numbers += source()
        made = self._routine.run(buffers, numbers)
        if self._gives_one_array and not self._written:
            (output,) = self._outputs
            node = holding(made[0], output.shape, output.dtype)
            return Array(node) if node.shape else self._results[0]._with_node(node)
        fresh = iter(made)
        nodes = (
            holding(next(fresh), node.shape, node.dtype) if type(node.buffer) is Slot else node
            for node in self._outputs
        )
        results = self._results.copy()
        for index in self._array_results:
            results[index] = results[index]._with_node(next(nodes))
        for index in self._written:
            leaves[index]._write(next(nodes))
        return unflatten(self._nesting, iter(results))

    def _check_writes(self, given: Sequence[Any]) -> None:
        """The trace treats arguments as separate, so a write must not reach any other array."""
        owners = [_owner(leaf) for leaf in given if type(leaf) is Array]
        owners += [*self._hidden, *(reference() for reference, _ in self._constants)]  # type: ignore[list-item]
        for index in self._written:
            if type(given[index]) is not Array:
                raise TracedValueError(
                    "a function under pk.jit writes to a NumPy argument; pass pk.asarray(...) of it"
                )
            if sum(owner is _owner(given[index]) for owner in owners) > 1:
                raise TracedValueError(
                    "a function under pk.jit writes to an argument that shares its elements with "
                    "another argument or a captured array; pass a copy"
                )


def _check_containers_unchanged(nesting: Hashable, leaves: list[Any], arguments: Any) -> None:
    after: list[Any] = []
    if flatten(arguments, after) != nesting or any(map(lambda a, b: a is not b, after, leaves)):
        raise TracedValueError(
            "a function under pk.jit changed a list or dict that it was given, which the caller "
            "would not see; return the new values, or write into the array with x[...] = value"
        )
