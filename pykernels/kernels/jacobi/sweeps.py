"""Sweeps in blocks. Half-blocks of rows meet as in a tournament, and each meeting is two products
with the rotations of one small matrix between them."""

import math

from ...dtypes import FLOAT32, DType, Shape
from ...graph.node import Node
from ...primitives.binary import add, bitwise_and, multiply, subtract
from ...primitives.comparison import equal, select
from ...primitives.gather import take, take_along_axis
from ...primitives.jacobi import BLOCK, coupling, sweep
from ...primitives.matmul import adjoint, matmul
from ...primitives.pad import pad_along
from ...primitives.reduction import MAX, SUM, reduce
from ...primitives.sequences import integer_sequence
from ...primitives.sort import argsort
from ...primitives.unary import conjugated, real
from ...primitives.views import narrow, reshape
from ..build import launch, lowers, specialize
from ..partial_sums import steps_per_term
from ..tiling import round_up
from .rotations import OnScalars, rotations

_SWEEPS_OF_ONE_BLOCK = 4


class RowCoupling(OnScalars):
    """The length of a row of products, less its diagonal element.

    Each is relative to the larger of the two values that it couples, or to 1/n of the largest.
    """

    variable_names = ("X",)
    _main = """
        void main() {
          int corner = getOutputIndex(), size = XShape[1], i = splitOff(corner, size);
          corner *= size * size;
          float own = abs(realOf(getXFlat(corner + i * size + i))), largest = 1e-20, total = 0.0;
          for (int j = 0; j < size; j++) {
            largest = max(largest, abs(realOf(getXFlat(corner + j * size + j))));
          }
          float least = valueOf(largest) / float(size);
          for (int j = 0; j < size; j++) {
            float value = valueOf(max(own, abs(realOf(getXFlat(corner + j * size + j)))));
            Scalar twice = getXFlat(corner + i * size + j);
            twice += conjugateOf(getXFlat(corner + j * size + i));
            Scalar share = twice * (0.5 / max(value, least) / unitOf(value));
            total += j == i ? 0.0 : realOf(productOf(share, conjugateOf(share)));
          }
          setOutput(isnan(own) || isinf(own) ? pk_nan : sqrt(total));
        }
    """
    _of_squares = "#define valueOf(x) sqrt(x)\n#define unitOf(value) max(value, 1e-18)"
    _of_values = "#define valueOf(x) (x)\n#define unitOf(value) 1.0"

    def __init__(self, shape: Shape, dtype: DType, is_gram: bool) -> None:
        self.steps_per_element = 4 * shape[1] * steps_per_term(dtype)
        super().__init__(shape, dtype, self._of_squares if is_gram else self._of_values, self._main)
        self.output_dtype = FLOAT32


def _as_stack(state: Node) -> Node:
    return reshape(state, shape=(math.prod(state.shape[:-2]), *state.shape[-2:]))


def _factors(x: Node, is_gram: bool) -> tuple[Node, Node]:
    size = x.shape[2] // 2
    left = narrow(x, 2, 0, size)
    return left, conjugated(left if is_gram else narrow(x, 2, size, size))


def _products(x: Node, is_gram: bool) -> Node:
    return matmul(*_factors(x, is_gram), transpose_b=True)


@lowers(coupling)
def _coupling(state: Node, *, is_gram: bool) -> Node:
    x = _as_stack(state)
    rows = launch(specialize(RowCoupling, x.shape[:2], x.dtype, is_gram), [_products(x, is_gram)])
    return reshape(reduce(rows, reducer=MAX, axes=(1,)), shape=state.shape[:-2])


def _meet(x: Node, block: int, sweeps: int, is_gram: bool) -> Node:
    """Adding the change, instead of multiplying by the whole rotation, rounds each row once."""
    blocks = reshape(x, shape=(x.size // (block * x.shape[2]), block, x.shape[2]))
    products = _products(blocks, is_gram)
    change = matmul(rotations(add(products, adjoint(products)), sweeps), blocks)
    return reshape(add(blocks, change), shape=x.shape)


def _next_seats(count: int) -> Node:
    """Who takes each seat. Neighbours play, and all but the first move round one ring."""
    seats = integer_sequence(size=count)
    sources = select(equal(bitwise_and(seats, 1), 0), subtract(seats, 2), add(seats, 2))
    for seat, source in ((0, 0), (2, 1), (count - 1, count - 2)):
        sources = select(equal(seats, seat), source, sources)
    return sources


def _tournament(x: Node, is_gram: bool) -> Node:
    """Sorted rows converge sooner. Rows of zeros fill the last block, and end where they began."""
    count, size, width = x.shape
    values = reduce(multiply(*_factors(x, is_gram)), reducer=SUM, axes=(2,))
    order = argsort(real(values) if x.dtype.kind == "c" else values, descending=True)
    x = take_along_axis(x, reshape(order, shape=(count, size, 1)), axis=1)
    x = pad_along(reshape(x, shape=(count, size, width)), 1, 0, round_up(size, BLOCK) - size)
    players = 2 * x.shape[1] // BLOCK
    seats = _next_seats(players)
    for _ in range(players - 1):
        halves = reshape(_meet(x, BLOCK, 1, is_gram), shape=(count, players, BLOCK // 2 * width))
        x = reshape(take(halves, seats, 1), shape=x.shape)
    return x


@lowers(sweep)
def _sweep(state: Node, is_unsettled: Node, *, is_gram: bool) -> Node:
    x = _as_stack(state)
    count, size, _ = x.shape
    if size > BLOCK:
        swept = _tournament(x, is_gram)
    else:
        block = max(1 << (size - 1).bit_length(), 4)
        swept = _meet(pad_along(x, 1, 0, block - size), block, _SWEEPS_OF_ONE_BLOCK, is_gram)
    chosen = select(reshape(is_unsettled, shape=(count, 1, 1)), narrow(swept, 1, 0, size), x)
    return reshape(chosen, shape=state.shape)
