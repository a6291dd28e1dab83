"""Sorting, searching, counting and scatters, with values that 32 bits cannot hold."""

import bisect
import itertools

import numpy as np
import pytest
from support import counting, sample

import pykernels as pk

T = 1_700_000_000
WIDE = [np.float64, np.int64, np.uint64]
NARROW = [np.float16, np.int8, np.int16, np.uint16]
slow = pytest.mark.slow


def assert_same(actual, expected, dtype=None):
    """Unlike `assert_matches`, it takes no float32 for a float64."""
    np.testing.assert_array_equal(actual.numpy(), np.asarray(expected, dtype), strict=True)


def close_values(dtype, count):
    """The dtype's extremes, and values that tie or differ in only one of their words."""
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        return np.arange(count) % 3 + 1j * (1 + np.arange(count) % 7 / 2**40)
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        sizes = [0, limits.smallest_subnormal, 1, 1 + limits.eps, 2, limits.max, np.inf, np.nan]
        pool = np.array([sign * size for size in sizes for sign in (1, -1)], dtype)
    else:
        limits, half = np.iinfo(dtype), 1 << 4 * dtype.itemsize
        ends = (limits.min, limits.min + half, half - 1, limits.max - half, limits.max - 1)
        pool = np.array([end + step for end in ends for step in (0, 1)], dtype)
    return np.random.default_rng(count).choice(pool, count)


def each(dtypes, quick=()):
    cases = [pytest.param(dtype, marks=() if dtype in quick else slow) for dtype in dtypes]
    return pytest.mark.parametrize("dtype", cases)


@each([*WIDE, *NARROW], quick=[np.float64])
def test_sorting(dtype):
    x = close_values(dtype, 150).reshape(2, 75)
    assert_same(pk.sort(x), np.sort(x))
    assert_same(pk.argsort(x), np.argsort(x, stable=True), "i8")
    order = np.argsort(-x if x.dtype.kind == "f" else ~x, stable=True)[:, :40]
    assert_same(pk.top_k(x, 40)[1], order, "i8")


@each([*WIDE, np.float16, np.int8, np.complex128])
def test_sets(dtype):
    x = close_values(dtype, 40)
    found = zip(pk.unique(x, True, True, True), np.unique(x, True, True, True), strict=True)
    for (actual, expected), held in zip(found, (dtype, "i8", "i8", "i8"), strict=True):
        assert_same(actual, expected, held)
    assert_same(pk.isin(x, x[:3]), np.isin(x, x[:3]))


def test_small_integers_and_python_floats_compile_nothing_new():
    small = np.int32([T + 20, T, T + 10])
    pk.eval(pk.argsort(small), pk.searchsorted(pk.asarray(small), small))
    with counting() as change:
        assert_same(pk.argsort(small.astype("i8")), [1, 2, 0], "i8")
        times = pk.asarray([T, T + 10, T + 20])
        assert_same(pk.searchsorted(times, [T + 15.0, T - 0.5, T + 0.5]), [2, 0, 1], "i8")
    assert change.compilations == 0


def test_python_floats_keep_their_digits():
    times = pk.asarray(np.int32([T, T + 10, T + 20]))
    assert pk.searchsorted(times, T + 15.0).item() == 2
    assert pk.searchsorted(times, [1e50, np.nan, -1e50]).tolist() == [3, 3, 0]
    assert pk.digitize(times, [-1e50, T + 0.5, T + 10.5, 1e50], right=True).tolist() == [1, 2, 3]
    assert pk.histogram(times, [T - 0.5, T + 10.5, T + 30.5])[0].tolist() == [2, 1]


