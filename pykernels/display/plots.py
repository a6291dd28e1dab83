"""Line plots, painted in colours that read on light and dark pages alike."""

import math
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..dtypes import HostArray
from .figures import Legend
from .palettes import NAN_COLOUR
from .scales import format_number, is_narrow

FONT = "12px system-ui, sans-serif"
INK = "#7c8494"

_LINE_COLOURS = ("#3d8bfd", "#f0792b", "#22a876", "#a371f7", "#e5484d", "#c9a100")
_WIDTH, _HEIGHT, _SCALE = 520, 220, 2
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 500, 26, 196
_LARGEST = sys.float_info.max
_MAX_POINTS = 2 * _SCALE * (_RIGHT - _LEFT)


class Plot:
    """One or several series of numbers against their index."""

    kind = "plot"
    legend: Legend | None = None

    def __init__(
        self, series: Mapping[str, HostArray], low: float | None, high: float | None
    ) -> None:
        self._series = series
        self._length = max(map(len, series.values()))
        self.caption = f"{self._length:,} points"
        finite = [line[np.isfinite(line)] for line in series.values()]
        ends = [end.item() for line in finite if line.size for end in (line.min(), line.max())]
        least = min(ends, default=0) if low is None else low
        most = max(ends, default=1) if high is None else high
        # Ticks have room for six digits, so a narrow axis counts from its least value.
        self._origin = least if least != most and is_narrow(least, most, 1e-4) else 0
        least, most = least - self._origin, most - self._origin
        margin = 0.04 * most - 0.04 * least or 0.5 * abs(most) or 1
        self._low = max(least - margin, -_LARGEST) if low is None else least
        self._high = min(most + margin, _LARGEST) if high is None else most

    def bitmap(self) -> Any:
        import js

        canvas = js.OffscreenCanvas.new(_WIDTH * _SCALE, _HEIGHT * _SCALE)
        pen = canvas.getContext("2d")
        pen.scale(_SCALE, _SCALE)
        pen.font, pen.textBaseline, pen.lineJoin, pen.lineCap = FONT, "middle", "round", "round"
        self._paint_axes(pen)
        label_start = _LEFT
        for number, (name, line) in enumerate(self._series.items()):
            pen.strokeStyle = pen.fillStyle = _LINE_COLOURS[number % len(_LINE_COLOURS)]
            pen.fillText(name, label_start, _TOP / 2)
            label_start += pen.measureText(name).width + 16
            self._paint_line(pen, _measured_from(self._origin, line), js.Path2D.new)
        return canvas.transferToImageBitmap()

    def probe(self, x: float, y: float) -> str:
        across = min(max((x * _WIDTH - _LEFT) / (_RIGHT - _LEFT), 0), 1)
        index = round(across * (self._length - 1))
        return ", ".join(
            f"{name}[{index}] = {format_number(line[index])}"
            for name, line in self._series.items()
            if index < len(line)
        )

    def values(self) -> HostArray:
        """One row for each of several series; the shorter ones are padded with NaN."""
        lines = list(self._series.values())
        if len(lines) == 1:
            return lines[0]
        return np.array([np.append(line, [np.nan] * (self._length - len(line))) for line in lines])

    def _across(self, index: Any) -> Any:
        return _LEFT + index / max(self._length - 1, 1) * (_RIGHT - _LEFT)

    def _down(self, value: Any) -> Any:
        low, high = self._low / 2, self._high / 2  # so that the widest range does not overflow
        return _BOTTOM - (value / 2 - low) / (high - low or 1) * (_BOTTOM - _TOP)

    def _paint_axes(self, pen: Any) -> None:
        pen.fillStyle, pen.textAlign = INK, "right"
        for tick in _ticks(min(self._low, self._high), max(self._low, self._high), finest=0):
            pen.fillText(f"{tick:.6g}", _LEFT - 8, self._down(tick), _LEFT - 10)
            pen.globalAlpha = 0.25
            pen.fillRect(_LEFT, self._down(tick) - 0.5, _RIGHT - _LEFT, 1)
            pen.globalAlpha = 1
        if self._origin:
            pen.fillText(f"{self._origin:+}", _RIGHT, _TOP / 2)
        pen.textAlign = "center"
        for tick in _ticks(0, self._length - 1, finest=1):
            pen.fillText(f"{tick:,.0f}", self._across(tick), _BOTTOM + 14)
        pen.textAlign = "left"

    def _paint_line(self, pen: Any, line: HostArray, make_path: Callable[..., Any]) -> None:
        for column in np.unique(self._across(np.flatnonzero(np.isnan(line))).round()):
            pen.fillStyle = NAN_COLOUR
            pen.fillRect(float(column) - 1, _BOTTOM - 10, 2, 10)
        indices, values = _envelope(line)
        is_drawn = np.isfinite(values)
        starts = ~np.append(False, is_drawn[:-1])
        down = np.clip(self._down(values), _TOP, _BOTTOM)
        points = zip(starts[is_drawn], self._across(indices)[is_drawn], down[is_drawn], strict=True)
        # "h0" makes a dot of a point that has no neighbours.
        path = "".join(f"M{x:.2f} {y:.2f}h0" if s else f"L{x:.2f} {y:.2f}" for s, x, y in points)
        pen.lineWidth = 1.6
        pen.stroke(make_path(path))


def _measured_from(origin: float, line: HostArray) -> HostArray:
    """As float64, which could not tell large integers apart before the subtraction."""
    if origin and line.dtype.kind in "iu":
        whole = math.floor(origin)
        line, origin = line.astype(object) - whole, origin - whole
    return line.astype(np.float64) - float(origin)


def _envelope(line: HostArray) -> tuple[HostArray, HostArray]:
    """Indices and values. A long line keeps each pixel's extremes, so that no spike is lost."""
    if len(line) <= _MAX_POINTS:
        return np.arange(len(line)), line
    starts = np.linspace(0, len(line), _MAX_POINTS // 2, endpoint=False).astype(int)
    extremes = [np.fmin.reduceat(line, starts), np.fmax.reduceat(line, starts)]
    return starts.repeat(2), np.stack(extremes, -1).ravel()


def _ticks(low: float, high: float, finest: float) -> list[float]:
    """About five round numbers between two ends."""
    rough = max(high / 6 - low / 6, finest)
    if not 0 < rough < math.inf:
        return [low]
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
