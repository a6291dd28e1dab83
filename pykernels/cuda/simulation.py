"""Runs a launch as plain Python. Each thread is a generator, which yields where it must wait."""

import ast
import functools
import inspect
from collections.abc import Callable, Generator, Hashable, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from ..custom.arguments import is_array
from ..custom.checking import check_uniforms
from ..custom.faults import endless_loop
from ..custom.simulated_numbers import FUNCTIONS, typed
from ..custom.simulation import Checks, Place, World, place_of, world_call
from ..custom.source import find_source
from ..custom.translator.number_types import element_type
from ..dtypes import ALL, DType, HostArray, canonical
from ..ops.array import Array
from ..ops.conversion import host_data, to_node
from ..ops.view import View
from ..schedule.floats import TracedFloat
from . import intrinsics
from .calls import ALLOCATORS, MEETINGS, assigned_name
from .dialect import dialect_of
from .launching import Call
from .meetings import Block, Waiting
from .operands import Operand, spoken
from .record import Record
from .sanitizer import Clock, Storage, WatchedArray, as_element
from .shader import Limits, write_shader
from .threads import Meeting, running


def simulate(function: FunctionType, call: Call) -> Record:
    """Arrays change only if all goes well. A thread's error carries the `record` so far."""
    translation = call.translation
    check_uniforms(translation, call.uniforms)
    world = _ThreadWorld(function, call)
    check_shader = functools.partial(write_shader, translation, Limits())
    if not dialect_of(translation).meetings or _is_too_large(call):
        check_shader()
    try:
        for number in range(call.configuration.blocks.volume):
            world.begin_block()
            Block(call, world.clock, world.sites, number).run(world.start_thread)
    except Exception as error:
        vars(error)["record"] = world.clock.record
        raise
    check_shader()  # only now, since the run can name the threads at a divergent barrier
    world.write_back()
    return world.clock.record


def _is_too_large(call: Call) -> bool:
    memories = dialect_of(call.translation).memories.values()
    return any(memory.nbytes > Limits().shared_bytes for memory in memories)


class _ScalarType:
    """It converts a number, and also names a dtype."""

    def __init__(self, dtype: DType) -> None:
        self.dtype = dtype

    def __call__(self, x: Any) -> Any:
        convert = FUNCTIONS.get(self.dtype.type)
        return convert(x) if convert else as_element(x, self.dtype)


_SCALAR_TYPES = {dtype.type: _ScalarType(dtype) for dtype in ALL}


