"""The Array: a mutable name for an immutable node, or a view of another Array."""

import math
from collections.abc import Callable, Coroutine, Iterator
from contextvars import ContextVar
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

import numpy as np
import numpy.typing as npt

from .. import ops
from ..backends.current import backend_name
from ..defaults import requested
from ..dtypes import FLOAT32, DType, HostArray, Shape
from ..graph.node import CONSTANT, MAX_DEPTH, Node
from ..primitives import binary, tape
from ..primitives.core import apply
from ..schedule.backlog import catch_up, settle
from ..schedule.transfers import read, read_async
from ..symbols.sizes import open_traces
from ..symbols.stand_ins import StandIn
from .checks import MAX_RANK, ShapeLike, check_device, check_rank
from .methods import FunctionMethods, refer_to_numpy
from .orders import is_fortran, laid_out
from .view import View

_Operator: TypeAlias = Callable[["Array", "ArrayLike"], "Array"]

# While pk.jit traces, it is told of each Array that is `made`, `read`, `written`, `relaid` or
# `reshaped`, and of each variable that a kernel has `fetched`.
watching: ContextVar[Any] = ContextVar("watching", default=None)
# The arrays that traces captured, by id, and how often one of them has been given a new shape.
known_to_jit: "WeakValueDictionary[int, Array]" = WeakValueDictionary()
shape_changes = [0]

# A write ends a step of a loop, so evaluating a little early there splits no shader.
_DEPTH_TO_SETTLE = 3 * MAX_DEPTH // 4
_BYTES_TO_WRITE_IN_PLACE = 2**23  # a smaller array is copied sooner than that is arranged
_HOST_OPERANDS = (int, float, complex, np.ndarray, np.generic, list, tuple, range)


def fits_float32(number: Any) -> bool:
    """Whether it is sure to become neither zero nor infinite."""
    return 1.2e-38 < abs(number) < 3.4e38 or not number


def _is_operand(value: object) -> bool:
    return isinstance(value, (Array, *_HOST_OPERANDS))


def _is_foreign(kind: type, protocol: str) -> bool:
    """Whether it is another library's array, which may know what to do with ours."""
    return hasattr(kind, protocol) and not issubclass(kind, Array | np.ndarray | StandIn)


def _operator(name: str, family: str = "elementwise", form: str = "plain") -> _Operator:
    """A method that calls a function. It leaves operands of unknown types to their own methods."""

    function: Any = None
    plain: Any = None

    def method(self: "Array", other: "ArrayLike") -> Any:
        nonlocal function, plain
        if type(other) is not Array and not isinstance(other, _HOST_OPERANDS):
            return NotImplemented
        if plain is None:
            function = getattr(getattr(ops, family), name)
            plain = getattr(function, "plain", function)
        if form == "plain" or (form == "in place" and self._is_scalar):
            return plain(self, other)
        return plain(other, self) if form == "reflected" else function(self, other, self)

    return method


def _operators(name: str, family: str = "elementwise") -> tuple[_Operator, ...]:
    return tuple(_operator(name, family, form) for form in ("plain", "reflected", "in place"))


def _arithmetic(name: str) -> tuple[_Operator, ...]:
    """The same, with a short way for floats and a Python number, the commonest call of all."""
    plain, reflected, in_place = _operators(name)
    operation = getattr(binary, name)

    def method(self: "Array", other: "ArrayLike") -> "Array":
        is_number = type(other) is float or type(other) is int
        if not (is_number and (node := self._node).dtype is FLOAT32 and fits_float32(other)):
            return plain(self, other)
        number = Node(CONSTANT, (), (), FLOAT32, (float(other),))  # type: ignore[arg-type]
        return Array(apply(operation, (node, number), node.shape, FLOAT32))

    return method, reflected, in_place


