import numpy as np
import pytest
import window_oracle as oracle
from support import SPECIAL_FLOATS, assert_identical, assert_matches, sample

import pykernels as pk

CASES = {
    "halving": ((2, 8, 9, 8), {"window": 2}),
    "overlapping": ((1, 11, 12, 4), {"window": 3, "stride": 2, "padding": 1}),
    "odd-channels": ((2, 7, 6, 3), {"window": (3, 2), "stride": (1, 2), "padding": "same"}),
    "grey": ((3, 7, 5, 1), {"window": 2, "stride": 1, "padding": 1}),
    "five-channels": ((1, 5, 6, 5), {"window": 3, "stride": 2, "padding": 1}),
    "colour": ((2, 9, 11, 3), {"window": 3, "stride": 2, "padding": 1}),
    "two-channels": ((2, 15, 2), {"window": 5, "stride": 3, "padding": 2}),
    "global": ((2, 7, 7, 12), {"window": 7}),
    "huge-window": ((1, 40, 41, 2), {"window": 35, "stride": 4, "padding": 2}),
    "1d": ((2, 2300, 1), {"window": 1100, "stride": 700, "padding": "same"}),
    "3d": ((1, 4, 5, 6, 4), {"window": 2, "padding": ((1, 0), (0, 1), (1, 1))}),
}
each_case = pytest.mark.parametrize(("shape", "keywords"), CASES.values(), ids=CASES)


@each_case
def test_max_pool_matches_numpy(shape, keywords):
    x = sample(shape) - 9  # negative, so that padding with zeros would show
    assert_identical(pk.nn.max_pool(x, **keywords), oracle.max_pool(x, **keywords))


@each_case
def test_avg_pool_matches_numpy(shape, keywords):
    x = sample(shape) + 9
    assert_matches(pk.nn.avg_pool(x, **keywords), oracle.avg_pool(x, **keywords))


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.uint8, np.bool_])
def test_max_pool_keeps_its_dtype_exactly(dtype):
    x, keywords = sample((1, 7, 8, 4), dtype), {"window": 2, "padding": 1, "dilation": 2}
    assert_identical(pk.nn.max_pool(x, **keywords), oracle.max_pool(x, **keywords))


@pytest.mark.parametrize("name", ["halving", "odd-channels"])
def test_special_values(name):
    shape, keywords = CASES[name]
    x = np.random.default_rng(0).choice(SPECIAL_FLOATS[:-1], shape)
    assert_identical(pk.nn.max_pool(x, **keywords), oracle.max_pool(x, **keywords))
    with np.errstate(invalid="ignore"):
        assert_matches(pk.nn.avg_pool(x, **keywords), oracle.avg_pool(x, **keywords))


def test_pooling_under_every_flag(each_flag_setting):
    shape, keywords = CASES["overlapping"]
    x = sample(shape)
    assert_identical(pk.nn.max_pool(x, **keywords), oracle.max_pool(x, **keywords))


def test_empty_batches_and_bad_arguments():
    assert pk.nn.avg_pool(np.ones((0, 4, 4, 3)), 2).shape == (0, 2, 2, 3)
    with pytest.raises(ValueError, match=r"max_pool takes .* the shape is \(4, 4\)"):
        pk.nn.max_pool(np.ones((4, 4)), 2)
    with pytest.raises(ValueError, match="avg_pool: a window spans 5 elements of axis 1"):
        pk.nn.avg_pool(np.ones((1, 4, 1)), 5)
    with pytest.raises(TypeError, match="max_pool takes real numbers"):
        pk.nn.max_pool(np.ones((1, 4, 1), np.complex64), 2)
