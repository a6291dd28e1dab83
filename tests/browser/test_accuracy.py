import numpy as np
import pytest
from accuracy import FUNCTIONS, worst_error
from support import assert_identical, assert_matches

import pykernels as pk


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.name)
def test_worst_error_over_the_whole_range(function):
    error, arguments = worst_error(function, 2**13)
    assert error < 1e-5, arguments


def test_results_that_should_be_whole_are():
    n, exponents = np.arange(1, 256, dtype=np.int32), np.arange(-126, 128, dtype=np.int32)
    assert_identical(pk.sqrt(n**2), n * 1.0)
    assert_identical(pk.cbrt(-(n**3)), n * -1.0)
    assert_identical(pk.hypot(3 * n, 4 * n), n * 5.0)
    assert_identical(pk.divide(n[:, None] * n, n), np.outer(n, n**0.0))
    assert_identical(pk.exp2(exponents), 2.0**exponents)
    assert_identical(pk.power(2.0, pk.asarray(exponents)), 2.0**exponents)
    assert_identical(pk.log2(np.float32(2.0**exponents)), exponents * 1.0)
    assert_identical(pk.log10(np.float32(10.0 ** np.arange(-37, 39))), np.arange(-37.0, 39))
    assert_identical(pk.power(10.0, pk.arange(-10, 11)), 10.0 ** np.arange(-10, 11))
    for name in ("exp", "cos", "cosh", "sinc"):
        assert getattr(pk, name)([0.0]).item() == 1


def test_division_by_numbers_near_underflow():
    assert_matches(pk.remainder([3.03131723], -1.19456878e-36), [-1.19e-36], atol=2e-38)
    z = np.complex64([-7e-38 - 4.6e-37j, 3e38 + 3e38j])
    assert_matches(pk.divide([1, 1e30], z), np.array([1, 1e30]) / z, atol=0)


def test_complex_log1p_and_expm1_near_zero():
    z = np.complex64([1e-6 + 2e-6j, -3e-10 + 1e-12j, 1e-20j])
    assert_matches(pk.log1p(z), z - z * z / 2, atol=0)
    assert_matches(pk.expm1(z), z + z * z / 2, atol=0)
