"""From a filter's coefficients to the table that its scan needs. This is host arithmetic.

A scan takes long strides, by powers of the system's matrix. For SciPy's own states those cancel
ruinously when poles lie close together. So the states are exchanged for those of a chain of the
poles, one after another, and that is worked out in long doubles, which have 113 bits in Pyodide.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..dtypes import FLOAT32, FLOAT64, DType, HostArray
from ..primitives.recurrence import TableLayout

# Each section's numerator and denominator, of one length, with 1 first in the denominator.
Sections: TypeAlias = tuple[tuple[tuple[complex, ...], tuple[complex, ...]], ...]


class System(NamedTuple):
    """`y = state @ c + x @ d`, and then `state = state @ a + x @ b`."""

    a: HostArray
    b: HostArray
    c: HostArray
    d: HostArray


class Prepared(NamedTuple):
    table: HostArray  # in doubles if floats cannot hold it
    may_overflow: bool
    to_own: HostArray  # SciPy's states, times this, are the table's
    from_own: HostArray


@functools.lru_cache(maxsize=16)
def prepare(sections: Sections, samples: int, parts: int, dtype: DType) -> Prepared:
    """For so many samples of `parts` real numbers each."""
    system, to_own, from_own, radius = _in_chain_of_poles(sections, parts)
    if dtype is FLOAT32 and radius == 1:  # doubles are far faster, and have the digits and range
        system = System(*(matrix.astype(FLOAT64) for matrix in system))
    with np.errstate(all="ignore"):
        sizes = _sizes_of_states(system, samples, radius)
        a, b, c, d = system
        system = System(a * sizes[:, None] / sizes, b / sizes, c * sizes[:, None], d)
        table = _tabulate(system, samples).astype(FLOAT64)
    may_overflow = bool(np.abs(table).max() > np.sqrt(np.finfo(dtype).max))
    exchanges = (each.astype(FLOAT64) for each in (to_own / sizes, from_own * sizes[:, None]))
    return Prepared(table if may_overflow else table.astype(dtype), may_overflow, *exchanges)


@functools.lru_cache(maxsize=16)
def _in_chain_of_poles(
    sections: Sections, parts: int
) -> tuple[System, HostArray, HostArray, float]:
    """The real system, the exchanges of states, and the largest size of a pole, or 1."""
    order = sum(len(denominator) - 1 for _, denominator in sections)
    states = order + -order % (4 // parts)
    kind = np.longdouble if parts == 1 else np.clongdouble
    a, b, c = (np.zeros(shape, kind) for shape in [(states, states), (1, states), (states, 1)])
    d, from_own, first, radius = np.ones((1, 1), kind), np.eye(states, dtype=kind), 0, 1.0
    for section in sections:
        top, bottom = np.array(section, kind)
        own = slice(first, first + len(bottom) - 1)
        intake = top[1:] - top[0] * bottom[1:]
        a[:, own], b[:, own] = c * intake, d * intake
        a[own, own] = np.eye(len(intake), k=-1)
        a[first, own] = -bottom[1:]
        c, d = c * top[0], d * top[0]
        c[first] = 1
        first = own.stop
        if np.abs(bottom[1:]).sum() > 1:  # or else no power of this section can grow
            poles = np.roots(section[1])
            from_own[own, own] = _chain(poles, is_real=not bottom.imag.any())
            radius = max(radius, np.abs(poles).max())
    to_own = np.eye(states, dtype=kind)
    for row in reversed(range(order)):
        to_own[row] -= from_own[row, row + 1 :] @ to_own[row + 1 :]
    real: Callable[..., HostArray] = _on_parts if parts == 2 else np.asarray
    system = System(*map(real, (from_own @ a @ to_own, b @ to_own, from_own @ c, d)))
    return system, real(to_own[:order]), real(from_own[:, :order]), radius


def _on_parts(matrix: HostArray) -> HostArray:
    """What a complex matrix does to pairs of real and imaginary parts."""
    return np.kron(matrix.real, np.eye(2)) + np.kron(matrix.imag, [[0, 1], [-1, 0]])


def _chain(poles: HostArray, *, is_real: bool) -> HostArray:
    """SciPy's states are a numerator's coefficients. These rows are Newton's polynomials for them.

    Inexact poles do no harm: they choose the states, and the system stays the same.
    """
    rows, product = np.eye(len(poles), dtype=poles.dtype), np.ones(1)
    for pole in _far_apart(poles[poles.imag >= 0] if is_real else poles)[::-1]:
        factors = [[1, -pole.real if is_real else -pole]]
        if is_real and pole.imag:
            factors.append([1, -2 * pole.real, abs(pole) ** 2])
        for polynomial in [np.convolve(product, factor) for factor in factors]:
            if (size := len(product := polynomial)) <= len(poles):
                rows[-size, -size:] = polynomial
    return rows.real if is_real else rows


def _far_apart(poles: HostArray) -> HostArray:
    """In Leja's order, where each is the furthest from those before, so products stay moderate."""
    poles, distances = poles.copy(), np.abs(poles)
    for k in range(len(poles)):
        furthest = k + int(distances[k:].argmax())
        for each in (poles, distances):
            each[[k, furthest]] = each[[furthest, k]]
        distances *= np.abs(poles - poles[k]) * np.abs(poles - poles[k].conjugate())
    return poles


