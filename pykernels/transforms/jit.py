"""Traces a function once for each signature, and replays its draws."""

import contextlib
import functools
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from ..dtypes import FLOAT32
from ..errors import TracedValueError
from ..flags import current_settings
from ..graph import recording, tape
from ..graph.evaluate import evaluate
from ..graph.node import Node
from ..graph.recording import Recorder
from ..graph.replay import Replay
from ..ops import array as array_module
from ..ops.array import Array
from ..ops.conversion import asarray
from ..webgl.device import Device, get_live_device
from ..webgl.textures import Buffer
from .captures import Captures
from .trees import flatten, unflatten

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_CACHED_TRACES = 64
_FLOATS = (float, np.floating)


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
        if recording.active is not None or tape.active:
            return function(*args, **kwargs)
        leaves: list[Any] = []
        nesting = flatten((args, kwargs), leaves)
        given = leaves.copy()
        device = get_live_device()
        signature = (nesting, device, current_settings(), *_describe(leaves, device))
        try:
            trace = traces.get(signature)
        except TypeError as error:
            raise TypeError(
                "pk.jit takes arrays, numbers and hashable values, in tuples, lists and dicts, "
                f"but met an {error}"
            ) from None
        if trace is None or not trace.is_current(device):
            changing = [] if trace is None else trace.changing_arrays()
            traces[signature] = trace = _Trace(function, nesting, leaves, changing, device)
            if len(traces) > _CACHED_TRACES:
                del traces[next(iter(traces))]
        return trace.run(leaves, given)

    return cast(Callable[_Parameters, _Result], call)


def _describe(leaves: list[Any], device: Device) -> list[Hashable]:
    """Each leaf's part of the signature. Arrays are uploaded and evaluated, in place."""
    parts: list[Any] = []
    for index, leaf in enumerate(leaves):
        if type(leaf) is not Array:
            if not isinstance(leaf, np.ndarray):
                parts.append("float" if isinstance(leaf, _FLOATS) else (type(leaf), leaf))
                continue
            leaves[index] = leaf = asarray(leaf)
        node = leaf._node
        if node.size and not node.buffers:
            evaluate([each._node for each in leaves if type(each) is Array])
        if node.buffers:
            node.buffers[0].check_usable(device.pool)
        parts.append((node.shape, node.dtype, node.buffers[0].layout if node.buffers else None))
    return parts


def _is_traced(leaf: Any) -> bool:
    return leaf.size > 0 if type(leaf) is Array else isinstance(leaf, _FLOATS)


def _owner(array: Array) -> Array:
    return array if array._owner is None else array._owner


class _Watcher:
    """Hears of each Array that is made, read or written during a trace."""

    def __init__(self) -> None:
        self._made: set[int] = set()
        self.captured: dict[int, Array] = {}

    def made(self, array: Array) -> None:
        self._made.add(id(array))

    def read(self, owner: Array) -> None:
        if id(owner) not in self._made:
            self.captured[id(owner)] = owner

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
        self._hidden = changing
        self._hidden_parts = _describe(changing, device)
        self._traced = [index for index, leaf in enumerate(leaves) if _is_traced(leaf)]
        recorder, watcher = Recorder(), _Watcher()
        nodes = {index: leaf._node for index, leaf in enumerate(leaves) if type(leaf) is Array}
        with contextlib.ExitStack() as stack:
            stand_ins = leaves.copy()
            for index in self._traced:
                if index in nodes:
                    nodes[index] = recorder.array_like(nodes[index])
                else:
                    nodes[index] = recorder.scalar_at(recorder.new_places(1)[0], FLOAT32)
            for array in changing:
                stack.enter_context(_standing_in(array, recorder.array_like(array._node)))
            stack.enter_context(_tracing(recorder, watcher))
            for index, node in nodes.items():
                stand_ins[index] = Array(node)
            args, kwargs = unflatten(nesting, iter(stand_ins))

            self._results: list[Any] = []
            self._nesting = flatten(function(*args, **kwargs), self._results)
            _check_containers_unchanged(nesting, stand_ins, (args, kwargs))
            self._written = [
                i for i in nodes if type(leaves[i]) is Array and stand_ins[i]._version > 0
            ]
            self._array_results = [i for i, r in enumerate(self._results) if isinstance(r, Array)]
            outputs = [self._results[i]._node for i in self._array_results]
            outputs += [stand_ins[i]._node for i in self._written]
            evaluate(outputs)

        self._replay = Replay(device, recorder, outputs)
        hidden = set(map(id, changing))
        self._constants = [
            (weakref.ref(array), array._version)
            for array in watcher.captured.values()
            if id(array) not in hidden
        ]
        self._captures = Captures(function, *(x for i, x in enumerate(leaves) if i not in nodes))

    def is_current(self, device: Device) -> bool:
        for reference, version in self._constants:
            array = reference()
            if array is None or array._version != version:
                return False
        if self._hidden and _describe(self._hidden, device) != self._hidden_parts:
            return False
        return self._captures.are_unchanged()

    def changing_arrays(self) -> list[Array]:
        arrays = ((reference(), version) for reference, version in self._constants)
        changed = [a for a, version in arrays if a is not None and a._version != version and a.size]
        return self._hidden + changed

    def run(self, leaves: list[Any], given: list[Any]) -> Any:
        if self._written:
            self._check_writes(given)
        arguments: list[Buffer | float] = [
            leaf._node.buffers[0] if type(leaf) is Array else float(leaf)
            for leaf in [leaves[index] for index in self._traced] + self._hidden
        ]
        nodes = iter(self._replay(arguments))
        results = self._results.copy()
        for index in self._array_results:
            results[index] = Array(next(nodes))
        for index in self._written:
            leaves[index]._write(next(nodes))
        return unflatten(self._nesting, iter(results))

    def _check_writes(self, given: list[Any]) -> None:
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


@contextlib.contextmanager
def _tracing(recorder: Recorder, watcher: _Watcher) -> Iterator[None]:
    recording.active, array_module.watcher = recorder, watcher
    try:
        yield
    finally:
        recording.active = array_module.watcher = None


@contextlib.contextmanager
def _standing_in(array: Array, node: Node) -> Iterator[None]:
    real = array._node
    array._write(node)
    try:
        yield
    finally:
        array._write(real)
