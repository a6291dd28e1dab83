"""Writes a trace out as one function, which checks a call, draws, and builds its results."""

import functools
import operator
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ..backends.current import get_live_device
from ..backends.device import Device
from ..backends.pool import Buffer
from ..errors import TracedValueError
from ..flags import current_settings, overrides, usual
from ..graph.faults import NO_CHECKS, Check
from ..graph.node import DATA, Node, holding
from ..ops.array import Array, owner_of, writable
from ..ops.view import View
from ..primitives.bounds import bounds_of
from ..primitives.compact import has_parts
from ..primitives.core import constant
from ..primitives.unary import beneath_widening, cast
from ..schedule.evaluate import fewest
from ..schedule.floats import TracedFloat, is_same_number
from ..schedule.holders import is_sole_holder
from ..schedule.in_place import updating
from ..schedule.observing import observers
from ..schedule.recording import Slot
from ..schedule.routine import Room, Routine
from ..symbols.formulas import formula, statements_for
from ..symbols.sizes import Size, varies
from ..symbols.straight_line import Writer
from .growth import Steadiness
from .guards import is_same
from .kinds import is_immutable
from .trace import FLOATS, Trace
from .trees import unflatten


class Miss(str):
    """What a replay gives when it does not apply: the reason."""


OTHER_SIGNATURE = Miss("its arguments have a new signature")
_OTHER_FLOAT = Miss("a float argument has changed, and more than arithmetic was done with it")
_OTHER_OBJECT = Miss("an argument is another object")
_OTHER_ARRAY = Miss("an array that it captured has changed")
STRIDED = Miss("it reshapes an argument that is not contiguous, and writes to or returns it")
_version_of, _node_of = operator.attrgetter("_version"), operator.attrgetter("_latest")
OTHER_SIZE = Miss("a size has changed, and more than arithmetic was done with it")
STEADY = Miss("its sizes have stopped changing, so its kernels were chosen again for them")


def write_replay(trace: Trace, leaves: Sequence[Any], device: Device) -> Callable[..., Any]:
    """`replay(leaves)`. The call that was traced passes `True` as well, and is not checked."""
    copying = _write(trace, trace.routine, leaves, device)
    if not (trace.written and (routine := updating(device, trace.routine, trace.heirs))):
        return copying
    in_place, written = _write(trace, routine, leaves, device), trace.written

    def replay(leaves: Sequence[Any], is_first: bool = False) -> Any:
        is_free = len(leaves) > written[-1] and all(_take_memory(leaves[k]) for k in written)
        return (in_place if is_free else copying)(leaves, is_first)

    return replay


def _take_memory(array: Any) -> bool:
    """Whether nothing else can see its memory. If so, nothing is left that a write outdates."""
    if type(array) is not Array or array._owner is not None or not is_sole_holder(array, _node_of):
        return False
    node = array._latest
    array._version += 1  # now, in case the call is interrupted after its draws
    if node.operation is not DATA or node.derived:
        array._latest = fresh = holding(node.buffer, node.shape, node.dtype)
        fresh.checks = node.checks
    return True


def _write(
    trace: Trace, routine: Routine, leaves: Sequence[Any], device: Device
) -> Callable[..., Any]:
    writer = _ReplayWriter(trace, routine)
    writer.take_arguments(leaves, device)
    writer.check_state()
    writer.check_strides()
    writer.calculate()
    writer.draw()
    writer.deliver()
    writer.work_out_sizes()
    return writer.define("leaves, is_first=False", writer.statements)


