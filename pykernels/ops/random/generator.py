"""NumPy's Generator, on the GPU."""

import builtins
import math
import operator

import numpy as np
import numpy.typing as npt

from ...defaults import requested
from ...dtypes import INT64, UINT8
from ..array import Array, ArrayLike
from ..checks import ShapeLike, to_axis, to_shape
from ..conversion import asarray
from ..faults import refuse_where
from ..manipulation import moveaxis, take, take_along_axis
from ..promotion import Out, into
from ..reduction import sum
from . import discrete
from .derived import Derived
from .parameters import Size, probabilities
from .stream import Stream


class Generator(Derived):
    """A seeded source of random arrays. Make one with `default_rng`.

    The methods are NumPy's, but the numbers are not. Parameters broadcast, and without a `size`
    the result has their shape. Samples are the default float, or float64 if a parameter is an
    array of that; counts and indices are int64.
    """

    __slots__ = ()

    def __init__(self, seed: ShapeLike | None = None) -> None:
        self._stream = Stream(seed)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: npt.DTypeLike = INT64,
        endpoint: bool = False,
    ) -> Array:
        """Uniform in [low, high), or in [0, low) without `high`. `endpoint` includes the end."""
        low, high = (0, low) if high is None else (low, high)
        return discrete.integers(self._stream, low, high, size, requested(dtype), endpoint)

    def choice(
        self,
        a: ArrayLike,
        size: Size = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
    ) -> Array:
        """Items along an axis of `a`, or of range(a), with equal chances or with those in `p`."""
        items, count = _population("choice", a, axis)
        shape = () if size is None else to_shape("choice", size)
        taken = math.prod(shape)
        weights = None if p is None else probabilities("choice", p, count)
        available = count if p is None or isinstance(p, Array) else np.count_nonzero(np.asarray(p))
        if taken > available and not (replace and count):
            raise ValueError(f"choice: cannot take {taken} of {available} possible items")
        if weights is not None:
            if isinstance(p, Array) and not replace:
                message = f"choice: fewer than {taken} items are possible"
                weights = refuse_where(sum(weights > 0) < taken, weights, ValueError, message)
            choose = discrete.weighted_indices if replace else discrete.distinct_weighted_indices
            chosen = choose(self._stream, weights, taken)
        elif replace and count:
            chosen = self.integers(count, size=taken)
        else:
            chosen = discrete.distinct_indices(self._stream, count, taken)
        return (
            chosen.astype(INT64).reshape(shape)
            if items is None
            else take(items, chosen.reshape(shape), axis, mode="clip")
        )

    def permutation(self, x: ArrayLike, axis: int = 0) -> Array:
        """A copy of `x`, or range(x), with its slices along an axis in random order."""
        items, count = _population("permutation", x, axis)
        order = discrete.distinct_indices(self._stream, count, count)
        return order.astype(INT64) if items is None else take(items, order, axis, mode="clip")

    def permuted(self, x: ArrayLike, *, axis: int | None = None, out: Out = None) -> Array:
        """A copy with each line along an axis shuffled on its own, or all elements together."""
        x = asarray(x)
        if axis is None:
            return into(out, self.permutation(x.reshape(-1)).reshape(x.shape))
        lines = moveaxis(x, to_axis("permuted", axis, x.ndim), -1)
        count = lines.shape[-1]
        order = discrete.distinct_indices(self._stream, count, count, lines.shape[:-1])
        return into(out, moveaxis(take_along_axis(lines, order, mode="clip"), -1, axis))

    def shuffle(self, x: Array, axis: int = 0) -> None:
        """Put the slices along an axis in random order, in place."""
        if not isinstance(x, Array) or not x.ndim:
            given = "one with no axes" if isinstance(x, Array) else type(x).__name__
            raise TypeError(f"shuffle changes a pk.Array in place, not {given}; use permutation")
        x[...] = self.permutation(x, axis)

    def bytes(self, length: int) -> builtins.bytes:
        """Random bytes, which it reads back."""
        return self.integers(256, size=length, dtype=UINT8).tobytes()

    def spawn(self, n_children: int) -> "list[Generator]":
        """Generators that are independent of this one and of each other."""
        return [Generator(self._stream.new_seed()) for _ in range(n_children)]


def default_rng(seed: ShapeLike | Generator | None = None) -> Generator:
    """A generator seeded with one or several integers, or without any from the system's entropy."""
    return seed if isinstance(seed, Generator) else Generator(seed)


def _population(operation: str, items: ArrayLike, axis: int) -> tuple[Array | None, int]:
    """An array and its length along the axis; or None and the integer that was given."""
    array = asarray(items)
    if array.ndim:
        return array, array.shape[to_axis(operation, axis, array.ndim)]
    to_axis(operation, axis, 1)
    if array.dtype.kind not in "iu" or (count := operator.index(items)) < 0:  # type: ignore[arg-type]
        raise ValueError(f"{operation} takes an array or a count, not {items!r}")
    return None, count
