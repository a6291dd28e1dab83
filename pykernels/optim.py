"""Optimisers and clipping. They hold no state, so a whole training step can go under `pk.jit`.

    state = optimiser.init(parameters)
    parameters, state = optimiser.update(parameters, gradients, state)

Parameters may be nested in tuples, lists, dicts and dataclasses, and their gradients alike. Each
keeps its dtype. The state of a float16 one is float32, since its squares would underflow.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .dtypes import FLOAT32, WIDE, DType, real_part
from .ops.array import Array, ArrayLike
from .ops.conversion import asarray, to_inexact, to_node
from .ops.creation import zeros, zeros_like
from .ops.elementwise import clip, expm1, hypot, imag, isinf, real, sqrt, where
from .ops.elementwise.logic import pick
from .ops.manipulation import concat
from .ops.precision import inexact_dtype, rounded, widened, working_dtype
from .primitives.binary import make_complex
from .primitives.statistics import ROOT_MEAN_SQUARE, average
from .transforms.trees import flatten_like, flattened, map_leaves, unflatten

__all__ = ["SGD", "Adam", "AdamW", "clip_by_global_norm", "clip_by_value"]


@dataclass(frozen=True)
class SGD:
    """Gradient descent, with momentum as PyTorch defines it."""

    learning_rate: float
    momentum: float = 0.0

    def init(self, parameters: Any) -> Any:
        """The state before the first step."""
        return _zeros_for(parameters) if self.momentum else ()

    def update(
        self, parameters: Any, gradients: Any, state: Any, learning_rate: ArrayLike | None = None
    ) -> tuple[Any, Any]:
        """Return the new parameters and state. `learning_rate` replaces the usual one."""
        rate = self.learning_rate if learning_rate is None else learning_rate
        if self.momentum:
            gradients = state = _combine(
                lambda v, g: v * self.momentum + widened(g), state, gradients
            )
        stepped = _combine(
            _in_own_dtype(lambda p, g: p - g * _like(rate, p)), parameters, gradients
        )
        return stepped, state


@dataclass(frozen=True)
class Adam:
    """Adam, with weight decay decoupled from the gradient as in AdamW."""

    learning_rate: float = 1e-3
    betas: tuple[float, float] = (0.9, 0.999)
    eps: float = 1e-8
    weight_decay: float = 0.0

    def __post_init__(self) -> None:
        if len(self.betas) != 2 or not all(0 <= beta < 1 for beta in self.betas):
            raise ValueError(f"betas must be two numbers from 0 to below 1, not {self.betas}")

    def init(self, parameters: Any) -> Any:
        """The state before the first step."""
        return zeros((), FLOAT32)[()], _zeros_for(parameters), _zeros_for(parameters)

    def update(
        self, parameters: Any, gradients: Any, state: Any, learning_rate: ArrayLike | None = None
    ) -> tuple[Any, Any]:
        """Return the new parameters and state. `learning_rate` replaces the usual one."""
        rate = self.learning_rate if learning_rate is None else learning_rate
        (steps, means, squares), (first, second) = state, self.betas
        steps = steps + 1
        means = _combine(lambda m, g: m * first + widened(g) * (1 - first), means, gradients)
        accumulate = _by_parts(lambda v, g: _add_square(v, widened(g), second))
        squares = _combine(accumulate, squares, gradients)

        @functools.cache
        def weights(dtype: DType) -> list[Array]:
            return [_total_weight(beta, rounded(asarray(steps), dtype)) for beta in self.betas]

        def step(parameter: Array, mean: Array, square: Array) -> Array:
            mean_weight, square_weight = weights(mean.dtype)
            direction = mean / mean_weight / (_root(square) / sqrt(square_weight) + self.eps)
            if self.weight_decay:
                direction = direction + parameter * self.weight_decay
            return parameter - direction * _like(rate, parameter)

        stepped = _combine(_in_own_dtype(_by_parts(step)), parameters, means, squares)
        return stepped, (steps, means, squares)


@dataclass(frozen=True)
class AdamW(Adam):
    """Adam, with the weight decay that PyTorch's AdamW has by default."""

    weight_decay: float = 0.01


