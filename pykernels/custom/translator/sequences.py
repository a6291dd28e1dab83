"""Indexing and unpacking: of input arrays, tuples, lists and vectors."""

from collections.abc import Sequence

from ...compiler.lexer import mentions
from ...glsl.program import capitalize
from ...primitives.core import MAX_SIZE
from ..faults import ARRAY_INDEX, EMPTY_AXIS, ITEM_INDEX, Fault
from . import checks
from .arithmetic import binary, components
from .frame import Frame
from .number_types import element_of, element_type, of_width
from .terms import fixed, given
from .unit import check_length
from .values import (
    Group,
    Input,
    LocalList,
    Number,
    Unsupported,
    Value,
    bounded,
    call,
    common_type,
    describe,
    infix,
    integer,
    literal,
    number,
    scalar,
)

_FROM_THE_END = Fault(IndexError, "an index is negative")  # which is doubted, but never raised


def size_of(shape: str, axis: int, low: int = 1) -> Number:
    code = f"{shape}[{axis}]"
    return Number("int", code, low=low, high=MAX_SIZE, ceiling=(code, 0), term=given(code))


def shape_of(array: Input) -> list[Number]:
    if array.array.shape:
        return list(map(literal, array.array.shape[array.depth :]))
    rank, low = array.array.rank, int(not array.array.is_empty)
    return [size_of(f"{array.name}Shape", axis, low) for axis in range(array.depth, rank)]


def list_of(frame: Frame, values: Sequence[Value]) -> Value:
    """A list of anything but numbers cannot be changed, so it is a tuple."""
    check_length(len(values))
    if not values:
        raise Unsupported("a list has a fixed length; make it with [0.0] * 8, and assign to items")
    numbers = [value for value in values if isinstance(value, Number)]
    if len(numbers) < len(values):
        return Group(tuple(_frozen(frame, value) for value in values))
    return frame.make_list(common_type(*(item.type for item in numbers)), numbers)


def _frozen(frame: Frame, value: Value) -> Value:
    return Group(tuple(items(frame, value))) if isinstance(value, LocalList) else value


def length(value: Value) -> Number:
    match value:
        case Input():
            return shape_of(value)[0]
        case Group():
            return literal(len(value.items))
        case LocalList():
            return literal(value.length)
        case Number() if value.width > 1 or value.is_index:
            return literal(value.width)
    raise Unsupported(f"{describe(value)} has no items")


def items(frame: Frame, value: Value) -> Sequence[Value]:
    """Every item of something whose length is fixed."""
    count = length(value).constant
    if isinstance(value, Input):
        if value.depth != value.array.rank - 1 or not value.array.width:
            raise Unsupported(
                "only a last axis of 2 to 4 elements can be taken whole; loop over this array"
            )
        count = value.array.width
    if isinstance(value, Number) and value.width > 1:
        return components(frame, value)
    if isinstance(value, LocalList):
        value = frame.pin(value)
    return [item(frame, value, literal(k)) for k in range(count)]


def item(frame: Frame, container: Value, key: Value) -> Value:
    if isinstance(container, Input):
        read = frame.unit.dialect.read if frame.unit.dialect else _read
        return read(frame, container, key.items if isinstance(key, Group) else [key])
    if isinstance(key, Group) and not key.items:  # an array of rank 0 is its one element
        return number(container)
    size = length(container)
    index = place(frame, key, size)
    match container:
        case Group() if index.constant is None:
            return _choose(frame, container.items, frame.pin(index))
        case Group():
            return container.items[int(index.constant)]
        case LocalList():
            # A copy, since a helper that is called later in the statement may change the list.
            return frame.copy(
                Number(container.element, f"{frame.pin(container).code}[{index.code}]")
            )
    assert isinstance(container, Number)
    if container.width == 1:
        return container._replace(is_index=False)
    return Number(element_of(container.type), f"{container.within()}[{index.code}]")


def place(frame: Frame, key: Value, size: Number, fault: Fault = ITEM_INDEX) -> Number:
    """An index within 0 to size - 1, by Python's rules."""
    index = checks.saturated(key, "an index")
    if index.constant is not None and size.constant is not None:
        if not -size.constant <= index.constant < size.constant:
            raise Unsupported(f"the index {index.constant} is out of range for {size.code} items")
        return literal(index.constant % size.constant)
    if _is_inside(index, size):
        return index
    if frame.unit.dialect and index.low < 0:  # its kernels index often, and seldom from the end
        claim = frame.ledger.sign_of(frame.term(index))
        index = index if checks.is_doubted(frame, _FROM_THE_END, claim) else index._replace(low=0)
    least = frame.ledger.derive("-", fixed(0, 0), frame.term(size))
    claim = ("and", (">=", frame.term(index), least), frame.claim(index, "<", size))
    is_doubted = checks.is_doubted(frame, fault, claim)
    if index.low < 0:
        index = call("int", "pk_place", index, size)
    if not is_doubted:
        return bounded(index, 0, size.high - 1)
    index = frame.pin(index)
    checks.report(frame, fault, Number("bool", f"uint({index.code}) >= uint({size.code})"))
    return _clipped(index, size)


