import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices
from support import SPECIAL_FLOATS, assert_identical, assert_matches, sample

import pykernels as pk

ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
BITWISE = [operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift]


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.uint8])
@pytest.mark.parametrize("op", ARITHMETIC + COMPARISONS + BITWISE)
def test_integer_operators_are_exact_and_wrap(op, dtype):
    limits = np.iinfo(dtype)
    edges = np.int64([limits.min, limits.max, 0, 1, -1, 2, -7, 7, 31, 32, 2**24 + 1]).astype(dtype)
    values = np.concatenate([edges, sample(10, dtype)])
    a, b = np.meshgrid(values, values)
    with np.errstate(all="ignore"):
        assert_identical(op(pk.asarray(a), pk.asarray(b)), op(a, b))


@pytest.mark.parametrize("op", [*ARITHMETIC, operator.truediv, operator.pow, *COMPARISONS])
def test_float_operators_treat_special_values_as_numpy_does(op):
    a, b = np.meshgrid(SPECIAL_FLOATS, SPECIAL_FLOATS)
    with np.errstate(all="ignore"):
        assert_matches(op(pk.asarray(a), pk.asarray(b)), op(a, b), atol=1e-37)


@pytest.mark.parametrize("op", [operator.add, operator.mul, operator.truediv, operator.eq])
def test_complex_operators(op):
    a, b = sample((3, 5), np.complex64), sample(5, np.complex64, seed=1)
    assert_matches(op(pk.asarray(a), pk.asarray(b)), op(a, b))


def test_whole_quotients_roots_and_powers_are_exact():
    n = np.arange(1, 2001, dtype=np.float32)
    x = pk.asarray(n)
    assert_identical(pk.asarray(n[:, None] * n[:50]) / x[:50], np.tile(n[:, None], 50))
    assert_identical(pk.sqrt(pk.asarray(n * n)), n)
    assert_identical(10.0 ** pk.asarray(n[:10]), 10.0 ** n[:10].astype(float))
    assert_identical(pk.asarray([3, -3, 2]) ** pk.asarray([19, 5, 31]), [3**19, -243, 2**31])


def test_promotion_follows_numpy():
    dtypes = [np.bool_, np.uint8, np.int32, np.uint32, np.float32, np.complex64]
    others = [True, 3, 2.5, 1j, np.float64(2), *(np.ones(2, dtype) for dtype in dtypes)]
    for dtype in dtypes:
        data = np.ones(2, dtype)
        for other in others:
            assert_matches(other + pk.asarray(data), other + data)


def test_integers_compare_by_value_across_dtypes():
    signed, unsigned = np.int32([-1, 5, 7, -(2**31)]), np.uint32([2**32 - 1, 5, 3, 2**31])
    for op in COMPARISONS:
        assert_identical(op(pk.asarray(signed), pk.asarray(unsigned)), op(signed, unsigned))
        assert_identical(op(pk.asarray(unsigned), -1), op(unsigned, -1))
        assert_identical(op(pk.asarray(signed), 2**40), op(signed.astype(np.int64), 2**40))


@st.composite
def shapes_and_keys(draw):
    shape = draw(array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=9))
    return shape, draw(basic_indices(shape, allow_newaxis=True, max_dims=6))


@settings(max_examples=80)
@given(shapes_and_keys(), st.booleans())
def test_basic_indexing_reads_and_writes_as_numpy_does(shape_and_key, packed):
    shape, key = shape_and_key
    data = sample(shape, np.int32)
    with pk.flags.override(WEBGL_PACK=packed):
        x = pk.asarray(data)
        assert_identical(x[key], data[key])
        x[key] = data[key] = sample(data[key].shape, np.int32, seed=1)
        assert_identical(x, data)


@pytest.mark.usefixtures("each_flag_setting")
def test_views_of_views():
    def rearrange(a):
        return a[1:, ::-1].transpose(2, 0, 1)[::2].reshape(-1, 8)[:, 1:7].T

    for dtype in (np.float32, np.uint8, np.complex64):
        data = sample((5, 8, 12), dtype)
        assert_identical(rearrange(pk.asarray(data)), rearrange(data))


def test_writes_reach_the_source_and_spare_earlier_results():
    def edit(a):
        earlier, row, flat = a + 0, a[1], a.reshape(-1)
        a[1:-1][:, ::2] = 0
        for each in a:
            each /= 2
        a.T[0] += 10
        flat[0], flat[1] = flat[1], flat[0]
        a[:, 1:] = a[:, :-1]
        a.T.reshape(-1)[:] = -1  # a copy, so it changes nothing
        return a, earlier, row, flat

    data = sample((4, 5))
    for actual, expected in zip(edit(pk.asarray(data)), edit(data), strict=True):
        assert_matches(actual, expected)


def test_python_conversions_and_repr():
    x = pk.asarray([[1.5, 2], [3, 4]])
    assert repr(x) == "Array([[1.5, 2. ],\n       [3. , 4. ]], dtype=float32)"
    assert str(x[0]) == "[1.5 2. ]"
    assert (len(x), float(x[0, 0]), int(x[1, 1]), bool(x[0, 0] > 2)) == (2, 1.5, 4, False)
    assert "abc"[pk.asarray(1)] == "b"
    assert (x.size, x.ndim, x.nbytes) == (4, 2, 16)
