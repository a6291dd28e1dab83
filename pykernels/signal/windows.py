"""Windows. Like a filter's coefficients, they are worked out on the host in doubles."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..defaults import default_float
from ..dtypes import HostArray
from ..ops.array import Array
from ..ops.conversion import asarray
from ..primitives.core import check_size

Window: TypeAlias = str | float | tuple[Any, ...]


def _cosines(t: HostArray, size: int, weights: Any) -> Any:
    return sum(weight * np.cos(np.pi * k * t) for k, weight in enumerate(weights))


def _tukey(t: HostArray, size: int, alpha: float = 0.5) -> Any:
    rise = np.minimum((1 - t) / min(alpha, 1), 1) if alpha > 0 else np.ones_like(t)
    return np.sin(np.pi / 2 * rise) ** 2


def _parzen(t: HostArray, size: int) -> Any:
    t = t * (size - 1) / size
    return np.where(t <= 0.5, 1 - 6 * t**2 * (1 - t), 2 * (1 - t) ** 3)


def _of(*weights: float) -> Callable[..., Any]:
    return functools.partial(_cosines, weights=weights)


# Of the distance from the middle, which is 1 at the ends, the size, and the window's parameters.
_SHAPES: dict[str, Callable[..., Any]] = {
    "boxcar box ones rect rectangular": _of(1),
    "hann han": _of(0.5, 0.5),
    "hamming hamm ham": _of(0.54, 0.46),
    "blackman black blk": _of(0.42, 0.5, 0.08),
    "blackmanharris blackharr bkh": _of(0.35875, 0.48829, 0.14128, 0.01168),
    "nuttall nutl nut": _of(0.3635819, 0.4891775, 0.1365995, 0.0106411),
    "flattop flat flt": _of(0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368),
    "general_cosine": _cosines,
    "general_hamming": lambda t, size, alpha: _cosines(t, size, (alpha, 1 - alpha)),
    "bartlett bart brt": lambda t, size: 1 - t,
    "triang triangle tri": lambda t, size: 1 - t * (size - 1) / (size + size % 2),
    "barthann brthan bth": lambda t, size: 0.62 - 0.24 * t + 0.38 * np.cos(np.pi * t),
    "bohman bman bmn": lambda t, size: (1 - t) * np.cos(np.pi * t) + np.sin(np.pi * t) / np.pi,
    "cosine halfcosine": lambda t, size: np.cos(np.pi / 2 * t * (size - 1) / size),
    "lanczos sinc": lambda t, size: np.sinc(t),
    "parzen parz par": _parzen,
    "tukey tuk": _tukey,
    "kaiser ksr": lambda t, size, beta: np.i0(beta * np.sqrt(1 - t**2)) / np.i0(beta),
    "gaussian gauss gss": lambda t, size, std: np.exp(-((t * (size - 1) / std) ** 2) / 8),
    "general_gaussian ggs": lambda t, size, p, sig: np.exp(
        -0.5 * (t * (size - 1) / (2 * abs(sig))) ** (2 * p)
    ),
}
_BY_NAME = {name: shape for names, shape in _SHAPES.items() for name in names.split()}


def get_window(window: Window, Nx: int, fftbins: bool = True) -> Array:
    """A window of Nx points: periodic for spectra, or without `fftbins` symmetric for filters.

    `window` is a name, a tuple of a name and its parameters, or a Kaiser window's beta. The names
    are barthann, bartlett, blackman, blackmanharris, bohman, boxcar, cosine, flattop, gaussian,
    general_cosine, general_gaussian, general_hamming, hamming, hann, kaiser, lanczos, nuttall,
    parzen, triang and tukey. An ending of "_periodic" or "_symmetric" overrules `fftbins`.
    """
    return asarray(window_on_host(window, Nx, fftbins), default_float())


def window_on_host(window: Window, count: int, is_periodic: bool = True) -> HostArray:
    if not isinstance(window, str | tuple):
        window = ("kaiser", float(window))
    name, *parameters = (window,) if isinstance(window, str) else window
    stem, _, ending = str(name).rpartition("_")
    if ending in ("periodic", "symmetric"):
        name, is_periodic = stem, ending == "periodic"
    if name not in _BY_NAME:
        known = ", ".join(sorted(names.split()[0] for names in _SHAPES))
        raise ValueError(f"the window {name!r} is not supported; use one of {known}")
    if (count := operator.index(count)) < 1:
        raise ValueError(f"a window needs at least 1 point, not {count}")
    check_size((count,))
    size = max(count + bool(is_periodic), 2)
    distances = np.abs(2 * np.arange(count) - (size - 1)) / (size - 1)
    try:
        values: HostArray = _BY_NAME[name](distances, size, *parameters)
    except TypeError:
        raise ValueError(
            f"the window {name!r} cannot take the parameters {parameters}; they follow its name "
            "in a tuple, as in ('kaiser', 8.0)"
        ) from None
    return values if count > 1 else np.ones(1)
