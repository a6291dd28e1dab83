"""Turns the window, stride, dilation and padding that a caller gives into slides."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

from ...dtypes import Shape
from ...primitives.windows import Slide, Slides
from ..checks import to_ints

PerAxis: TypeAlias = int | Sequence[int]
Padding: TypeAlias = str | int | Sequence[int | Sequence[int]]
Pairs: TypeAlias = tuple[tuple[int, int], ...]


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


def to_slides(
    operation: str,
    sizes: Shape,
    window: PerAxis,
    stride: PerAxis,
    dilation: PerAxis,
    padding: Padding,
) -> Slides:
    rank = len(sizes)
    return fit_slides(
        operation,
        sizes,
        per_axis(operation, "window", window, rank),
        per_axis(operation, "stride", stride, rank),
        per_axis(operation, "dilation", dilation, rank),
        to_padding(operation, padding, rank),
    )


@functools.lru_cache(maxsize=1024)
def fit_slides(
    operation: str, sizes: Shape, window: Shape, stride: Shape, dilation: Shape, pairs: str | Pairs
) -> Slides:
    slides = []
    for axis, fields in enumerate(zip(sizes, window, stride, dilation, strict=True)):
        slide = Slide(*fields, before=0, windows=0)
        if isinstance(pairs, str):
            slides.append(centred(slide))
            continue
        padded = slide.size + sum(pairs[axis])
        if padded < slide.span:
            raise ValueError(
                f"{operation}: a window spans {slide.span} elements of axis {axis + 1}, which has "
                f"only {padded} with its padding"
            )
        count = (padded - slide.span) // slide.stride + 1
        slides.append(slide._replace(before=pairs[axis][0], windows=count))
    return tuple(slides)


def centred(slide: Slide) -> Slide:
    """The padding "same": a window for each stride, with any odd element of padding at the end."""
    slide = slide._replace(before=0, windows=-(-slide.size // slide.stride))
    return slide._replace(before=max(slide.after, 0) // 2)
