"""Teaches the translator arrays that can be written to. calls.py adds `cuda`'s functions."""

import ast
import dataclasses
import math
import sys
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ..custom.faults import Fault
from ..custom.source import FunctionSource
from ..custom.translator import arithmetic, sequences
from ..custom.translator.frame import Frame
from ..custom.translator.number_types import REALS, element_type
from ..custom.translator.terms import Term, fixed, given
from ..custom.translator.translation import Translation
from ..custom.translator.unit import Unit, array_type
from ..custom.translator.values import (
    INT_MAX,
    Group,
    Input,
    Number,
    Static,
    Unsupported,
    Value,
    bounded,
    call,
    convert,
    describe,
    infix,
    literal,
    number,
    scalar,
)
from ..dtypes import BOOL, FLOAT16, INT64, INTEGER_RANGES, DType, Shape
from . import intrinsics
from .memory import Memory
from .threads import WARP, Dim3

OUT_OF_RANGE = Fault(IndexError, "an index is out of range; test it first, as in `if i < a.size`")
HANDLERS: dict[object, Callable[..., Value]] = {}

_NO_FENCE = "WebGPU has no fence between blocks; use atomics, or finish the work in a second launch"
_MISSING = {
    **dict.fromkeys(("threadfence", "threadfence_system"), _NO_FENCE),
    **dict.fromkeys(
        ("threadfence_block", "syncwarp"),
        "WebGPU orders memory only at a whole block's barrier; use cuda.syncthreads()",
    ),
    "activemask": "WebGPU does not say which lanes are active; use cuda.ballot_sync(mask, test)",
    "cg": "WebGPU cannot wait for other blocks; finish the work in a second launch",
}


class Setting(NamedTuple):
    """What a translation depends on, beyond the types of its arguments."""

    threads: Dim3
    grid_axes: int
    shared_bytes: int
    homes: tuple[int, ...]  # for each array argument, the first that has the same memory
    strided: tuple[bool, ...]  # whether each is a view with an offset or strides


