"""The Array: a mutable name for an immutable node, or a view of another Array."""

import math
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ..dtypes import DType, HostArray, Shape
from ..graph.node import Node
from ..graph.read import read, read_async
from ..kernels.assign import strided_write
from ..kernels.views import strided_read
from .checks import MAX_RANK, ShapeLike, check_rank
from .view import View

_Operator: TypeAlias = Callable[["Array", "ArrayLike"], "Array"]

# While pk.jit traces, it is told of each Array that is `made`, `read` or `written`.
watcher: Any = None

_HOST_OPERANDS = (int, float, complex, np.ndarray, np.generic, list, tuple, range)


def _operator(function: _Operator) -> _Operator:
    """Leave operands of unknown types to their own reflected methods."""

    def method(self: "Array", other: "ArrayLike") -> Any:
        if type(other) is Array or isinstance(other, _HOST_OPERANDS):
            return function(self, other)
        return NotImplemented

    return method


def _operators(function: Callable[[Any, Any], "Array"]) -> tuple[_Operator, _Operator, _Operator]:
    """The plain, reflected and in-place forms."""
    return (
        _operator(function),
        _operator(lambda self, other: function(other, self)),
        _operator(lambda self, other: indexing.update_in_place(self, function(self, other))),
    )


class Array:
    """An array on the GPU, used like NumPy's. Make one with `pk.asarray`.

    Operations on it are lazy: they run, fused, when a result is read or passed to `pk.eval`. Its
    memory is freed when Python drops it.
    """

    __slots__ = ("__weakref__", "_latest", "_owner", "_version", "_view")

    _latest: Node | None  # for a view, its value as of the owner's `_version`
    _owner: "Array | None"
    _version: int
    _view: View | None

    def __init__(self, node: Node) -> None:
        if type(node) is not Node:
            raise TypeError("pk.Array cannot be called directly; use pk.asarray(data)")
        if len(node.shape) > MAX_RANK:
            check_rank(len(node.shape))
        self._latest = node
        self._owner = self._view = None
        self._version = 0
        if watcher is not None:
            watcher.made(self)

    @property
    def _node(self) -> Node:
        """The value that the array has now."""
        owner, view = self._owner, self._view
        if watcher is not None:
            watcher.read(self if owner is None else owner)
        if owner is not None and view is not None and self._version != owner._version:
            shape, strides, offset, _ = view
            self._latest = strided_read(owner._node, shape=shape, strides=strides, offset=offset)
            self._version = owner._version
        assert self._latest is not None
        return self._latest

    @property
    def _geometry(self) -> View:
        return self._view or View.whole(self.shape)

    def _with_view(self, view: View) -> "Array":
        """Another view of the same elements; `view` derives from `_geometry`."""
        check_rank(len(view.shape))
        result = Array.__new__(Array)
        result._owner = self if self._owner is None else self._owner
        result._view, result._latest, result._version = view, None, -1
        return result

    def _write(self, value: Node) -> None:
        """Replace every element. `value` has this array's shape and dtype."""
        owner = self if self._owner is None else self._owner
        if watcher is not None:
            watcher.written(owner)
        if (view := self._view) is not None:
            if view.is_read_only:
                raise ValueError("this view is read-only, as NumPy's is; write to a copy of it")
            value = strided_write(owner._node, value, strides=view.strides, offset=view.offset)
        owner._latest = value
        owner._version += 1

    @property
    def shape(self) -> Shape:
        return (self._view or self._node).shape

    @property
    def dtype(self) -> DType:
        return (self if self._owner is None else self._owner)._node.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def T(self) -> "Array":
        return shaping.transpose(self)

    def numpy(self) -> HostArray:
        """Wait for the value, and return a NumPy copy of it."""
        return read(self._node)

    def numpy_async(self) -> Coroutine[Any, Any, HostArray]:
        """As `numpy`, but awaited, so that the page stays responsive while the GPU works."""
        return read_async(self._node)

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def item(self) -> Any:
        """The only element, as a Python number."""
        return self._only_element("item()", ValueError)

    def astype(self, dtype: npt.DTypeLike, *, copy: bool = True) -> "Array":
        return conversion.astype(self, dtype, copy=copy)

    def copy(self) -> "Array":
        return Array(self._node)

    def reshape(self, *shape: ShapeLike) -> "Array":
        return shaping.reshape(self, shape[0] if len(shape) == 1 else shape)  # type: ignore[arg-type]

    def transpose(self, *axes: Any) -> "Array":
        return shaping.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    __add__, __radd__, __iadd__ = _operators(lambda a, b: arithmetic.add(a, b))
    __sub__, __rsub__, __isub__ = _operators(lambda a, b: arithmetic.subtract(a, b))
    __mul__, __rmul__, __imul__ = _operators(lambda a, b: arithmetic.multiply(a, b))
    __truediv__, __rtruediv__, __itruediv__ = _operators(lambda a, b: arithmetic.divide(a, b))
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators(
        lambda a, b: arithmetic.floor_divide(a, b)
    )
    __mod__, __rmod__, __imod__ = _operators(lambda a, b: arithmetic.remainder(a, b))
    __pow__, __rpow__, __ipow__ = _operators(lambda a, b: arithmetic.power(a, b))
    __and__, __rand__, __iand__ = _operators(lambda a, b: logic.bitwise_and(a, b))
    __or__, __ror__, __ior__ = _operators(lambda a, b: logic.bitwise_or(a, b))
    __xor__, __rxor__, __ixor__ = _operators(lambda a, b: logic.bitwise_xor(a, b))
    __lshift__, __rlshift__, __ilshift__ = _operators(lambda a, b: logic.left_shift(a, b))
    __rshift__, __rrshift__, __irshift__ = _operators(lambda a, b: logic.right_shift(a, b))
    __lt__ = _operator(lambda a, b: logic.less(a, b))
    __le__ = _operator(lambda a, b: logic.less_equal(a, b))
    __gt__ = _operator(lambda a, b: logic.greater(a, b))
    __ge__ = _operator(lambda a, b: logic.greater_equal(a, b))
    __eq__ = _operator(lambda a, b: logic.equal(a, b))  # type: ignore[assignment]
    __ne__ = _operator(lambda a, b: logic.not_equal(a, b))  # type: ignore[assignment]
    __hash__ = None  # type: ignore[assignment]
    __array_priority__ = 100  # makes `ndarray + Array` an Array

    def __neg__(self) -> "Array":
        return arithmetic.negative(self)

    def __pos__(self) -> "Array":
        return arithmetic.positive(self)

    def __abs__(self) -> "Array":
        return arithmetic.absolute(self)

    def __invert__(self) -> "Array":
        return logic.invert(self)

    def __getitem__(self, key: Any) -> "Array":
        return indexing.get_item(self, key)

    def __setitem__(self, key: Any, value: "ArrayLike") -> None:
        indexing.set_item(self, key, value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length, and cannot be iterated over")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError("reading an array from the GPU always makes a copy")
        return np.asarray(self.numpy(), dtype)

    def __bool__(self) -> bool:
        return bool(self._only_element("a truth value", ValueError))

    def __int__(self) -> int:
        return int(self._only_element("int()", TypeError))

    def __float__(self) -> float:
        return float(self._only_element("float()", TypeError))

    def __complex__(self) -> complex:
        return complex(self._only_element("complex()", TypeError))

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError(f"an index must be one integer, not {self.dtype} of shape {self.shape}")
        return int(self)

    def __repr__(self) -> str:
        return f"A{np.array_repr(self.numpy())[1:]}"

    def __str__(self) -> str:
        return str(self.numpy())

    def _only_element(self, purpose: str, error: Callable[[str], Exception]) -> Any:
        if self.size != 1:
            raise error(f"{purpose} needs exactly one element, but the shape is {self.shape}")
        return self.numpy().item()


ArrayLike: TypeAlias = Array | npt.ArrayLike

# These modules need Array, and its methods need them.
from . import conversion  # noqa: E402
from .elementwise import arithmetic, logic  # noqa: E402
from .manipulation import indexing, shaping  # noqa: E402
