"""Checks on values that are on the GPU. Nothing is read: a failure is raised by a later read."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from ..dtypes import BOOL, FLOAT32, INT32, INTEGER_RANGES, UINT32, DType, HostArray
from ..graph.faults import Check, Site
from ..graph.node import Node
from ..primitives.binary import bitwise_and
from ..primitives.bounds import bounds_of
from ..primitives.comparison import clip, not_equal, select
from ..primitives.core import constant, copy, primitive_of
from ..primitives.faults import CODE_MASK, checked, depending_on, fault_code
from ..primitives.reduction import MAX, reduce
from ..primitives.stand_ins import is_alive, is_staged, whole_of
from ..primitives.unary import beneath_widening, cast
from ..primitives.views import reshape
from ..schedule.evaluate import evaluate
from ..schedule.verdicts import verdicts
from ..symbols.sizes import computed, varies
from .array import Array

_Values = TypeVar("_Values", Array, HostArray, Array | HostArray)

_NOT_THE_USER = frozenset({__name__.partition(".")[0], "numpy", "contextlib"})
_ALIASES = frozenset(map(primitive_of, (checked, copy, reshape)))
_RANGES_KEPT = 4


def users_site(explain: Callable[..., Exception], *details: Any) -> Site:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _NOT_THE_USER:
        frame = frame.f_back
    return Site(explain, details, frame.f_code.co_filename, frame.f_lineno)


def check_codes(codes: Node, site: Site) -> Check:
    """It fails with the largest of these unsigned codes, unless all are zero."""
    if (counts := is_alive.get()) and is_staged(codes):
        codes = select(counts, codes, 0)
    if (codes := whole_of(codes)).shape:
        codes = reduce(codes, reducer=MAX, axes=tuple(range(codes.ndim)))
    return Check((site,), cast(codes, UINT32))


def raising(
    results: Sequence[Node], codes: Node, explain: Callable[..., Exception], *details: Any
) -> list[Node]:
    """The results, whose reads raise `explain(code, *details)` if any code is not zero."""
    if not whole_of(codes).size:
        return list(results)
    checks = frozenset([check_codes(codes, users_site(explain, *details))])
    return [depending_on(checks, result) for result in results]


def refuse_where(is_bad: Any, x: _Values, error: type[Exception], message: str) -> _Values:
    """`x`, if nothing is bad: it raises at once for data on the host, and otherwise at a read.

    A `{}` in the message stands for the element of `x` that is bad.
    """
    if not isinstance(x, Array):
        if np.any(is_bad):
            raise error(message.replace("{}", str(x[is_bad][0])) if "{}" in message else message)
        return x
    values = _in_one_word(x._node) if "{}" in message else constant(1, (), UINT32)
    codes = fault_code(is_bad._node, values)
    return x._with_node(*raising([x._node], codes, _with_value, values.dtype, error, message))


def in_range(
    x: Node, low: int, high: int, error: type[Exception], message: str, spared: int | None = None
) -> Node:
    """Integers, whose reads raise unless each is from `low` to `high`, or is the `spared` one.

    An array that is in memory is checked once, however often it is used.
    """
    if not whole_of(x).size:
        return x
    least, most = bounds_of(x)
    if not varies(low, high) and low <= least <= most <= high:
        return x
    source, key = beneath_widening(x), (low, high, spared)
    while source.inputs and source.operation in _ALIASES:
        (source,) = source.inputs
    least, most = bounds_of(source)
    known = getattr(source, "range_checks", {})
    if (check := known.get(key)) and check.has_passed:
        return x
    site = users_site(_with_value, (shown := _in_one_word(source)).dtype, error, message)
    if not (check and check.sites == (site,)):
        first, last = computed(max, low, least), computed(min, high, most)
        if first > last:
            is_bad = constant(True, (), BOOL)
        else:
            is_bad = not_equal(clip(source, first, last), source)
        if spared is not None and least <= spared <= most:
            is_bad = bitwise_and(is_bad, not_equal(source, spared))
        check = check_codes(fault_code(is_bad, shown), site)
        if source.buffer is not None:
            evaluate(verdicts([check]))  # or the two would hold each other
            source.range_checks = dict([*known.items(), (key, check)][-_RANGES_KEPT:])
    return depending_on(frozenset([check]), x)


def fitted(x: Array, dtype: DType, message: str) -> Array:
    """`x` in another dtype. Its reads raise OverflowError if an integer had to wrap."""
    node = x._node
    if limits := INTEGER_RANGES.get(dtype):
        node = in_range(node, limits[0], limits[-1], OverflowError, message)
    return Array(cast(node, dtype))


def _in_one_word(x: Node) -> Node:
    """The nearest values that a code can hold."""
    if x.dtype.kind in "fc":
        return cast(x, FLOAT32)
    held = INT32 if x.dtype.kind == "i" else UINT32
    limits = INTEGER_RANGES[held]
    return cast(clip(x, limits[0], limits[-1]) if x.dtype.itemsize > 4 else x, held)


def _with_value(code: int, dtype: DType, error: type[Exception], message: str) -> Exception:
    bits = np.uint32(code ^ CODE_MASK)
    return error(message.replace("{}", str(bits.view(dtype))))
