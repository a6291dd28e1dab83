"""Helps to test your own kernels."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .defaults import requested as _requested
from .dtypes import HostArray, Shape
from .ops.conversion import asarray

__all__ = ["check_kernel"]

# They end within a texel, within a row of the texture and just past one, or hold nothing.
_AWKWARD_SHAPES: dict[int, list[Shape]] = {
    0: [()],
    1: [(1,), (2,), (3,), (4,), (7,), (1025,), (0,)],
    2: [(1, 1), (1, 5), (5, 1), (3, 3), (8, 8), (7, 6), (33, 35), (0, 5)],
    3: [(1, 1, 1), (2, 3, 5), (5, 1, 7), (4, 4, 8), (9, 11, 13), (0, 2, 5)],
}


def check_kernel(
    kernel: Callable[..., Any],
    reference: Callable[..., Any],
    *,
    ndim: int | None = None,
    shapes: Iterable[Shape] | None = None,
    dtypes: Sequence[npt.DTypeLike] = (float,),
    inputs: Callable[[Shape, np.random.Generator], Sequence[Any]] | None = None,
    rtol: float = 1e-5,
    atol: float = 1e-6,
    seed: int = 0,
) -> None:
    """Raise AssertionError, with the first index that differs, unless two functions agree.

    It reads back. Integers and booleans must be equal, and a NaN matches only a NaN.

    Args:
        kernel: A function of Arrays. It may return several.
        reference: The same function of NumPy arrays.
        ndim: Try awkward shapes of this rank only, instead of ranks 1 to 3.
        shapes: Try these shapes instead.
        dtypes: The dtype of each input. All get seeded noise of the shape that is being tried.
        inputs: Makes the arguments instead, as `inputs(shape, rng)`. The kernel gets each NumPy
            array among them as an Array, and anything else as it is.
        rtol: The relative error that a float may have.
        atol: The absolute error that a float may have besides.
        seed: Seeds the noise.
    """
    if ndim is not None and shapes is not None:
        raise TypeError("check_kernel takes ndim or shapes, not both")
    if inputs is not None and tuple(dtypes) != (float,):
        raise TypeError("check_kernel takes dtypes or inputs, not both")
    tried = _awkward_shapes(ndim) if shapes is None else list(shapes)
    if not tried:
        raise ValueError("check_kernel was given no shapes, so it would check nothing")
    name, rng = getattr(kernel, "__name__", "the kernel"), np.random.default_rng(seed)
    for shape in tried:
        given = inputs(shape, rng) if inputs else [_noise(shape, dtype, rng) for dtype in dtypes]
        if not isinstance(given, list | tuple):
            raise TypeError(f"inputs must return a tuple of arguments, not {type(given).__name__}")
        try:
            actual = _results(
                kernel(*(asarray(x) if isinstance(x, np.ndarray) else x for x in given))
            )
            expected = _results(reference(*given))
        except Exception as error:
            error.add_note(f"check_kernel was trying the shape {shape}")
            raise
        if len(actual) != len(expected):
            raise AssertionError(f"{name} gives {len(actual)} results, not {len(expected)}")
        for number, pair in enumerate(zip(actual, expected, strict=True)):
            if difference := _difference(*pair, rtol, atol):
                subject = f"result {number} of {name}" if len(actual) > 1 else name
                raise AssertionError(f"for the shape {shape}, {subject} {difference}")


def _awkward_shapes(ndim: int | None) -> list[Shape]:
    if ndim is None:
        return [shape for rank in (1, 2, 3) for shape in _AWKWARD_SHAPES[rank]]
    if ndim < 0:
        raise ValueError(f"check_kernel: ndim cannot be {ndim}")
    leading = tuple(2 - axis % 2 for axis in range(ndim - 3))
    return [(*leading, *shape) for shape in _AWKWARD_SHAPES[min(ndim, 3)]]


def _noise(shape: Shape, declared: npt.DTypeLike, rng: np.random.Generator) -> HostArray:
    dtype = _requested(declared)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(-100 if dtype.kind == "i" else 0, 256, shape), dtype)
    noise = rng.standard_normal(shape)
    if dtype.kind == "c":
        return np.asarray(noise + 1j * rng.standard_normal(shape), dtype)
    return np.asarray(noise > 0 if dtype.kind == "b" else noise, dtype)


def _results(returned: Any) -> list[HostArray]:
    return [np.asarray(x) for x in (returned if isinstance(returned, tuple | list) else [returned])]


def _difference(actual: HostArray, expected: HostArray, rtol: float, atol: float) -> str | None:
    if actual.shape != expected.shape:
        return f"has the shape {actual.shape}, but the reference has {expected.shape}"
    if (actual.dtype.kind in "fc") != (expected.dtype.kind in "fc"):
        return f"has the dtype {actual.dtype}, but the reference has {expected.dtype}"
    if actual.dtype.kind in "fc":
        wrong = ~np.isclose(actual, expected, rtol, atol, equal_nan=True)
    else:
        wrong = actual != expected
    if not wrong.any():
        return None
    index = tuple(np.argwhere(wrong)[0].tolist())
    return (
        f"first differs at the index {index}: it gives {actual[index]}, and the reference "
        f"{expected[index]} ({wrong.sum():,} of {wrong.size:,} elements differ)"
    )
