"""SciPy's conventions for outputs, edge modes and arguments that are given for each axis."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ..defaults import requested
from ..dtypes import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    INTEGER_RANGES,
    UINT8,
    UINT32,
    DType,
    Shape,
    complex_for,
    real_part,
)
from ..graph.node import Node
from ..ops.array import Array, writable
from ..ops.conversion import to_node
from ..primitives.binary import make_complex
from ..primitives.bounds import bounds_of
from ..primitives.pad import Paddings, pad_from_input, pad_with_constant
from ..primitives.sequences import integer_sequence
from ..primitives.strides import with_size
from ..primitives.unary import cast, imag, real
from ..primitives.views import reshape

Output: TypeAlias = Array | npt.DTypeLike | None
Axes: TypeAlias = int | Sequence[int] | None
Ints: TypeAlias = int | Sequence[int]
Floats: TypeAlias = float | Sequence[float]
Modes: TypeAlias = str | Sequence[str]

EXACT_IN_FLOAT32 = 2**24

# SciPy's name for each edge mode, and `pad`'s.
_PADS = {
    "reflect": "symmetric",
    "constant": "constant",
    "nearest": "edge",
    "mirror": "reflect",
    "wrap": "wrap",
    "grid-mirror": "symmetric",
    "grid-constant": "constant",
    "grid-wrap": "wrap",
}


def pad_mode(mode: object) -> str:
    if not isinstance(mode, str):
        raise TypeError(f"only a separable filter takes a mode for each axis, as in {mode!r}")
    if mode not in _PADS:
        raise ValueError(f"the mode is one of {', '.join(map(repr, _PADS))}, not {mode!r}")
    return _PADS[mode]


def extended(x: Node, paddings: Paddings, mode: str, cval: Any) -> Node:
    """`x` with what lies beyond its edges."""
    if (kind := pad_mode(mode)) != "constant":
        return pad_from_input(x, paddings=paddings, mode=kind)
    return pad_with_constant(x, to_fill(cval, x.dtype), paddings=paddings)


def to_fill(cval: Any, dtype: DType) -> Node:
    if dtype.kind == "f" or isinstance(cval, Array):
        fill = to_node(cval, dtype)
    else:
        fill = to_node(np.asarray(int(cval) % 2**64, np.uint64).astype(dtype))
    if fill.shape:
        raise ValueError(f"cval is one number, but its shape is {fill.shape}")
    return fill


def holds(dtype: DType, cval: Any) -> bool:
    if dtype.kind == "f" or isinstance(cval, Array):
        return dtype.kind == "f"
    limits = INTEGER_RANGES.get(dtype, range(2))
    return bool(limits[0] <= cval <= limits[-1] and cval % 1 == 0)


def for_each(name: str, value: Any, count: int) -> list[Any]:
    """One value for all of the axes, or one for each."""
    if isinstance(value, str) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return [value] * count
    if len(values := list(value)) != count:
        raise ValueError(f"{name} needs one value, or one for each of {count} axes, not {value}")
    return values


def spread_over(name: str, value: Any, axes: Shape, rank: int) -> list[Any]:
    """Values for `axes`, and 0 for the others. If it has them all, SciPy ignores their order."""
    order = range(rank) if len(axes) == rank else axes
    given = dict(zip(order, for_each(name, value, len(axes)), strict=True))
    return [given.get(axis, 0) for axis in range(rank)]


def origins_along(origin: Ints, axes: Shape, rank: int) -> list[int]:
    return [operator.index(each) for each in spread_over("origin", origin, axes, rank)]


def window_along(name: str, shape: Shape, axes: Shape, rank: int) -> Shape:
    """A window's shape in the input's rank. Its axes keep their order, whatever that of `axes`."""
    if len(shape) != len(axes):
        raise ValueError(f"{name} needs {len(axes)} axes, but its shape is {shape}")
    if 0 in shape:
        raise ValueError(f"{name} cannot be empty, but its shape is {shape}")
    if len(set(shape)) > 1 and list(axes) != sorted(axes):  # SciPy's filters disagree about these
        raise ValueError(f"{name} has unequal sides {shape}, so give axes in order, not as {axes}")
    sizes = iter(shape)
    return tuple(next(sizes) if axis in axes else 1 for axis in range(rank))


def output_dtype(output: Output, usual: DType) -> DType:
    """A result that is usually complex stays so."""
    if output is None:
        return usual
    if isinstance(output, np.ndarray):
        raise TypeError("output is a dtype or a pk.Array; a NumPy array cannot be written to")
    dtype = output.dtype if isinstance(output, Array) else requested(output)
    if usual.kind != "c" or dtype.kind == "c":
        return dtype
    if isinstance(output, Array):
        raise TypeError(f"the result is complex, so output cannot be an array of {dtype}")
    return complex_for(dtype)


def delivered(result: Node, output: Output) -> Array:
    """A new Array, or `output` once it is written."""
    result = truncated(result, output_dtype(output, result.dtype))
    if not isinstance(output, Array):
        return writable(result)
    if output.shape != result.shape:
        raise ValueError(f"the result has shape {result.shape}, but its output {output.shape}")
    output._write(result)
    return output


def truncated(x: Node, dtype: DType) -> Node:
    """As SciPy stores a filter's result: towards zero, and wrapping round."""
    if x.dtype.kind == "f" and dtype.kind in "biu" and (dtype.itemsize < 4 or dtype is UINT32):
        x = cast(x, INT64 if dtype is UINT32 else INT32)
    return cast(cast(x, UINT8) if dtype is BOOL and x.dtype is not BOOL else x, dtype)


def largest_integer(x: Node) -> int:
    return max(map(abs, bounds_of(x)))


def working_float(x: Node, result: DType) -> DType:
    """An integer result takes doubles, or it would often fall on the wrong side of a whole one."""
    is_wide = x.dtype is FLOAT64 if x.dtype.kind == "f" else largest_integer(x) > EXACT_IN_FLOAT32
    return FLOAT64 if is_wide or result.kind != "f" or result is FLOAT64 else FLOAT32


def by_parts(compute: Callable[[Node, Any, DType], Node], x: Node, cval: Any, dtype: DType) -> Node:
    """`compute(x, cval, dtype)`, which is linear, for complex numbers too."""
    is_complex_fill = np.iscomplexobj(cval) if not isinstance(cval, float | int) else False
    if x.dtype.kind != "c":
        if is_complex_fill:
            raise ValueError(f"cval is {cval}, but an input of {x.dtype} needs a real one")
        return cast(compute(x, cval, real_part(dtype)), dtype)
    fills = (cval.real, cval.imag) if is_complex_fill else (cval, 0.0)
    return make_complex(
        compute(real(x), fills[0], real_part(dtype)), compute(imag(x), fills[1], real_part(dtype))
    )


def coordinates(shape: Shape, axis: int) -> Array:
    """Each element's place along an axis, as int32 that broadcast to the shape."""
    line = with_size((1,) * len(shape), axis, shape[axis])
    return Array(reshape(integer_sequence(size=shape[axis]), shape=line))
