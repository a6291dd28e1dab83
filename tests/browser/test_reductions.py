"""Reductions, scans and statistics against NumPy."""

import numpy as np
import pytest
from support import assert_identical, assert_matches, sample
from table import ALL, FLOAT, REAL, Row, check, each_row

import pykernels as pk

ORDERED = (*REAL, np.bool_)
INEXACT = (np.float32, np.complex64)
BLOCK = [(3, 5, 6)]
NOT_EMPTY = [(), (3, 5, 6)]
MASK = np.array([True, False, True, True, False, True])


def whole(name, **options):
    return Row(name, **{"shapes": [(), (0, 3), (3, 5, 6)], "atol": 1e-5} | options)


def widening(name, **options):
    def reference(x):  # Pyodide's NumPy would stop at 32 bits
        wide = {"b": np.int64, "i": np.int64, "u": np.uint64}.get(x.dtype.kind)
        return getattr(np, name)(x, dtype=wide)

    return whole(name, dtypes=ALL, reference=reference, **options)


def along(name, axis, dtypes=FLOAT, **keywords):
    def call(xp, x):
        if xp is np and name.endswith("std"):  # in float32, NumPy's squares overflow
            x = x.astype(np.float64)
        return getattr(xp, name)(x, axis=axis, **keywords)

    title = "-".join([name, str(axis), *keywords])
    return Row(title, call, shapes=BLOCK, dtypes=dtypes, atol=1e-5)


ROWS = [
    widening("sum"),
    widening("prod", shapes=[(), (0, 3), (7,)]),
    whole("max", dtypes=ORDERED, shapes=NOT_EMPTY),
    whole("min", dtypes=ORDERED, shapes=NOT_EMPTY),
    whole("argmax", dtypes=ORDERED, shapes=BLOCK),
    whole("argmin", dtypes=ORDERED, shapes=BLOCK),
    whole("ptp", shapes=BLOCK),
    whole("any", dtypes=(np.bool_, np.float32)),
    whole("all", dtypes=(np.bool_, np.float32)),
    whole("count_nonzero", dtypes=ALL, shapes=BLOCK),
    whole("mean", dtypes=ALL),
    whole("var", dtypes=ALL, shapes=BLOCK),
    whole("std", dtypes=FLOAT),
    whole("average", dtypes=FLOAT, shapes=NOT_EMPTY),
    widening("cumsum", shapes=[(), (0, 3), (7,)]),
    widening("cumprod", shapes=[(7,)]),
    along("amax", 0, initial=1.5, where=MASK),
    along("amin", (0, -1), keepdims=True),
    along("sum", -1, initial=2, where=MASK),
    along("sum", 1, (np.uint8,), dtype=np.uint8),
    along("prod", 1, keepdims=True),
    along("argmax", -2, keepdims=True),
    along("any", 2, (np.bool_,), where=MASK),
    along("all", 0, (np.bool_,), keepdims=True),
    along("mean", -1, where=MASK),
    along("var", (0, 2), ddof=1, keepdims=True),
    along("var", 2, (np.float32, np.int32), where=MASK),
    along("std", -1, correction=1),
    along("average", (2, 0), weights=np.arange(18.0, dtype="f4").reshape(6, 3), returned=True),
    along("average", 1, (np.int32,), returned=True, keepdims=True),
    along("cumsum", 0, (np.uint8,), dtype=np.float32),
    along("cumulative_sum", 1, include_initial=True),
    along("cumulative_prod", -1, include_initial=True),
    along("nansum", 0, INEXACT),
    along("nanprod", 0),
    along("nanmean", 0, (np.float32, np.uint8)),
    along("nanvar", 0, ddof=2),
    along("nanstd", 1),
    along("nanmax", 0),
    along("nanmin", 0),
    along("nanargmax", -1),
    along("nanargmin", -1),
    along("nancumsum", 1),
    along("nancumprod", 0),
]


@pytest.mark.slow
@each_row(ROWS)
def test_matches_numpy(row):
    check(row)


