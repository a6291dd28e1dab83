"""Kernels that make arrays."""

import operator
from collections.abc import Sequence

from ..defaults import requested
from ..ops import creation
from ..ops.array import Array
from ..ops.checks import check_rank
from ..ops.manipulation import rows
from .indices import to_int32
from .registry import builtin

builtin("OnesLike")(lambda x: creation.ones_like(x))
builtin("ZerosLike")(lambda x: creation.zeros_like(x))


@builtin("Fill")
def fill(*, shape: Sequence[int], value: float, dtype: str | None = None) -> Array:
    return creation.full(shape, value, dtype or ("bool" if isinstance(value, bool) else "float32"))


@builtin("LinSpace")
def linspace(*, start: float, stop: float, num: int) -> Array:
    return creation.linspace(start, stop, num)


@builtin("Range")
def arange(*, start: float, stop: float, step: float = 1, dtype: str = "float32") -> Array:
    if step == 0:
        raise ValueError("Range: the step cannot be 0")
    # The default step turns round to reach a lower stop.
    return creation.arange(start, stop, -1 if step == 1 and stop < start else step, dtype)


@builtin("OneHot")
def one_hot(
    indices: Array, *, depth: int, on_value: float = 1, off_value: float = 0, dtype: str = "int32"
) -> Array:
    if depth < 1:
        raise ValueError(f"OneHot: the depth must be positive, not {depth}")
    check_rank(indices.ndim + 1)
    kind, places = requested(dtype), to_int32("OneHot", indices)
    return rows.one_hot(places, operator.index(depth), on_value, off_value, kind)
