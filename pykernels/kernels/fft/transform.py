"""Chooses the algorithm for a length, and builds the other transforms on Stockham's."""

import math

from ...dtypes import WIDE, Shape, complex_for, real_part
from ...glsl.movement import Movement
from ...graph.node import Node
from ...primitives.binary import multiply
from ...primitives.fft import fit, fourier, hermitian_fourier
from ...primitives.strides import with_size
from ...primitives.unary import cast
from ...primitives.views import narrow, reshape
from ..build import launch, lowers, move, specialize
from .roots import Chirp
from .stockham import choose_radices, stockham


class UnfoldSpectrum(Movement):
    """The real plus the imaginary part of a Hermitian sequence, from its first half.

    That sum is a Hartley transform, which is its own inverse. So this step, before and after a
    transform of real data, makes a transform to real data.
    """

    name = "unfold_spectrum"
    uniforms = {"imaginarySign": "float"}
    code = """
        int column = splitOff(index, columns);
        int place = splitOff(index, period);
        int row = min(place, period - place);
        vec2 value = getXFlat((index * rows + row) * columns + column);
        float imaginary = place == row ? imaginarySign * value.y : -imaginarySign * value.y;
        return row == 0 || 2 * row == period ? value.x : value.x + imaginary;
    """

    def __init__(self, shape: Shape, axis: int, length: int) -> None:
        self.output_shape = with_size(shape, axis, length)
        columns = math.prod(shape[axis + 1 :])
        self.shape_uniforms = {"columns": columns, "rows": shape[axis], "period": length}


@lowers(fourier)
def _fourier(x: Node, *, axis: int, length: int, kept: int, direction: int, scale: float) -> Node:
    return _transform(fit(x, axis, length), axis, kept, direction, scale)


@lowers(hermitian_fourier)
def _hermitian_fourier(x: Node, *, axis: int, length: int, direction: int, scale: float) -> Node:
    half = length // 2 + 1
    x = fit(x, axis, half)
    unfold = specialize(UnfoldSpectrum, x.shape, axis, length)
    hartley = move(unfold, [x], {"imaginarySign": float(direction)}, real_part(x.dtype))
    spectrum = _transform(hartley, axis, half, -1, scale)
    return move(unfold, [spectrum], {"imaginarySign": 1.0}, real_part(x.dtype))


def _transform(x: Node, axis: int, kept: int, direction: int, scale: float) -> Node:
    if choose_radices(x.shape[axis]):
        return _in_passes(x, axis, kept, direction, scale)
    return _bluestein(x, axis, kept, direction, scale)


def _in_passes(x: Node, axis: int, kept: int, direction: int, scale: float = 1.0) -> Node:
    if x.dtype in WIDE:
        from .doubles import stockham_in_doubles

        return stockham_in_doubles(x, axis, kept, direction, scale)
    return stockham(x, axis, kept, direction, scale)


def _bluestein(x: Node, axis: int, kept: int, direction: int, scale: float) -> Node:
    """As 2tk = t^2 + k^2 - (k - t)^2, the transform is a convolution, of any larger length."""
    length, dtype = x.shape[axis], complex_for(x.dtype)
    size = _convenient_length(length + kept - 1)

    def chirp(count: int, centre: int, sign: int) -> Node:
        uniforms = {"centre": centre, "period": 2 * length, "direction": sign}
        return launch(specialize(Chirp, count, dtype), [], uniforms)

    rows = reshape(x, shape=(math.prod(x.shape[:axis]), length, math.prod(x.shape[axis + 1 :])))
    ends = chirp(length, 0, direction)
    spectrum = _in_passes(fit(multiply(cast(rows, dtype), ends), 1, size), 1, size, -1)
    response = _in_passes(chirp(size, length - 1, -direction), 0, size, -1)
    convolved = _in_passes(multiply(spectrum, response), 1, length + kept - 1, 1, scale / size)
    result = multiply(narrow(convolved, 1, length - 1, kept), narrow(ends, 0, 0, kept))
    return reshape(result, shape=with_size(x.shape, axis, kept))


def _convenient_length(least: int) -> int:
    """A power of two times 4, 5, 6 or 7: few radices, and so few shaders."""
    step = 1 << (least.bit_length() - 3)
    return -(-least // step) * step
