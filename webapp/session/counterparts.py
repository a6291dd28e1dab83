"""NumPy, dressed as pykernels, so that a script can run on it unchanged."""

import contextlib
import functools
import types

import numpy as np

import pykernels as pk
from pykernels.defaults import default_for

MAX_SIMULATED_ELEMENTS = 2**14

# These compute nothing, so they serve both runs.
_SHARED = ("slider", "toggle", "menu", "display", "flags", "init", "device_info", "stats")
_INSIDE_KERNELS = ("index", "output_shape", "sample", "rand", "randn", "vec2", "vec3", "vec4")
_DOUBLES = ("float64", "complex128")
_PYTHONS = (int, float, complex)
_READERS = ("load", "loadtxt", "genfromtxt", "fromfile", "frombuffer")  # they keep NumPy's dtypes


class NoCounterpartError(BaseException):
    """The script uses something that NumPy lacks. A script's `except Exception` lets it pass."""


class Overlay(types.ModuleType):
    """A module with some of its names replaced."""

    def __init__(self, module, **replacements):
        super().__init__("pykernels")
        vars(self).update(replacements, _module=module)

    def __getattr__(self, name):
        return getattr(self._module, name)


class _Namespace:
    def __init__(self, path, source, **own):
        vars(self).update(own, _path=path, _source=source)

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        if not hasattr(self._source, name):
            raise NoCounterpartError(f"NumPy has nothing like {self._path}.{name}.")
        value = getattr(self._source, name)
        is_function = callable(value) and not isinstance(value, type)
        return _with_our_defaults(value) if is_function and name not in _READERS else value


def numpy_as_pykernels():
    activations = {
        "relu": lambda x: np.maximum(x, 0),
        "relu6": lambda x: np.clip(x, 0, 6),
        "elu": lambda x: np.where(x > 0, x, np.expm1(x)),
        "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
        "local_response_norm": _local_response_norm,
    }
    return _Namespace(
        "pk",
        np,
        **{name: getattr(pk, name) for name in (*_SHARED, *_INSIDE_KERNELS)},
        Array=np.ndarray,
        eval=lambda *arrays: None,
        jit=lambda function: function,
        kernel=_simulated,
        fft=_Namespace("pk.fft", np.fft),
        linalg=_Namespace("pk.linalg", np.linalg),
        nn=_Namespace("pk.nn", None, **activations),
        random=_ReadBack(pk.random),
    )


def _with_our_defaults(function):
    """Where no argument settles it, Pyodide's NumPy picks float64 and int32, and `pk` does not."""

    def call(*args, **kwargs):
        result = function(*args, **kwargs)
        if not isinstance(result, np.ndarray):
            return result
        given = set(_dtypes_in([*args, *kwargs.values()]))
        if result.dtype.name in _DOUBLES and given.isdisjoint(_DOUBLES):
            return result.astype(default_for(result.dtype.kind), copy=False)
        return (
            result.astype(np.int64) if result.dtype == np.int32 and "int32" not in given else result
        )

    return call


def _dtypes_in(values):
    for value in values:
        if isinstance(value, list | tuple):
            yield from _dtypes_in(value)
        elif isinstance(value, np.ndarray | np.integer):
            yield value.dtype.name
        elif isinstance(value, str | type | np.dtype) and not any(value is t for t in _PYTHONS):
            with contextlib.suppress(TypeError, ValueError, SyntaxError):  # a mode, or subscripts
                yield np.dtype(value).name


class _ReadBack:
    """Random numbers come from the GPU in both runs, so that both start from the same data."""

    def __init__(self, source):
        self._source = source

    def __getattr__(self, name):
        def call(*args, **kwargs):
            result = getattr(self._source, name)(*args, **kwargs)
            return np.asarray(result) if isinstance(result, pk.Array) else _ReadBack(result)

        return call


def _simulated(function=None, **options):
    """NumPy has no kernels, but a small one can run as plain Python."""
    if function is None:
        return functools.partial(_simulated, **options)
    kernel = pk.kernel(function, **options)

    def call(*args, **kwargs):
        lazy = kernel(*args, **kwargs)
        if (size := (lazy[0] if isinstance(lazy, tuple) else lazy).size) > MAX_SIMULATED_ELEMENTS:
            raise NoCounterpartError(
                f"{function.__name__} would have to run as plain Python, which is too slow for "
                f"{size:,} elements. Make its result smaller, {MAX_SIMULATED_ELEMENTS:,} at most."
            )
        return kernel.simulate(*args, **kwargs)

    return call


def _local_response_norm(x, depth_radius=5, bias=1.0, alpha=1.0, beta=0.5):
    squares = np.pad(x * x, [(0, 0)] * (x.ndim - 1) + [(depth_radius, depth_radius)])
    sums = sum(squares[..., k : k + x.shape[-1]] for k in range(2 * depth_radius + 1))
    return x / (bias + alpha * sums) ** beta
