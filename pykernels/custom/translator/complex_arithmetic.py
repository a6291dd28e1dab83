"""Python's operators on complex numbers.

A real operand is not made complex first, so an infinite part never meets an imaginary zero.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from ...primitives import binary as operations
from ...primitives.elementwise import Elementwise
from . import arithmetic
from .number_types import COMPLEXES, complex_type, part_type
from .values import Number, Unsupported, call, common_type, convert, literal, paired

if TYPE_CHECKING:
    from .frame import Frame

_LARGEST_MULTIPLIED_POWER = 4


def is_among(*operands: Number) -> bool:
    return any(x.type in COMPLEXES for x in operands)


def parts(frame: Frame, z: Number) -> tuple[Number, Number]:
    """The real and the imaginary part of any scalar."""
    if z.type not in COMPLEXES:
        return z, convert(literal(0), arithmetic.numeric(z).type)
    name, type = frame.pin(z).within(), part_type(z.type)
    return Number(type, f"{name}.x"), Number(type, f"{name}.y")


def from_parts(frame: Frame, real: Number, imaginary: Number) -> Number:
    return paired(*arithmetic.floating(frame, real, imaginary))


def conjugate(frame: Frame, z: Number) -> Number:
    if z.type not in COMPLEXES:
        return arithmetic.numeric(z)
    real, imaginary = parts(frame, z)
    return paired(real, arithmetic.unary(frame, "-", imaginary))


def applied(frame: Frame, operation: Elementwise, *operands: Number) -> Number:
    """The arrays' own operation, on operands that are made complex."""
    types = (frame.unit.weakened(x).type for x in operands)
    type = common_type(complex_type(frame.unit.python_float), *types)
    return call(type, frame.unit.borrow(operation, type), *(convert(x, type) for x in operands))


def binary(frame: Frame, a: Number, symbol: str, b: Number) -> Number:
    common_type(a.type, b.type)  # which refuses a vector
    if symbol not in ("+", "-", "*", "/", "**"):
        raise Unsupported(f"{symbol} takes no complex numbers; use .real, .imag or abs(...)")
    if symbol == "**":
        if b.constant in range(1, _LARGEST_MULTIPLIED_POWER + 1):
            factors = [frame.pin(convert(a, common_type(a.type, b.type)))] * int(b.constant)
            return functools.reduce(lambda x, y: binary(frame, x, "*", y), factors)
        return applied(frame, operations.power, a, b)
    if symbol == "/" and b.type in COMPLEXES:
        return applied(frame, operations.divide, a, b)
    if symbol == "*" and a.type in COMPLEXES and b.type in COMPLEXES:
        return applied(frame, operations.multiply, a, b)
    if symbol in ("*", "/"):
        z, x = (a, frame.pin(b)) if a.type in COMPLEXES else (b, frame.pin(a))
        return paired(*(arithmetic.binary(frame, part, symbol, x) for part in parts(frame, z)))

    # A part of a sum is a sum too, which a driver must not cancel against a term.
    (p, q), (r, s) = ([x._replace(is_sum=z.is_sum) for x in parts(frame, z)] for z in (a, b))
    if a.type not in COMPLEXES:
        imaginary = arithmetic.unary(frame, symbol, s)
    else:
        imaginary = arithmetic.binary(frame, q, symbol, s) if b.type in COMPLEXES else q
    total = from_parts(frame, arithmetic.binary(frame, p, symbol, r), imaginary)
    return total._replace(is_sum=True)
