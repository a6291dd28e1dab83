"""Noise that is added during training."""

from typing import TYPE_CHECKING

from ... import ops
from ...dtypes import FLOAT32
from ..array import Array, ArrayLike
from ..conversion import to_inexact
from ..elementwise.logic import pick
from ..precision import rounded, widened

if TYPE_CHECKING:  # which imports this package
    from ..random import Generator


def dropout(
    x: ArrayLike, p: float = 0.5, training: bool = True, *, rng: "Generator | None" = None
) -> Array:
    """Zero each element with the chance `p`, and divide the others by 1 - p.

    Each call draws a new mask from `rng`, or else from `pk.random`, under `pk.jit` too. The
    gradient uses the same mask. Unless `training`, the values pass unchanged.
    """
    if not 0 <= p <= 1:
        raise ValueError(f"dropout: p must be from 0 to 1, not {p}")
    if not isinstance(rng, ops.random.Generator | None):
        raise TypeError(f"dropout: rng must come from pk.random.default_rng, not be {rng!r}")
    x = to_inexact(x)
    if not training or p == 0:
        return x.copy()
    is_kept = (rng or ops.random).random(x.shape, FLOAT32) >= p
    values = widened(x).reshape(x.shape or 1)  # a double with no axes would count as a Python float
    result = pick(is_kept, values / (1 - p if p < 1 else 1), 0)
    return rounded(result.reshape(x.shape).copy(), x.dtype)