class Array(FunctionMethods):
    """An array on the GPU, used like NumPy's. Make one with `pk.asarray`.

    Operations on it are lazy: they run, fused, when a result is read or passed to `pk.eval`. Its
    memory is freed when Python drops it.
    """

    __slots__ = (
        "__weakref__",
        "_element_writes",
        "_is_scalar",
        "_latest",
        "_owner",
        "_version",
        "_view",
    )

    _element_writes: tuple[int, int]  # the last one's version, and how many in a row; or absent
    _is_scalar: bool  # immutable, as NumPy's are: any result with no axes, but see `writable`
    _latest: Node  # for a view, its value as of the owner's `_version`
    _owner: "Array | None"
    _version: int
    _view: View | None

    def __init__(self, shape: Node | int | Shape, dtype: npt.DTypeLike | None = None) -> None:
        """The library passes a node. `pk.ndarray(shape, dtype)` is as `pk.empty`."""
        if type(shape) is Node:
            node = shape
            self._is_scalar = not node.shape
        elif isinstance(shape, int | np.integer | tuple):
            node, self._is_scalar = ops.creation.empty(shape, dtype)._node, False
        else:
            raise TypeError("pk.Array takes a shape, as an int or a tuple; for data use pk.asarray")
        if len(node.shape) > MAX_RANK:
            check_rank(len(node.shape))
        self._latest = node
        self._owner = self._view = None
        self._version = 0
        if watcher := watching.get():
            watcher.made(self)
        if node.depth > MAX_DEPTH:
            catch_up(node)

    @property
    def _node(self) -> Node:
        """The value that the array has now."""
        if (watcher := watching.get()) and (stand_in := watcher.read(self)):
            return stand_in  # type: ignore[no-any-return]
        if (owner := self._owner) is not None and self._version != owner._version:
            self._latest = self._geometry.read(owner._node)
            self._version = owner._version
        return self._latest

    @property
    def _geometry(self) -> View:
        return self._view or View.whole(self._latest.shape)

    def _with_view(self, view: View) -> "Array":
        """Another view of the same elements; `view` derives from `_geometry`."""
        if len(view.shape) > MAX_RANK:
            check_rank(len(view.shape))
        owner = self if self._owner is None else self._owner
        result = Array.__new__(Array)
        result._owner = writable(self._node) if self._is_scalar else owner
        result._view, result._version, result._is_scalar = view, -1, False
        return result

    def _relaid(self, result: "Array") -> "Array":
        """For a result that is a view or a copy, depending on this array's strides."""
        if watcher := watching.get():
            watcher.relaid(self, result)
        return result

    def _with_node(self, node: Node) -> "Array":
        """Another value of this shape, which is a scalar if this is one."""
        return Array(node) if self._is_scalar or node.shape else writable(node)

    def _check_writable(self) -> None:
        if self._is_scalar:
            raise TypeError("a scalar cannot be written to; pk.array(x) gives an array of it")

    def _write(self, value: Node) -> None:
        """Replace every element. `value` has this array's shape and dtype."""
        self._check_writable()
        owner = self if self._owner is None else self._owner
        if watcher := watching.get():
            watcher.written(owner)
        if (view := self._view) is not None:
            if view.is_read_only:
                raise ValueError("this view is read-only; write to a copy of it")
            value = view.written(owner._node, value)
            self._latest, self._version = value, -1  # its old value would hold the owner's
        owner._latest = value
        owner._version += 1
        if view is not None and value.size * value.dtype.itemsize >= _BYTES_TO_WRITE_IN_PLACE:
            from ..schedule.overwriting import write_in_place

            write_in_place(value)
        if value.depth > _DEPTH_TO_SETTLE:
            settle(value)

    @property
    def shape(self) -> Shape:
        shape = (self._view or self._latest).shape
        return (*shape,) if open_traces else shape  # ours remembers a hash that is not its sizes'

    @shape.setter
    def shape(self, shape: ShapeLike) -> None:
        ops.resizing.set_shape(self, shape)

    @property
    def flat(self) -> Any:
        """The elements in C order: to index, to write to and to iterate over."""
        return ops.flat.Flat(self)

    @flat.setter
    def flat(self, values: "ArrayLike") -> None:
        self.flat[:] = values

    @property
    def dtype(self) -> DType:
        if (owner := self._owner) is None:
            return self._latest.dtype
        return owner._latest.dtype if (own := self._geometry.dtype) is None else own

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
        return self._with_view(self._geometry.transposed())

    @property
    def mT(self) -> "Array":
        return ops.manipulation.matrix_transpose(self)

    @property
    def real(self) -> "Array":
        """For complex numbers, this is a read-only copy and not a view."""
        return self._part(ops.elementwise.real(self)) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> "Array":
        """A read-only copy."""
        return self._part(ops.elementwise.imag(self))

    @staticmethod
    def _part(values: "Array") -> "Array":
        return ops.manipulation.broadcast_to(values, values.shape)

    @property
    def device(self) -> str:
        return backend_name()

    def to_device(self, device: str, /, *, stream: None = None) -> "Array":
        check_device("to_device", device)
        if stream is not None:
            raise ValueError(f"to_device: there are no streams, so it takes None, not {stream!r}")
        return self

    def numpy(self) -> HostArray:
        """Wait for the value, and return a NumPy copy of it."""
        return read(self._node)

    def numpy_async(self) -> Coroutine[Any, Any, HostArray]:
        """As `numpy`, but awaited, so that the page stays responsive while the GPU works."""
        return read_async(self._node)

    def copy_to_host(self, ary: HostArray | None = None, stream: object = 0) -> HostArray:
        """Numba's name for `numpy`. It fills `ary` if it is given one."""
        if ary is None:
            return self.numpy()
        _check_same_shape("copy_to_host", self, ary)
        np.copyto(ary, self.numpy())
        return ary

    def copy_to_device(self, ary: "ArrayLike", stream: object = 0) -> None:
        """Numba's way to replace every element with those of an array of the same shape."""
        _check_same_shape("copy_to_device", self, ary)
        self[...] = ary

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def item(self, *index: Any) -> Any:
        """The only element, or the one at a flat index or at coordinates, as a Python number."""
        if index:
            key = index[0] if len(index) == 1 else index
            return (self if isinstance(key, tuple) else self.flat)[key].item()
        return self._only_element("item()", ValueError)

    def astype(
        self, dtype: npt.DTypeLike, order: str = "K", casting: Any = "unsafe", *, copy: bool = True
    ) -> "Array":
        if casting != "unsafe" and not np.can_cast(self.dtype, to := requested(dtype), casting):
            raise TypeError(f"astype: the rule {casting!r} does not cast {self.dtype} to {to}")
        result = ops.conversion.astype(self, dtype, copy=copy)
        return result if order == "K" else laid_out("astype", result, order)

    def view(self, dtype: npt.DTypeLike | None = None) -> "Array":
        """The same bytes under another dtype. If its size differs, so does the last axis's.

        Bytes that do not lie on the new dtype's grid give a read-only copy.
        """
        wanted = self.dtype if dtype is None else requested(dtype)
        owner = self if self._owner is None else self._owner
        view = self._geometry.retyped(self.dtype, wanted)
        if view is None or owner.nbytes % wanted.itemsize:
            return self._part(self.copy().view(wanted))
        result = self._with_view(view._replace(dtype=None) if wanted is owner.dtype else view)
        return Array(result._node) if self._is_scalar else result

    def copy(self, order: str = "C") -> "Array":
        result = self._with_node(self._node)
        return result if order == "C" else laid_out("copy", result, order)

    def flatten(self, order: str = "C") -> "Array":
        return self.reshape(-1, order=order).copy()

    def fill(self, value: "ArrayLike") -> None:
        self[...] = value

    def sort(self, axis: int = -1, **options: Any) -> None:
        """Sort in place."""
        self[...] = ops.ordering.sort(self, axis=axis, **options)

    def tobytes(self, order: str = "C") -> bytes:
        return self.numpy().tobytes("F" if is_fortran("tobytes", order) else "C")

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> "Array":
        sizes = shape[0] if len(shape) == 1 else shape
        return ops.manipulation.reshape(self, sizes, order, copy=copy)

    def transpose(self, *axes: Any) -> "Array":
        return ops.manipulation.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("subtract")
    __mul__, __rmul__, __imul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("power")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("right_shift")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul", "products")
    __lt__ = _operator("less")
    __le__ = _operator("less_equal")
    __gt__ = _operator("greater")
    __ge__ = _operator("greater_equal")
    __eq__ = _operator("equal")  # type: ignore[assignment]
    __ne__ = _operator("not_equal")  # type: ignore[assignment]
    __hash__ = None  # type: ignore[assignment]

    def __divmod__(self, other: "ArrayLike") -> tuple["Array", "Array"]:
        if not _is_operand(other):
            return NotImplemented
        return self // other, self % other

    def __rdivmod__(self, other: "ArrayLike") -> tuple["Array", "Array"]:
        if not _is_operand(other):
            return NotImplemented  # type: ignore[no-any-return]
        return self.__rfloordiv__(other), self.__rmod__(other)

    def __neg__(self) -> "Array":
        return ops.elementwise.negative.plain(self)

    def __pos__(self) -> "Array":
        return ops.elementwise.positive.plain(self)

    def __abs__(self) -> "Array":
        return ops.elementwise.absolute.plain(self)

    def __invert__(self) -> "Array":
        return ops.elementwise.invert.plain(self)

    def __getitem__(self, key: Any) -> "Array":
        return ops.indexing.get_item(self, key)

    def __setitem__(self, key: Any, value: "ArrayLike") -> None:
        ops.indexing.set_item(self, key, value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length, and cannot be iterated over")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: "ArrayLike") -> bool:
        return bool(ops.reduction.any(self == value))

    def __copy__(self) -> "Array":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Array":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return ops.protocols.unpickle_v1, (self.numpy(),)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(_is_foreign(type(each), "__array_ufunc__") for each in inputs):
            return NotImplemented
        return ops.protocols.call_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if any(_is_foreign(kind, "__array_function__") for kind in types):
            return NotImplemented
        return ops.protocols.call_function(function, args, kwargs)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        return ops.protocols.namespace(api_version)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 12, 0  # DLPack's code for a device that it does not list

    def __dlpack__(self, **options: Any) -> Any:
        """A texture cannot be shared, so only a copy to the CPU is offered."""
        if options.get("dl_device") != (1, 0) or options.get("copy") is False:
            raise BufferError("an Array can only be exported as a copy: ask for device='cpu'")
        return self.numpy().__dlpack__(**options)

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError("reading an array from the GPU always makes a copy")
        data = np.asarray(self.numpy(), dtype)
        data.flags.writeable = bool(copy)  # a write that was meant for this array would be lost
        return data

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

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._only_element("round()", TypeError), digits)

    def __format__(self, spec: str) -> str:
        return format(self._shown(), spec)

    def __repr__(self) -> str:
        return f"A{np.array_repr(self._shown())[1:]}"

    def __str__(self) -> str:
        return str(self._shown())

    def _shown(self) -> HostArray:
        """Text carries no gradient, so a value that is being differentiated may be printed."""
        value = Array(self._node)  # a view keeps the node that it makes, so the tapes must see it
        with tape.listening(()):
            return value.numpy()

    def _only_element(self, purpose: str, error: Callable[[str], Exception]) -> Any:
        if self.size != 1:
            raise error(f"{purpose} needs exactly one element, but the shape is {self.shape}")
        return self.numpy().item()


refer_to_numpy(Array)


def _check_same_shape(operation: str, x: Array, other: Any) -> None:
    if x.shape != np.shape(other):
        raise ValueError(f"{operation}: the shapes {x.shape} and {np.shape(other)} differ")


def owner_of(x: Array) -> Array:
    return x if x._owner is None else x._owner


def writable(node: Node) -> Array:
    """An array that is no scalar, even if it has no axes."""
    result = Array(node)
    result._is_scalar = False
    return result


def stand_in(argument: object, node: Node) -> Array:
    """What a transformed function gets for an argument: a scalar if that was one, or a number."""
    return argument._with_node(node) if isinstance(argument, Array) else Array(node)


ArrayLike: TypeAlias = Array | npt.ArrayLike
