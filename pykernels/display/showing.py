"""pk.show: chooses how an array is drawn, and where."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..dtypes import BOOL, UINT8, HostArray
from ..ops.array import Array, ArrayLike
from ..ops.conversion import asarray
from .figures import Figure, RasterFigure
from .palettes import palette_bytes
from .plots import Plot
from .scales import finite_range
from .stages import current_stage, refuse_under_jit


def show(
    x: ArrayLike | Mapping[str, ArrayLike],
    canvas: Any = None,
    *,
    title: str | None = None,
    cmap: str | None = None,
    vmin: float | None = None,
    vmax: float | None = None,
) -> None:
    """Draw an array on the page, in a notebook's cell or, under `pykernels run`, to a PNG file.

    - Shape (height, width, 3 or 4) is an image. Floats run from 0 to 1, and integers to 255.
    - Shape (height, width) is a grey image for uint8 and bool, and otherwise a heat map.
    - Shape (n,), or a dict of such arrays by name, is a line plot.

    NaN is magenta. An image never leaves the GPU. A heat map reads back its range unless `vmin`
    and `vmax` are given, and a plot reads back its values.

    Args:
        canvas: A canvas element or an OffscreenCanvas to draw on, which is resized to fit.
        title: A caption. Showing the same title again replaces that figure.
        cmap: A heat map's colours: "viridis", "magma", "ocean", "diverging" or "gray".
        vmin, vmax: The values at the two ends of the colour scale, or of a plot's axis.
    """
    refuse_under_jit("show", "return the array, and show it outside")
    if canvas is not None and title is not None:
        raise ValueError("show: a canvas has no place for a title")
    if canvas is not None and not hasattr(canvas, "getContext"):
        raise TypeError(f"show: canvas must be a canvas or an OffscreenCanvas, not {canvas!r}")
    vmin, vmax = _limit("vmin", vmin), _limit("vmax", vmax)
    figure: Figure
    if isinstance(x, Mapping) or _rank(x) == 1:
        if cmap is not None:
            raise ValueError("show: cmap colours a heat map, but this is a line plot")
        figure = Plot(_series(x if isinstance(x, Mapping) else {"": x}), vmin, vmax)
    else:
        figure = _raster(x := asarray(x), cmap, vmin, vmax)
        if checks := x._node.checks:
            current_stage().poll.add(checks)
    if canvas is None:
        current_stage().show(figure, None if title is None else str(title))
    else:
        _paint(canvas, figure.bitmap())


def _rank(x: Any) -> int:
    return x.ndim if isinstance(x, Array) else np.ndim(x)


def _limit(name: str, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise ValueError(f"show: {name} must be finite, not {value}")
    if value is None:
        return None
    return int(value) if np.asarray(value).dtype.kind in "iu" else float(value)


def _check_drawable(x: Array | HostArray) -> None:
    if x.dtype.kind == "c":
        raise TypeError("show cannot draw complex values; pass abs(x), pk.real(x) or pk.imag(x)")
    if x.dtype.kind not in "biuf":
        raise TypeError(f"show draws numbers, but this data has dtype {x.dtype}")
    if not x.size:
        raise ValueError(f"show has nothing to draw: the shape is {x.shape}")


def _series(lines: Mapping[str, ArrayLike]) -> dict[str, HostArray]:
    series = {str(name): np.array(line) for name, line in lines.items()}
    if not series:
        raise ValueError("show has nothing to draw: the dict is empty")
    for name, line in series.items():
        _check_drawable(line)
        if line.ndim != 1:
            raise ValueError(f"show: a line has one axis, but {name!r} has shape {line.shape}")
    return series


def _raster(x: Array, cmap: str | None, vmin: float | None, vmax: float | None) -> RasterFigure:
    _check_drawable(x)
    if x.ndim == 3 and x.shape[2] == 1:
        x = x.reshape(x.shape[:2])
    is_coloured = x.ndim == 3 and x.shape[2] in (3, 4)
    if x.ndim != 2 and not is_coloured:
        raise ValueError(
            f"show draws the shapes (n,), (height, width) and (height, width, 1, 3 or 4), not "
            f"{x.shape}; index or transpose the array first"
        )
    if is_coloured and cmap is not None:
        raise ValueError(f"show: cmap colours a heat map, but shape {x.shape} has its own colours")
    is_image = is_coloured or (x.dtype in (UINT8, BOOL) and cmap is None)
    palette = palette_bytes("gray" if is_image else cmap or "viridis")
    low, high = 0.0, 255.0 if x.dtype.kind in "iu" else 1.0
    if not is_image and (vmin is None or vmax is None):
        low, high = finite_range(x)
    limits = (low if vmin is None else vmin, high if vmax is None else vmax)
    return RasterFigure(x, limits, palette, has_legend=not is_image)


def _paint(canvas: Any, bitmap: Any) -> None:
    pen = canvas.getContext("2d")
    if not pen:
        raise ValueError("show: this canvas already has a context that is not '2d'")
    canvas.width, canvas.height = bitmap.width, bitmap.height
    pen.drawImage(bitmap, 0, 0)
    bitmap.close()
    if hasattr(canvas, "dataset"):
        canvas.dataset.pykernels = ""  # the page follows the pointer over such canvases
