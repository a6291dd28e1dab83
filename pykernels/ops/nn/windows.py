"""Fits windows to axes, under the padding rules of pk.nn, TensorFlow.js and ONNX."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from ...dtypes import Shape
from ...primitives.windows import Slide
from ...primitives.windows import Slides as Slides
from ..checks import to_ints

PerAxis: TypeAlias = int | Sequence[int]
Padding: TypeAlias = str | int | Sequence[int | Sequence[int]]
Pairs: TypeAlias = tuple[tuple[int, int], ...]
Window: TypeAlias = tuple[Shape, Shape, Shape]  # for each axis: taps, stride and dilation

# A named padding gives a window for each stride. These say how much of what the windows overhang
# goes before the axis; the overhang is negative where they leave gaps.
_SHARES_BEFORE: dict[str, Callable[[int], int]] = {
    "same": lambda overhang: max(overhang, 0) // 2,
    "same lower": lambda overhang: (max(overhang, 0) + 1) // 2,
    "same with gaps": lambda overhang: overhang // 2,
}
# Of the number of strides that fit. "ceil inside" drops a window that starts after the axis.
_ROUNDINGS: dict[str, Callable[[int, int], int]] = {
    "floor": lambda length, stride: length // stride,
    "round": lambda length, stride: (2 * length + stride) // (2 * stride),
    "ceil": lambda length, stride: -(-length // stride),
    "ceil inside": lambda length, stride: -(-length // stride),
}


def per_axis(operation: str, name: str, value: PerAxis, rank: int, least: int = 1) -> Shape:
    if type(value) is int and value >= least:
        return (value,) * rank
    try:
        values = to_ints(value)
    except TypeError:
        raise TypeError(f"{operation}: the {name} must be integers, not {value!r}") from None
    if len(values) not in (1, rank) or min(values) < least:
        raise ValueError(
            f"{operation}: the {name} is an integer from {least} up, or one for each of {rank} "
            f"axes, not {value!r}"
        )
    return values * (rank // len(values))


def to_padding(operation: str, padding: Any, rank: int) -> str | Pairs:
    """ "same", or (before, after) for each axis."""
    if isinstance(padding, str):
        if padding not in ("same", "valid"):
            raise ValueError(f"{operation}: a named padding is 'same' or 'valid', not {padding!r}")
        return padding if padding == "same" else ((0, 0),) * rank
    try:
        items = [operator.index(padding)] * rank if _is_one(padding) else list(padding)
        pairs = [to_ints(item) * (2 if _is_one(item) else 1) for item in items]
    except TypeError:
        raise TypeError(f"{operation}: the padding must be integers, not {padding!r}") from None
    if len(pairs) != rank or any(len(pair) != 2 or min(pair) < 0 for pair in pairs):
        raise ValueError(
            f"{operation}: the padding is an integer from 0 up, or an integer or a (before, after) "
            f"pair for each of {rank} axes, not {padding!r}"
        )
    return tuple((before, after) for before, after in pairs)


def _is_one(value: Any) -> bool:
    return not isinstance(value, Sequence) and not getattr(value, "ndim", 0)


def to_window(
    operation: str, rank: int, window: PerAxis, stride: PerAxis, dilation: PerAxis
) -> Window:
    return (
        per_axis(operation, "window", window, rank),
        per_axis(operation, "stride", stride, rank),
        per_axis(operation, "dilation", dilation, rank),
    )


@functools.lru_cache(maxsize=1024)
def fit(sizes: Shape, window: Window, padding: str | Pairs, rounding: str = "floor") -> Slides:
    """The slides over axes of these sizes. An axis that is too short has no windows."""
    slides = []
    for axis, (size, taps, stride, dilation) in enumerate(zip(sizes, *window, strict=True)):
        slide = Slide(size, taps, stride, dilation, before=0, windows=-(-size // stride))
        if isinstance(padding, str):
            slides.append(_centred(slide, padding))
            continue
        before, after = padding[axis]
        steps = _ROUNDINGS[rounding](before + size + after - slide.span, stride)
        if rounding == "ceil inside" and steps * stride >= before + size:
            steps -= 1
        slides.append(slide._replace(before=before, windows=max(steps + 1, 0)))
    return tuple(slides)


@functools.lru_cache(maxsize=1024)
def fit_transposed(
    counts: Shape, window: Window, padding: str | Pairs, sizes: Shape | None = None
) -> Slides:
    """The slides that have these numbers of windows. A size is negative if too much is cut.

    Under a named padding, the axes have `sizes`, or else a stride for each window.
    """
    slides = []
    for axis, (count, taps, stride, dilation) in enumerate(zip(counts, *window, strict=True)):
        slide = Slide(0, taps, stride, dilation, before=0, windows=count)
        if isinstance(padding, str):
            size = count * stride if sizes is None else sizes[axis]
            slides.append(_centred(slide._replace(size=size), padding))
        else:
            before, after = padding[axis]
            slides.append(slide._replace(size=slide.after - before - after, before=before))
    return tuple(slides)


def _centred(slide: Slide, padding: str) -> Slide:
    return slide._replace(before=_SHARES_BEFORE[padding](slide.after))


def to_slides(
    operation: str,
    sizes: Shape,
    window: PerAxis,
    stride: PerAxis,
    dilation: PerAxis,
    padding: Padding,
) -> Slides:
    """As pk.nn takes them, where a window that does not fit is an error."""
    taps = to_window(operation, len(sizes), window, stride, dilation)
    return _fit_or_raise(operation, sizes, taps, to_padding(operation, padding, len(sizes)))


@functools.lru_cache(maxsize=1024)
def _fit_or_raise(operation: str, sizes: Shape, window: Window, pairs: str | Pairs) -> Slides:
    slides = fit(sizes, window, pairs)
    for axis, slide in enumerate(slides):
        if not slide.windows and not isinstance(pairs, str):
            raise ValueError(
                f"{operation}: a window spans {slide.span} elements of axis {axis + 1}, which has "
                f"only {slide.size + sum(pairs[axis])} with its padding"
            )
    return slides