def _is_inside(index: Number, size: Number) -> bool:
    """Whatever the call."""
    axis, excess = index.ceiling or ("", 0)
    return index.low >= 0 and (index.high < size.low or (axis == size.code and excess < 0))


def _clipped(index: Number, size: Number) -> Number:
    index = index if index.low >= 0 else call("int", "max", index, literal(0))
    last = infix("int", size, "-", literal(1)) if size.constant is None else literal(size.low - 1)
    return (
        bounded(call("int", "min", index, last), 0, max(size.high - 1, 0))
        if size.low
        else literal(0)
    )


def _array_place(frame: Frame, key: Value, size: Number) -> Number:
    if frame.bounds == "raise":
        return place(frame, key, size, ARRAY_INDEX)
    index = checks.saturated(key, "an index")
    if _is_inside(index, size):
        return index
    checks.not_zero(frame, size, EMPTY_AXIS)
    if frame.bounds == "clip" or not size.low:
        return _clipped(index, size)
    return integer(binary(frame, scalar(key), "%", size), "an index")


def _choose(frame: Frame, options: Sequence[Value], index: Number) -> Value:
    """The item of a tuple at an index that is known only as the kernel runs."""
    numbers = [option for option in options if isinstance(option, Number)]
    rows = [option.items for option in options if isinstance(option, Group)]
    if options and len(rows) == len(options) and len(set(map(len, rows))) == 1:
        return Group(tuple(_choose(frame, column, index) for column in zip(*rows, strict=True)))
    if not options or len(numbers) < len(options):
        raise Unsupported(
            "only a tuple of numbers, or of tuples of one length, can be looped over or indexed "
            "by a variable; write each case out"
        )
    table = frame.make_list(common_type(*(option.type for option in numbers)), numbers)
    if set(mentions(table.code)) - {table.element}:
        name = frame.pin(table).code
    elif not (name := frame.unit.bodies.get(table.code, "")):
        name = frame.unit.bodies[table.code] = frame.unit.names.take("table", "py")
        frame.unit.definitions[name] = f"const {table.type} {name} = {table.code};"
    chosen = Number(table.element, f"{name}[{index.code}]")
    if all(option.type == "int" for option in numbers):
        return chosen._replace(low=min(n.low for n in numbers), high=max(n.high for n in numbers))
    return chosen


def _read(frame: Frame, array: Input, keys: Sequence[Value]) -> Value:
    sizes = shape_of(array)
    if len(keys) > len(sizes):
        raise Unsupported(f"{describe(array)} cannot take {len(keys)} indices")
    if not keys:
        return array
    flat = Number("int", array.code, precedence=0) if array.depth else None
    for key, size in zip(keys, sizes, strict=False):
        index = _array_place(frame, key, size)
        flat = index if flat is None else infix("int", infix("int", flat, "*", size), "+", index)
    assert flat is not None
    axes_left = len(sizes) - len(keys)
    if axes_left > 1 or (axes_left == 1 and not array.array.has_vectors):
        return array._replace(depth=array.depth + len(keys), code=flat.code)

    getter = f"get{capitalize(array.name)}"
    width = array.array.width if axes_left else 1
    frame.reads[array.name] += frame.repeats * width
    if width == 1:
        element = call(element_type(array.array.dtype), f"{getter}Flat", flat)
        if element.type != "int":
            return element
        where = [frame.term(scalar(key)) for key in keys] + [fixed(0, 1)] * bool(array.depth)
        return element._replace(term=frame.ledger.derive("element", given(array.name), *where))
    if element_type(array.array.dtype) == "double":
        first = frame.pin(infix("int", flat, "*", literal(width)))
        places = (infix("int", first, "+", literal(k)) for k in range(width))
        type = of_width("double", width)
        return call(type, type, *(call("double", f"{getter}Flat", each) for each in places))
    if width == 4:
        lanes = call("vec4", f"{getter}Texel", flat)
    else:
        lanes = call("vec4", f"{getter}Run", infix("int", flat, "*", literal(width)))
    if width == 4 and array.array.dtype.kind == "f":
        return lanes
    return call(f"vec{width}", f"vec{width}", lanes)
