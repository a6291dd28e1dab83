"""The methods that an Array shares with NumPy's: each calls the function of its name."""

import pickle
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .. import ops

if TYPE_CHECKING:
    from .array import Array


class FunctionMethods:
    __slots__ = ()

    def all(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.all(self, *args, **kwargs)

    def any(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.any(self, *args, **kwargs)

    def argmax(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.argmax(self, *args, **kwargs)

    def argmin(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.argmin(self, *args, **kwargs)

    def argpartition(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.ordering.argpartition(self, *args, **kwargs)

    def argsort(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.ordering.argsort(self, *args, **kwargs)

    def byteswap(self: Any, inplace: bool = False) -> "Array":
        width = self.itemsize // (2 if self.dtype.kind == "c" else 1)
        parts = self.flatten().view(np.uint8).reshape(-1, width)
        swapped = parts[:, ::-1].flatten().view(self.dtype).reshape(self.shape)
        if inplace:
            self[...] = swapped
        return self if inplace else swapped  # type: ignore[no-any-return]

    def choose(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.assembly.choose(self, *args, **kwargs)

    def clip(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.elementwise.clip(self, *args, **kwargs)

    def compress(self: Any, condition: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.manipulation.compress(condition, self, *args, **kwargs)

    def conj(self: Any) -> "Array":
        return ops.elementwise.conj(self)

    def conjugate(self: Any) -> "Array":
        return ops.elementwise.conjugate(self)

    def cumprod(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.cumprod(self, *args, **kwargs)

    def cumsum(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.cumsum(self, *args, **kwargs)

    def diagonal(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.manipulation.diagonal(self, *args, **kwargs)

    def dot(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.products.dot(self, *args, **kwargs)

    def dump(self, file: Any) -> None:
        (file.write if hasattr(file, "write") else Path(file).write_bytes)(self.dumps())

    def dumps(self) -> bytes:
        return pickle.dumps(self)

    def max(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.max(self, *args, **kwargs)

    def mean(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.mean(self, *args, **kwargs)

    def min(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.min(self, *args, **kwargs)

    def nonzero(self: Any) -> tuple["Array", ...]:
        return ops.manipulation.nonzero(self)

    def partition(self: Any, *args: Any, **kwargs: Any) -> None:
        self[...] = ops.ordering.partition(self, *args, **kwargs)

    def prod(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.prod(self, *args, **kwargs)

    def put(self: Any, *args: Any, **kwargs: Any) -> None:
        ops.assembly.put(self, *args, **kwargs)

    def ravel(self: Any, order: str = "C") -> "Array":
        return ops.manipulation.ravel(self, order)

    def repeat(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.manipulation.repeat(self, *args, **kwargs)

    def resize(self: Any, *shape: Any, refcheck: bool = True) -> None:
        """Cut it short or add zeros, in place. It must have no views, whatever `refcheck` is."""
        ops.resizing.resize(self, shape[0] if len(shape) == 1 else shape or self.shape)

    def round(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.elementwise.round(self, *args, **kwargs)

    def searchsorted(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.ordering.searchsorted(self, *args, **kwargs)

    def squeeze(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.manipulation.squeeze(self, *args, **kwargs)

    def std(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.std(self, *args, **kwargs)

    def sum(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.sum(self, *args, **kwargs)

    def swapaxes(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.manipulation.swapaxes(self, *args, **kwargs)

    def take(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.manipulation.take(self, *args, **kwargs)

    def tofile(self: Any, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        self.numpy().tofile(fid, sep, format)

    def trace(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.products.trace(self, *args, **kwargs)

    def var(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.var(self, *args, **kwargs)


class _OnlyInNumPy:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> NoReturn:
        raise AttributeError(
            f"a pk.Array has no attribute {self._name!r}. NumPy's arrays have it, on the CPU: use "
            f"x.numpy().{self._name}"
        )


def refer_to_numpy(kind: type) -> None:
    """Explain each attribute that it lacks. A `__getattr__` would slow those that it has."""
    for name in vars(np.ndarray):
        if name[0] != "_" and not hasattr(kind, name):
            setattr(kind, name, _OnlyInNumPy(name))