class _ReplayWriter(Writer):
    """Argument k is called ak, its node nk and its buffer bk."""

    def __init__(self, trace: Trace, routine: Routine) -> None:
        super().__init__()
        self._trace, self._routine = trace, routine
        self.statements: list[str] = []
        self._variables: dict[int, str] = {}  # for the trace's stand-ins and arrays, by id
        self._memory: list[str] = []
        self._arrays: list[int] = []  # the arguments that are
        self._size_tests: list[str] = []  # which need the free sizes
        self._end_of_arguments = 0

    def take_arguments(self, leaves: Sequence[Any], device: Device) -> None:
        names = "".join(f"a{k}, " for k in range(len(leaves)))
        self.statements += [
            f"if len(leaves) != {len(leaves)}: return {self.name(OTHER_SIGNATURE)}",
            f"({names}) = leaves",
        ]
        for k, (leaf, given) in enumerate(zip(leaves, self._trace.arguments, strict=True)):
            self._demand(OTHER_SIGNATURE, f"type(a{k}) is {self.name(type(leaf))}")
            if type(given) is Size:
                self._size_tests.append(f"a{k} == {formula(given)}")
            elif given is not leaf:
                self._variables[id(given)] = f"a{k}"
            if type(leaf) is Array:
                self._take_array(k, leaf, device, OTHER_SIGNATURE)
            elif given is leaf:
                self._take_static(f"a{k}", leaf)
        has_buffers = bool(self._memory)
        for k, array in enumerate(self._trace.hidden, len(leaves)):
            self.statements.append(f"a{k} = {self.name(array)}")
            self._take_array(k, array, device, _OTHER_ARRAY)
        settings = self.fill(
            "({}[0] if {}() is None else {}())", usual, overrides.get, current_settings
        )
        self._demand(
            OTHER_SIGNATURE,
            f"{settings} is {self.name(current_settings())}",
            self.fill("not {}.is_retired", device)
            if has_buffers
            else self.fill("{}() is {}", get_live_device, device),
        )
        self._end_of_arguments = len(self.statements)

    def work_out_sizes(self) -> None:
        """It is written last, since writing the rest may add to the conditions."""
        if not (growth := self._trace.growth):
            return
        given = [f"a{k}" if axis is None else f"n{k}.shape[{axis}]" for k, axis in growth.sources]
        refusal = f"return {self.name(OTHER_SIZE)}"
        self.statements[self._end_of_arguments : self._end_of_arguments] = [
            *statements_for(growth.sizes, given, self.name, refusal),
            f"if not ({' and '.join(self._size_tests)}): {refusal}",
            f"if not is_first and {self.name(observers.get)}(): {refusal}",
            f"if {self.name(Steadiness())}({', '.join(given)}): return {self.name(STEADY)}",
        ]

    def _take_array(self, k: int, array: Array, device: Device, miss: Miss) -> None:
        node = beneath_widening(array._node)
        self._arrays.append(k)
        self.statements.append(f"n{k} = a{k}._latest if a{k}._owner is None else a{k}._node")
        if node.dtype is not array.dtype:
            self._demand(miss, f"n{k}.dtype is {self.name(array.dtype)}")
            self.statements.append(f"n{k} = {self.name(beneath_widening)}(n{k})")
        stand_in = beneath_widening(self._trace.nodes.get(k, node))
        if is_free := varies(*stand_in.shape):
            self._size_tests.append(f"n{k}.shape == {self._expression(stand_in.shape)}")
        tests = [
            f"len(n{k}.shape) == {node.ndim}" if is_free else f"n{k}.shape == {node.shape}",
            f"n{k}.dtype is {self.name(node.dtype)}",
            f"a{k}._is_scalar is {array._is_scalar}",
        ]
        if has_parts(node):
            self._demand(miss, f"n{k}.operation is {self.name(node.operation)}", f"n{k}.inputs")
            tests.append(f"n{k}.attributes == {self.name(node.attributes)}")
            for j, part in enumerate(node.inputs):
                self.statements.append(f"p{k}_{j} = n{k}.inputs[{j}]")
                tests += [f"p{k}_{j}.shape == {part.shape}"]
                tests += [f"p{k}_{j}.dtype is {self.name(part.dtype)}"]
                tests += self._take_buffer(f"b{k}_{j}", f"p{k}_{j}", part, device)
        elif node.size:
            tests += self._take_buffer(f"b{k}", f"n{k}", stand_in, device)
        self._demand(miss, *tests)

    def _take_buffer(self, name: str, holder: str, node: Node, device: Device) -> list[str]:
        """It gives the tests that the buffer must pass."""
        self.statements.append(f"{name} = {holder}.buffer")
        self._memory.append(name)
        width, texels, layers, _ = layout = node.buffer.layout
        test = f"{name}.layout == {self.name(layout)}"
        if varies(texels):
            test = f"{name}.layout.width == {width} and {name}.layout.layers == {layers}"
            self._size_tests += [f"{name}.layout.layer_texels == {formula(texels)}"] * (layers > 1)
        return [
            f"{name} is not None",
            test,
            f"{name}.shelf.pool is {self.name(device.pool)}",
        ]

    def _take_static(self, name: str, leaf: Any) -> None:
        """An object's attributes are guarded on that object, so an equal one will not do."""
        if isinstance(leaf, (*FLOATS, complex)):
            self._demand(_OTHER_FLOAT, f"{self.name(is_same)}({name}, {self.name(leaf)})")
        elif is_immutable(leaf) or type(leaf) is types.MethodType:
            self._demand(OTHER_SIGNATURE, f"{name} == {self.name(leaf)}")
        else:
            self._demand(_OTHER_OBJECT, f"{name} is {self.name(leaf)}")

    def check_state(self) -> None:
        trace = self._trace
        constants = [array for array, _ in trace.constants]
        if constants:
            versions = [version for _, version in trace.constants]
            test = self.fill("[*map({}, {})] == {}", _version_of, constants, versions)
            self._demand(_OTHER_ARRAY, test)
        self.statements.append(
            f"if not is_first and (changed := {self.name(trace.what_changed)}()): "
            f"return {self.name(Miss)}(changed + ' has changed')"
        )

    def check_strides(self) -> None:
        """Stand-ins are separate and contiguous, and the arguments may be neither."""
        trace = self._trace
        for k in trace.contiguous:
            self.statements.append(
                f"if a{k}._view and not a{k}._view.is_contiguous: return {self.name(STRIDED)}"
            )
        if trace.written:
            constants = [array for array, _ in trace.constants]
            check = functools.partial(_check_writes, trace.written, trace.hidden + constants)
            self.statements.append(f"{self.name(check)}(leaves)")

    def calculate(self) -> None:
        """Where the arithmetic raises, the function runs, and raises for itself."""
        if not (calculations := self._trace.arithmetic.calculations):
            return
        self.statements.append("try:")
        for k, (function, operands, result) in enumerate(calculations):
            call = f"{self.name(function)}({', '.join(map(self._expression, operands))})"
            if type(result) is TracedFloat:
                self._variables[id(result)] = f"f{k}"
                test = f"type(f{k} := {call}) is {self.name(result.__class__)}"
            else:
                test = f"{self.name(is_same_number)}({call}, {self.name(result)})"
            self.statements.append(f" if not {test}: return {self.name(_OTHER_FLOAT)}")
        self.statements.append(
            f"except (ArithmeticError, ValueError): return {self.name(_OTHER_FLOAT)}"
        )

    def draw(self) -> None:
        """What `Routine.run` does."""
        routine = self._routine
        assert len(self._memory) == len(routine.arguments)
        rooms: dict[Room, str] = {}
        for k, (shelf, layout) in enumerate(routine.slots):
            if type(shelf) is Room and shelf not in rooms:
                rooms[shelf] = f"h{k}, l{k}"
                find = f"{self.name(routine.pool)}.shelf_for(l{k}, {self.name(shelf.dtype)})"
                self.statements += [f"l{k} = {self._expression(layout)}", f"h{k} = {find}"]
            place = rooms.get(shelf) or self.fill("{}, {}", shelf, layout)
            self.statements.append(f"m{k} = {self.name(Buffer)}({place})")
            self._memory.append(f"m{k}")
        variables = [f"{buffer}.handle" for buffer in self._memory]
        variables += map(formula, routine.sizes)
        for source in self._trace.sources:
            if type(source) is not TracedFloat:
                variables.append(f"*{self.name(source)}()")
            else:
                number = self._expression(source)
                variables.append(number if source.__class__ is float else f"float({number})")
        fast = routine.run_observed if routine.is_debugged else routine.in_javascript
        run = self.fill("({} if {}() else {})", routine.run_observed, observers.get, fast)
        self.statements += [
            f"{run}({', '.join(variables)})",
            f"{self.name(routine.stats)}.draws += {routine.draw_count}",
        ]

    def deliver(self) -> None:
        trace = self._trace
        buffers = (self._memory[place] for place in self._routine.result_places)
        written = {id(trace.arguments[place]) for place in trace.written}
        kept = set(map(id, trace.kept))
        for k, (_, node) in enumerate(trace.outputs):
            self.statements.append(f"o{k} = {self._result_node(beneath_widening(node), buffers)}")
        self._pass_on_checks(buffers)
        for k, (array, node) in enumerate(trace.outputs):
            if beneath_widening(node) is not node:
                self.statements.append(f"o{k}.bounds = {bounds_of(beneath_widening(node))}")
                self.statements.append(f"o{k} = {self.name(cast)}(o{k}, {self.name(node.dtype)})")
            if id(array) in written:
                self.statements.append(f"{self._expression(array)}._write(o{k})")
            if id(array) in kept:
                self.statements.append(f"{self.name(_fill)}({self.name(array)}, o{k})")
            elif id(array) not in written:
                kind = Array if node.shape or array._is_scalar else writable
                self.statements.append(f"r{k} = {self.name(kind)}(o{k})")
                self._variables[id(array)] = f"r{k}"
        self._make_views()
        results = list(map(self._expression, trace.results))
        self.statements.append(f"return {self._nested(trace.nesting, results[::-1])}")

    def _pass_on_checks(self, buffers: Iterator[str]) -> None:
        """Every result depends on every check of the call, and of its arguments."""
        trace = self._trace
        sets = [f"n{k}.checks" for k in self._arrays]
        if trace.constant_checks:
            sets.append(self.name(trace.constant_checks))
        if trace.check and trace.check.verdict:
            verdict = self._result_node(trace.check.verdict, buffers)
            self.statements.append(
                f"own = {self.name(Check)}({self.name(trace.check.sites)}, {verdict})"
            )
            sets.append("(own,)")
        if sets and trace.outputs:
            names = "".join(f"o{k}, " for k in range(len(trace.outputs)))
            tied = f"{self.name(_tied_to)}(({names}), {', '.join(sets)})"
            self.statements.append(f"if {' or '.join(reversed(sets))}: ({names}) = {tied}")

    def _result_node(self, node: Node, buffers: Iterator[str]) -> str:
        is_drawn = type(node.buffer) is Slot
        if not (is_drawn or varies(*node.shape)):
            return self.name(node)
        form = f"{self._expression(node.shape)}, {self.name(node.dtype)}"
        if not node.size:
            return f"{self.name(constant)}(0, {form})"
        buffer = next(buffers) if is_drawn else self.name(node.buffer)
        return f"{self.name(holding)}({buffer}, {form})"

    def _make_views(self) -> None:
        for k, result in enumerate(self._trace.results):
            if type(result) is Array and result._view and id(result) not in self._variables:
                owner, view = self._expression(owner_of(result)), self._expression(result._view)
                self.statements.append(f"v{k} = {self.name(_view_of)}({owner}, {view})")
                self._variables[id(result)] = f"v{k}"

    def _nested(self, nesting: Any, reversed_leaves: list[str]) -> str:
        if nesting is None:
            return reversed_leaves.pop()
        kind, keys, children = nesting
        items = "".join(f"{self._nested(child, reversed_leaves)}, " for child in children)
        if kind in (tuple, list):
            return f"({items})" if kind is tuple else f"[{items}]"
        level = (kind, keys, (None,) * len(children))
        return f"{self.name(unflatten)}({self._expression(level)}, iter(({items})))"

    def _expression(self, value: Any) -> str:
        if type(value) is Size:
            return formula(value) if varies(value) else str(value)
        if _has_sizes(value):
            items = "".join(f"{self._expression(item)}, " for item in value)
            return f"({items})" if type(value) is tuple else f"{self.name(type(value))}({items})"
        return self._variables.get(id(value)) or self.name(value)

    def _demand(self, miss: Miss, *tests: str) -> None:
        self.statements.append(
            f"if not ({' and '.join(tests)} or is_first): return {self.name(miss)}"
        )


