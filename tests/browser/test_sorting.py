import itertools

import numpy as np
import pytest
from support import SPECIAL_FLOATS, assert_identical, counting, sample
from table import ALL, REAL, Row, check, each_row

import pykernels as pk

LINES = ((0, 3), (3, 0), (1,), (7,), (3, 5, 37))


def descending_order(x, axis=-1):
    """Stable, with NaN last."""
    return np.argsort(-x.astype(np.float64), axis, stable=True)


def best(x, k):
    order = descending_order(x)[..., :k]
    return np.take_along_axis(x, order, -1), order


ROWS = [
    Row("sort", shapes=LINES, dtypes=ALL),
    Row("argsort", lambda xp, x: xp.argsort(x, stable=True), shapes=((), *LINES), dtypes=ALL),
    Row("sort axis 0", lambda xp, x: xp.sort(x, 0), shapes=[(21, 2, 3)], dtypes=[np.float32]),
    Row("argsort flat", lambda xp, x: xp.argsort(x, None, "stable"), dtypes=[np.float32]),
    Row(
        "sort descending",
        lambda xp, x: xp.sort(x, descending=True),
        reference=lambda x: best(x, None)[0],
        shapes=[(2, 37)],
        dtypes=(*REAL, np.bool_),
    ),
    Row(
        "top_k",
        lambda xp, x: xp.top_k(x, 5),
        reference=lambda x: best(x, 5),
        shapes=[(0, 6), (5,), (3, 70)],
    ),
    Row("partition", lambda xp, x: xp.partition(x, [2, -1])[..., 2], shapes=[(3, 37)]),
    Row(
        "argpartition",
        lambda xp, x: xp.argpartition(x, 2)[..., 2],
        shapes=[(3, 37)],
        dtypes=[np.float32],
        special=False,
    ),
    *(
        Row(
            f"searchsorted {side}",
            lambda xp, a, v, side=side: xp.searchsorted(xp.sort(a), v, side),
            shapes=[[(0,), (3,)], [(3,), (0, 2)], [(1,), ()], [(37,), (5, 7)]],
            dtypes=ALL,
        )
        for side in ("left", "right")
    ),
]


@each_row(ROWS)
def test_matches_numpy(row):
    check(row)


@pytest.mark.parametrize("rows", [1, 3])
def test_every_length_and_k_with_many_ties(rows):
    random = np.random.default_rng(0)
    for count in (2, 3, 4, 15, 16, 17, 32, 33, 50, 127, 260, 1025):
        # The extremes share their keys with the padding.
        x = random.choice(np.uint32([0, 1, 2, 2**31, 2**32 - 1]), (rows, count))
        assert_identical(pk.sort(x), np.sort(x))
        assert_identical(pk.argsort(x), np.argsort(x, stable=True))
        for k in {0, 1, min(count, 10), count // 2, count}:
            assert_identical(pk.top_k(x, k)[1], best(x, k)[1])


@pytest.mark.usefixtures("each_flag_setting")
def test_long_rows():
    x = sample((2, 9001))
    assert_identical(pk.argsort(x), np.argsort(x, stable=True))


def test_a_stable_sort_keeps_the_order_of_zeros():
    x = np.float32([0.0, -0.0, np.nan, -1, 0.0, -np.nan, -0.0, 1e-42])
    assert pk.argsort(x).tolist() == [3, 0, 1, 4, 6, 7, 2, 5]
    assert pk.argsort(x, descending=True).tolist() == [7, 0, 1, 4, 6, 3, 2, 5]
    assert pk.sort(x, stable=True).numpy().tobytes() == np.sort(x, stable=True).tobytes()
    assert np.signbit(pk.sort(x).numpy()[:6]).sum() == 3


def test_complex_numbers_with_nan_in_either_part():
    parts = itertools.product([np.nan, 2, 1], [3, np.nan, -1])
    x = np.complex64([complex(*pair) for pair in parts])
    assert_identical(pk.argsort(x), np.argsort(x, stable=True))
    assert pk.top_k(x, 3)[0].tolist() == [2 + 3j, 2 - 1j, 1 + 3j]


def test_top_k_along_other_axes():
    x = sample((9, 2, 3))
    assert_identical(pk.top_k(x, 2, axis=0, mode="smallest")[0], np.sort(x, 0)[:2])
    assert_identical(pk.top_k(x, 3, axis=None)[1], best(x.ravel(), 3)[1])


def test_draws_grow_with_the_logarithm_of_the_length():
    x = pk.asarray(sample(4096))
    with counting() as change:
        pk.eval(pk.sort(x))
    assert change.draws == 9


def test_new_lengths_compile_nothing():
    pk.eval(pk.argsort(sample(100)), pk.searchsorted(sample(9), sample(9)))
    with counting() as change:
        for count in range(20, 200, 13):
            pk.eval(pk.argsort(sample(count)), pk.searchsorted(sample(count), sample(count)))
    assert change.compilations == 0


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted_compares_mixed_dtypes_exactly(side):
    arrays = [
        np.float32([*SPECIAL_FLOATS, 2**24, 2**31, 2**32, -(2**31), 2**31 - 128, -0.5, 255.5]),
        np.int32([-(2**31), -(2**31) + 1, -3, -2, 0, 1, 2**24, 2**24 + 1, 2**31 - 1]),
        np.uint32([0, 1, 2**24 + 1, 2**31 - 1, 2**31, 2**32 - 1]),
        np.uint8([0, 1, 255]),
    ]
    for a, v in itertools.permutations(arrays, 2):
        a, on_gpu = np.sort(a), pk.asarray(v)
        for pair in ((a, on_gpu), (pk.asarray(a), v), (pk.asarray(a), on_gpu)):
            assert_identical(pk.searchsorted(*pair, side), np.searchsorted(a, v, side))


def test_searchsorted_with_a_sorter():
    a, v = sample(20), sample(9, seed=1)
    assert_identical(pk.searchsorted(a, v, sorter=pk.argsort(a)), np.searchsorted(np.sort(a), v))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.sort(x, 2), np.exceptions.AxisError, "sort: axis 2"),
        (lambda x: pk.sort(x, kind="bubble"), ValueError, "not 'bubble'"),
        (lambda x: pk.argsort(x, kind="stable", stable=True), ValueError, "not both"),
        (lambda x: pk.top_k(x, 4), ValueError, "size, 3, not 4"),
        (lambda x: pk.top_k(x, 1, mode="best"), ValueError, "not 'best'"),
        (lambda x: pk.partition(x, 3), ValueError, "kth 3 is out of bounds"),
        (lambda x: pk.searchsorted(x, 1), ValueError, "must be 1-D"),
        (lambda x: pk.searchsorted(x[0], 1, "up"), ValueError, "not 'up'"),
        (lambda x: pk.digitize(x * 1j, [0]), TypeError, "real numbers"),
        (lambda x: pk.searchsorted(x[0], 1, sorter=[0]), ValueError, "sorter has shape"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.asarray(sample((2, 3))))
