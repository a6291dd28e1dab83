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
from ..schedule.observing import observers
from ..schedule.recording import recorder
from ..symbols.formulas import is_pinned
from ..symbols.sizes import Sizes
from ..symbols.stand_ins import pinned
from .growth import Growth, History, is_resizable
from .replay import OTHER_SIGNATURE, OTHER_SIZE, STEADY, STRIDED, Miss, write_replay
from .trace import FLOATS, NeedsPlainCall, NeedsRealSizes, NeedsRealValues, Trace
from .trees import flatten, unflatten

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Result_co = TypeVar("_Result_co", covariant=True)
_Replay = Callable[..., Any]

_CACHED_TRACES = 64
_FREE_TRACES = 32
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
    without a new trace, and so may sizes and ints once they have been seen to. Bools, strings and
    other hashable values belong to the signature.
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
        self,
        function: Callable[..., Any],
        nesting: Hashable,
        leaves: list[Any],
        device: Device,
        growth: Growth | None = None,
    ) -> Callable[..., Any]:
        """A captured array that has changed becomes a hidden argument."""
        self.hidden += [x for x, version in self.constants if x._version != version and x.size]
        self.replay, self.constants = _no_replay, []
        try:
            trace = self._run(
                functools.partial(Trace, function, nesting, leaves, growth=growth), device
            )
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

    def _run(self, make: Callable[..., Trace], device: Device) -> Trace:
        if self.takes_stand_ins:
            _evaluate(self.hidden, device)
            with contextlib.suppress(NeedsRealValues):
                return make([*self.hidden], device, traces_floats=True)
        trace = make([], device, traces_floats=False)
        self.takes_stand_ins, self.hidden = False, []
        return trace


class _Family:
    """The signatures that differ only in their sizes, and the traces that leave those free."""

    def __init__(self) -> None:
        self.history = History()
        self.entries: list[_Entry] = []  # the newest first


class _Cache:
    _is_opaque_to_jit = True

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._entries: dict[Hashable, _Entry] = {}
        self._families: dict[Hashable, _Family] = {}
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
        setting = (nesting, device, current_settings())
        signature = (*setting, *map(_signature_of, leaves))
        entry, family, result = _look_up(self._entries, signature), None, OTHER_SIGNATURE
        if entry is None and not (observers.get() or current_settings().DEBUG):
            key = (*setting, *map(_family_of, leaves))
            family = self._families.get(key) or _keep(self._families, key, _Family())
        for each in [entry] if entry else family.entries if family else ():
            _evaluate(each.hidden, device)
            _check_uploads_unwritten(each, given)
            if type(result := each.replay(leaves)) is not Miss:
                self._prefer(each, nesting, is_positional=not kwargs and len(args) == len(given))
                return result
            if result is STEADY:
                family = None
                break
            if result is not OTHER_SIGNATURE and result is not OTHER_SIZE:
                entry = each
                break
        self._replay = self.replay_flat = _no_replay
        entry = entry or _Entry()
        self.reason = entry.obstacle or str(result)
        if entry.plain_calls_left:
            entry.plain_calls_left -= 1
        elif result is not STRIDED:
            trace = functools.partial(entry.trace, self._function, nesting, leaves, device)
            replay = family and _trace_freely(trace, entry, family, leaves)
            replay = replay or trace()
            if family and entry.obstacle:
                family.history.give_up()
            if not (family and entry in family.entries):
                _keep(self._entries, signature, entry)
            self.reason = entry.obstacle or self.reason
            _check_uploads_unwritten(entry, given)
            _evaluate(arrays + entry.hidden, device)  # another task may have written to one
            if type(result := replay(leaves, True)) is not Miss:
                return result
            self.reason = entry.obstacle or str(result)
        if uploaded:
            args, kwargs = unflatten(nesting, iter(leaves))
        return self._function(*args, **kwargs)

    def _prefer(self, entry: _Entry, nesting: Any, *, is_positional: bool) -> None:
        """It has been replayed, so the next call tries it first."""
        self.reason, entry.wasted_traces, entry.plain_calls_left = None, 0, 0
        self._nesting, self._replay = nesting, entry.replay
        is_flat = is_positional and not any(nesting[2][0][2])
        self.replay_flat = entry.replay if is_flat else _no_replay


def _trace_freely(
    trace: Callable[..., _Replay], entry: _Entry, family: _Family, leaves: list[Any]
) -> _Replay | None:
    """None where the sizes are better taken as they are."""
    history = family.history
    family.entries = [each for each in family.entries if each is not entry]
    if not (labels := history.guess(leaves)):
        return None
    history.failures += 1
    with Sizes.opened() as sizes:
        try:
            replay = trace(Growth(sizes, labels, leaves))
        except NeedsRealSizes:
            return None
    if not (entry.obstacle or is_pinned(sizes)):
        history.failures, family.entries = 0, [entry, *family.entries[: _FREE_TRACES - 1]]
    return replay


def _look_up(entries: dict[Hashable, _Entry], signature: Hashable) -> _Entry | None:
    try:
        return entries.get(signature)
    except TypeError as error:
        raise TypeError(
            "pk.jit takes arrays, numbers and hashable values, in tuples, lists, dicts and "
            f"dataclasses, but met an {error}"
        ) from None


def _keep(kept: dict[Hashable, _Result], key: Hashable, value: _Result) -> _Result:
    kept[key] = value
    if len(kept) > _CACHED_TRACES:
        del kept[next(iter(kept))]
    return value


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


def _family_of(leaf: Any) -> Any:
    if is_resizable(leaf):
        return leaf.ndim, leaf.dtype
    return int if type(leaf) is int else _signature_of(leaf)


def _check_uploads_unwritten(entry: _Entry, given: list[Any]) -> None:
    if any(type(given[place]) is not Array for place in entry.written):
        raise TracedValueError(
            "a function under pk.jit writes to a NumPy argument; pass pk.asarray(...) of it"
        )