def _has_sizes(value: Any) -> bool:
    """Whether it is a shape, a layout or a view that holds a stand-in."""
    return isinstance(value, tuple) and any(type(x) is Size or _has_sizes(x) for x in value)


def _tied_to(nodes: Sequence[Node], *groups: Iterable[Check]) -> list[Node]:
    """A node that holds a constant is shared between calls, so each result gets a new one."""
    checks = fewest(NO_CHECKS.union(*groups))
    results = [
        holding(node.buffer, node.shape, node.dtype) if node.size else node for node in nodes
    ]
    for node in results:
        node.checks = checks if node.size else NO_CHECKS
    return results


def _fill(array: Array, node: Node) -> None:
    array._latest = node
    array._version += 1


def _view_of(array: Array, view: View) -> Array:
    """`view` takes the array to be dense, as its stand-in was."""
    if array._view is None:
        return array._with_view(view)
    if (composed := array._view.seen_through(view)) is not None:
        return array._with_view(composed)
    if view.dtype is not None and array._view.is_contiguous:
        shift, excess = divmod(array._view.offset * array.itemsize, view.dtype.itemsize)
        if not (excess or owner_of(array).nbytes % view.dtype.itemsize or array._view.is_read_only):
            return array._with_view(view.restrided(view.shape, view.strides, shift))
    return array.copy()._with_view(view.read_only())  # a write would not reach the argument


def _check_writes(written: list[int], captured: list[Array], leaves: Sequence[Any]) -> None:
    """The trace treats arguments as separate, so a write must not reach any other array."""
    owners = [owner_of(leaf) for leaf in leaves if type(leaf) is Array] + captured
    for place in written:
        if sum(owner is owner_of(leaves[place]) for owner in owners) > 1:
            raise TracedValueError(
                "a function under pk.jit writes to an argument that shares its elements with "
                "another argument or a captured array; pass a copy"
            )
