"""Runs Jacobi's method to convergence. `primitives/jacobi.py` describes its state."""

import math
from typing import NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from ...backends.current import backend_name
from ...dtypes import BOOL, UINT32, WIDE
from ...graph.node import Node
from ...primitives import jacobi
from ...primitives.binary import subtract
from ...primitives.comparison import less, less_equal
from ...primitives.concat import concatenate
from ...primitives.core import constant
from ...primitives.factorization import identity_like
from ...primitives.reduction import MAX, reduce
from ...primitives.statistics import ROOT_MEAN_SQUARE, average
from ...primitives.unary import cast, frexp_exponent, invert, magnitude, negative, with_exponent
from ...schedule.evaluate import evaluate
from ...schedule.recording import is_tracing
from ...schedule.transfers import read
from ..array import Array
from ..faults import raising

_HEADROOM = 32  # the largest element's exponent, which keeps the squares of small ones in range
# Needless sweeps of so few rows cost less than a read.
_MOST_UNWATCHED_ROWS = {"webgl": 8, "webgpu": jacobi.BLOCK}
_SLACK = 4  # a matrix may stall this far above the tolerance


class Rotated(NamedTuple):
    rows: Array  # J @ A
    turns: Array  # J, whose rows rounding has left a little longer or shorter than 1
    has_failed: Node

    def checked(self, operation: str, *results: Array) -> list[Node]:
        codes = cast(self.has_failed, UINT32)
        return raising([x._node for x in results], codes, _failure, operation)


def _failure(code: int, operation: str) -> Exception:
    return LinAlgError(f"{operation} did not converge, as when a matrix holds NaN or an infinity")


def in_range(a: Array, headroom: int = _HEADROOM) -> tuple[Array, Node]:
    """Matrices scaled by powers of two, and the exponents that undo it for a row of values."""
    largest = reduce(magnitude(a._node), reducer=MAX, axes=(a.ndim - 2, a.ndim - 1), keepdims=True)
    exponents = subtract(frexp_exponent(largest), headroom)
    return Array(with_exponent(a._node, negative(exponents))), Array(exponents)[..., 0]._node


def lengths(x: Array, axis: int = -1) -> Array:
    return Array(average(x._node, (x.ndim + axis,), 1, reducer=ROOT_MEAN_SQUARE, keepdims=False))


def most_sweeps(a: Array, is_gram: bool) -> int:
    """About twice what the slowest matrices take: those with a few eigenvalues, much repeated."""
    bits, is_wide = (a.shape[-1] - 1).bit_length(), a.dtype in WIDE
    if a.shape[-1] <= jacobi.BLOCK:
        return bits + 1 + bits // 2 * is_wide
    return bits * ((3 if is_gram else 4) + 2 * is_wide)


def rotate(a: Array, *, is_gram: bool) -> Rotated:
    """Where it can, it reads back whether to stop. Further sweeps would change nothing."""
    size = a.shape[-1]
    tolerance = float(np.finfo(a.dtype).eps) * (4 + math.sqrt(size) / 4)
    state = concatenate(a._node, identity_like(a._node), axis=a.ndim - 1)
    is_unsettled = constant(True, a.shape[:-2], BOOL)
    for number in range(most_sweeps(a, is_gram)):
        if size > _MOST_UNWATCHED_ROWS[backend_name()]:
            evaluate([state, is_unsettled])  # so that one plan serves every sweep
            if number > 1 and not is_tracing() and not read(is_unsettled).any():
                break
        state = jacobi.sweep(state, is_unsettled, is_gram=is_gram)
        coupling = jacobi.coupling(state, is_gram=is_gram)
        is_unsettled = less(tolerance, coupling)
    has_failed, both = invert(less_equal(coupling, _SLACK * tolerance)), Array(state)
    return Rotated(both[..., :size], both[..., size:], has_failed)
