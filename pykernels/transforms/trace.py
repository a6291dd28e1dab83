"""One run of a function on stand-ins: its draws, its results, and what it read."""

import contextlib
import types
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from ..backends.device import Device
from ..errors import TracedValueError
from ..graph.faults import Check
from ..graph.node import Node
from ..ops.array import Array, owner_of, stand_in, watching
from ..ops.view import View
from ..primitives.compact import for_storing
from ..primitives.unary import beneath_widening
from ..schedule.evaluate import evaluate, fewest
from ..schedule.floats import Arithmetic, TracedFloat
from ..schedule.recording import Recorder, Slot, recorder
from ..schedule.verdicts import joined, open_checks, verdicts
from ..scopes import setting
from ..symbols.sizes import typical
from ..symbols.stand_ins import NeedsRealNumbers, StandIn, within
from . import monitoring
from .confinement import no_refusal_caught
from .growth import Growth
from .identity import NeedsRealObjects
from .kinds import is_immutable
from .state import State
from .trees import all_parts, flatten, is_container, static_parts, unflatten

FLOATS = (float, np.float16, np.float32, np.float64)
_CANNOT_RESTART = "changed some state, or read any that cannot be watched"


class NeedsRealValues(Exception):
    """A stand-in would not do, and the function has changed nothing yet, so it may start again."""


class NeedsRealSizes(Exception):
    """The same, for the stand-ins of sizes."""


class NeedsPlainCall(Exception):
    """The same, where only the arguments themselves will do. It holds the reason."""


class _Watcher:
    """Hears of each Array that is made, read or written during a trace."""

    def __init__(self, tracing: Recorder, stand_ins: dict[int, Node], state: State) -> None:
        """`stand_ins` replace some captured arrays, by their ids."""
        self._tracing = tracing
        self._stand_ins = stand_ins
        self._views: dict[tuple[int, View], Node] = {}
        self._made: dict[int, weakref.ref[Array]] = {}
        self.arguments: set[int] = set()
        self._relaid: defaultdict[int, list[Array]] = defaultdict(list)  # owners, by argument
        self.captured: dict[int, tuple[Array, int]] = {}  # with its version when first read
        self.fetched = state.fetched

    def __bool__(self) -> bool:
        return bool(self._tracing)

    def made(self, array: Array) -> None:
        self._made[id(array)] = weakref.ref(array)

    def has_made(self, array: Array) -> bool:
        reference = self._made.get(id(array))
        return reference is not None and reference() is array

    def survivors(self) -> list[Array]:
        return [array for each in self._made.values() if (array := each()) is not None]

    def read(self, array: Array) -> Node | None:
        """The node that stands in for the array, if any does."""
        owner, view = owner_of(array), array._view
        if (node := self._stand_ins.get(id(owner))) is None:
            if not self.has_made(owner):
                self.captured.setdefault(id(owner), (owner, owner._version))
            return None
        if view is None:
            return node
        return self._views.setdefault((id(owner), view), view.read(node))

    def relaid(self, array: Array, result: Array) -> None:
        if id(owner := owner_of(array)) in self.arguments:
            self._relaid[id(owner)] += (owner, owner_of(result))

    def shows_strides(self, argument: Any, results: list[Any]) -> bool:
        """Whether it could be seen if a reshape of the argument was a view or a copy."""
        returned = {id(owner_of(x)) for x in results if type(x) is Array and x is not argument}
        return any(x._version or id(x) in returned for x in self._relaid[id(argument)])

    def reshaped(self, array: Array) -> None:
        if id(array) in self.arguments:
            raise TracedValueError("pk.jit cannot change the shape of an argument; use reshape")

    def written(self, owner: Array) -> None:
        if not self.has_made(owner):
            raise TracedValueError(
                "a function under pk.jit cannot write to an array that it captured; pass that "
                "array as an argument, which it can write to"
            )