def _sizes_of_states(system: System, samples: int, radius: float) -> HostArray:
    """Powers of two near each state's response to an impulse, which may be far out of range."""
    responses, power, span = system.b, system.a, 1
    sizes = np.abs(responses).max(axis=0)
    while span < samples and span * np.log(radius) < 4:
        later = responses @ power
        sizes = np.maximum(sizes, np.abs(later).max(axis=0))
        responses = np.vstack([responses, later]) if span < len(power) else responses
        power, span = power @ power, 2 * span
    return np.asarray(np.ldexp(1.0, np.frexp(sizes.astype(FLOAT64))[1]))


def _tabulate(system: System, samples: int) -> HostArray:
    a, b, c, d = system
    layout, parts = TableLayout(len(a)), len(d)
    blocks, left = divmod(samples, block := layout.block // parts)
    intakes, releases = [b], [c]
    for _ in range(block - 1):
        intakes.append(_product(intakes[-1], a))
        releases.append(_product(a, releases[-1]))
    response = np.array([d, *(each @ c for each in intakes[:-1])])
    powers, stride = [_power(a, left)], _power(a, block)
    while blocks:
        level = [np.eye(len(a)), stride]
        while len(level) <= layout.group:
            level.append(_product(level[-1], stride) if len(level) <= blocks else 0 * stride)
        powers += level[::-1]
        blocks, stride = blocks // layout.group, level[-1]
    forwards = response, np.array(releases), np.array(intakes), np.array(powers)
    transposed = (forwards[k].swapaxes(1, 2) for k in (0, 2, 1, 3))
    return np.array([_laid_out(*forwards), _laid_out(*transposed)])


def _laid_out(
    response: HostArray, releases: HostArray, intakes: HostArray, powers: HostArray
) -> HostArray:
    """One row of the table, from stacks of matrices. The first three go by their delay."""
    block, states, parts = releases.shape
    delays = np.arange(block - 4 // parts, block) - np.arange(block)[:, None]
    last_four = np.where(delays[..., None, None] < 0, 0, response[delays]).swapaxes(1, 2)
    in_fours = releases.reshape(-1, 4 // parts, states, parts).swapaxes(1, 2)
    return np.concatenate([last_four, in_fours[::-1], intakes[::-1], powers], axis=None)


def _product(left: HostArray, right: HostArray) -> HostArray:
    """It stops short of infinity, whose products with zeros would be NaN."""
    most = np.finfo(left.dtype).max ** 0.45
    clipped: HostArray = np.clip(left @ right, -most, most)
    return clipped


def _power(matrix: HostArray, exponent: int) -> HostArray:
    if exponent < 2:
        return matrix if exponent else np.eye(len(matrix), dtype=matrix.dtype)
    root = _power(matrix, exponent // 2)
    square = _product(root, root)
    return _product(square, matrix) if exponent % 2 else square
