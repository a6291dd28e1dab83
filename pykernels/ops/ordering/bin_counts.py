"""NumPy's rules for how many bins a histogram has. Each reads back a few statistics.

Widths are worked out on NumPy's scalars, so that a count on the verge rounds as it does there.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..array import Array
from ..checks import check_choice
from ..manipulation import stack
from .quantiles import percentile

RULES = ("auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges")


def count_bins(
    operation: str,
    rule: str,
    x: Array,
    ends: tuple[Any, Any] | None,
    histogram: Callable[..., tuple[Array, Array]],
) -> int:
    check_choice(operation, "the rule for bins", rule, RULES)
    x = x.reshape(-1) if ends is None else x[(x >= ends[0]) & (x <= ends[1])]
    if not x.size:
        return 1
    low, high = stack([x.min(), x.max()]).numpy()
    if not (np.isfinite(low) and np.isfinite(high)):
        raise ValueError(f"{operation}: the data's range is not finite; give a range")
    if low == high:
        return 1
    if rule == "stone":
        width = _best_by_validation(x, _gap(low, high), ends, histogram)
    else:
        width = _width(rule, x, _gap(low, high))
    if not width:
        return 1
    width = width if x.dtype.kind == "f" else max(width, 1)
    return math.ceil(float(_gap(*(ends or (low, high))) / width))


def _gap(low: Any, high: Any) -> Any:
    return int(high) - int(low) if isinstance(low, np.integer) else high - low


def _width(rule: str, x: Array, spread: Any) -> Any:
    count = x.size
    match rule:
        case "sqrt":
            return spread / np.sqrt(count)
        case "sturges":
            return spread / (np.log2(count) + 1)
        case "rice":
            return spread / (2 * count ** (1 / 3))
        case "scott":
            return (24 * math.sqrt(math.pi) / count) ** (1 / 3) * float(x.std())
        case "fd":
            lower, upper = percentile(x, [25, 75]).tolist()
            return 2 * (upper - lower) * count ** (-1 / 3)
        case "doane":
            if count < 3:
                return 0
            skew = float((((x - x.mean()) / x.std()) ** 3).mean())
            error = math.sqrt(6 * (count - 2) / ((count + 1) * (count + 3)))
            return spread / (1 + np.log2(count) + np.log2(1 + abs(skew) / error))
    robust = max(_width("fd", x, spread), _width("sqrt", x, spread) / 2)
    return min(robust, _width("sturges", x, spread))


def _best_by_validation(
    x: Array, spread: Any, ends: Any, histogram: Callable[..., tuple[Array, Array]]
) -> Any:
    """The width whose leave-one-out estimate of the squared error is least."""
    counts = np.arange(1, max(100, math.isqrt(x.size)) + 1)
    squares = stack([(histogram(x, int(bins), ends)[0] ** 2).sum() for bins in counts]).numpy()
    risks = (2 - (x.size + 1) * squares / x.size**2) * counts
    return spread / int(counts[risks.argmin()])
