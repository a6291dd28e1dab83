"""Grey morphology. A `structure` gives a height to each element of the footprint."""

from ..ops.array import Array, ArrayLike
from .arguments import Axes, Ints, Modes, Output
from .ranks import Neighbourhood, extreme_filter


def grey_erosion(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The least of each window, less the structure."""
    around = Neighbourhood(size, footprint, structure, mode, cval, origin, axes)
    return _eroded("grey_erosion", input, around, output)


def grey_dilation(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The greatest of each mirrored window, plus the structure."""
    around = Neighbourhood(size, footprint, structure, mode, cval, origin, axes)
    return _dilated("grey_dilation", input, around, output)


def grey_opening(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """An erosion and then a dilation, which removes bright details."""
    around = Neighbourhood(size, footprint, structure, mode, cval, origin, axes)
    return _dilated("grey_opening", _eroded("grey_opening", input, around), around, output)


def grey_closing(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """A dilation and then an erosion, which removes dark details."""
    around = Neighbourhood(size, footprint, structure, mode, cval, origin, axes)
    return _eroded("grey_closing", _dilated("grey_closing", input, around), around, output)


def _eroded(operation: str, x: ArrayLike, around: Neighbourhood, output: Output = None) -> Array:
    return extreme_filter(operation, x, around, output, is_max=False)


def _dilated(operation: str, x: ArrayLike, around: Neighbourhood, output: Output = None) -> Array:
    return extreme_filter(operation, x, around, output, is_max=True, is_mirrored=True)
