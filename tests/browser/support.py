"""Data and comparisons that the browser tests share."""

import contextlib
import dataclasses
import gc
import types

import numpy as np

import pykernels as pk

SPECIAL_FLOATS = np.float32([np.nan, np.inf, -np.inf, 0, -0.0, 1, -1, 0.5, -2.5, 3, -4, 1e-9, 1e30])
# What we give where Pyodide's NumPy gives its default. pure/test_dtypes.py tests which it must be.
OUR_DEFAULTS = {
    "float64": "float32",
    "complex128": "complex64",
    "int32": "int64",
    "uint32": "uint64",
}


def sample(shape, dtype=np.float32, seed=0):
    """Seeded data. Integers span their whole range, so that float rounding would show."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, True)
    values = np.asarray(random.normal(0, 2, shape))
    if dtype.kind == "c":
        values = values + 1j * random.normal(0, 2, shape)
    return np.asarray(values > 0 if dtype.kind == "b" else values, dtype)


def assert_matches(actual, expected, rtol=1e-5, atol=1e-6):
    """An Array with NumPy's shape and dtype, and equal values: exactly, for integers."""
    assert isinstance(actual, pk.Array)
    expected = np.asarray(expected)
    if OUR_DEFAULTS.get(expected.dtype.name) == actual.dtype.name:
        with np.errstate(over="ignore"):
            expected = expected.astype(actual.dtype)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "fc" and (rtol or atol):
        np.testing.assert_allclose(actual.numpy(), expected, rtol, atol, strict=True)
    else:
        np.testing.assert_array_equal(actual.numpy(), expected, strict=True)


def assert_identical(actual, expected):
    assert_matches(actual, expected, rtol=0, atol=0)


@contextlib.contextmanager
def counting():
    """Yields an object that, after the block, holds the change in each of `pk.stats()`."""
    change, before = types.SimpleNamespace(), dataclasses.asdict(pk.stats())
    yield change
    for name, value in dataclasses.asdict(pk.stats()).items():
        setattr(change, name, value - before[name])


def textures_in_use():
    stats = pk.stats()
    return stats.textures - stats.idle_textures


def baseline_textures():
    """Garbage from earlier tests would be counted now, and freed during this one."""
    gc.collect()
    return textures_in_use()


def reference_lrn(x, radius, bias, alpha, beta):
    x = x.astype(np.float64)
    sums = np.zeros_like(x)
    for channel in range(x.shape[-1]):
        window = x[..., max(channel - radius, 0) : channel + radius + 1]
        sums[..., channel] = (window**2).sum(-1)
    with np.errstate(all="ignore"):
        return x / (bias + alpha * sums) ** beta
