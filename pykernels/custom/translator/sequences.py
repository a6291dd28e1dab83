"""Indexing and unpacking: of input arrays, tuples, lists and vectors."""

from collections.abc import Sequence

from ...compiler.lexer import mentions
from ...glsl.program import capitalize
from ...primitives.core import MAX_SIZE
from .arithmetic import components
from .frame import Frame
from .unit import check_length, element_type
from .values import (
    Group,
    Input,
    LocalList,
    Number,
    Unsupported,
    Value,
    call,
    common_type,
    describe,
    infix,
    integer,
    literal,
    make_list,
    scalar,
)


def size_of(shape: str, axis: int, low: int = 1) -> Number:
    code = f"{shape}[{axis}]"
    return Number("int", code, low=low, high=MAX_SIZE, ceiling=(code, 0))


def shape_of(array: Input) -> list[Number]:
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
    return make_list(common_type(*(item.type for item in numbers)), numbers)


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
        return _read(frame, container, key.items if isinstance(key, Group) else [key])
    if isinstance(key, Group) and not key.items:  # an array of rank 0 is its one element
        return scalar(container)
    size = length(container)
    index = place(integer(key, "an index"), size)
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
    return Number("float", f"{container.within()}[{index.code}]")


def place(index: Number, size: Number) -> Number:
    """An index within 0 to size - 1, with only the checks that it may need."""
    if index.constant is not None and size.constant is not None:
        if not -size.constant <= index.constant < size.constant:
            raise Unsupported(f"the index {index.constant} is out of range for {size.code} items")
        return literal(index.constant % size.constant)
    if index.low < 0:
        return call("int", "pk_place", index, size)
    axis, excess = index.ceiling or ("", 0)
    if index.high < size.low or (axis == size.code and excess < 0):
        return index
    last = infix("int", size, "-", literal(1)) if size.constant is None else literal(size.low - 1)
    return call("int", "min", index, last)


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
    table = make_list(common_type(*(option.type for option in numbers)), numbers)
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
        index = place(integer(key, "an index"), size)
        flat = index if flat is None else infix("int", infix("int", flat, "*", size), "+", index)
    assert flat is not None
    axes_left = len(sizes) - len(keys)
    if axes_left > 1 or (axes_left == 1 and not array.array.has_vectors):
        return array._replace(depth=array.depth + len(keys), code=flat.code)

    getter = f"get{capitalize(array.name)}"
    width = array.array.width if axes_left else 1
    frame.reads[array.name] += frame.repeats * width
    if width == 1:
        return call(element_type(array.array.dtype), f"{getter}Flat", flat)
    if width == 4:
        lanes = call("vec4", f"{getter}Texel", flat)
    else:
        lanes = call("vec4", f"{getter}Run", infix("int", flat, "*", literal(width)))
    if width == 4 and array.array.dtype.kind == "f":
        return lanes
    return call(f"vec{width}", f"vec{width}", lanes)
