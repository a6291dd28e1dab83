"""Covariance, correlation and comparisons of whole arrays against NumPy."""

import numpy as np
import pytest
from table import FLOAT, Row, check, each_row

import pykernels as pk

COUNTS, IMPORTANCE = [1, 2, 0, 3, 1, 1, 2, 1], np.linspace(0.5, 2, 8)


def row(name, call=None, dtypes=FLOAT, **options):
    return Row(name, call, dtypes=dtypes, **{"shapes": [(3, 8)], "special": False} | options)


ROWS = [
    row("cov", shapes=[(8,), (3, 8)]),
    row("cov-dtypes", lambda xp, x: xp.cov(x), (np.int32, np.complex64)),
    row("cov-columns", lambda xp, x, y: xp.cov(x.T, y.T, rowvar=False, bias=True), arity=2),
    row("cov-weights", lambda xp, x: xp.cov(x, ddof=2, fweights=COUNTS, aweights=IMPORTANCE)),
    row("corrcoef", shapes=[(8,), (3, 8)]),
    row("allclose", lambda xp, x: [xp.allclose(x, x * scale) for scale in (1.000001, 1.001)]),
    row("allclose-nan", lambda xp, x: xp.allclose(x, x, equal_nan=True), special=True),
    row("array_equal", lambda xp, x: [xp.array_equal(x, y) for y in (x, -x, x[0])], special=True),
    row("array_equal-nan", lambda xp, x: xp.array_equal(x, x, equal_nan=True), special=True),
]


@pytest.mark.slow
@each_row(ROWS)
def test_matches_numpy(row):
    check(row)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"y": np.ones((1, 1, 3))}, ValueError, "vectors and matrices"),
        ({"ddof": 0.5}, ValueError, "whole number"),
        ({"fweights": [1, 1.5, 1]}, TypeError, "whole numbers"),
        ({"aweights": [1, -1, 1]}, ValueError, "cannot be negative"),
        ({"aweights": [1, 1]}, RuntimeError, r"must have shape \(3,\)"),
    ],
)
def test_bad_arguments_are_named(keywords, error, message):
    with pytest.raises(error, match=message):
        pk.cov(np.ones((2, 3)), **keywords)
