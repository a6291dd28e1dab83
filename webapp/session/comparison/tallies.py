"""Compares values, and tells a wrong one from one that rounding decides.

Chaos or a threshold can turn a last bit into a large difference. So where values differ, the
reference runs again with its arithmetic jittered, to see how far each value can move.
"""

import numpy as np

TOLERANCE = 1e-3
RERUNS = 8

_LEAST_RERUNS = 2  # before a difference is called a fault
_LEAST_SPREAD = 1e-10  # of the largest float64
_MARGIN = 8  # over the furthest that a value was seen to move
_JITTER = 8  # in units of the last place


class Jitter:
    """Noise somewhat larger than rounding. Each odd rerun's is the opposite of the one before."""

    def __init__(self, rerun):
        self._random = np.random.default_rng(rerun // 2)
        self._gain = _JITTER * (-1) ** rerun

    def __call__(self, x, dtype):
        """Whole numbers are left alone, as they are most often exact."""
        noise = self._random.random(np.shape(x), np.float32) * 2 - 1
        moved = x + x * (noise * (self._gain * float(np.finfo(dtype).eps)))
        return np.where(np.isfinite(x) & (np.round(x) != x), moved, x)[()]

    def number(self, x, dtype):
        noise = (self._random.random() * 2 - 1) * self._gain * float(np.finfo(dtype).eps)
        return x if x.is_integer() else x * (1 + noise)


class Tally:
    """Arrays from the GPU, against the reference's of the same shapes."""

    def __init__(self, ours, theirs):
        self._theirs = theirs
        self._tolerances = list(map(_tolerance, ours, theirs))
        self._gaps = list(map(_gap, ours, theirs))
        self._spreads = [0] * len(ours)
        self._most_moved = 0
        self.reruns = 0
        self.count = sum(each.size for each in theirs)
        self.differing = self.unexplained = _count_above(self._gaps, self._tolerances)
        finite = (gap[np.isfinite(gap)] for gap in self._gaps)
        self.largest = max((float(gap.max(initial=0)) for gap in finite), default=0)

    @property
    def wants_rerun(self):
        return self.unexplained and self.reruns < RERUNS

    def add_rerun(self, again):
        """If even the shapes have changed, all values count as having moved."""
        if [each.shape for each in again] == [each.shape for each in self._theirs]:
            moves = list(map(_gap, again, self._theirs))
        else:
            moves = [np.full(each.shape, np.inf, np.float32) for each in self._theirs]
        self.reruns += 1
        self._most_moved = max(self._most_moved, _count_above(moves, self._tolerances))
        self._spreads = list(map(np.maximum, self._spreads, moves))
        pairs = zip(self._tolerances, self._spreads, strict=True)
        self.unexplained = _count_above(self._gaps, [t + _MARGIN * s for t, s in pairs])

    @property
    def is_faulty(self):
        """Whether more differs than rounding was ever seen to change."""
        return self.reruns >= _LEAST_RERUNS and self.unexplained > self._most_moved


def summarize(shown, samples=()):
    """The verdict, and the differences in words. `samples` are the tallies of kernels' elements."""
    tallies = [shown, *samples]
    differing = sum(tally.differing for tally in tallies)
    largest = f"the largest difference is {max(tally.largest for tally in tallies):.2g}"
    # Much of what is shown may be a kernel's values on both sides, so that count would mislead.
    among = "" if samples else f" of {shown.count:,}"
    found = f"{differing:,}{among} value{'' if differing == 1 and not among else 's'}"
    found += " differs" if differing == 1 else " differ"
    if not differing:
        return "matches", f"{largest}{among and f', among {shown.count:,} values'}"
    if any(tally.is_faulty for tally in tallies):
        return "differs", f"{found}, and {largest}"
    if any(tally.unexplained and tally.reruns < _LEAST_RERUNS for tally in tallies):
        return "unsure", f"{found}, and NumPy is too slow to find out whether rounding is the cause"
    if (
        any(tally.unexplained for tally in tallies)
        or _most_differ([shown])
        or _most_differ(samples)
    ):
        return "unsure", f"{found}, but NumPy's own change with rounding, or from run to run"
    return "matches", f"{found}, but only where rounding could move NumPy's as far"


def _most_differ(tallies):
    return 2 * sum(tally.differing for tally in tallies) > sum(tally.count for tally in tallies)


def _count_above(arrays, limits):
    return sum(np.count_nonzero(x > limit) for x, limit in zip(arrays, limits, strict=True))


def _are_inexact(*arrays):
    return any(each.dtype.kind in "fc" for each in arrays)


def _gap(a, b):
    """Infinite where only one is a number."""
    gap, differs = np.zeros(a.shape, np.float64), (a != b) & ((a == a) | (b == b))
    wide = np.result_type(a, b, np.float64) if _are_inexact(a, b) else object
    if wide is object and max(a.itemsize, b.itemsize) < 8:
        wide = np.int64
    with np.errstate(all="ignore"):
        gap[differs] = np.abs(a[differs].astype(wide) - b[differs].astype(wide))
    return np.where(np.isnan(gap), np.inf, gap)


def _tolerance(ours, theirs):
    if not _are_inexact(ours, theirs):
        # A byte is most often a rounded colour, which the last bit of a float can tip.
        return int(theirs.dtype == np.uint8 and theirs.max(initial=0) > 1)
    sizes = np.abs(theirs.astype(np.result_type(theirs, np.float32)))
    is_finite = np.isfinite(sizes)
    sizes = np.where(is_finite, sizes, 0)
    if not sizes.any():
        return 0
    # Not the largest, or one spike would excuse any error in the rest.
    scale = np.maximum(sizes, np.percentile(sizes[sizes > 0], 99, method="lower"))
    if ours.dtype == np.float64:  # what they show may lie in their last digits
        scale = np.clip(np.ptp(theirs[is_finite].astype(np.float64)), _LEAST_SPREAD * scale, scale)
    return TOLERANCE * scale
