"""The span of each operation's result, from those of its operands. Nothing here wraps."""

import operator
from collections.abc import Callable

from .terms import Span
from .values import INT_MAX, INT_MIN, INT_WIDTH

WHOLE = (INT_MIN, INT_MAX)


def hull(*spans: Span | None) -> Span | None:
    """None is the span of a value that is never computed."""
    found = [span for span in spans if span]
    return (min([s[0] for s in found]), max([s[1] for s in found])) if found else None


def overlap(a: Span, b: Span) -> Span:
    return max(a[0], b[0]), min(a[1], b[1])


def _corners(function: Callable[[int, int], int], a: Span, b: Span) -> Span:
    ends = [function(x, y) for x in a for y in b]
    return min(ends), max(ends)


def _magnitude(a: Span) -> Span:
    return max(a[0], -a[1], 0), max(-a[0], a[1])


def _counts(b: Span) -> Span:
    return min(max(b[0], 0), INT_WIDTH), min(max(b[1], 0), INT_WIDTH)


def _quotient(a: Span, b: Span) -> Span:
    if b[0] > 0 or b[1] < 0:
        return _corners(operator.floordiv, a, b)
    if b[0] == 0:
        return min(a[0], 0), max(a[1], 0)
    return -_magnitude(a)[1], _magnitude(a)[1]


def _remainder(a: Span, b: Span) -> Span:
    if a[0] >= 0 and b[0] >= 0:
        return 0, max(min(a[1], b[1] - 1), 0)
    return min(b[0] + 1, 0), max(b[1] - 1, 0)


def _bits(a: Span, b: Span) -> Span:
    top = 1 << max(max(end, ~end) for end in (*a, *b)).bit_length()
    return -top if min(a[0], b[0]) < 0 else 0, top - 1


def _mask(a: Span, b: Span) -> Span:
    masks = [high for low, high in (a, b) if low >= 0]
    return (0, min(masks)) if masks else _bits(a, b)


def _shift(function: Callable[[int, int], int]) -> Callable[[Span, Span], Span]:
    def rule(a: Span, b: Span) -> Span:
        low, high = _corners(function, a, _counts(b))
        return (low, high) if b[0] >= 0 else (min(low, -1), max(high, 0))

    return rule


def _power(a: Span, b: Span) -> Span:
    most = max(_magnitude(a)[1], 1) ** _counts(b)[1]
    return -most if a[0] < 0 else 0, most


def _range_length(start: Span, stop: Span, step: Span) -> Span:
    distances = [stop[1] - start[0]] * (step[1] > 0) + [start[1] - stop[0]] * (step[0] < 0)
    return 0, min(-(-max([0, *distances]) // max(_magnitude(step)[0], 1)), INT_MAX)


def _range_item(start: Span, stop: Span, step: Span) -> Span:
    if step[0] > 0:
        return start[0], stop[1] - 1
    low = start[0] if step[0] >= 0 else min(start[0], stop[0] + 1)
    return low, start[1] if step[1] <= 0 else max(start[1], stop[1] - 1)


def _without(a: Span, b: Span) -> Span:
    return a if b[0] < b[1] else (a[0] + (a[0] == b[0]), a[1] - (a[1] == b[0]))


# A comparison gives what is left of its first operand where it holds.
COMPARISONS: dict[str, Callable[[Span, Span], Span]] = {
    "<": lambda a, b: (a[0], min(a[1], b[1] - 1)),
    "<=": lambda a, b: (a[0], min(a[1], b[1])),
    ">": lambda a, b: (max(a[0], b[0] + 1), a[1]),
    ">=": lambda a, b: (max(a[0], b[0]), a[1]),
    "==": overlap,
    "!=": _without,
}
RULES: dict[str, Callable[..., Span]] = {
    **COMPARISONS,
    "+": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "-": lambda a, b: (a[0] - b[1], a[1] - b[0]),
    "*": lambda a, b: _corners(operator.mul, a, b),
    "//": _quotient,
    "%": _remainder,
    "**": _power,
    "&": _mask,
    "|": _bits,
    "^": _bits,
    "<<": _shift(operator.lshift),
    ">>": _shift(operator.rshift),
    "abs": _magnitude,
    "min": lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
    "max": lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
    "gcd": lambda a, b: (0, max(_magnitude(a)[1], _magnitude(b)[1])),
    "element": lambda array, *indices: array,
    "counter": lambda start, stop: (start[0], stop[1] - 1),
    "range length": _range_length,
    "range item": _range_item,
}
