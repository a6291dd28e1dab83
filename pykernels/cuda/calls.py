"""Translates calls of `cuda`'s functions."""

import ast
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..custom import element
from ..custom.faults import Fault
from ..custom.translator import checks
from ..custom.translator.arithmetic import binary, numeric, truth
from ..custom.translator.calls import Handler
from ..custom.translator.frame import Frame
from ..custom.translator.number_types import DOUBLES, LONGS, ULONG
from ..custom.translator.terms import fixed
from ..custom.translator.values import (
    Group,
    Input,
    Number,
    Static,
    Unsupported,
    Value,
    call,
    convert,
    describe,
    infix,
    integer,
    literal,
    prefix,
    scalar,
)
from ..dtypes import ALL, FLOAT64, DType, canonical, real_part
from . import intrinsics
from .atomics import atomic
from .dialect import HANDLERS, as_dtype, dialect_of
from .memory import ATOMICS
from .threads import WARP

NARROW_TYPES = [dtype.type for dtype in ALL if dtype.itemsize < 4]
CARRY = Fault(
    OverflowError,
    "the old value of a 64-bit atomic is used, and its upper 32 bits changed; WebGPU adds the "
    "halves apart, so keep such a counter from 0 to 2**32 - 1, or do not use what the call returns",
)


def _first_axes(frame: Frame, ndim: Value, along: Callable[..., Number]) -> Value:
    if (count := scalar(ndim).constant) not in (1, 2, 3):
        raise Unsupported("the number of axes must be a fixed 1, 2 or 3")
    coordinate = dialect_of(frame.unit).coordinate
    axes = [along(functools.partial(coordinate, axis=axis)) for axis in range(int(count))]
    return axes[0] if count == 1 else Group(tuple(axes))


def _grid(frame: Frame, ndim: Value) -> Value:
    def along(of: Callable[[str], Number]) -> Number:
        return binary(
            frame, binary(frame, of("blockIdx"), "*", of("blockDim")), "+", of("threadIdx")
        )

    return _first_axes(frame, ndim, along)


def _gridsize(frame: Frame, ndim: Value) -> Value:
    return _first_axes(frame, ndim, lambda of: binary(frame, of("gridDim"), "*", of("blockDim")))


def _no_element(frame: Frame) -> Value:
    raise Unsupported("a thread has no element of its own; use cuda.grid(1) and cuda.gridsize(1)")


# Memory


def _statement_of(frame: Frame) -> ast.AST | None:
    """The statement whose whole value is the present call."""
    nodes = ast.walk(frame.source.tree)
    return next((node for node in nodes if getattr(node, "value", None) is frame.node), None)


def assigned_name(function: ast.AST, allocation: ast.AST, otherwise: str) -> str:
    for node in ast.walk(function):
        if isinstance(node, ast.Assign):
            names, values = (getattr(x, "elts", [x]) for x in (node.targets[0], node.value))
            if allocation in values[: len(names)]:
                return getattr(names[values.index(allocation)], "id", otherwise)
    return otherwise


def _dtype(value: Value) -> DType:
    named = getattr(value, "object", None)
    is_type = isinstance(named, np.dtype) or any(named is dtype.type for dtype in ALL)
    if not is_type:
        raise Unsupported("the dtype must be a type such as cuda.float32, or an array's .dtype")
    return canonical(np.dtype(named))


def _allocator(space: str) -> Handler:
    def handle(frame: Frame, shape: Value, dtype: Value) -> Value:
        items = shape.items if isinstance(shape, Group) else (shape,)
        sizes = [getattr(item, "constant", None) for item in items]
        if not sizes or not all(type(size) is int for size in sizes):
            raise Unsupported(
                f"the shape of a {space} array must be fixed: literal ints, ints from outside the "
                "kernel, or cuda.blockDim"
            )
        if real_part(held := _dtype(dtype)) is FLOAT64:
            frame.unit.meet_double()
        name = assigned_name(frame.source.tree, frame.node, space)
        return dialect_of(frame.unit).allocate(frame, space, tuple(map(int, sizes)), held, name)  # type: ignore[arg-type]

    return handle


