"""The generator behind the module's own functions, and NumPy's older spellings for them."""

import numpy.typing as npt

from ...dtypes import INT64
from ..array import Array, ArrayLike
from ..checks import ShapeLike
from .generator import Generator, Size

shared_generator = Generator()


def seed(seed: ShapeLike | None = None) -> None:
    """Restart the module's functions, which then draw what `default_rng(seed)` would."""
    shared_generator._stream.restart(seed)


def rand(*shape: int) -> Array:
    """Uniform in [0, 1)."""
    return shared_generator.random(shape)


def randn(*shape: int) -> Array:
    """Normal, with mean 0 and standard deviation 1."""
    return shared_generator.standard_normal(shape)


def randint(
    low: ArrayLike, high: ArrayLike | None = None, size: Size = None, dtype: npt.DTypeLike = INT64
) -> Array:
    """Uniform integers in [low, high), or in [0, low) without `high`."""
    return shared_generator.integers(low, high, size, dtype)
