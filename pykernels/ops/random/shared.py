"""NumPy's older spellings, and the generator behind the module's own functions."""

import operator
from typing import Any

import numpy.typing as npt

from ...dtypes import INT64
from ..array import Array, ArrayLike
from ..checks import ShapeLike
from .generator import Generator
from .parameters import Size

_ALGORITHM = "Threefry"


class RandomState(Generator):
    """A `Generator` that has NumPy's older methods too. The module's functions are those of one."""

    __slots__ = ()

    def seed(self, seed: ShapeLike | None = None) -> None:
        """Restart it. It then draws what `default_rng(seed)` would."""
        self._stream.restart(seed)

    def get_state(self) -> tuple[str, int]:
        """What `set_state` takes to draw the same numbers again."""
        return _ALGORITHM, self._stream.key

    def set_state(self, state: Any) -> None:
        """Go back to where `get_state` was called."""
        if not (isinstance(state, tuple | list) and len(state) == 2 and state[0] == _ALGORITHM):
            raise ValueError("set_state takes a result of pykernels' own get_state")
        self._stream.key = operator.index(state[1])

    def rand(self, *shape: int) -> Array:
        """Uniform in [0, 1)."""
        return self.random(shape)

    def random_sample(self, size: Size = None) -> Array:
        """Uniform in [0, 1)."""
        return self.random(size)

    def randn(self, *shape: int) -> Array:
        """Normal, with mean 0 and standard deviation 1."""
        return self.standard_normal(shape)

    def randint(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: npt.DTypeLike = INT64,
    ) -> Array:
        """Uniform integers in [low, high), or in [0, low) without `high`."""
        return self.integers(low, high, size, dtype)

    def random_integers(
        self, low: ArrayLike, high: ArrayLike | None = None, size: Size = None
    ) -> Array:
        """Uniform integers in [low, high], or in [1, low] without `high`."""
        low, high = (1, low) if high is None else (low, high)
        return self.integers(low, high, size, endpoint=True)

    def tomaxint(self, size: Size = None) -> Array:
        """Uniform over the int64s that are not negative."""
        return self.integers(2**63, size=size)


shared_generator = RandomState()
