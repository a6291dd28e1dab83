"""Integer arrays and masks as indices. Basic indices are in test_array.py."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from support import assert_identical, assert_matches, sample

import pykernels as pk

SLICES = (slice(None), slice(1, None), slice(None, None, -2))


def on_gpu(key):
    return tuple(pk.asarray(item) if isinstance(item, np.ndarray) else item for item in key)


@st.composite
def shapes_and_keys(draw):
    """Keys with at least one array, whose arrays all broadcast together."""
    shape = draw(array_shapes(min_dims=1, max_dims=4, min_side=1, max_side=6))
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    first = draw(st.integers(0, len(shape) - 1))
    if draw(st.booleans()):
        last = draw(st.integers(first + 1, len(shape)))
        array = random.random(shape[first:last]) < 0.6
        count = int(array.sum())
    else:
        last, count = first + 1, draw(st.integers(0, 9))
        array = random.integers(-shape[first], shape[first], count)

    def items(sizes):
        for size in sizes:
            index_shape = draw(st.sampled_from([(count,), (2, 1), ()]))
            indices = np.asarray(random.integers(-size, size, index_shape))
            yield draw(st.sampled_from([*SLICES, size - 1, indices]))
            if draw(st.integers(0, 5)) == 5 and len(shape) < 4:
                yield None

    before = [...] if draw(st.booleans()) else items(shape[:first])
    return shape, (*before, array, *items(shape[last:]))


def check_reads_and_writes(shape, key, given_key, value_rank):
    data = sample(shape, np.int32)
    x, selected = pk.asarray(data), data[key]
    assert_identical(x[given_key], selected)
    value = sample(selected.shape[max(selected.ndim - value_rank, 0) :], np.int32, seed=1)
    x[given_key] = value
    # NumPy promises no order among repeated indices, but does keep that of flat ones.
    places = np.arange(data.size).reshape(shape)[key]
    data.reshape(-1)[places.ravel()] = np.broadcast_to(value, places.shape).ravel()
    assert_identical(x, data)


@pytest.mark.parametrize("examples", [25, pytest.param(250, marks=pytest.mark.slow)])
def test_random_keys_read_and_write_as_numpy_does(examples):
    @settings(max_examples=examples)
    @given(shapes_and_keys(), st.booleans(), st.sampled_from([8, 1, 0]))
    def check(shape_and_key, is_on_gpu, value_rank):
        shape, key = shape_and_key
        check_reads_and_writes(shape, key, on_gpu(key) if is_on_gpu else key, value_rank)

    check()


@pytest.mark.parametrize(
    "key",
    [
        np.s_[[2, 0], :, [1, 3]],  # separated arrays put their axes first
        np.s_[:, [2, 0], [1, 3]],
        np.s_[1, :, [1, 3]],  # beside an array, an integer is one too
        np.s_[:, [1], ..., [1, 3]],  # an Ellipsis separates, though it covers no axis
        np.s_[[],],
        np.s_[True,],
        np.s_[:, False],
        np.s_[[True, False, True], 1:],
    ],
    ids=repr,
)
def test_where_numpy_puts_the_axes(key):
    check_reads_and_writes((3, 4, 5), key, key, 8)


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.bool_, np.complex64])
def test_each_dtype_through_views(dtype):
    def edit(a, mask):
        a[1:-1][mask[1:-1]] = 1
        a.T[[4, 0]] = a.T[[0, 4]]
        a[::-1][mask] = a[mask]
        return a

    data, mask = sample((4, 5), dtype), sample((4, 5), bool, seed=1)
    assert_identical(edit(pk.asarray(data), pk.asarray(mask)), edit(data, mask))


def test_a_selection_is_a_copy():
    x = pk.arange(4)
    picked, masked = x[[1, 2]], x[x > 1]
    x[:] = 9
    picked += 1
    assert (picked.tolist(), masked.tolist(), x.tolist()) == ([2, 3], [2, 3], [9] * 4)


def test_in_place_operators_through_repeated_indices_apply_once():
    x = pk.zeros(4, int)
    x[[1, 1, 3]] += 1
    assert x.tolist() == [0, 1, 0, 1]


def test_a_masked_selection_is_an_ordinary_array():
    def use(x):
        above, below = x[x > 0], x[x < 0]
        above += 1
        above[0] = 7
        below *= x[0, : len(below)]
        x[x < 0] = below
        x[x > 2] += x[x > 2][::-1]
        return above, below, x

    data = np.int32([[1, -2, 3], [-4, 5, 0]])
    for actual, expected in zip(use(pk.asarray(data)), use(data), strict=True):
        assert_identical(actual, expected)


@pytest.mark.parametrize(
    "use",
    [
        lambda x: x[x > 0],
        lambda x: len(x[x > 0]),
        lambda x: x[x > 0].sum(),
        lambda x: x[x > 0] * x,
        lambda x: x.__setitem__(x < 2, x[x > 0]),
        lambda x: x.__setitem__([0, 1], x[x > 0]),
        lambda x: x.__setitem__(slice(2), x[x > 0]),
    ],
)
def test_the_length_of_a_masked_selection_cannot_be_traced(use):
    with pytest.raises(pk.TracedValueError, match="mask"):
        pk.jit(use)(pk.arange(3))


def test_arithmetic_through_a_mask_can_be_traced():
    def edit(x, y, gain):
        is_high = x > 0
        x[is_high] *= gain
        x[is_high] -= y[is_high]
        y[is_high] = 1 - -x[is_high] / 2
        y[x[:, 0] < 0, 1] += 3
        y[y[:, 0] < 0] *= y[0].copy()
        x[:, x[0] > 0] /= 4

    traced = pk.jit(edit)
    for seed in (0, 1):
        data = [sample((4, 5), seed=seed), sample((4, 5), seed=seed + 2)]
        arrays = list(map(pk.asarray, data))
        traced(*arrays, 1.5)
        edit(*data, 1.5)
        for actual, expected in zip(arrays, data, strict=True):
            assert_matches(actual, expected)


def test_a_traced_mask_keeps_other_elements_out_of_the_gradient():
    def total(x):
        x = x.copy()
        x[x > 0] **= 0.5
        return x.sum()

    assert_matches(pk.jit(pk.grad(total))(pk.asarray([-1.0, 0, 4])), [1, 1, 0.25])


def test_a_constant_mask_selects_under_jit():
    mask = pk.asarray([True, False, True])
    assert pk.jit(lambda x: x[mask])(pk.arange(3)).tolist() == [0, 2]


def test_stray_indices_are_dropped_on_request():
    x, stray = pk.arange(6).reshape(2, 3), pk.asarray([-9, -1, 3, 2**31 - 1, -(2**31)])
    assert pk.take(x[0], pk.asarray([2**32 - 1], pk.uint32), mode="clip").tolist() == [2]
    pk.add_at(x, (pk.zeros(5, int), stray), 5, mode="drop")
    pk.add_at(x, (1, stray), 3, mode="drop")
    pk.add_at(x, (stray, stray), 1, mode="drop")
    assert x.tolist() == [[0, 1, 7], [3, 4, 9]]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (np.s_[[0, 2]], "index 2 is out of bounds for axis 0 with size 2"),
        (np.s_[:, [-4]], "index -4 is out of bounds for axis 1"),
        (np.s_[[2**40]], "out of bounds"),
        (np.s_[[0, 1], [0, 1, 2]], "do not broadcast"),
        (np.s_[[True, False, True]], r"mask of shape \(3,\)"),
        (np.s_[[0], [0], [0]], "too many indices"),
        (np.s_[[0.5]], "not an array of float64"),
        (1.0, "not 1.0"),
        ("a", "not 'a'"),
    ],
)
def test_bad_keys(key, message):
    x = pk.zeros((2, 3))
    with pytest.raises(IndexError, match=message):
        x[key]
    with pytest.raises(IndexError, match=message):
        x[key] = 1


def test_bad_masks_and_values():
    x = pk.arange(4)
    with pytest.raises(IndexError, match="mask of shape"):
        x[x[1:] > 0]
    with pytest.raises(ValueError, match=r"shape \(2,\) cannot be assigned to shape \(3,\)"):
        x[x > 0] = [1, 2]
    with pytest.raises(TypeError, match="cannot be stored as int64"):
        x[x > 0] += 0.5
    with pytest.raises(ValueError, match="read-only"):
        pk.broadcast_to(x, (2, 4))[[0]] = 1
