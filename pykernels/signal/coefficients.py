"""Filters' coefficients. They are few, so they stay on the host, as NumPy's doubles."""

import operator
from typing import Any

import numpy as np

from ..dtypes import FLOAT64, HostArray, double_for
from ..ops.array import ArrayLike
from ..ops.checks import check_choice

_BANDS = {
    **dict.fromkeys(["lowpass", "low", "lp", "l"], "lowpass"),
    **dict.fromkeys(["highpass", "high", "hp", "h"], "highpass"),
    **dict.fromkeys(["bandpass", "band", "pass", "bp"], "bandpass"),
    **dict.fromkeys(["bandstop", "bands", "stop", "bs"], "bandstop"),
}


def _on_host(operation: str, values: ArrayLike) -> HostArray:
    given = np.asarray(values)
    doubles = given.astype(double_for(given.dtype))
    if not np.isfinite(doubles).all():
        raise ValueError(f"{operation}: the coefficients must be finite, but are {given}")
    return doubles


def to_fraction(operation: str, b: ArrayLike, a: ArrayLike) -> tuple[HostArray, HostArray]:
    """The numerator and denominator, divided by `a[0]`."""
    top, bottom = (np.atleast_1d(_on_host(operation, each)) for each in (b, a))
    if top.ndim > 1 or bottom.ndim > 1 or not (top.size and bottom.size):
        raise ValueError(
            f"{operation}: b and a are vectors that are not empty, but their shapes are "
            f"{top.shape} and {bottom.shape}"
        )
    if bottom[0] == 0:
        raise ValueError(f"{operation}: a[0] cannot be 0")
    return top / bottom[0], bottom / bottom[0]


def to_one_length(b: HostArray, a: HostArray) -> HostArray:
    """As the two rows of a matrix."""
    both = np.zeros((2, max(len(b), len(a))), np.result_type(b, a))
    both[0, : len(b)], both[1, : len(a)] = b, a
    return both


def to_sos(operation: str, sos: ArrayLike) -> HostArray:
    rows = np.atleast_2d(_on_host(operation, sos))
    if rows.shape[1:] != (6,) or not rows.size:
        raise ValueError(f"{operation}: sos has the shape (sections, 6), not {rows.shape}")
    if (rows[:, 3] != 1).any():
        raise ValueError(f"{operation}: sos[:, 3] must be all ones, but is {rows[:, 3]}")
    return rows


def lfilter_zi(b: ArrayLike, a: ArrayLike) -> HostArray:
    """The state of `lfilter` once an input of 1 has settled, as a NumPy array."""
    top, bottom = to_one_length(*to_fraction("lfilter_zi", b, a))
    if bottom.sum() == 0:
        raise ValueError("a filter with a pole at 1 never settles, so it has no steady state")
    state: HostArray = np.cumsum((top - top.sum() / bottom.sum() * bottom)[:0:-1])[::-1]
    return state


def sosfilt_zi(sos: ArrayLike) -> HostArray:
    """The state of `sosfilt` once an input of 1 has settled, as a NumPy array of (sections, 2)."""
    states, level = [], 1.0
    for section in to_sos("sosfilt_zi", sos):
        states.append(level * lfilter_zi(section[:3], section[3:]))
        level *= section[:3].sum() / section[3:].sum()
    return np.array(states)


def butter(
    N: int,
    Wn: ArrayLike,
    btype: str = "low",
    analog: bool = False,
    output: str = "ba",
    fs: float | None = None,
) -> Any:
    """A digital Butterworth filter of order N. It is host arithmetic, and gives NumPy arrays.

    Args:
        Wn: The frequency of half power, or a band's two. Nyquist's is 1, or `fs / 2`.
        btype: "lowpass", "highpass", "bandpass" or "bandstop".
        output: "ba" for `(b, a)`, "zpk" for zeros, poles and gain, or "sos" for second-order
            sections, which alone keep their digits at high orders and in narrow bands.
    """
    if analog:
        raise NotImplementedError("butter: only digital filters are supported, not analog=True")
    if (band := _BANDS.get(btype.lower())) is None:
        raise ValueError(f"butter: btype is one of {sorted({*_BANDS.values()})}, not {btype!r}")
    check_choice("butter", "output", output, ("ba", "zpk", "sos"))
    if operator.index(N) < 1:
        raise ValueError(f"butter: the order must be at least 1, not {N}")
    nyquist, count = 1 if fs is None else fs / 2, 2 if band.startswith("band") else 1
    edges = np.ravel(np.asarray(Wn, FLOAT64))
    if len(edges) != count or not (np.diff([0, *edges, nyquist]) > 0).all():
        wanted = "two rising frequencies" if count == 2 else "one frequency"
        raise ValueError(f"butter: a {band} takes {wanted} between 0 and {nyquist}, not {edges}")
    zeros, poles, gain = _butterworth(N, np.tan(np.pi / 2 * edges / nyquist), band)
    if output == "ba":
        return gain * np.poly(zeros).real, np.poly(poles).real
    return (zeros, poles, gain) if output == "zpk" else _in_sections(zeros, poles, gain)


def _butterworth(order: int, edges: HostArray, band: str) -> tuple[HostArray, HostArray, float]:
    """An analogue prototype, moved to its band, and mapped by z = (1 + s) / (1 - s)."""
    poles = -np.exp(0.5j * np.pi / order * np.arange(1 - order, order, 2))
    centre, width = np.sqrt(edges[0] * edges[-1]), edges[-1] - edges[0]
    if band in ("highpass", "bandstop"):
        poles = poles.conj()  # their reciprocals
    if width:
        spread = np.sqrt((poles * width / 2) ** 2 - centre**2)
        poles = np.concatenate([poles * width / 2 + spread, poles * width / 2 - spread])
    else:
        poles = poles * centre
    middle = (1 + 1j * centre) / (1 - 1j * centre)
    blocked, passed = {
        "lowpass": ([-1], 1),
        "highpass": ([1], -1),
        "bandpass": ([1, -1], middle),
        "bandstop": ([middle, middle.conjugate()], 1),
    }[band]
    zeros, poles = np.repeat(blocked, order) * 1.0, (1 + poles) / (1 - poles)
    return zeros, poles, float(np.abs(np.prod((passed - poles) / (passed - zeros))))


def _in_sections(zeros: HostArray, poles: HostArray, gain: float) -> HostArray:
    """The sharpest poles come last, and have first pick of the zeros, so as to take the nearest."""
    lone = [0.0] * (len(poles) % 2)
    free, left, sections = [*zeros, *lone], [*poles, *lone], []

    def take(roots: list[complex], near: complex) -> complex:
        return roots.pop(int(np.abs(np.array(roots) - near).argmin()))

    def take_pair(roots: list[complex], near: complex) -> HostArray:
        if (first := take(roots, near)).imag:
            return np.poly([first, take(roots, first.conjugate())]).real
        real = [root for root in roots if not root.imag]
        return np.poly([first, take(roots, take(real, near))]).real

    while left:
        sharpest = max(left, key=abs)
        sections.append([*take_pair(free, sharpest), *take_pair(left, sharpest)])
    sos = np.array(sections[::-1])
    sos[0, :3] *= gain
    return sos
