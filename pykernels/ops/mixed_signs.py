"""Operations on one int32 and one uint32 operand, which NumPy widens to int64.

The result narrows to int32. Sums and products may narrow their operands instead, but these may not.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..dtypes import INT32, UINT32
from ..graph.node import Node
from ..primitives import binary, unary
from ..primitives.comparison import equal, less, not_equal, select
from ..primitives.core import constant
from ..primitives.unary import cast

Kernel: TypeAlias = Callable[..., Node]


def compare(kernel: Kernel, a: Node, b: Node) -> Node:
    is_negative = less(a if a.dtype == INT32 else b, 0)
    if_negative = kernel(constant(int(b.dtype == INT32), (), INT32), int(a.dtype == INT32))
    return select(is_negative, if_negative, kernel(cast(a, UINT32), cast(b, UINT32)))


def _magnitudes(*operands: Node) -> list[Node]:
    return [cast(unary.absolute(x), UINT32) for x in operands]


def _of_magnitudes(kernel: Kernel, a: Node, b: Node) -> Node:
    return cast(kernel(*_magnitudes(a, b)), INT32)


def _fmod(kernel: Kernel, a: Node, b: Node) -> Node:
    rest = _of_magnitudes(kernel, a, b)
    return select(less(a, 0), unary.negative(rest), rest)


def _floor_divide(kernel: Kernel, a: Node, b: Node) -> Node:
    quotient = _of_magnitudes(kernel, a, b)
    is_inexact = not_equal(_of_magnitudes(binary.fmod, a, b), 0)
    rounded_up = binary.add(quotient, cast(is_inexact, INT32))
    return select(less(a if a.dtype == INT32 else b, 0), unary.negative(rounded_up), quotient)


def _remainder(kernel: Kernel, a: Node, b: Node) -> Node:
    multiple = binary.multiply(_floor_divide(binary.floor_divide, a, b), cast(b, INT32))
    return select(equal(b, 0), 0, binary.subtract(cast(a, INT32), multiple))


def _right_shift(kernel: Kernel, a: Node, b: Node) -> Node:
    return cast(kernel(a, cast(b, a.dtype)), INT32)


def _minimum(kernel: Kernel, a: Node, b: Node) -> Node:
    return select(compare(less, a, b), cast(a, INT32), cast(b, INT32))


def _maximum(kernel: Kernel, a: Node, b: Node) -> Node:
    return select(compare(less, a, b), cast(b, INT32), cast(a, INT32))


# Each takes the kernel for operands of one dtype, and then the two operands.
BY_UFUNC: dict[np.ufunc, Callable[..., Node]] = {
    np.floor_divide: _floor_divide,
    np.fmax: _maximum,
    np.fmin: _minimum,
    np.fmod: _fmod,
    np.gcd: _of_magnitudes,
    np.lcm: _of_magnitudes,
    np.maximum: _maximum,
    np.minimum: _minimum,
    np.remainder: _remainder,
    np.right_shift: _right_shift,
}
