"""Chooses the checks that a call needs, and ties its results to those that are left."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from ..dtypes import INT32, INT64, INTEGER_RANGES, UINT8, UINT32, DType, Shape, canonical
from ..glsl.types import uniform_numbers
from ..graph.node import Node
from ..ops.array import Array
from ..ops.faults import raising
from ..primitives.bounds import bounds_of
from ..primitives.unary import cast
from ..symbols.sizes import span_of
from .translator.terms import Span
from .translator.translation import Translation


def for_call(
    translation: Translation,
    values: Mapping[str, Any],
    grid: Shape = (),
    shapes: tuple[Shape, ...] = (),
) -> Translation:
    """With the checks that it needs. `values` has each uniform's number, and each input's array.

    Small int64s are read as ints, if that is proved to change no result.
    """
    small = frozenset(name for name in translation.longs if _is_small(_span(values[name])))
    if small and (narrow := translation.narrowed(small, False)):
        checked = _with_checks(narrow, values, grid, shapes)
        if translation.is_served_by(checked):
            if not translation.options.fast_math:
                return checked
            translation = translation.narrowed(small, True) or translation
    return _with_checks(translation, values, grid, shapes)


def _is_small(span: Span) -> bool:
    return all(end in INTEGER_RANGES[INT32] for end in span)


def _with_checks(
    translation: Translation, values: Mapping[str, Any], grid: Shape, shapes: tuple[Shape, ...]
) -> Translation:
    spans = tuple([(name, _span(values[name])) for name in translation.ints_given])
    if spans:  # a count or a seed that changes at each call should seldom need a new proof
        rough = tuple([(name, (_below(low), _above(high))) for name, (low, high) in spans])
        if _settled(translation, grid, shapes, rough) is translation:
            return translation
    return _settled(translation, grid, shapes, spans)


def check_uniforms(translation: Translation, uniforms: Mapping[str, Any]) -> None:
    """Raise unless the numbers fit their types, as a launch would."""
    uniform_numbers(translation.name, translation.uniform_types, uniforms)


def code_dtype(translation: Translation) -> DType:
    return UINT8 if len(translation.reports) in INTEGER_RANGES[UINT8] else UINT32


def as_promised(translation: Translation, results: Sequence[Node]) -> list[Node]:
    """Results that were computed as small int64s become pending casts, which cost nothing."""
    return list(map(cast, results, translation.dtypes))


def reporting(translation: Translation, results: Sequence[Node], codes: Node) -> list[Node]:
    return raising(results, codes, explain, translation)


def explain(code: int, translation: Translation) -> Exception:
    fault, text, function, filename, line = translation.reports[code - 1]
    return fault.type(f'{function}: {fault.message}. It is in `{text}`, "{filename}", line {line}')


@functools.lru_cache(maxsize=1024)
def _settled(
    translation: Translation,
    grid: Shape,
    shapes: tuple[Shape, ...],
    spans: tuple[tuple[str, Span], ...],
) -> Translation:
    if 0 in grid:
        return translation
    given = dict(spans) | {f"pk_c{axis}": (0, size - 1) for axis, size in enumerate(grid)}
    for name, shape in zip(("out", *translation.inputs), (grid, *shapes), strict=True):
        given |= {f"{name}Shape[{axis}]": (size, size) for axis, size in enumerate(shape)}
    return translation.for_spans(given)


def _span(value: Any) -> Span:
    if isinstance(value, int):
        return span_of(value)
    if isinstance(value, Array | Node) and value.size:
        return bounds_of(value._node if isinstance(value, Array) else value)
    if (dtype := canonical(value.dtype)) is INT64:  # its upload would look too
        return (int(value.min()), int(value.max())) if value.size else (0, 0)
    whole = INTEGER_RANGES[dtype]
    return whole[0], whole[-1]


def _above(end: int) -> int:
    """The greatest int of the same sign and bit length."""
    return (1 << end.bit_length()) - 1 if end >= 0 else ~_below(~end)


def _below(end: int) -> int:
    return (1 << end.bit_length()) >> 1 if end >= 0 else ~_above(~end)
