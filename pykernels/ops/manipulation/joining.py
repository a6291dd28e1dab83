"""Joining arrays, and cutting them apart."""

import itertools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ...defaults import requested
from ...graph.node import Node
from ...primitives import concat as kernels
from ...primitives import views
from ...primitives.unary import cast
from ..array import Array, ArrayLike
from ..checks import to_axis
from ..conversion import as_arrays, asarray, unrounded
from ..promotion import Out, common_dtype, deliver, into
from .shaping import atleast_1d, atleast_2d, atleast_3d, part_along, with_min_rank

Arrays: TypeAlias = Sequence[ArrayLike] | Array
Cuts: TypeAlias = int | Iterable[int]


def _to_parts(
    operation: str,
    arrays: Arrays,
    dtype: npt.DTypeLike | None = None,
    shaped: Callable[[Array], Array] | None = None,
) -> list[Node]:
    """The arrays as nodes of one dtype."""
    given = as_arrays(*(arrays if dtype is None else [unrounded(x, dtype) for x in arrays]))
    parts = [x._node for x in (given if shaped is None else map(shaped, given))]
    if not parts:
        raise ValueError(f"{operation} needs at least one array")
    kinds = {part.dtype for part in parts}
    if dtype is None:
        if len(kinds) == 1:
            return parts
        target = common_dtype(*parts)
    else:
        target = requested(dtype)
        for kind in kinds:
            if not np.can_cast(kind, target, "same_kind"):
                raise TypeError(f"{operation} will not convert {kind} to {target}; use astype")
    return [cast(part, target) for part in parts]


def _join(operation: str, parts: list[Node], axis: int) -> Array:
    first = parts[0].shape
    if not first:
        raise ValueError(f"{operation}: arrays with no axes cannot be joined; use stack")
    axis = to_axis(operation, axis, len(first))
    others = (len(first), first[:axis], first[axis + 1 :])
    for place, part in enumerate(parts):
        shape = part.shape
        if (len(shape), shape[:axis], shape[axis + 1 :]) != others:
            raise ValueError(
                f"{operation}: shapes may differ only on axis {axis}, but array 0 has shape "
                f"{first} and array {place} has shape {shape}"
            )
    return Array(kernels.concatenate(*parts, axis=axis))


def concatenate(
    arrays: Arrays, /, axis: int | None = 0, out: Out = None, *, dtype: npt.DTypeLike | None = None
) -> Array:
    """Join arrays along one of their axes. With `axis=None`, each is flattened first."""
    parts = _to_parts("concatenate", arrays, dtype)
    if axis is None:
        parts = [views.reshape(part, shape=(part.size,)) for part in parts]
    return into(out, _join("concatenate", parts, 0 if axis is None else axis))


def stack(
    arrays: Arrays, /, axis: int = 0, out: Out = None, *, dtype: npt.DTypeLike | None = None
) -> Array:
    """Join arrays of one shape along a new axis."""
    parts = _to_parts("stack", arrays, dtype)
    first = parts[0].shape
    for place, part in enumerate(parts):
        if part.shape != first:
            raise ValueError(
                f"stack: all shapes must be the same, but array 0 has shape {first} and array "
                f"{place} has shape {part.shape}"
            )
    axis = to_axis("stack", axis, len(first) + 1)
    shape = (*first[:axis], 1, *first[axis:])
    return deliver(
        kernels.concatenate(*[views.reshape(x, shape=shape) for x in parts], axis=axis), out
    )


def hstack(arrays: Arrays, /, *, dtype: npt.DTypeLike | None = None) -> Array:
    """Join arrays along axis 1, or vectors end to end."""
    parts = _to_parts("hstack", arrays, dtype, atleast_1d)
    return _join("hstack", parts, int(parts[0].ndim > 1))


def vstack(arrays: Arrays, /, *, dtype: npt.DTypeLike | None = None) -> Array:
    """Join arrays along axis 0, taking vectors as rows."""
    return _join("vstack", _to_parts("vstack", arrays, dtype, atleast_2d), 0)


def dstack(arrays: Arrays, /) -> Array:
    """Join arrays along axis 2, taking matrices as planes."""
    return _join("dstack", _to_parts("dstack", arrays, None, atleast_3d), 2)


def column_stack(arrays: Arrays, /) -> Array:
    """Join arrays along axis 1, taking vectors as columns."""
    parts = _to_parts("column_stack", arrays)
    columns = [x if x.ndim > 1 else views.reshape(x, shape=(x.size, 1)) for x in parts]
    return _join("column_stack", columns, 1)


def append(x: ArrayLike, /, values: ArrayLike, axis: int | None = None) -> Array:
    """A new array with `values` after `x`. Without an axis, both are flattened."""
    return concatenate([x, values], axis)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view for each position along an axis."""
    x = with_min_rank("unstack", x, 1)
    axis = to_axis("unstack", axis, x.ndim)
    view = x._geometry
    shape = view.shape[:axis] + view.shape[axis + 1 :]
    strides, step = view.strides[:axis] + view.strides[axis + 1 :], view.strides[axis]
    return tuple(
        x._with_view(view.restrided(shape, strides, k * step)) for k in range(view.shape[axis])
    )


def _cut(operation: str, x: Array, cuts: Any, axis: int, *, is_even: bool) -> list[Array]:
    axis = to_axis(operation, axis, x.ndim)
    size = x.shape[axis]
    if isinstance(cuts, Array):
        cuts = cuts.numpy()
    if isinstance(cuts, Iterable) and getattr(cuts, "ndim", None) != 0:
        bounds = [0, *map(operator.index, cuts), size]
    else:
        count = operator.index(cuts)
        if count < 1:
            raise ValueError(f"{operation}: there must be at least one section, not {count}")
        each, extra = divmod(size, count)
        if is_even and extra:
            raise ValueError(
                f"{operation}: axis {axis} of size {size} does not divide into {count} equal "
                "sections; array_split allows unequal ones"
            )
        bounds = [k * each + min(k, extra) for k in range(count + 1)]
    return [part_along(x, axis, *pair) for pair in itertools.pairwise(bounds)]


def split(x: ArrayLike, /, indices_or_sections: Cuts, axis: int = 0) -> list[Array]:
    """Views of equal sections, or of those between indices. It reads back indices on the GPU."""
    return _cut("split", asarray(x), indices_or_sections, axis, is_even=True)


def array_split(x: ArrayLike, /, indices_or_sections: Cuts, axis: int = 0) -> list[Array]:
    """As `split`, but the first sections are one longer where the axis does not divide."""
    return _cut("array_split", asarray(x), indices_or_sections, axis, is_even=False)


def hsplit(x: ArrayLike, /, indices_or_sections: Cuts) -> list[Array]:
    """`split` along axis 1, or along a vector."""
    x = with_min_rank("hsplit", x, 1)
    return _cut("hsplit", x, indices_or_sections, int(x.ndim > 1), is_even=True)


def vsplit(x: ArrayLike, /, indices_or_sections: Cuts) -> list[Array]:
    """`split` along axis 0."""
    return _cut("vsplit", with_min_rank("vsplit", x, 2), indices_or_sections, 0, is_even=True)


def dsplit(x: ArrayLike, /, indices_or_sections: Cuts) -> list[Array]:
    """`split` along axis 2."""
    return _cut("dsplit", with_min_rank("dsplit", x, 3), indices_or_sections, 2, is_even=True)


concat, row_stack = concatenate, vstack  # other spellings