class ThreadDialect:
    """It learns what one translation does with memory, and where its threads meet."""

    def __init__(self, setting: Setting, unit: Unit) -> None:
        self.setting, self._unit = setting, unit
        self.memories: dict[str, Memory] = {}
        self.written: set[str] = set()  # the inputs through which it writes
        self.calls: set[tuple[object, ast.AST, object]] = set()  # callers, with what they call
        self.meetings: dict[tuple[str, int], tuple[FunctionSource, ast.AST]] = {}  # by line
        self.barriers: set[float] = set()  # their places
        self._allocations: dict[Hashable, Input] = {}

    def attribute(self, owner: Value, name: str) -> Value | None:
        if isinstance(owner, Input):
            dtype = INT64 if owner.name in self._unit.small else owner.array.dtype
            return Static(dtype) if name == "dtype" else None
        if not isinstance(owner, Static):
            return None
        if isinstance(owner.object, intrinsics.Axes) and name in ("x", "y", "z"):
            return self.coordinate(owner.object.name, "xyz".index(name))
        if owner.object is not sys.modules[__package__]:
            return None
        if name in _MISSING:
            raise Unsupported(_MISSING[name])
        return self.lane() if name == "laneid" else None

    def handler(self, frame: Frame, function: object) -> Callable[..., Value] | None:
        function = getattr(function, "_python_function", function)
        if not isinstance(function, Hashable):
            return None
        self.calls.add((frame.function, frame.node, function))
        return HANDLERS.get(function)

    def coordinate(self, name: str, axis: int) -> Number:
        """A block's index and the grid's size have the names under which proofs are given them."""
        size, is_given = self.setting.threads[axis], axis < self.setting.grid_axes
        most_blocks = INT_MAX // size
        if name == "blockDim":
            return literal(size)
        if name == "threadIdx":
            return _up_to(size, f"pk_threadIdx{'XYZ'[axis]}()")
        if not is_given:
            return literal(int(name == "gridDim"))
        if name == "gridDim":
            code = f"outShape[{axis}]"
            return Number("int", code, low=1, high=most_blocks, term=given(code))
        code = f"pk_blockIdx{'XYZ'[axis]}()"
        return Number("int", code, low=0, high=most_blocks - 1, term=given(f"pk_c{axis}"))

    def lane(self) -> Number:
        return _up_to(min(self.setting.threads.volume, WARP), "pk_laneid()")

    def memory_of(self, name: str) -> Memory:
        """Of an input, or of an array that the kernel made."""
        if name in self._unit.inputs:
            names, homes = list(self._unit.inputs), self.setting.homes
            name = names[homes[at]] if (at := names.index(name)) < len(homes) else name
            if name not in self.memories:
                self.memories[name] = Memory(name, "global", self._unit.inputs[name][0].dtype)
        return self.memories[name]

    def places(self, frame: Frame) -> set[float]:
        """The line of the kernel's outermost statement here. A helper may be called anywhere."""
        if len(self._unit.calling) > 1:
            return {0, math.inf}
        return {max(node.lineno for node in frame.source.tree.body if node.lineno <= frame.line)}

    def needs_fence(self) -> bool:
        """Whether a barrier may have to order what threads do to a buffer."""
        return bool(self.barriers) and any(
            (memory.touches > 1 or math.inf in memory.places)
            and min(memory.places) <= max(self.barriers)
            and max(memory.places) >= min(self.barriers)
            for memory in self.memories.values()
            if memory.space == "global" and memory.is_written
        )

    def is_strided(self, name: str) -> bool:
        return dict(zip(self._unit.inputs, self.setting.strided, strict=False)).get(name, False)

    def allocate(self, frame: Frame, space: str, shape: Shape, dtype: DType, name: str) -> Input:
        """As in CUDA, each place in the source has one array, and dynamic ones are all the same."""
        assert isinstance(frame.node, ast.expr)
        key: Hashable = (frame.node, shape, dtype)
        if space == "shared" and shape == (0,):
            key, shape = "dynamic", (self.setting.shared_bytes // dtype.itemsize,)
            if not shape[0]:
                raise Unsupported(
                    "a shared array of size 0 takes its bytes from the launch, which gives none; "
                    "launch it as kernel[blocks, threads, 0, bytes](...)"
                )
        if min(shape) < 1:
            raise Unsupported(f"the sizes of a {space} array must be positive, not {shape}")
        if key not in self._allocations:
            name, made_at = self._unit.names.take(name, space), (frame.source, frame.node)
            columns = shape[-1] if space == "shared" and len(shape) > 1 else 0
            self.memories[name] = Memory(name, space, dtype, math.prod(shape), made_at, columns)
            self._allocations[key] = Input(name, array_type(shape, dtype)._replace(shape=shape))
        if self._allocations[key].array.dtype is not dtype:
            raise Unsupported("shared arrays of size 0 are the same memory, so give them one dtype")
        return self._allocations[key]

    def read(self, frame: Frame, array: Input, keys: Sequence[Value]) -> Value:
        if not keys:
            return array
        index, depth = self._locate(frame, array, keys), array.depth + len(keys)
        if depth < array.array.rank:
            return array._replace(depth=depth, code=index.code)
        return Element(frame, self.memory_of(array.name), array.name, index).load()

    def cell(self, frame: Frame, array: Input, key: Value) -> "Element":
        keys = key.items if isinstance(key, Group) else [key]
        if len(keys) < array.array.rank - array.depth:
            raise Unsupported(
                f"this is {describe(array)}, and a thread writes one element at a time; index "
                "every axis"
            )
        if array.name in self._unit.inputs and self._unit.inputs[array.name][1]:
            raise Unsupported("an array from outside is read-only; pass it as an argument")
        memory = self.memory_of(array.name)
        memory.is_written = True
        self.written.add(array.name)
        index = self._locate(frame, array, keys)
        return Element(frame, memory, array.name, index if memory.columns else frame.pin(index))

    def _locate(self, frame: Frame, array: Input, keys: Sequence[Value]) -> Number:
        sizes = sequences.shape_of(array)
        if len(keys) > len(sizes):
            raise Unsupported(f"{describe(array)} cannot take {len(keys)} indices")
        flat = Number("int", array.code, precedence=0) if array.depth else None
        for axis, (key, size) in enumerate(zip(keys, sizes, strict=False), array.depth):
            index = sequences.place(frame, key, size, OUT_OF_RANGE)
            if flat and axis == array.array.rank - 1 and self.memory_of(array.name).columns:
                flat = Number("int", f"{frame.pin(flat).code}, {frame.pin(index).code}")
            elif self.is_strided(array.name):
                step = infix("int", index, "*", Number("int", f"{array.name}Strides[{axis}]"))
                flat = infix("int", flat or Number("int", f"{array.name}Offset"), "+", step)
            else:
                flat = infix("int", infix("int", flat, "*", size), "+", index) if flat else index
        assert flat
        return flat


def dialect_of(holder: Unit | Translation) -> ThreadDialect:
    assert isinstance(holder.dialect, ThreadDialect)
    return holder.dialect


def _up_to(count: int, code: str) -> Number:
    term = Term("fixed", key=code, span=(0, count - 1))
    return Number("int", code, low=0, high=count - 1, term=term) if count > 1 else literal(0)


@dataclasses.dataclass
class Element:
    frame: Frame
    memory: Memory
    array_name: str
    index: Number  # its code is the accessors' first argument, or their first two

    def load(self) -> Number:
        """It is read now, since a later write may change it."""
        return self.result_of("get")

    def store(self, value: Number) -> None:
        value = as_dtype(self.frame, value, self.memory.dtype)
        self.frame.emit(f"{self._access('set', value).code};")

    def result_of(self, verb: str, *operands: Number) -> Number:
        frame, dtype = self.frame, self.memory.dtype
        value = frame.copy(self._access(verb, *operands))
        if value.type != "int":
            return value
        low, high = INTEGER_RANGES[dtype][0], INTEGER_RANGES[dtype][-1]
        span = given(self.array_name) if self.memory.space == "global" else fixed(low, high)
        return bounded(value, low, high)._replace(term=frame.ledger.choice("element", span))

    def _access(self, verb: str, *operands: Number) -> Number:
        self.frame.has_effects = True
        self.memory.touches += self.frame.repeats
        self.memory.places |= dialect_of(self.frame.unit).places(self.frame)
        return call(self.memory.type, self.memory.accessor(verb), self.index, *operands)


def as_dtype(frame: Frame, value: Value, dtype: DType) -> Number:
    """As `astype` has it: integers wrap, and floats lose their fraction."""
    type = element_type(dtype)
    if dtype.kind == "c" and number(value).width == 1:
        return convert(number(value), type)
    x = scalar(value)
    if dtype is BOOL:
        return arithmetic.truth(x)
    if dtype.kind == "f":
        return (
            call(type, "pk_roundToHalf", convert(x, type)) if dtype is FLOAT16 else convert(x, type)
        )
    x = arithmetic.to_int(frame, x, type) if x.type in REALS else convert(x, type)
    if (spare := 32 - 8 * dtype.itemsize) <= 0:
        return x
    if dtype.kind == "u":
        return arithmetic.binary(frame, x, "&", literal(INTEGER_RANGES[dtype][-1]))
    shifted = infix(type, convert(x, "uint"), "<<", literal(spare))
    return infix(type, call(type, type, shifted), ">>", literal(spare))
