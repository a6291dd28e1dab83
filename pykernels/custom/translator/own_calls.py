"""Calls of pykernels' own functions: position, random numbers, sampling and vectors."""

from ...primitives.core import MAX_SIZE
from .. import element, sampling, vectors
from . import arithmetic, library, sequences
from .arithmetic import floating
from .calls import HANDLERS, Handler, as_real, as_reals, call_function, call_helper, handles
from .frame import Frame
from .number_types import (
    element_of,
    of_width,
)
from .terms import given
from .values import (
    Group,
    Input,
    Number,
    Static,
    Unsupported,
    Value,
    call,
    convert,
    describe,
    integer,
    number,
)


def _rank(frame: Frame, function: str) -> int:
    if frame.unit.rank is None:
        raise Unsupported(f"pk.{function}() needs @pk.kernel; this function sees only its scalars")
    return frame.unit.rank


@handles(element.index)
def _index(frame: Frame) -> Value:
    axes = [
        Number("int", f"pk_c{axis}", low=0, high=MAX_SIZE - 1, ceiling=(f"outShape[{axis}]", -1))
        for axis in range(_rank(frame, "index"))
    ]
    axes = [axis._replace(term=given(axis.code)) for axis in axes]
    return axes[0]._replace(is_index=True) if len(axes) == 1 else Group(tuple(axes), is_index=True)


@handles(element.output_shape)
def _output_shape(frame: Frame) -> Value:
    axes = range(_rank(frame, "output_shape"))
    return Group(tuple(sequences.size_of("outShape", axis) for axis in axes))


@handles(element.rand)
def _rand(frame: Frame, seed: Value) -> Value:
    _rank(frame, "rand")
    frame.has_effects = True
    drawn = frame.copy(call("float", "pk_rand", convert(integer(seed, "a seed"), "uint")))
    return convert(drawn, frame.unit.python_float)


@handles(sampling.sample)
def _sample(frame: Frame, image: Value, y: Value, x: Value, mode: Value = Static("edge")) -> Value:  # noqa: B008
    axes = image.array.rank - image.depth if isinstance(image, Input) else 0
    if not isinstance(image, Input) or not (axes == 2 or (axes == 3 and image.array.has_vectors)):
        raise Unsupported(
            "pk.sample takes an array of shape (h, w), or a float or uint8 one of shape (h, w, "
            f"2 to 4), but this is {describe(image)}"
        )
    if not isinstance(mode, Static) or mode.object not in sampling.EDGE_MODES:
        raise Unsupported(f"the mode of pk.sample is one of {', '.join(sampling.EDGE_MODES)}")
    return call_helper(frame, sampling.sample, [image, *as_reals(frame, y, x), mode])


def _vector(size: int) -> Handler:
    def handle(frame: Frame, *values: Value) -> Value:
        parts = floating(frame, *map(number, values))
        if (count := sum(part.width for part in parts)) not in (1, size):
            raise Unsupported(f"vec{size} needs {size} components or one number, not {count}")
        type = of_width(element_of(parts[0].type), size)
        return call(type, type, *parts)

    return handle


HANDLERS |= {vectors.vec2: _vector(2), vectors.vec3: _vector(3), vectors.vec4: _vector(4)}


@handles(vectors.Vector.dot)
def _dot(frame: Frame, v: Number, other: Value) -> Value:
    if number(other).width != v.width:
        raise Unsupported(f"dot needs another vec{v.width}, not {describe(other)}")
    v, w = floating(frame, v, number(other))
    product = call(element_of(v.type), "dot", v, w)
    return product._replace(least=0) if v.code == w.code else product


@handles(vectors.Vector.map)
def _map(frame: Frame, v: Number, function: Value) -> Value:
    if not isinstance(function, Static) or not callable(function.object):
        raise Unsupported(f"map takes a function, such as math.sin, not {describe(function)}")
    return arithmetic.by_component(
        frame, lambda x: as_real(frame, call_function(frame, function.object, [x])), v
    )


@handles(vectors.Vector.clip)
def _clip(frame: Frame, v: Number, low: Value, high: Value) -> Value:
    def limit(*operands: Number) -> Number:
        return number(call_helper(frame, library.clip, operands))

    return arithmetic.by_component(frame, limit, v, as_real(frame, low), as_real(frame, high))