class _ThreadWorld(World):
    def __init__(self, function: FunctionType, call: Call) -> None:
        super().__init__(call.translation)
        self._function, self._call = function, call
        self._dialect = dialect_of(call.translation)
        self.clock = Clock(Record(call.configuration))
        self.sites: list[Waiting] = []
        self._storages: dict[str, Storage] = {}
        self._allocated: dict[Hashable, WatchedArray] = {}
        self._waiters: set[object] = set(MEETINGS)
        while more := {a for a, _, b in self._dialect.calls if b in self._waiters} - self._waiters:
            self._waiters |= more

        arrays = {name: self._watched(name, operand) for name, operand in call.operands.items()}
        for name, (_, fetch) in call.translation.inputs.items():
            if fetch:
                value = fetch()
                self._adapted[id(value)] = value, arrays[name]
        given = iter(arrays.values())
        values = {name: self._argument(value, given) for name, value in call.arguments.items()}
        by_position = [values.pop(name) for name in list(values)[: function.__code__.co_argcount]]
        self.start_thread = functools.partial(self.adapt(function), *by_position, **values)

    def _argument(self, value: Any, arrays: Iterator[Any]) -> Any:
        if isinstance(value, tuple):
            return tuple(self._argument(item, arrays) for item in value)
        return next(arrays) if is_array(value) or type(value) is TracedFloat else self.adapt(value)

    def _watched(self, name: str, operand: Operand) -> Any:
        memory = self._dialect.memory_of(name)
        if not operand.view.shape:
            return typed(_contents(operand).item(), element_type(operand.dtype))
        if memory.name not in self._storages:
            storage = Storage(
                self.clock, "global", _contents(operand), may_change=memory.is_written
            )
            storage.checks_carries, self._storages[memory.name] = bool(memory.carry_code), storage
        self.clock.record.arrays[spoken(name)] = operand.view.shape
        return WatchedArray(self._storages[memory.name], spoken(name), operand.view)

    def write_back(self) -> None:
        for name, storage in self._storages.items():
            if self._dialect.memories[name].is_written:
                operand = self._call.operands[name]
                if isinstance(operand.owner, Array):
                    operand.write(to_node(storage.data))
                else:
                    operand.owner[...] = storage.data.reshape(operand.owner.shape)

    def begin_block(self) -> None:
        self._allocated.clear()
        self.clock.phase = 0

    def checks_for(self, function: FunctionType) -> Callable[..., Checks]:
        source = find_source(function)
        calls: dict[Place, tuple[Any, ...]] = {}
        for caller, node, callee in self._dialect.calls:
            if caller is function and callee in ALLOCATORS:
                space = ALLOCATORS[callee]
                calls[place_of(node)] = space, assigned_name(source.tree, node, space), id(node)
            elif caller is function and callee in self._waiters:
                calls[place_of(node)] = (len(self.sites),)
                self.sites.append(Waiting(source, node))
        last = source.tree.body[-1]
        return functools.partial(_ThreadChecks, calls, last if function is self._function else None)

    # What the checked code calls

    def adapt(self, value: Any) -> Any:
        if value is intrinsics.laneid:
            return running.get().lane
        if isinstance(value, type) and value in _SCALAR_TYPES:
            return _SCALAR_TYPES[value]
        return super().adapt(value)

    def allocator(self, space: str, name: str, site: int) -> Callable[..., WatchedArray]:
        def array(shape: Any, dtype: Any) -> WatchedArray:
            sizes = tuple(map(int, shape if isinstance(shape, tuple) else (shape,)))
            held, owner = canonical(np.dtype(dtype)), running.get() if space == "local" else None
            key = (site, sizes, held, owner) if sizes != (0,) else "dynamic"
            if key not in self._allocated:
                sizes = (
                    sizes
                    if all(sizes)
                    else (self._call.configuration.shared_bytes // held.itemsize,)
                )
                storage = Storage(self.clock, space, np.zeros(sizes, held), may_change=not owner)
                storage.checks_carries = any(
                    memory.carry_code and memory.made_at and id(memory.made_at[1]) == site
                    for memory in self._dialect.memories.values()
                )
                self._allocated[key] = WatchedArray(storage, name, View.whole(sizes))
                if space == "shared":
                    self.clock.record.arrays[name] = sizes
            return self._allocated[key]

        return array

    def waited(self, result: Any, site: int) -> Generator[Meeting, Any, Any]:
        (calls := running.get().calls).append(site)
        if isinstance(result, Meeting):
            result = yield result
        elif inspect.isgenerator(result):
            result = yield from result
        calls.pop()
        return result

    def next_pass(self, passes: int) -> int:
        if passes == self._options.max_iterations:
            raise endless_loop(passes).error()
        return passes + 1


def _contents(operand: Operand) -> HostArray:
    """A copy of all of its owner, flat."""
    data = np.array(host_data(operand.owner)).reshape(-1)
    return data.view(operand.dtype) if operand.view.dtype else data.view(canonical(data.dtype))


class _ThreadChecks(Checks):
    """The kernel itself gives True if it returns early, which excuses a thread from barriers."""

    def __init__(self, calls: dict[Place, Any], last: ast.stmt | None, *others: Any) -> None:
        super().__init__(*others)
        self._calls, self._last = calls, last

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if (found := self._calls.get(place_of(node))) is None:
            return super().visit_Call(node)
        self.generic_visit(node)
        if len(found) > 1:
            node.func = world_call("allocator", node, *found)
            return node
        waiting = ast.YieldFrom(world_call("waited", node, node, *found))
        return self._typed(node, ast.copy_location(waiting, node))

    def visit_Return(self, node: ast.Return) -> ast.stmt:
        self.generic_visit(node)
        if self._last and place_of(node) != place_of(self._last):
            node.value = ast.Constant(True)
        return node

    def visit_While(self, node: ast.While) -> Any:  # type: ignore[override]
        self.generic_visit(node)
        name = f"_pk_passes{node.lineno}"
        start, step = ast.parse(f"{name} = 0; {name} = _pk_world.next_pass({name})").body
        for part in (*ast.walk(start), *ast.walk(step)):
            ast.copy_location(part, node.test)
        node.body.insert(0, step)
        return [start, node]
