"""Differences, derivatives and integrals against NumPy."""

import numpy as np
import pytest
from support import assert_matches
from table import ALL, FLOAT, Row, check, each_row

import pykernels as pk

UNEVEN = np.array([0, 1, 1.5, 3.5, 4, 6])


def row(name, call=None, dtypes=FLOAT, **options):
    return Row(name, call, dtypes=dtypes, **{"shapes": [(3, 6)], "atol": 1e-5} | options)


ROWS = [
    row("diff", dtypes=ALL),
    row("diff-twice", lambda xp, x: xp.diff(x, 2, 0), shapes=[(0, 3), (1,), (5, 2)]),
    row("diff-ends", lambda xp, x: xp.diff(x, prepend=0, append=x[:, :2])),
    row("gradient", dtypes=(np.float32, np.int32)),
    row("gradient-step", lambda xp, x: xp.gradient(x, 0.5, axis=0, edge_order=2), special=False),
    row("gradient-uneven", lambda xp, x: xp.gradient(x, 2, UNEVEN, edge_order=2), special=False),
    row("trapezoid", shapes=[(0,), (1,), (3, 6)], dtypes=(np.float32, np.complex64)),
    row("trapezoid-step", lambda xp, y: xp.trapezoid(y, dx=0.25, axis=0)),
    row("trapezoid-uneven", lambda xp, y: xp.trapezoid(y, UNEVEN)),
    row("trapezoid-curves", lambda xp, y, x: xp.trapezoid(y, x, axis=0), arity=2, special=False),
]


@pytest.mark.slow
@each_row(ROWS)
def test_matches_numpy(row):
    check(row)


def test_coordinates_keep_the_digits_in_which_they_differ():
    times, values = 1.7e9 + UNEVEN, np.float32(UNEVEN**2)
    assert_matches(pk.gradient(values, times), np.gradient(values, times))
    assert_matches(pk.trapezoid(values, times), np.trapezoid(values, times))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.diff(x, -1), ValueError, "cannot be negative"),
        (lambda x: pk.diff(x[0, 0]), ValueError, "needs an axis"),
        (lambda x: pk.gradient(x, 1, 2, 3), TypeError, "each of 2 axes, not 3"),
        (lambda x: pk.gradient(x, edge_order=2), ValueError, "needs 3 elements"),
        (lambda x: pk.gradient(x, edge_order=3), ValueError, "1 or 2"),
        (lambda x: pk.gradient(x, [1, 2], axis=1), ValueError, "3 coordinates"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.ones((2, 3)))