class Trace:
    """A captured array is a constant, unless it is among the `hidden` arguments.

    Attributes:
        arguments: What the function was given for each leaf.
        nodes: The stand-in for each of those that are arrays, by place.
        results: The leaves of what it returned.
        outputs: The arrays that the draws compute, each with its node.
        check: All the checks that each run makes. Its verdict is the routine's last result.
        constant_checks: Those that were made once, on data that no run changes.
        written: The places of the arguments that it wrote to.
        heirs: For the stand-in of each of their buffers, the one that replaces it.
        contiguous: The places of those that a replay needs to be contiguous, as stand-ins are.
        kept: Arrays that outlive a trace which will not be replayed, and so take their values.
        obstacle: Why it can be run only once, if that is so.
        what_changed: A function that names some state that is no longer as the function found it.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        nesting: Hashable,
        leaves: Sequence[Any],
        hidden: list[Array],
        device: Device,
        *,
        traces_floats: bool,
        growth: Growth | None = None,
    ) -> None:
        tracing = Recorder(device)
        self.hidden, self.arithmetic, self.growth = hidden, Arithmetic(tracing), growth
        self.arguments = [
            TracedFloat(self.arithmetic, leaf) if traces_floats and type(leaf) in FLOATS else leaf
            for leaf in leaves
        ]
        if growth:
            self.arguments = [growth.number(*each) for each in enumerate(self.arguments)]
        has_numbers = bool(growth) or self._has_traced_floats()
        state = State(has_stand_in_numbers=has_numbers, has_free_sizes=bool(growth))
        try:
            self._record(function, nesting, leaves, tracing, state)
        except (Exception, NeedsRealNumbers):
            if growth and _can_restart(state):
                raise NeedsRealSizes from None
            raise
        finally:
            for log, length in state.logs.values() if growth else ():
                log[length:] = within(typical, log[length:])

    def _has_traced_floats(self) -> bool:
        return any(map(self.arithmetic.owns, self.arguments))

    def _record(
        self,
        function: Callable[..., Any],
        nesting: Hashable,
        leaves: Sequence[Any],
        tracing: Recorder,
        state: State,
    ) -> None:
        hidden, growth = self.hidden, self.growth
        self.nodes = nodes = {
            place: tracing.array_like(leaf._node, growth.shape(place, leaf) if growth else None)
            if leaf.size
            else leaf._node
            for place, leaf in enumerate(leaves)
            if type(leaf) is Array
        }
        watcher = _Watcher(tracing, {id(x): tracing.array_like(x._node) for x in hidden}, state)
        with contextlib.closing(tracing), setting(recorder, tracing), setting(watching, watcher):
            for place, node in nodes.items():
                self.arguments[place] = stand_in(leaves[place], node)
                watcher.arguments.add(id(self.arguments[place]))
            self.results: list[Any] = []
            self.nesting = flatten(self._call(function, nesting, state), self.results)
            self.written = [place for place in nodes if self.arguments[place]._version]
            self._find_obstacle(state)
            self.contiguous = [
                k for k in nodes if watcher.shows_strides(self.arguments[k], self.results)
            ]
            if self.obstacle and not all(
                leaves[k]._geometry.is_contiguous for k in self.contiguous
            ):
                raise TracedValueError(
                    "pk.jit cannot reshape an argument that is not contiguous, and write to or "
                    f"return it, in a function that has {_CANNOT_RESTART}; pass a copy"
                )
            self.kept = watcher.survivors() if self.obstacle else []
            self.outputs = [(x, for_storing(x._node)) for x in self._output_arrays(watcher)]
            nodes_out = [beneath_widening(node) for _, node in self.outputs]
            evaluate(nodes_out)
            self._gather_checks(frozenset().union(*(node.checks for node in nodes_out)))
        nodes_out += verdicts(filter(None, [self.check]))
        slots = [node.buffer for node in nodes_out if type(node.buffer) is Slot]
        self.routine, self.sources = tracing.finish(slots), tracing.sources
        after = zip(self.written, nodes_out, strict=False)
        self.heirs = {nodes[k].buffer: node.buffer for k, node in after if nodes[k].buffer}
        self.constants = list(watcher.captured.values())

    def _call(self, function: Callable[..., Any], nesting: Hashable, state: State) -> Any:
        args, kwargs = given = unflatten(nesting, iter(self.arguments))
        for argument in (*args, *kwargs.values()):
            state.stand_ins |= {id(x): x for x in all_parts(argument) if _is_stand_in(x)}
        try:
            with no_refusal_caught(), monitoring.listening(state) as is_heard:
                if not is_heard:
                    state.refuse("sys.monitoring has no tool free to watch it")
                state.reach(function, "the function")
                for each in (*static_parts(nesting), *self.arguments):
                    state.reach(each, "an argument")
                result = function(*args, **kwargs)
        except NeedsRealObjects:
            if not _can_restart(state):
                raise TracedValueError(
                    "pk.jit cannot use `is` or id() on the arguments of a function that has "
                    f"{_CANNOT_RESTART}; make the test outside, and pass its outcome"
                ) from None
            raise NeedsPlainCall("it uses `is` or id() on what may be an argument") from None
        except (TypeError, NeedsRealNumbers) as error:
            has_floats = self._has_traced_floats()
            may_help = self.hidden if isinstance(error, TracedValueError) else has_floats
            if may_help and not self.growth and _can_restart(state):
                raise NeedsRealValues from None
            if isinstance(error, TypeError):
                raise
            raise TracedValueError(
                "pk.jit cannot give type() or sum() of float arguments to a function that has "
                f"{_CANNOT_RESTART}; use isinstance, or math.fsum"
            ) from None
        _check_containers_unchanged(nesting, self.arguments, given)
        return result

    def _gather_checks(self, checks: frozenset[Check]) -> None:
        evaluate(verdicts(open_checks(checks)))
        traced = [c for c in open_checks(checks) if c.verdict and type(c.verdict.buffer) is Slot]
        self.check = joined(traced, fuses=True) if traced else None
        self.constant_checks = fewest(checks.difference(traced))
        evaluate(verdicts(filter(None, [self.check])))

    def _find_obstacle(self, state: State) -> None:
        for result in self.results:
            is_rebuilt = isinstance(result, Array | StandIn) or is_immutable(result)
            if not (is_rebuilt or state.has_reached(result) or isinstance(result, type)):
                state.refuse(f"it returns a new {type(result).__name__}, which cannot be rebuilt")
        self.what_changed: Callable[[], str | None] = types.NoneType
        if not state.obstacle:
            self.what_changed = state.finish()
            if changed := self.what_changed():
                state.refuse(f"it changes {changed}")
        self.obstacle = state.obstacle

    def _output_arrays(self, watcher: _Watcher) -> list[Array]:
        """A view is computed by itself only if nothing else can see its elements."""
        arrays = {id(each): each for each in self.results if isinstance(each, Array)}
        sharers = Counter(id(owner_of(each)) for each in arrays.values())
        given, kept = set(map(id, self.arguments)), set(map(id, self.kept))
        outputs: list[Any] = [self.arguments[place] for place in self.written] + self.kept
        for array in arrays.values():
            owner = owner_of(array)
            if array._node and watcher.has_made(owner) and id(owner) not in given | kept:
                is_alone = sharers[id(owner)] == 1 and not array._geometry.is_read_only
                outputs.append(array if is_alone else owner)
        return list({id(each): each for each in outputs}.values())


def _can_restart(state: State) -> bool:
    return not (state.obstacle or state.finish()())


def _is_stand_in(part: Any) -> bool:
    return type(part) in (Array, TracedFloat) or is_container(part)


def _check_containers_unchanged(nesting: Hashable, leaves: list[Any], arguments: Any) -> None:
    after: list[Any] = []
    if flatten(arguments, after) != nesting or any(map(lambda a, b: a is not b, after, leaves)):
        raise TracedValueError(
            "a function under pk.jit changed a list or dict that it was given, or a dataclass, "
            "which the caller would not see; return the new values, or write into the array with "
            "x[...] = value"
        )
