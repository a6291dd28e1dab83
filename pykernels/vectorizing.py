"""NumPy's ways to apply a function to each element or line. It runs once, on the whole batch."""

import functools
import inspect
import math
import re
from collections.abc import Callable, Collection, Sequence
from numbers import Number
from typing import Any

from .custom.elementwise import elementwise_kernel
from .dtypes import INT64, UINT64, Shape
from .errors import KernelError, TracedValueError
from .ops.array import Array, ArrayLike, owner_of
from .ops.checks import ShapeLike, to_axis, to_ints
from .ops.conversion import as_arrays, asarray
from .ops.folds import MOST_STEPS
from .ops.manipulation import broadcast_shapes, broadcast_to, expand_dims, moveaxis, ndim, stack
from .transforms.purity import standing_for_many
from .transforms.vmap import vmap

__all__ = ["apply_along_axis", "apply_over_axes", "frompyfunc", "vectorize"]

_Function = Callable[..., Any]
_Cores = list[list[str]]  # the names of each operand's own axes
_OPERANDS = r"\(\w*(?:,\w+)*\)(?:,\(\w*(?:,\w+)*\))*"


def apply_along_axis(
    func1d: _Function, axis: int, arr: ArrayLike, *args: Any, **kwargs: Any
) -> Array:
    """`func1d(line, *args, **kwargs)` of each line along an axis, whose place the result takes.

    It runs once, under `vmap`. One that reads back is then called for each line, up to 4,096.
    """
    x, name = asarray(arr), "apply_along_axis"
    lines = moveaxis(x, axis := to_axis(name, axis, x.ndim), -1)
    batch = lines.shape[:-1]
    rows = [lines.reshape(math.prod(batch), lines.shape[-1])]

    def of_one(line: Array) -> tuple[Array]:
        return (asarray(func1d(line, *args, **kwargs)),)

    try:
        with standing_for_many(name, func1d, args, kwargs):
            (results,) = vmap(of_one)(*rows)
    except TracedValueError as error:
        (results,) = _in_turn(name, of_one, rows, error)
    if (owner := owner_of(rows[0]))._version and owner is not owner_of(x):
        lines[...] = rows[0].reshape(lines.shape)  # the function wrote to a copy of them
    results = results.reshape(batch + results.shape[1:])
    return moveaxis(
        results, range(len(batch), results.ndim), range(axis, axis + results.ndim - len(batch))
    )


def apply_over_axes(func: _Function, a: ArrayLike, axes: ShapeLike) -> Array:
    """`func(a, axis)` for each axis in turn. An axis that it removes is put back with size 1."""
    x = asarray(a)
    for axis in [to_axis("apply_over_axes", each, x.ndim) for each in to_ints(axes)]:
        result = asarray(func(x, axis))
        if x.ndim - result.ndim not in (0, 1):
            raise ValueError(f"apply_over_axes: func made shape {result.shape} of {x.shape}")
        x = result if result.ndim == x.ndim else expand_dims(result, axis)
    return x


def frompyfunc(func: _Function, /, nin: int, nout: int) -> _Function:
    """`vectorize`, for a function of `nin` numbers that gives `nout`. They are not objects."""
    vectorized = vectorize(func, otypes=[None] * nout)

    def call(*operands: ArrayLike) -> Any:
        if len(operands) != nin:
            raise TypeError(f"this function takes {nin} arrays, but was given {len(operands)}")
        return vectorized(*operands)

    return call


def vectorize(
    pyfunc: _Function | None = None,
    otypes: Sequence[Any] | None = None,
    doc: str | None = None,
    excluded: Collection[int | str] | None = None,
    cache: bool = False,
    signature: str | None = None,
) -> _Function:
    """Make a function of arrays that broadcast from one of numbers, which gets integers as int64.

    It runs once, under `vmap`. If it branches on a number, adds bools or uses `math`, it is
    translated by `elementwise_kernel` instead. With a `signature`, such as "(m,n),(n)->(m)", it
    takes arrays, and is treated as in `apply_along_axis`. `otypes` are the results' dtypes. The
    arguments whose places or names are `excluded` are passed as they are. `cache` has nothing to
    save here.
    """
    if pyfunc is None:
        return lambda function: vectorize(function, otypes, doc, excluded, cache, signature)
    if not callable(pyfunc):
        raise TypeError(f"vectorize takes a function, not {type(pyfunc).__name__}")
    cores = None if signature is None else _parse(signature)
    kept, as_kernel = frozenset(excluded or ()), _Kernel(pyfunc)

    @functools.wraps(pyfunc)
    def call(*args: Any, **kwargs: Any) -> Any:
        given: dict[Any, Any] = dict(enumerate(args)) | kwargs
        keys = [key for key in given if key not in kept]
        if cores is None:  # Python's numbers keep their digits
            keys = [key for key in keys if not isinstance(given[key], Number)] or keys
        arrays = as_arrays(*(given[key] for key in keys))

        def run(function: _Function, *values: Array) -> tuple[Array, ...]:
            now = given | dict(zip(keys, values, strict=True))
            result = function(*(now[k] for k in range(len(args))), **{k: now[k] for k in kwargs})
            return tuple(map(asarray, result if isinstance(result, tuple) else [result]))

        if cores is None:
            arrays = [
                x.astype(INT64) if x.dtype.kind in "iu" and x.dtype != UINT64 else x for x in arrays
            ]
        batch, rows, sizes = _as_rows(arrays, cores[0] if cores else [[]] * len(arrays))
        others = [given[key] for key in given if key not in keys]
        of_one = functools.partial(run, pyfunc)
        try:
            with standing_for_many("vectorize", pyfunc, others, of_numbers=not cores):
                results = vmap(of_one, axis_size=math.prod(batch))(*rows)
        except TracedValueError as error:
            if cores:
                results = _in_turn("vectorize", of_one, rows, error)
            elif any(not isinstance(each, tuple) and ndim(each) for each in others):
                raise TypeError(
                    "vectorize: a function that branches takes no excluded array"
                ) from error
            else:
                results = run(as_kernel, *rows)
        _check_results(results, cores[1] if cores else [[]] * len(results), sizes, otypes)
        results = [x.reshape(batch + x.shape[1:]) for x in results]
        results = list(map(asarray, results, otypes or [None] * len(results)))
        return results[0] if len(results) == 1 else tuple(results)

    call.__doc__ = doc or call.__doc__
    return call


