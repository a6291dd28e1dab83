"""Recursive filters. Results have the signal's precision, whatever that of the coefficients."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..dtypes import FLOAT64, DType, HostArray, Shape, complex_for, double_for, real_part
from ..ops.array import Array, ArrayLike
from ..ops.assembly.padding import lengthen
from ..ops.checks import check_choice, to_axis
from ..ops.conversion import asarray, to_inexact, unrounded
from ..ops.correlation import convolve
from ..ops.manipulation import broadcast_to, flip, moveaxis
from ..ops.precision import rounded, widened
from ..primitives.strides import with_size
from .coefficients import lfilter_zi, sosfilt_zi, to_fraction, to_one_length, to_sos
from .edges import extend
from .scanning import Scan, State
from .systems import Sections

MAX_ORDER = 128  # the host's work grows with its cube
_MAX_ORDER_WITH_TAPS = 32  # past this, a numerator costs less as a convolution than as states


def lfilter(
    b: ArrayLike, a: ArrayLike, x: ArrayLike, axis: int = -1, zi: ArrayLike | None = None
) -> Any:
    """Filter along an axis, so that `sum(a[k] * y[n - k]) == sum(b[k] * x[n - k])`.

    Given the first state `zi`, it returns `(y, zf)` with the last. A state has the shape of `x`,
    with `max(len(a), len(b)) - 1` along the axis.
    """
    top, bottom = to_fraction("lfilter", b, a)
    state = _to_state(zi)
    signal, axis = _to_signal("lfilter", x, axis, top, bottom, state)
    if state is not None:
        shape = with_size(signal.shape, axis, max(len(top), len(bottom)) - 1)
        state = _fitted("lfilter", state, shape, axis)
    y, last = _filter_by_fraction(top, bottom, _moved(signal, axis, -1), state)
    return _moved(y, -1, axis) if last is None else (_moved(y, -1, axis), _moved(last, -1, axis))


def sosfilt(sos: ArrayLike, x: ArrayLike, axis: int = -1, zi: ArrayLike | None = None) -> Any:
    """Filter along an axis by second-order sections, each a row `[b0, b1, b2, 1, a1, a2]`.

    Given the first state `zi`, it returns `(y, zf)` with the last. A state has the sections first,
    and then the shape of `x` with 2 along the axis.
    """
    rows, state = to_sos("sosfilt", sos), _to_state(zi)
    signal, axis = _to_signal("sosfilt", x, axis, rows, state)
    sections, lines = _to_sections("sosfilt", rows.reshape(-1, 2, 3)), _moved(signal, axis, -1)
    if state is None:
        return _moved(_scan(sections, lines, None)[0], -1, axis)
    state = _fitted("sosfilt", state, (len(rows), *with_size(signal.shape, axis, 2)), axis + 1)
    state = _moved(state, 0, -2)
    y, last = _scan(sections, lines, state.reshape(*lines.shape[:-1], 2 * len(rows)))
    return _moved(y, -1, axis), moveaxis(last.reshape(state.shape), (-2, -1), (0, axis + 1))


def filtfilt(
    b: ArrayLike,
    a: ArrayLike,
    x: ArrayLike,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
    method: str = "pad",
    irlen: int | None = None,
) -> Array:
    """`lfilter` forwards and then backwards, which shifts no phase.

    Each end is first extended by `padlen` samples, by default `3 * max(len(a), len(b))`.
    `padtype` is "odd", "even", "constant" or None. The only `method` is "pad".
    """
    if method != "pad" or irlen is not None:
        raise NotImplementedError("filtfilt: only method='pad' is supported, which has no irlen")
    top, bottom = to_fraction("filtfilt", b, a)
    signal, axis = _to_signal("filtfilt", x, axis, top, bottom)
    steady = lfilter_zi(top, bottom)

    def once(x: Array) -> Array:
        if _has_few_taps(top, bottom):
            return _settled(_to_sections("filtfilt", to_one_length(top, bottom)[None]), steady, x)
        return _filter_by_fraction(top, bottom, x, asarray(steady, x.dtype) * x[..., :1])[0]

    padlen = 3 * (len(steady) + 1) if padlen is None else padlen
    return _both_ways("filtfilt", once, signal, axis, padtype, padlen)


def sosfiltfilt(
    sos: ArrayLike,
    x: ArrayLike,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
) -> Array:
    """`sosfilt` forwards and then backwards, with the padding of `filtfilt`."""
    name = "sosfiltfilt"
    rows = to_sos(name, sos)
    signal, axis = _to_signal(name, x, axis, rows)
    sections, steady = _to_sections(name, rows.reshape(-1, 2, 3)), sosfilt_zi(rows).ravel()
    if padlen is None:
        padlen = 3 * (1 + len(rows) + np.count_nonzero(rows[:, [2, 5]], axis=0).max())
    return _both_ways(name, lambda x: _settled(sections, steady, x), signal, axis, padtype, padlen)


def _to_signal(operation: str, x: ArrayLike, axis: int, *others: State | None) -> tuple[Array, int]:
    signal = to_inexact(x)
    if any(each is not None and each.dtype.kind == "c" for each in others):
        signal = asarray(signal, complex_for(real_part(signal.dtype)))
    return signal, to_axis(operation, axis, signal.ndim)


def _to_state(zi: ArrayLike | None) -> State | None:
    """NumPy's arrays stay on the host, and Python's floats keep their digits."""
    return zi if isinstance(zi, np.ndarray) or zi is None else asarray(unrounded(zi, FLOAT64))


def _to_sections(operation: str, fractions: HostArray) -> Sections:
    if (order := len(fractions) * (fractions.shape[-1] - 1)) > MAX_ORDER:
        raise ValueError(f"{operation}: the feedback has order {order}; the limit is {MAX_ORDER}")
    return tuple([(tuple(b), tuple(a)) for b, a in fractions.tolist()])


def _moved(x: Any, source: int, destination: int) -> Any:
    if source % x.ndim == destination % x.ndim:
        return x
    return (moveaxis if isinstance(x, Array) else np.moveaxis)(x, source, destination)


def _fitted(operation: str, state: State, shape: Shape, axis: int) -> Any:
    """Broadcast to this shape, and with that axis last."""
    pairs = enumerate(zip(state.shape, shape, strict=False))
    if state.ndim != len(shape) or any(n != m and (n != 1 or k == axis) for k, (n, m) in pairs):
        raise ValueError(f"{operation}: zi must have the shape {shape}, not {state.shape}")
    stretch: Any = broadcast_to if isinstance(state, Array) else np.broadcast_to
    return _moved(stretch(state, shape), axis, -1)


def _state_dtype(x: Array, state: State) -> DType:
    """A state in doubles stays so, since SciPy's states need more digits than the signal."""
    if state.dtype.kind not in "fc" or real_part(state.dtype) != FLOAT64:
        return x.dtype
    return double_for(x.dtype)