def _atomic(frame: Frame, operation: str, array: Value, index: Value, *values: Value) -> Value:
    if not isinstance(array, Input):
        raise Unsupported(f"an atomic takes an array, an index and a value, not {describe(array)}")
    cell = dialect_of(frame.unit).cell(frame, array, index)
    memory, own = cell.memory, "add" if operation == "sub" else operation
    if memory.space == "local":
        raise Unsupported("no other thread sees a local array, so it needs no atomic; assign to it")
    if memory.dtype.itemsize < 4 or own not in ATOMICS.get(memory.type, ()):
        dtypes = {"int": "int32", "uint": "uint32", "float": "float32", "int64_t": "int64"}
        able = " or ".join(name for type, name in dtypes.items() if own in ATOMICS[type])
        raise Unsupported(
            f"WebGPU has no atomic {operation} for {memory.dtype}; make this array {able}"
        )
    operands = [as_dtype(frame, value, memory.dtype) for value in values]
    if operation == "sub":
        negative = infix(memory.type, convert(literal(0), memory.type), "-", operands[0])
        operands = [prefix("-", operands[0]) if memory.type == "float" else negative]
    if memory.type in LONGS and not isinstance(_statement_of(frame), ast.Expr):
        memory.carry_code = memory.carry_code or checks.code_of(frame, CARRY)
    memory.atomics.add(own)
    frame.unit.definitions |= memory.definitions()  # so that what they call is found
    return cell.result_of(own, *operands)


def _atomic_of_one(operation: str) -> Handler:
    return lambda frame, ary, idx, val: _atomic(frame, operation, ary, idx, val)


def _narrowing(dtype: DType) -> Handler:
    return lambda frame, x, /: as_dtype(frame, x, dtype)._replace(constant=None)


# Barriers and warps


def _meeting(frame: Frame, type: str, function: str, *arguments: Number) -> Number:
    dialect = dialect_of(frame.unit)
    dialect.meetings[frame.source.filename, frame.line] = frame.source, frame.node
    dialect.barriers |= dialect.places(frame)
    frame.has_effects = True
    if type == "void":
        frame.emit(f"{function}();")
        return literal(0)
    return frame.copy(call(type, function, *arguments))


def _syncthreads(frame: Frame) -> Value:
    _meeting(frame, "void", "pk_syncthreads")
    return Static(None)


def _count(frame: Frame, predicate: Value) -> Number:
    most = dialect_of(frame.unit).setting.threads.volume
    count = _meeting(frame, "int", "pk_countVotes", truth(predicate))
    return count._replace(low=0, high=most, term=fixed(0, most))


def _block_vote(frame: Frame, vote: Number, symbol: str) -> Value:
    return convert(infix("bool", _count(frame, vote), symbol, literal(0)), "int")


def _shuffle(frame: Frame, mask: Value, value: Value, symbol: str, step: Value) -> Value:
    """Whole warps exchange, so the mask matters only to `simulate`."""
    integer(mask, "a mask")
    x, own = frame.pin(scalar(value)), dialect_of(frame.unit).lane()
    lane = infix("int", integer(step, "a lane"), "&", literal(WARP - 1))
    lane = frame.pin(
        call("int", "pk_laneOrOwn", infix("int", own, symbol, lane)) if symbol else lane
    )

    def moved(word: Number) -> Number:
        return _meeting(frame, "uint", "pk_shuffle", word, lane)

    if x.type == "float":
        return call("float", "uintBitsToFloat", moved(call("uint", "floatBitsToUint", x)))
    if x.type not in (*LONGS, *DOUBLES):
        return call(x.type, x.type, moved(convert(x, "uint")))
    bits = call(ULONG, "doubleBitsToUint64" if x.type in DOUBLES else ULONG, x)
    words = frame.copy(call("uvec2", "unpackUint2x32", bits))
    halves = (moved(Number("uint", f"{words.code}.{half}")) for half in "xy")
    bits = call(ULONG, "packUint2x32", call("uvec2", "uvec2", *halves))
    return call(x.type, "uint64BitsToDouble" if x.type in DOUBLES else x.type, bits)


