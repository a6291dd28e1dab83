"""The sequence of keys that a seed gives, and the standard samples of each key."""

import hashlib
import math
import os
from collections.abc import Sequence

from ...dtypes import FLOAT64, UINT32, UINT64, DType, Shape
from ...errors import TracedValueError
from ...graph.node import Node
from ...primitives import random as kernels
from ...primitives.core import constant
from ...primitives.elementwise import Elementwise
from ...primitives.stand_ins import openings
from ...schedule.recording import is_tracing, recorder
from ..array import Array
from ..checks import ShapeLike, to_ints
from ..elementwise import cos, log, sqrt

_KEY_WORDS = 4


class Stream:
    """Each array takes the next 128-bit key, and an element's index is its counter.

    Under pk.jit, seeding and taking a key happen at each replay and not during the trace, so a
    function draws the same numbers with and without it.
    """

    __slots__ = ("_key", "_since")
    _is_opaque_to_jit = True

    def __init__(self, seed: ShapeLike | None) -> None:
        self.restart(seed)

    def restart(self, seed: ShapeLike | None) -> None:
        digest = None if seed is None else _digest(seed)

        def reset() -> Sequence[int]:
            self._key = int.from_bytes(digest or os.urandom(4 * _KEY_WORDS))
            return ()

        reset()
        # Seeded within a vmap or a loop, it gives each example or pass the same numbers.
        self._since = -1 if seed is None else next(openings)
        if tracing := recorder.get():
            tracing.scalars_from(reset, 0, UINT32)

    @property
    def key(self) -> int:
        """All of its state."""
        _check_untraced()
        return self._key

    @key.setter
    def key(self, key: int) -> None:
        _check_untraced()
        self._key = key

    def new_seed(self) -> list[int]:
        _check_untraced()
        return self._next_key()

    def uniforms(self, shape: Shape, dtype: DType) -> Array:
        """Multiples of 2 ** -24, or for float64 of 2 ** -53, from 0 up to 1."""
        return Array(self._samples("half-open uniforms", shape, dtype))

    def open_uniforms(self, shape: Shape, dtype: DType) -> Array:
        """Strictly between 0 and 1."""
        return Array(self._samples("open uniforms", shape, dtype))

    def normals(self, shape: Shape, dtype: DType) -> Array:
        if dtype is not FLOAT64:
            return Array(self._samples("normals", shape, dtype))
        radii = sqrt(-2 * log(self.open_uniforms(shape, dtype)))
        return radii * cos(math.tau * self.uniforms(shape, dtype))

    def integers_up_to(self, last: Array, shape: Shape) -> Array:
        """`last` is uint32 or uint64. Where both can hold it, both give the same numbers."""
        if last.dtype is not UINT64:
            return self.sample(kernels.integers_up_to, shape, last)
        keys = self._take_key(), self._take_key()
        words = (
            kernels.fresh_samples(key, self._since, kind=kind, shape=shape, dtype=UINT32)
            for kind in ("words", "further words")
            for key in keys
        )
        return Array(kernels.long_integers_up_to(*words, last._node))

    def sample(self, sampler: Elementwise, shape: Shape, *parameters: Array) -> Array:
        """Each element of `shape` gets a key of its own for the sampler."""
        words = (self._samples("words", shape, UINT32) for _ in range(2))
        return Array(sampler(*words, *(p._node for p in parameters)))

    def _samples(self, kind: str, shape: Shape, dtype: DType) -> Node:
        return kernels.fresh_samples(
            self._take_key(), self._since, kind=kind, shape=shape, dtype=dtype
        )

    def _take_key(self) -> Sequence[Node]:
        if tracing := recorder.get():
            return tracing.scalars_from(self._next_key, _KEY_WORDS, UINT32)
        return [constant(word, (), UINT32) for word in self._next_key()]

    def _next_key(self) -> list[int]:
        self._key += 1
        return [self._key >> 32 * word & 0xFFFFFFFF for word in range(_KEY_WORDS)]


def _check_untraced() -> None:
    if is_tracing():
        raise TracedValueError(
            "under pk.jit or pk.vmap, or in a loop, a generator cannot spawn, nor can its state be "
            "got or set; do so outside"
        )


def _digest(seed: ShapeLike) -> bytes:
    """Hashing puts neighbouring seeds far apart, so that their streams do not overlap."""
    try:
        numbers = to_ints(seed)
    except TypeError:
        raise TypeError(f"a seed is None, an integer or several integers, not {seed!r}") from None
    if any(number < 0 for number in numbers):
        raise ValueError(f"a seed cannot be negative, but it is {seed!r}")
    text = ",".join(map(hex, numbers))
    return hashlib.blake2s(text.encode(), digest_size=4 * _KEY_WORDS).digest()
