"""Iterative solvers, with the names of `scipy.sparse.linalg`."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from ..dtypes import INT32, real_part
from ..ops.array import Array, ArrayLike
from ..ops.conversion import asarray, unrounded
from ..ops.creation import ones, zeros, zeros_like
from ..ops.elementwise import real, where
from ..ops.linalg.norms import vector_norm
from ..ops.manipulation import stack
from ..ops.precision import inexact_dtype, promoted, working_dtype
from ..ops.products import vdot
from ..primitives import tape
from ..transforms.custom_vjp import custom_vjp
from ..transforms.jit import jit
from .csr import csr_array, issparse
from .reading import to_matrix_shape

__all__ = ["LinearOperator", "cg"]

_Product = Callable[[Array], Array]
_FIRST_BATCH, _LARGEST_BATCH = 8, 64  # iterations between two reads


class LinearOperator:
    """A matrix that is known only by `matvec`, its product with a vector."""

    def __init__(self, shape: tuple[int, int], matvec: _Product, *, dtype: Any = None) -> None:
        self.shape, self._matvec, self.dtype = to_matrix_shape(shape), matvec, dtype

    def matvec(self, x: ArrayLike) -> Array:
        """The product with a vector, or with one column."""
        x, (rows, columns) = asarray(x), self.shape
        if x.shape not in ((columns,), (columns, 1)):
            raise ValueError(f"matvec: shapes {self.shape} and {x.shape} do not align")
        return asarray(self._matvec(x.reshape(columns))).reshape(rows, *x.shape[1:])

    def __matmul__(self, other: ArrayLike) -> Array:
        x = asarray(other)
        return stack([self.matvec(column) for column in x.T], 1) if x.ndim == 2 else self.matvec(x)


def cg(
    A: Any,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callable[[Array], object] | None = None,
    return_residual: bool = False,
) -> tuple[Any, ...]:
    """(x, info), where A @ x = b, by conjugate gradients. A is Hermitian and positive definite.

    `info` is 0 if the true residual, norm(b - A @ x), is within `rtol * norm(b)` or `atol`, and
    otherwise the number of iterations. `return_residual` adds that norm as a third result. `M`
    approximates the inverse of A. It reads back once in up to 64 iterations, or in each for a
    `callback`.
    """
    b = asarray(unrounded(b, getattr(A, "dtype", None)))
    b = b[:, 0] if b.shape[1:] == (1,) else b
    if b.ndim != 1:
        raise ValueError(f"cg: b must be a vector, not shape {b.shape}")
    limit = 10 * b.size if maxiter is None else maxiter
    if not (rtol >= 0 and atol >= 0 and (limit > 0 or not b.size)):
        raise ValueError(f"cg: rtol={rtol}, atol={atol} or maxiter={maxiter} is out of range")
    times = _to_product("A", A, b.size)
    precondition = None if M is None else _to_product("M", M, b.size)
    with tape.listening(()):
        start = zeros_like(b) if x0 is None else asarray(x0).reshape(b.shape)
        dtype = working_dtype(inexact_dtype(promoted(b, start, times(start))[0].dtype))
        solver = _Solver(times, precondition, rtol, limit)
        x, info, residual = solver.solve(asarray(b, dtype), asarray(start, dtype), atol, callback)
    if tape.active():
        x = x + solver.correction(b - times(x))
    return (x, info, residual) if return_residual else (x, info)


def _to_product(name: str, matrix: Any, size: int) -> _Product:
    if not hasattr(matrix, "matvec"):
        matrix = csr_array(matrix) if issparse(matrix) else asarray(matrix)
    if matrix.shape != (size, size):
        raise ValueError(f"cg: b has {size} rows, so {name} cannot have shape {matrix.shape}")
    multiply = matrix.matvec if hasattr(matrix, "matvec") else matrix.__matmul__
    return lambda x: asarray(multiply(x)).reshape(size)


class _State(NamedTuple):
    x: Array
    residual: Array  # by recurrence, so it drifts from the true one
    direction: Array
    energy: Array  # the last residual's product with its preconditioned self
    iterations: Array


class _Solver:
    def __init__(
        self, times: _Product, precondition: _Product | None, rtol: float, limit: int
    ) -> None:
        self._times, self._rtol, self._limit = times, rtol, limit

        def step(state: _State, goal: Array) -> _State:
            """Once the residual is within the goal, or NaN, further steps change nothing."""
            x, r, direction, previous, iterations = state
            square = real(vdot(r, r))
            z = precondition(r) if precondition else r
            energy = real(vdot(r, z)) if precondition else square
            is_live = square > goal * goal
            direction = where(is_live, z + energy / previous * direction, 0)
            image = times(direction)
            length = where(is_live, energy / real(vdot(direction, image)), 0)
            moved = x + length * direction, r - length * image
            return _State(*moved, direction, energy, iterations + is_live)

        self._step = jit(step)

    def solve(
        self,
        b: Array,
        x: Array,
        atol: float = 0.0,
        callback: Callable[[Array], object] | None = None,
    ) -> tuple[Array, int, float]:
        """Rounds of iterations, each of which starts from the true residual, while that falls."""
        size = float(vector_norm(b))
        if size == 0:
            return zeros_like(b), 0, 0.0
        tolerance, done, before = max(self._rtol * size, atol), 0, math.inf
        while True:
            residual = float(vector_norm(r := b - self._times(x)))
            if residual <= tolerance < math.inf:
                return x.copy(), 0, residual
            if done >= self._limit or not residual < before / 2:
                return x.copy(), max(done, 1), residual
            goal = tolerance / residual / (2 if done else 1)
            x, count = self._improve(x, r, residual, goal, self._limit - done, callback)
            done, before = done + count, residual

    def _improve(
        self,
        x: Array,
        r: Array,
        unit: float,
        goal: float,
        limit: int,
        callback: Callable[[Array], object] | None,
    ) -> tuple[Array, int]:
        """In units of the residual, so that its squares stay in range."""
        scalar = real_part(r.dtype)
        goal = max(goal, float(np.finfo(scalar).eps) / 16)
        state = _State(zeros_like(r), r / unit, zeros_like(r), ones((), scalar), zeros((), INT32))
        bound, asked, count = asarray(goal, scalar), 0, 0
        while count == asked < limit:
            batch = 1 if callback else min(max(asked // 2, _FIRST_BATCH), _LARGEST_BATCH)
            for _ in range(batch := min(batch, limit - asked)):
                state = self._step(state, bound)
            asked, count = asked + batch, int(state.iterations)
            if callback and count == asked:
                callback(x + state.x * unit)
        return x + state.x * unit, count

    def correction(self, residual: Array) -> Array:
        """Zeros, with the gradient of A's inverse times the residual, which is that of x."""

        def backward(_: None, gradient: Array) -> tuple[Array]:
            if tape.active():
                raise NotImplementedError("cg has only a first derivative, in reverse mode")
            solution, info, left = self.solve(gradient, zeros_like(gradient))
            if info:
                raise LinAlgError(
                    f"cg's gradient stopped at a residual of {left:.3g}, after {info} iterations; "
                    "raise rtol or maxiter, or use float64"
                )
            return (solution,)

        vanishing = custom_vjp(zeros_like)
        vanishing.defvjp(lambda r: (zeros_like(r), None), backward)
        result: Array = vanishing(residual)
        return result