def _ballot(frame: Frame, mask: Value, predicate: Value) -> Number:
    integer(mask, "a mask")
    votes = _meeting(frame, "uint", "pk_ballot", truth(predicate))
    return infix("uint", votes, "&", convert(scalar(mask), "uint"))


def _none(frame: Frame, mask: Value, vote: Number) -> Number:
    return infix("bool", _ballot(frame, mask, vote), "==", Number("uint", "0u"))


def _all_equal(frame: Frame, mask: Value, predicate: Value) -> Value:
    vote = frame.pin(truth(predicate))
    return infix("bool", _none(frame, mask, vote), "||", _none(frame, mask, prefix("!", vote)))


def _of_bits(template: str, type: str = "int") -> Handler:
    def handle(frame: Frame, x: Value) -> Value:
        if (given := numeric(scalar(x))).type not in ("int", "uint"):
            raise Unsupported(f"this takes 32 bits, not {describe(x)}; use cuda.uint32(...)")
        result = Number(type, template.format(convert(given, "uint").code))
        return result._replace(low=0, high=32, term=fixed(0, 32)) if type == "int" else result

    return handle


def _fma(frame: Frame, a: Value, b: Value, c: Value) -> Value:
    return binary(frame, binary(frame, scalar(a), "*", scalar(b)), "+", scalar(c))


def _denied(predicate: Value) -> Number:
    return prefix("!", call("bool", "opaqueTruth", truth(predicate)))


MEETINGS: dict[Any, Handler] = {
    intrinsics.syncthreads: _syncthreads,
    intrinsics.syncthreads_count: _count,
    intrinsics.syncthreads_or: lambda f, predicate: _block_vote(f, truth(predicate), "!="),
    intrinsics.syncthreads_and: lambda f, predicate: _block_vote(f, _denied(predicate), "=="),
    intrinsics.shfl_sync: lambda f, mask, value, src_lane: _shuffle(f, mask, value, "", src_lane),
    intrinsics.shfl_up_sync: lambda f, mask, value, delta: _shuffle(f, mask, value, "-", delta),
    intrinsics.shfl_down_sync: lambda f, mask, value, delta: _shuffle(f, mask, value, "+", delta),
    intrinsics.shfl_xor_sync: (
        lambda f, mask, value, lane_mask: _shuffle(f, mask, value, "^", lane_mask)
    ),
    intrinsics.ballot_sync: _ballot,
    intrinsics.any_sync: lambda f, mask, predicate: prefix("!", _none(f, mask, truth(predicate))),
    intrinsics.all_sync: lambda f, mask, predicate: _none(f, mask, _denied(predicate)),
    intrinsics.eq_sync: _all_equal,
}
ALLOCATORS: dict[Any, str] = {intrinsics.shared.array: "shared", intrinsics.local.array: "local"}

HANDLERS |= MEETINGS | {function: _allocator(space) for function, space in ALLOCATORS.items()}
HANDLERS |= {getattr(atomic, name): _atomic_of_one(name) for name in (*ATOMICS["uint"], "sub")}
HANDLERS |= {type: _narrowing(canonical(np.dtype(type))) for type in NARROW_TYPES}
HANDLERS |= {
    atomic.cas: lambda frame, ary, idx, old, val: _atomic(frame, "cas", ary, idx, old, val),
    atomic.compare_and_swap: lambda f, ary, old, val: _atomic(f, "cas", ary, literal(0), old, val),
    intrinsics.const.array_like: lambda frame, ary: ary,
    intrinsics.grid: _grid,
    intrinsics.gridsize: _gridsize,
    intrinsics.popc: _of_bits("bitCount({})"),
    intrinsics.clz: _of_bits("(31 - findMSB({}))"),
    intrinsics.ffs: _of_bits("(findLSB({}) + 1)"),
    intrinsics.brev: _of_bits("bitfieldReverse({})", "uint"),
    intrinsics.fma: _fma,
    element.index: _no_element,
    element.output_shape: _no_element,
}
