"""Traces a function once for each signature, and replays its draws while that gives its results."""

import contextlib
import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, ParamSpec, Protocol, TypeVar, cast

import numpy as np

from ..backends.current import get_device, get_live_device
from ..backends.device import Device
from ..errors import TracedValueError
from ..flags import current_settings
from ..ops.array import Array
from ..ops.conversion import asarray
from ..primitives.compact import has_parts, parts_of
from ..primitives.core import listener
from ..primitives.unary import beneath_widening
from ..schedule.evaluate import evaluate
from ..schedule.floats import pinned
from ..schedule.recording import recorder
from .replay import OTHER_SIGNATURE, STRIDED, Miss, write_replay
from .trace import FLOATS, NeedsPlainCall, NeedsRealValues, Trace
from .trees import flatten, unflatten

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Result_co = TypeVar("_Result_co", covariant=True)
_Replay = Callable[[Sequence[Any]], Any]

_CACHED_TRACES = 64
# A trace costs more than a plain call. After this many in a row that were never replayed, plain
# calls come between them, and twice as many each time.
_WASTED_TRACES = 3
_MOST_PLAIN_CALLS = 64


class Jitted(Protocol[_Parameters, _Result_co]):
    def __call__(self, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result_co: ...

    def why_not_replayed(self) -> str | None:
        """Why the latest call ran the function's Python, or None if it was a replay."""


def jit(function: Callable[_Parameters, _Result]) -> Jitted[_Parameters, _Result]:
    """Make a function of arrays run with almost no Python: its draws are recorded and replayed.

    It gives the results of a plain call. It is replayed only while all that it read is unchanged,
    and otherwise its Python runs again; the new function's `why_not_replayed()` tells why.

    Arguments and results may be nested in tuples, lists, dicts and dataclasses. Arrays are traced,
    so the function cannot read or branch on them, though it may write to them. Floats may change
    without a new trace. Ints, bools, strings and other hashable values belong to the signature.
    """
    cache = _Cache(function)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if recorder.get() or listener.get():
            cache.reason = "it was called under another transform"
            return function(*args, **kwargs)
        if kwargs or type(result := cache.replay_flat(args)) is Miss:
            return cache.call(args, kwargs)
        cache.reason = None
        return result

    vars(call)["why_not_replayed"] = lambda: cache.reason
    return cast(Jitted[_Parameters, _Result], call)


def _no_replay(leaves: Sequence[Any], is_first: bool = False) -> Any:
    return OTHER_SIGNATURE


class _Entry:
    """What is known of one signature."""

    def __init__(self) -> None:
        self.replay: _Replay = _no_replay
        self.obstacle: str | None = None
        self.hidden: list[Array] = []
        self.constants: list[tuple[Array, int]] = []
        self.written: list[int] = []
        self.takes_stand_ins = True  # for floats, and for captured arrays that change
        self.wasted_traces = 0
        self.plain_calls_left: float = 0

    def trace(
        self, function: Callable[..., Any], nesting: Hashable, leaves: list[Any], device: Device
    ) -> Callable[..., Any]:
        """A captured array that has changed becomes a hidden argument."""
        self.hidden += [x for x, version in self.constants if x._version != version and x.size]
        self.replay, self.constants = _no_replay, []
        try:
            trace = self._run(function, nesting, leaves, device)
        except NeedsPlainCall as reason:
            self.obstacle, self.plain_calls_left = str(reason), math.inf
            return _no_replay
        replay = write_replay(trace, leaves, device)
        self.obstacle, self.written, self.constants = trace.obstacle, trace.written, trace.constants
        self.replay = _no_replay if trace.obstacle else replay
        self.wasted_traces += 1
        if self.wasted_traces >= _WASTED_TRACES:
            self.plain_calls_left = min(2 ** min(self.wasted_traces, 30), _MOST_PLAIN_CALLS)
        return replay

    def _run(
        self, function: Callable[..., Any], nesting: Hashable, leaves: list[Any], device: Device
    ) -> Trace:
        if self.takes_stand_ins:
            _evaluate(self.hidden, device)
            with contextlib.suppress(NeedsRealValues):
                return Trace(function, nesting, leaves, [*self.hidden], device, traces_floats=True)
        trace = Trace(function, nesting, leaves, [], device, traces_floats=False)
        self.takes_stand_ins, self.hidden = False, []
        return trace


class _Cache:
    _is_opaque_to_jit = True

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._entries: dict[Hashable, _Entry] = {}
        self._nesting: Hashable = None  # of the latest call to be replayed
        self._replay: _Replay = _no_replay
        self.replay_flat: _Replay = _no_replay  # the same, if its arguments are not nested
        self.reason: str | None = "it has not been called"

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        given: list[Any] = []
        nesting = flatten((args, kwargs), given)
        if nesting == self._nesting and type(result := self._replay(given)) is not Miss:
            self.reason = None
            return result
        uploads = {id(x): x for x in given if isinstance(x, np.ndarray)}
        uploaded = {key: asarray(x) for key, x in uploads.items()}
        leaves = [uploaded[id(x)] if id(x) in uploaded else pinned(x) for x in given]
        arrays = [leaf for leaf in leaves if type(leaf) is Array and leaf.size]
        device = get_device() if arrays else get_live_device()
        _evaluate(arrays, device)
        entry = self._entry((nesting, device, current_settings(), *map(_signature_of, leaves)))
        _evaluate(entry.hidden, device)
        _check_uploads_unwritten(entry, given)
        if type(result := entry.replay(leaves)) is not Miss:
            self.reason, entry.wasted_traces, entry.plain_calls_left = None, 0, 0
            self._nesting, self._replay = nesting, entry.replay
            is_flat = not kwargs and len(args) == len(given) and not any(nesting[2][0][2])  # type: ignore[index]
            self.replay_flat = entry.replay if is_flat else _no_replay
            return result
        self._replay = self.replay_flat = _no_replay
        self.reason = entry.obstacle or str(result)
        if entry.plain_calls_left:
            entry.plain_calls_left -= 1
        elif result is not STRIDED:
            replay = entry.trace(self._function, nesting, leaves, device)
            self.reason = entry.obstacle or self.reason
            _check_uploads_unwritten(entry, given)
            _evaluate(arrays + entry.hidden, device)  # another task may have written to one
            if type(result := replay(leaves, True)) is not Miss:
                return result
            self.reason = entry.obstacle or str(result)
        if uploaded:
            args, kwargs = unflatten(nesting, iter(leaves))
        return self._function(*args, **kwargs)

    def _entry(self, signature: Hashable) -> _Entry:
        try:
            entry = self._entries.get(signature)
        except TypeError as error:
            raise TypeError(
                "pk.jit takes arrays, numbers and hashable values, in tuples, lists, dicts and "
                f"dataclasses, but met an {error}"
            ) from None
        if entry is None:
            self._entries[signature] = entry = _Entry()
            if len(self._entries) > _CACHED_TRACES:
                del self._entries[next(iter(self._entries))]
        return entry


def _evaluate(arrays: list[Array], device: Device) -> None:
    if arrays:
        evaluate(nodes := [part for array in arrays for part in parts_of(array._node)])
        for node in nodes:
            beneath_widening(node).buffer.check_usable(device.pool)


def _signature_of(leaf: Any) -> Any:
    if type(leaf) is not Array:
        return type(leaf) if type(leaf) in FLOATS else (type(leaf), leaf)
    node = beneath_widening(leaf._node)
    if has_parts(node):
        parts = ((x.shape, x.dtype, x.buffer.layout) for x in parts_of(node))
        return node.operation, node.attributes, *parts
    return node.shape, leaf.dtype, node.dtype, node.buffer and node.buffer.layout, leaf._is_scalar


def _check_uploads_unwritten(entry: _Entry, given: list[Any]) -> None:
    if any(type(given[place]) is not Array for place in entry.written):
        raise TracedValueError(
            "a function under pk.jit writes to a NumPy argument; pass pk.asarray(...) of it"
        )
