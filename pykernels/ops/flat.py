"""`x.flat`: an array's elements by their places in C order."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy.typing as npt

from ..dtypes import HostArray
from .array import Array, ArrayLike
from .assembly.editing import repeated
from .conversion import asarray
from .manipulation.advanced import is_integer
from .view import checked_index


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda self, other: compare(self._as_array(), other)


class Flat:
    """It is its own iterator, as NumPy's is. `index` is the place of the next element."""

    __slots__ = ("base", "index")

    def __init__(self, base: Array) -> None:
        self.base, self.index = base, 0

    @property
    def coords(self) -> tuple[int, ...]:
        place, found = self.index, []
        for size in reversed(self.base.shape[1:]):
            place, last = divmod(place, size or 1)
            found.append(last)
        return (place, *reversed(found)) if self.base.shape else ()

    def copy(self) -> Array:
        return self.base.flatten()

    _as_array = copy  # how conversions take it without a read

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> "Flat":
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        element = self.base[self.coords]
        self.index += 1
        return element

    def __getitem__(self, key: Any) -> Array:
        return self.base[self._located(key)] if is_integer(key) else self.copy()[key].copy()

    def __setitem__(self, key: Any, values: ArrayLike) -> None:
        """Values are repeated as needed."""
        base = self.base
        if is_integer(key):
            base[self._located(key)] = values
            return
        base._check_writable()
        line, given = base.ravel(), asarray(values, base.dtype)
        if given.size == 1:
            line[key] = given.reshape(())
        elif given.size:
            shape = line[key].shape
            line[key] = repeated(given, base, math.prod(shape)).reshape(shape)
        if line._owner is None:  # it is a copy
            base[...] = line.reshape(base.shape)

    def _located(self, place: Any) -> tuple[int, ...]:
        other = Flat(self.base)
        other.index = checked_index(place, len(self), 0)
        return other.coords

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        return self.copy().__array__(dtype, copy)

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
