"""The methods that an Array shares with NumPy's: each calls the function of its name."""

from typing import TYPE_CHECKING, Any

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

    def clip(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.elementwise.clip(self, *args, **kwargs)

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

    def max(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.max(self, *args, **kwargs)

    def mean(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.mean(self, *args, **kwargs)

    def min(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.min(self, *args, **kwargs)

    def nonzero(self: Any) -> tuple["Array", ...]:
        return ops.manipulation.nonzero(self)

    def prod(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.prod(self, *args, **kwargs)

    def ravel(self: Any) -> "Array":
        return ops.manipulation.ravel(self)

    def repeat(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.manipulation.repeat(self, *args, **kwargs)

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

    def trace(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.products.trace(self, *args, **kwargs)

    def var(self: Any, *args: Any, **kwargs: Any) -> "Array":
        return ops.reduction.var(self, *args, **kwargs)
