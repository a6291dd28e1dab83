"""Sets, quantiles, histograms and interpolation."""

import numpy as np
import pytest
from support import SPECIAL_FLOATS, assert_identical, assert_matches, sample
from table import FLOAT, Row, check, each_row

import pykernels as pk

SMALL = (np.float32, np.uint8)
EDGES = [-3, -0.1, 0, 0.5, 1, 200.5]


def row(name, call=None, shapes=((0,), (37,)), dtypes=SMALL, **options):
    return Row(name, call, shapes=shapes, dtypes=dtypes, **options)


def everything_unique(xp, x, **options):
    return xp.unique(x, True, True, True, **options)


ROWS = [
    row("unique", None, [(), (0, 3), (5, 9)], (np.float32, np.int32, np.bool_)),
    row("unique in full", everything_unique, [(0,), (5, 9)], (*SMALL, np.complex64)),
    row("unique rows", lambda xp, x: everything_unique(xp, x & 1, axis=0), [(40, 5)], [np.int32]),
    row("unique columns", lambda xp, x: everything_unique(xp, x, axis=1), [(2, 9)], [np.bool_]),
    row("unique_all", reference=lambda x: everything_unique(np, x, equal_nan=False)),
    row("unique_counts", reference=lambda x: np.unique(x, return_counts=True, equal_nan=False)),
    row("unique_inverse", reference=lambda x: np.unique(x, return_inverse=True), special=False),
    row("unique_values", reference=lambda x: np.unique(x, equal_nan=False)),
    *(row(name, arity=2) for name in ("isin", "union1d", "intersect1d", "setdiff1d")),
    row("lexsort", lambda xp, a, b: xp.lexsort([a, b > 0]), [(3, 20)], FLOAT, arity=2),
    row("median", None, [(), (6,), (3, 7)]),
    row("median of axes", lambda xp, x: xp.median(x, (0, 2), keepdims=True), [(3, 4, 2)], FLOAT),
    row("nanmedian", lambda xp, x: xp.nanmedian(x, 1), [(30, 2), (2, 0)], FLOAT),
    row("quantile", lambda xp, x: xp.quantile(x, [[0, 0.3, 1]], 0), [(9, 4)], special=False),
    row("percentile", lambda xp, x: xp.percentile(x, 35), [(37,)], FLOAT),
    row("nanquantile", lambda xp, x: xp.nanquantile(x, 0.4, 1, method="lower"), [(9, 4)], FLOAT),
    row("nanpercentile", lambda xp, x: xp.nanpercentile(x, [40, 60]), [(99,)], FLOAT),
    row("bincount", lambda xp, x: xp.bincount(x, minlength=3), [(0,), (3000,)], [np.uint8]),
    row("bincount of many", lambda xp, x: xp.bincount(x % 301), [(9,), (5000,)], [np.int32]),
    row("bincount weighted", lambda xp, x: xp.bincount(x & 7, x / 4), [(300,)], [np.uint8]),
    row("histogram", None, [(0,), (1,), (20, 30)], (*SMALL, np.int32), special=False),
    row("histogram in a range", lambda xp, x: xp.histogram(x, 7, (-1, 2.5))),
    row("histogram by edges", lambda xp, x: xp.histogram(x, EDGES)),
    row(
        "density",
        lambda xp, x: xp.histogram(x, 4, None, True, x * x),
        [(50,)],
        FLOAT,
        special=False,
    ),
    row("histogram2d", lambda xp, x: xp.histogram2d(*x, (3, 4)), [(2, 90)], FLOAT, special=False),
    row("digitize", lambda xp, x: xp.digitize(x, EDGES)),
    row("digitize falling", lambda xp, x: xp.digitize(x, xp.asarray(EDGES[::-1]), right=True)),
    row("interp", lambda xp, x: xp.interp(x, EDGES, [1, 5, -2, 0, 3, 4], right=-1)),
]


@pytest.mark.slow
@each_row(ROWS)
def test_matches_numpy(row):
    check(row)


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "midpoint", "nearest"])
def test_quantiles_that_fall_on_an_element_or_halfway(method):
    q = np.arange(201) / 200
    for count in (1, 11, 101):
        data = np.arange(count, dtype=np.float32)
        expected = np.quantile(data, q, method=method)
        assert_matches(pk.quantile(data, q.tolist(), method=method), expected)


@pytest.mark.slow
@pytest.mark.parametrize("bins", [3, 10, 49])
def test_data_on_the_edges_of_bins(bins):
    for data in (np.arange(-49, 99, dtype=np.int32), np.arange(101, dtype=np.float32) / 10):
        assert_identical(pk.histogram(pk.asarray(data), bins)[0], np.histogram(data, bins)[0])


def test_interp_at_half_pixels_and_between_infinities():
    centres = (pk.arange(6) + 0.5) / 2 - 0.5
    assert pk.interp(centres, [0, 1, 2], [0, 4, 12]).tolist() == [0, 1, 3, 6, 10, 12]
    points = np.float32([np.inf, np.inf, 1, -np.inf])
    expected = np.interp(SPECIAL_FLOATS, [-3, 0, 1, 4], points)
    assert_matches(pk.interp(SPECIAL_FLOATS, [-3, 0, 1, 4], points), expected)


@pytest.mark.slow
def test_fixed_shapes_read_nothing_back():
    def summarise(xp, x):
        return xp.median(x), xp.nanquantile(x, 0.25), *xp.histogram(x), xp.isin(x, x[:3])

    traced = pk.jit(lambda x: summarise(pk, x))
    for seed in (0, 1):
        data = sample(50, seed=seed)
        for actual, expected in zip(traced(pk.asarray(data)), summarise(np, data), strict=True):
            assert_matches(actual, expected)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.bincount(x - 1), ValueError, "holds -1"),
        (lambda x: pk.bincount(x / 2), TypeError, "counts integers"),
        (lambda x: pk.bincount(x, x[1:]), ValueError, "the weights have shape"),
        (lambda x: pk.bincount(x + 2**30), pk.OutOfMemoryError, "the limit is"),
        (lambda x: pk.histogram(x, 0), ValueError, "must be positive"),
        (lambda x: pk.histogram(x, "best"), ValueError, "one of"),
        (lambda x: pk.histogram(x, [2, 1]), ValueError, "must rise"),
        (lambda x: pk.histogram(x, 2, (0, np.inf)), ValueError, "must be finite"),
        (lambda x: pk.digitize(x, [0, 2, 1]), ValueError, "monotonically"),
        (lambda x: pk.quantile(x, 1.5), ValueError, "from 0 to 1"),
        (lambda x: pk.quantile(x, 0.5, method="hazen"), ValueError, "the method is"),
        (lambda x: pk.median(x * 1j), TypeError, "real numbers"),
        (lambda x: pk.interp(x, x, x[1:]), ValueError, "of one length"),
        (lambda x: pk.lexsort([x, x[1:]]), ValueError, "of one shape"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.arange(4))


def test_large_integers_keep_their_digits():
    times = np.int32([1_700_000_000, 1_700_000_010])
    assert pk.interp(times[:1] + 5, times, [0, 1]).tolist() == [0.5]
    assert pk.intersect1d(np.uint32([2**32 - 1, 7]), np.int32([-1, 7])).tolist() == [7]
