import numpy as np
import pytest
from support import assert_matches, sample
from table import ALL, Row, check, each_row

import pykernels as pk

LENGTHS = [[(13,), (4,)], [(6,), (11,)], [(5,), (12,)], [(1,), (1,)], [(8,), (8,)]]
ROWS = [
    Row(
        f"{name}-{mode}",
        lambda xp, a, v, name=name, mode=mode: getattr(xp, name)(a, v, mode),
        shapes=LENGTHS,
        dtypes=ALL if mode == "same" else (np.float32,),
        special=False,
        atol=1e-5,
    )
    for name in ("convolve", "correlate")
    for mode in ("full", "same", "valid")
]


@pytest.mark.slow
@each_row(ROWS)
def test_matches_numpy(row):
    check(row)


def test_default_modes_and_long_vectors():
    a, v = sample(3001), sample(2500, seed=1)
    for name in ("convolve", "correlate"):
        expected = getattr(np, name)(a.astype(np.float64), v)
        assert_matches(getattr(pk, name)(a, v), expected, atol=5e-4)


def test_special_values_reach_only_their_own_overlaps():
    plain, special = sample(9), np.float32([np.inf, 1, 2, 3, 4, 5, np.nan])
    for a, v in ((plain, special), (special, plain[:3])):
        assert_matches(pk.convolve(a, v), np.convolve(a, v), atol=1e-5)


def test_bad_arguments():
    with pytest.raises(ValueError, match=r"convolve takes vectors .* shape \(0,\)"):
        pk.convolve([], [1])
    with pytest.raises(ValueError, match=r"correlate takes vectors .* shape \(1, 2\)"):
        pk.correlate([[1, 2]], [1])
    with pytest.raises(ValueError, match="one of 'full', 'same', 'valid', not 'wrap'"):
        pk.convolve([1], [1], "wrap")
