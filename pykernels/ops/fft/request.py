"""Checks the arguments that all transforms share, and runs them one axis at a time."""

import math
import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from ...dtypes import complex_for, real_part
from ...graph.node import Node
from ...primitives.fft import fourier, hermitian_fourier
from ...primitives.unary import cast
from ..array import Array, ArrayLike
from ..checks import check_choice, to_axis, to_ints
from ..conversion import to_inexact

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None

FORWARD, BACKWARD = -1, 1  # the sign of the exponent


class Request(NamedTuple):
    operation: str
    x: Node
    axes: Sequence[tuple[int, int | None]]  # each with its length, if one was asked for
    norm: Norm

    def length(self, asked: int | None, default: int) -> int:
        length = default if asked is None else asked
        if length < 1:
            raise ValueError(
                f"{self.operation}: a transform needs at least 1 point, not {length} (the shape "
                f"is {self.x.shape})"
            )
        return length

    def scale(self, length: int, direction: int) -> float:
        if self.norm == "ortho":
            return 1 / math.sqrt(length)
        return 1 / length if (self.norm == "forward") == (direction == FORWARD) else 1.0

    def last_axis(self) -> tuple[int, int | None]:
        if not self.axes:
            raise IndexError(f"{self.operation}: there must be at least one axis to transform")
        return self.axes[-1]


def one_axis(operation: str, a: ArrayLike, n: int | None, axis: int, norm: Norm) -> Request:
    x = _to_signal(operation, a, norm)
    length = None if n is None else operator.index(n)
    return Request(operation, x, [(to_axis(operation, axis, x.ndim), length)], norm)


def several_axes(
    operation: str, a: ArrayLike, s: Sequence[int] | None, axes: Sequence[int] | None, norm: Norm
) -> Request:
    x = _to_signal(operation, a, norm)
    given = range(-(x.ndim if s is None else len(s)), 0) if axes is None else to_ints(axes)
    chosen = [to_axis(operation, axis, x.ndim) for axis in given]
    if s is None:
        return Request(operation, x, [(axis, None) for axis in chosen], norm)
    if len(s) != len(chosen):
        raise ValueError(f"{operation}: s {tuple(s)} needs one size for each of the axes {axes}")
    pairs = zip(chosen, to_ints(s), strict=True)
    return Request(operation, x, [(k, x.shape[k] if n == -1 else n) for k, n in pairs], norm)


def to_spectrum(request: Request, direction: int) -> Array:
    return Array(_each_axis(request, request.x, request.axes[::-1], direction))


def to_half_spectrum(request: Request, direction: int) -> Array:
    x, (axis, asked) = request.x, request.last_axis()
    if x.dtype.kind == "c":
        raise TypeError(f"{request.operation} takes real data, not {x.dtype}; use fft or fftn")
    length = request.length(asked, x.shape[axis])
    scale = request.scale(length, direction)
    x = fourier(x, axis=axis, length=length, kept=length // 2 + 1, direction=direction, scale=scale)
    return Array(_each_axis(request, x, request.axes[-2::-1], direction))


def from_half_spectrum(request: Request, direction: int) -> Array:
    axis, asked = request.last_axis()
    length = request.length(asked, 2 * (request.x.shape[axis] - 1))
    x = _each_axis(request, request.x, request.axes[:-1], direction)
    dtype, x = real_part(x.dtype), cast(x, complex_for(x.dtype))
    scale = request.scale(length, direction)
    result = hermitian_fourier(x, axis=axis, length=length, direction=direction, scale=scale)
    return Array(cast(result, dtype))


def _to_signal(operation: str, a: ArrayLike, norm: Norm) -> Node:
    check_choice(operation, "norm", norm, (None, "backward", "ortho", "forward"))
    return to_inexact(a)._node


def _each_axis(
    request: Request, x: Node, axes: Sequence[tuple[int, int | None]], direction: int
) -> Node:
    for axis, asked in axes:
        length = request.length(asked, request.x.shape[axis])
        scale = request.scale(length, direction)
        x = fourier(x, axis=axis, length=length, kept=length, direction=direction, scale=scale)
    return x