def test_slices_of_nothing_but_nan():
    x = np.float32([[np.nan, np.nan], [np.nan, 2]])
    for name in ("nanmax", "nanmin", "nanmean"):
        assert_identical(getattr(pk, name)(x, 1), [np.nan, 2])
    assert pk.nanargmax(x[1]).item() == 1
    with pytest.raises(ValueError, match="All-NaN"):
        pk.nanargmax(x, 1).numpy()


def test_means_and_variances_of_large_integers_keep_their_digits():
    x = np.int32([2**31 - 1, 2**31 - 2, 2**31 - 6])
    assert_matches(pk.mean(x), x.mean(), rtol=1e-7)
    assert_matches(pk.var(x), x.var())
    assert_matches(pk.mean(np.int32([2**31 - 1, 3 - 2**31, -5])), -1.0)


def test_variance_does_not_cancel():
    x = sample((3, 1001)) + np.float32(10_000)
    assert_matches(pk.var(x, 1), x.var(1, np.float64))
    assert_matches(pk.var(x), x.var(dtype=np.float64))


@pytest.mark.slow
def test_sixteen_million_elements_sum_accurately():
    for x in (np.full(2**24, 0.1, np.float32), np.random.default_rng(0).random(2**24, np.float32)):
        on_gpu, exact = pk.asarray(x), x.sum(dtype=np.float64)
        assert_matches(pk.sum(on_gpu), exact)
        assert_matches(pk.cumsum(on_gpu)[-1], exact)
        columns = x.reshape(-1, 4).sum(0, np.float64)
        assert_matches(pk.sum(on_gpu.reshape(-1, 4), 0), columns)


def test_empty_slices_warn_as_in_numpy():
    with pytest.warns(RuntimeWarning, match="Mean of empty slice"):
        assert_identical(pk.mean(np.zeros((0, 2)), 0), [np.nan, np.nan])
    with pytest.warns(RuntimeWarning, match="Degrees of freedom"):
        assert_identical(pk.var([1.0], ddof=1), np.nan)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.sum(x, 2), np.exceptions.AxisError, "sum: axis 2 is out of bounds"),
        (lambda x: pk.sum(x, (0, -2)), ValueError, "repeated axis"),
        (lambda x: pk.sum(x, 1.0), TypeError, "integer"),
        (lambda x: pk.sum(x, where=x), TypeError, "where must hold booleans"),
        (lambda x: pk.sum(x[0], where=x > 0), ValueError, r"must broadcast to the shape \(3,\)"),
        (lambda x: pk.sum(x, initial=[1, 2]), ValueError, "one number"),
        (lambda x: pk.max(x[:0], 0), ValueError, "max needs at least one element"),
        (lambda x: pk.argmin(x[:0]), ValueError, "argmin needs at least one element"),
        (lambda x: pk.max(x, where=x > 0), ValueError, "needs initial="),
        (lambda x: pk.max(x * 1j), TypeError, "no order"),
        (lambda x: pk.argmax(x, (0, 1)), TypeError, "integer"),
        (lambda x: pk.mean(x, dtype=int), TypeError, "a float or complex"),
        (lambda x: pk.var(x, ddof=1, correction=1), ValueError, "both"),
        (lambda x: pk.average(x, weights=[1, 2]), TypeError, "need an axis"),
        (lambda x: pk.average(x, 1, [1, 2]), ValueError, r"must have shape \(3,\)"),
        (lambda x: pk.cumulative_sum(x), ValueError, "needs an axis"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.ones((2, 3)))


def test_the_kernels_for_positions_pass_over_nan():
    x = pk.asarray([[np.nan, 3, -1, np.nan], [np.nan] * 4])
    assert pk.run_kernel("ArgMax", {"x": x}, {"axis": 1}).tolist() == [1, 0]
    assert pk.run_kernel("ArgMin", {"x": x}, {"axis": 1}).tolist() == [2, 0]


@pytest.mark.parametrize("shape", [(), (0, 3)])
def test_the_gradient_of_a_product_of_one_element_or_none(shape):
    gradient = pk.grad(pk.prod)(pk.full(shape, 3.0))
    np.testing.assert_array_equal(gradient.numpy(), np.ones(shape, np.float32), strict=True)