@slow
def test_python_floats_in_sets_and_interpolation():
    times = pk.asarray([T, T + 10, T + 20])
    assert pk.jit(pk.searchsorted)(times, T + 15.0).item() == 2
    assert pk.isin(times, [T + 10.0, T + 20.5]).tolist() == [False, True, False]
    assert pk.isin(pk.asarray([0.1, 0.2]), [0.1]).tolist() == [True, False]  # as == does
    assert_same(pk.setdiff1d([0.1, 0.5], [0.1]), [0.5], "f4")
    assert_same(pk.interp([T + 2.5], times, [0, 1, 2]), [0.25], "f4")
    assert_same(pk.interp([2**62 + 1], [2**62, 2**62 + 4], [0, 1]), [0.25], "f4")
    assert_same(pk.interp(np.float64([0.5]), [0, 1], [0.1, 0.1]), [0.1])


@slow
@pytest.mark.parametrize("upload", [np.asarray, pk.asarray])
def test_searching_among_mixed_wide_dtypes_is_exact(upload):
    arrays = [
        np.float64([-np.inf, -(2.0**63), -0.5, 2**53, 2**63, 2**64, np.inf]),
        np.int64([-(2**63), -(2**63) + 1, -1, 2**53, 2**53 + 1, 2**63 - 1]),
        np.uint64([0, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1]),
    ]
    for a, v in itertools.permutations(arrays, 2):
        for side, search in (("left", bisect.bisect_left), ("right", bisect.bisect_right)):
            expected = [search(a.tolist(), value) for value in v.tolist()]
            assert pk.searchsorted(pk.asarray(a), upload(v), side).tolist() == expected
            assert pk.searchsorted(upload(a), pk.asarray(v), side).tolist() == expected


@slow
def test_quantiles():
    x, q = 1 + sample((2, 21), "f8") / 1e9, [0.1, 0.33, 0.999]
    assert_same(pk.quantile(x, q, 1), np.quantile(x, q, 1))
    assert_same(pk.median([[5e-324], [1e308]] * np.ones(1), 1), [5e-324, 1e308])
    times = np.int32([T + 1, T, T + 2, T + 7])
    assert_same(pk.median(times), T + 1.5)
    assert_same(pk.percentile(times, 90), np.percentile(times, 90))
    assert_same(pk.median(np.int32([[-T, T + 1]]), 1), [0.5], "f4")
    assert_same(pk.quantile(np.int64([2**62 + 1, 5]), 1), 2**62 + 1, "i8")
    assert_same(pk.median(np.float16([60000, 60000])), 60000, "f2")


@slow
@pytest.mark.parametrize(
    "data",
    [
        T + np.arange(101) / 10,
        2**60 + 999 * np.arange(99, dtype="i8"),
        np.arange(99, dtype="f2") / 9,
    ],
    ids=lambda data: data.dtype.name,
)
def test_histograms(data):
    (counts, edges), expected = pk.histogram(data), np.histogram(data)
    assert_same(counts, expected[0], "i8")
    assert_same(edges, expected[1], data.dtype if data.dtype.kind == "f" else "f4")


@each([np.float64, np.int64, np.int8, np.float16, np.complex128], quick=[np.int64])
def test_scatters(dtype):
    indices = np.arange(200) % 3
    large = 2**40 + 1 if np.dtype(dtype).itemsize > 4 else 3
    data, updates = np.zeros(4, dtype), (np.arange(200, dtype="i8") % 5 * large).astype(dtype)
    x = pk.asarray(data)
    pk.add_at(x, indices, updates)
    np.add.at(data, indices, updates)
    x[[3, 3]] = data[[3, 3]] = updates[1:3]
    assert_same(x, data)


@slow
def test_the_gradients_of_gathers_and_sorts_keep_their_digits():
    weights = 1 + np.arange(3) / 2**40
    x = pk.asarray(weights[::-1])
    assert_same(pk.grad(lambda x: (pk.sort(x) * weights).sum())(x), weights[::-1])
    expected = np.bincount([2, 0, 2], weights)
    assert_same(pk.grad(lambda x: (x[[2, 0, 2]] * weights).sum())(x), expected)
    assert_same(pk.bincount([2, 0, 2], weights), expected)