class _Kernel:
    """The function as an element-wise kernel, which is made at its first use."""

    _is_opaque_to_jit = True

    def __init__(self, function: _Function) -> None:
        self._function = function
        self._by_arity: dict[int, _Function] = {}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            if len(args) not in self._by_arity:
                self._by_arity[len(args)] = elementwise_kernel(
                    _with_source(self._function, len(args))
                )
            return self._by_arity[len(args)](*args, **kwargs)
        except KernelError as error:
            error.add_note(
                "vectorize makes a kernel of a function that branches on its numbers. To run it on "
                "the CPU instead, pass x.numpy() to numpy.vectorize."
            )
            raise


def _with_source(function: _Function, arity: int) -> _Function:
    """A kernel can call `math.erf` or `max`, but cannot be one."""

    def of_one(x: Any) -> Any:
        return function(x)

    def of_two(x: Any, y: Any) -> Any:
        return function(x, y)

    if inspect.isfunction(function) or arity not in (1, 2):
        return function
    return of_one if arity == 1 else of_two


def _parse(signature: str) -> tuple[_Cores, _Cores]:
    found = re.fullmatch(f"({_OPERANDS})->({_OPERANDS})", signature.replace(" ", ""))
    if not found:
        raise ValueError(f"vectorize: a signature is like '(m,n),(n)->(m)', not {signature!r}")
    inputs, outputs = (
        [re.findall(r"\w+", core) for core in side.split("),")] for side in found.groups()
    )
    return inputs, outputs


def _as_rows(arrays: list[Array], cores: _Cores) -> tuple[Shape, list[Array], dict[str, int]]:
    """The shape of the batch, each array with that as one first axis, and the named sizes."""
    if len(arrays) != len(cores):
        raise TypeError(f"vectorize: the signature takes {len(cores)} arrays, not {len(arrays)}")
    sizes: dict[str, int] = {}
    cuts = [max(x.ndim - len(core), 0) for x, core in zip(arrays, cores, strict=True)]
    for x, core, cut in zip(arrays, cores, cuts, strict=True):
        _check_core("an argument", x.shape[cut:], core, sizes)
    batch = broadcast_shapes(*(x.shape[:cut] for x, cut in zip(arrays, cuts, strict=True)))
    rows = [
        broadcast_to(x, batch + x.shape[cut:]).reshape(math.prod(batch), *x.shape[cut:]).copy()
        for x, cut in zip(arrays, cuts, strict=True)
    ]
    return batch, rows, sizes


def _check_core(role: str, shape: Shape, core: list[str], sizes: dict[str, int]) -> None:
    fits = all(
        sizes.setdefault(name, size) == size for name, size in zip(core, shape, strict=False)
    )
    if len(shape) != len(core) or not fits:
        wanted = tuple(sizes.get(name, name) for name in core)
        raise ValueError(f"vectorize: {role} has shape {shape}, but the signature gives {wanted}")


def _check_results(
    results: Sequence[Array], cores: _Cores, sizes: dict[str, int], otypes: Sequence[Any] | None
) -> None:
    if len(results) != len(cores) or len(results) != len(otypes or cores):
        raise ValueError(
            f"vectorize: the function gives {len(results)} results, unlike its signature or otypes"
        )
    for x, core in zip(results, cores, strict=True):
        _check_core("a result", x.shape[1:], core, sizes)


def _in_turn(operation: str, of_one: _Function, rows: list[Array], cause: Exception) -> list[Array]:
    if (count := len(rows[0])) > MOST_STEPS:
        raise ValueError(
            f"{operation} must call a function that reads back once for each of {count} arrays, "
            f"and the limit is {MOST_STEPS}; use pk.where in place of branches"
        ) from cause
    return [stack(each) for each in zip(*map(of_one, *rows), strict=True)]
