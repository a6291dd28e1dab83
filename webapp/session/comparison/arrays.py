"""NumPy's arrays, with the dtypes that pykernels would give their results."""

import math

import numpy as np

import pykernels as pk
from pykernels.defaults import default_for, requested

from . import limits

_DOUBLES = (np.float64, np.complex128)
_SUMS = (np.add, np.multiply)
_EXACT = {np.maximum, np.minimum, np.fmax, np.fmin, np.absolute, np.negative, np.positive}


class TimedArray(np.ndarray):
    """It adds as little as it can to NumPy's time."""

    def numpy(self):
        return np.array(self)

    def astype(self, dtype, *args, **kwargs):
        return super().astype(our_dtype(dtype), *args, **kwargs)

    def __array_wrap__(self, result, context=None, return_scalar=False):
        if return_scalar:
            return result[()]
        return (narrowed(result, context[1]) if context else result).view(TimedArray)


class WatchedArray(TimedArray):
    """Its operations go through the `referee` of its subclass."""

    __array_wrap__ = np.ndarray.__array_wrap__

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        if any(isinstance(each, pk.Array) for each in inputs):
            return NotImplemented
        return self.referee.apply(ufunc, method, inputs, options)

    def dot(self, other):
        limits.check_work("dot", (self, other))
        return self.referee.adopt(np.dot(plain(self), plain(other)), is_rounded=True)


class Referee:
    """Keeps a run within its limits and, given a `jitter`, disturbs what it rounds."""

    def __init__(self, check_time, jitter=None):
        self.jitter = jitter
        self.Array = type("Array", (WatchedArray,), {"referee": self})
        self._check_time = check_time
        self._memory = limits.Memory()

    def adopt(self, result, *, is_rounded=False):
        self._check_time()
        if not isinstance(result, np.ndarray | np.generic):
            return result
        if is_rounded and self.jitter and result.dtype.kind in "fc":
            result = self.jitter(result, result.dtype).astype(result.dtype, copy=False)
        if isinstance(result, np.generic):
            return result
        self._memory.add(result)
        return result.view(self.Array)

    def apply(self, ufunc, method, inputs, options):
        inputs = [float(x) if type(x) is np.float64 else plain(x) for x in inputs]
        given = options.get("out")
        options = {name: plain(value) for name, value in options.items()}
        _check_limits(ufunc, method, inputs)
        dtype = options.get("dtype")
        if ufunc in _SUMS and method in ("reduce", "accumulate") and not dtype:
            options["dtype"], dtype = self._summing_dtypes(np.asarray(inputs[0]).dtype)
        results = getattr(ufunc, method)(*inputs, **options)
        if method == "at" or ufunc.nout > 1:
            return given or (results and tuple(map(self.adopt, results)))
        if given:
            if self.jitter and ufunc not in _EXACT:
                results[...] = self.adopt(results, is_rounded=True)
            return given[0]
        if dtype:
            results = results.astype(dtype, copy=False)
        elif getattr(results, "dtype", None) == np.float16 and not _has(inputs, np.float16):
            results = getattr(ufunc, method)(*inputs, **options | {"dtype": default_for("f")})
        elif isinstance(results, np.ndarray):
            results = narrowed(results, inputs)
        return self.adopt(results, is_rounded=ufunc not in _EXACT)

    def _summing_dtypes(self, dtype):
        """To add in, and to give. NumPy may be the less exact, which a rerun must show."""
        if dtype.kind in "biu":
            return (np.uint64 if dtype.kind == "u" else np.int64,) * 2
        return np.promote_types(dtype, np.float64) if self.jitter else dtype, dtype


def plain(value):
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    return value.view(np.ndarray) if isinstance(value, TimedArray) else value


def our_dtype(value):
    """Python's number types mean other dtypes to Pyodide's NumPy."""
    return requested(value) if value is int or value is float or value is complex else value


def narrowed(result, operands):
    """Nothing becomes float64 unasked."""
    if result.dtype.type in _DOUBLES and not _has(operands, *_DOUBLES):
        return result.astype(default_for(result.dtype.kind), copy=False)
    return result


def _has(operands, *types):
    return any(isinstance(x, np.ndarray) and x.dtype.type in types for x in operands)


def _check_limits(ufunc, method, inputs):
    if ufunc.signature or method == "outer":
        limits.check_work(ufunc.__name__ if ufunc.signature else method, inputs)
    elif method == "__call__":
        limits.check_size(math.prod(np.broadcast_shapes(*map(np.shape, inputs))))