def _scan(sections: Sections, x: Array, state: State | None) -> tuple[Array, Any]:
    if not x.size:
        return x.copy(), None if state is None else asarray(state, _state_dtype(x, state)).copy()
    scan = Scan(sections, x)
    if state is None:
        return scan.outputs(), None
    scan.start_from(state)
    return scan.outputs(), scan.last_state(_state_dtype(x, state))


def _settled(sections: Sections, steady: HostArray, x: Array) -> Array:
    scan = Scan(sections, x)
    scan.start_settled(steady, x[..., :1])
    return scan.outputs()


def _has_few_taps(b: HostArray, a: HostArray) -> bool:
    """Whether the fraction is scanned as a whole. Dense feedback needs all its states anyway."""
    most = _MAX_ORDER_WITH_TAPS if len(b) > len(a) or _spacing(a) > 1 else math.inf
    return len(a) > 1 and max(len(b), len(a)) - 1 <= most


def _spacing(a: HostArray) -> int:
    """An echo's feedback has only multiples of some delay."""
    return int(np.gcd.reduce(np.flatnonzero(a))) or 1


def _filter_by_fraction(
    b: HostArray, a: HostArray, x: Array, state: State | None
) -> tuple[Array, Any]:
    if _has_few_taps(b, a) or not x.size:
        return _scan(_to_sections("lfilter", to_one_length(b, a)[None]) if x.size else (), x, state)
    # A state is what the past adds to the coming sums of the numerator's terms.
    length, order = x.shape[-1], max(len(b), len(a)) - 1
    sums = _convolve_rows(widened(x), b, order)
    if state is not None:
        sums = sums + lengthen(asarray(state, sums.dtype), length)
    y = _feed_back(a, sums[..., :length]) if len(a) > 1 else sums[..., :length].copy()
    if state is None:
        return rounded(y, x.dtype), None
    last = sums[..., length:]
    if len(a) > 1:
        recent = y[..., -order:]
        last = last - _convolve_rows(recent, a, order)[..., recent.shape[-1] :]
    return rounded(y, x.dtype), asarray(last, _state_dtype(x, state))


def _convolve_rows(x: Array, taps: HostArray, extra: int) -> Array:
    """Each row grows by `extra`, which also keeps it from reaching the next."""
    rows = lengthen(x, extra)
    return convolve(rows.ravel(), asarray(taps, x.dtype))[: rows.size].reshape(rows.shape)


def _feed_back(a: HostArray, x: Array) -> Array:
    """Divide by a denominator. Samples that its spacing keeps apart are separate signals."""
    spacing, length = _spacing(a), x.shape[-1]
    sections = _to_sections("lfilter", to_one_length(np.ones(1), a[::spacing])[None])
    padded = lengthen(x, -length % spacing)
    phases = padded.reshape(-1, padded.shape[-1] // spacing, spacing).mT
    return Scan(sections, phases).outputs().mT.reshape(padded.shape)[..., :length]


def _both_ways(
    operation: str,
    once: Callable[[Array], Array],
    x: Array,
    axis: int,
    padtype: str | None,
    padlen: int,
) -> Array:
    check_choice(operation, "padtype", padtype, ("odd", "even", "constant", None))
    edge, length = 0 if padtype is None else operator.index(padlen), x.shape[axis]
    if not 0 <= edge < length:
        raise ValueError(f"{operation}: the signal's {length} samples must exceed padlen, {edge}")
    if not x.size:
        return x.copy()
    lines = extend(_moved(widened(x), axis, -1), edge, padtype or "even")
    y = flip(once(flip(once(lines), -1)), -1)[..., edge : edge + length]
    return rounded(_moved(y, -1, axis), x.dtype)