def clip_by_global_norm(gradients: Any, max_norm: float) -> tuple[Any, Array]:
    """Scale all gradients alike, so that their joint 2-norm is at most `max_norm`.

    Return them, and the norm that they had. Finite ones are scaled rightly even if that overflows.
    """
    _check_limit("clip_by_global_norm: max_norm", max_norm)
    nesting, leaves = flattened(gradients)
    arrays = [to_inexact(leaf) for leaf in leaves if leaf is not None]
    # In this unit, the norm is at most a quarter of the largest element, so it stays in range.
    unit = 4 * math.sqrt(sum(array.size for array in arrays) or 1)
    sizes = [_norm(widened(array), unit) for array in arrays if array.size]
    size = _norm(concat(sizes), 1) if sizes else zeros(1, FLOAT32)
    is_within = (norm := size * unit) <= max_norm
    divisor = pick(is_within, 1, size)
    factor = pick(is_within, 1, _like(max_norm / unit, size)[None])

    def scale(array: Array) -> Array:
        return rounded((array / divisor * factor).reshape(array.shape), array.dtype)

    scaled = map(scale, arrays)
    return unflatten(nesting, (None if x is None else next(scaled) for x in leaves)), norm[0]


def clip_by_value(gradients: Any, limit: float) -> Any:
    """Limit each element, or each part of a complex one, to [-limit, limit]. NaN stays NaN."""
    _check_limit("clip_by_value: limit", limit)
    return _combine(_in_own_dtype(_by_parts(lambda g: clip(g, -limit, limit))), gradients)


def _check_limit(what: str, limit: float) -> None:
    if not limit >= 0:
        raise ValueError(f"{what} must be at least 0, not {limit}")


def _norm(x: Array, unit: float) -> Array:
    """Of shape (1,), so that a double widens what it meets."""
    return Array(average(to_node(x.reshape(-1)), (0,), unit**2, reducer=ROOT_MEAN_SQUARE))


def _zeros_for(parameters: Any) -> Any:
    return map_leaves(lambda x: zeros_like(x, dtype=working_dtype(asarray(x).dtype)), parameters)


def _like(rate: ArrayLike, parameter: Array) -> Array:
    return asarray(rate, real_part(inexact_dtype(parameter.dtype)))


def _in_own_dtype(step: Callable[..., Array]) -> Callable[..., Array]:
    """Take a step in the parameter's working dtype, and round its result once."""

    def apply(parameter: Array, *others: Array) -> Array:
        result = step(*map(widened, (parameter, *others)))
        is_alike = result.dtype.kind == parameter.dtype.kind
        return rounded(result, parameter.dtype) if is_alike else result

    return apply


def _add_square(square: Array, gradient: Array, beta: float) -> Array:
    """The running mean of squares. One that would overflow is kept as its root, negated."""
    total = square * beta + gradient * gradient * (1 - beta)
    root = hypot(_root(square) * math.sqrt(beta), gradient * math.sqrt(1 - beta))
    return pick((square < 0) | isinf(total), -root, total)


def _root(square: Array) -> Array:
    """Where the square is 0 so is the mean, and the root's infinite slope must not meet it."""
    return pick(square <= 0, -square, sqrt(where(square <= 0, 1, square)))


def _total_weight(beta: float, steps: Array) -> Array:
    """1 - beta ** steps, without the cancellation."""
    return -expm1(steps * math.log(beta) if beta else steps * -math.inf)


def _by_parts(function: Callable[..., Array]) -> Callable[..., Array]:
    """Treat a complex number as two real ones, as PyTorch's optimisers do."""

    def apply(*arrays: Array) -> Array:
        if all(array.dtype.kind != "c" for array in arrays):
            return function(*arrays)
        return Array(make_complex(*(to_node(function(*map(p, arrays))) for p in (real, imag))))

    return apply


def _combine(function: Callable[..., Array], tree: Any, *others: Any) -> Any:
    nesting, leaves = flattened(tree)
    columns = [leaves, *(flatten_like("update: the gradients", x, nesting) for x in others)]
    present = (row for row in zip(*columns, strict=True) if any(x is not None for x in row))
    rows = [[asarray(leaf) for leaf in row] for row in present]
    for row in rows:
        if len({array.shape for array in row}) > 1:
            shapes = " and ".join(str(array.shape) for array in row[:2])
            raise ValueError(f"update: a parameter and its gradient have the shapes {shapes}")
    results = (_with_all_digits(function, row) for row in rows)
    return unflatten(nesting, (None if x is None else next(results) for x in leaves))


def _with_all_digits(function: Callable[..., Array], row: list[Array]) -> Array:
    """A double with no axes would count as a Python float, which may become a float32."""
    if row[0].shape or row[0].dtype not in WIDE:
        return function(*row)
    return function(*(array[None] for array in row))[0]
