"""A small write to a large array changes that array's own memory, unless anything else holds it."""

import numpy as np
import pytest
from support import assert_identical, counting

import pykernels as pk
from pykernels.ops import array

SHAPE = (301, 203)


@pytest.fixture(autouse=True)
def small_arrays_count(monkeypatch):
    monkeypatch.setattr(array, "_BYTES_TO_WRITE_IN_PLACE", 2**15)


def pair(dtype=np.float32):
    data = np.random.default_rng(0).integers(0, 99, SHAPE).astype(dtype)
    return pk.asarray(data), data


def edit(x):
    x[5] = 7
    x[6] += x[5]
    x[300, 200:] = x[0, :3]
    x[9:12] = x[10:13]
    x[40:20:-3, ::-2] = x[0, ::2]
    x[100, 100] = 1


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.float64])
def test_writes_keep_the_memory(dtype):
    x, data = pair(dtype)
    buffer = x._node.buffer.handle
    with counting() as change:
        edit(x)
    edit(data)
    assert x._node.buffer.handle == buffer
    assert change.downloads == 0
    assert_identical(x, data)


@pytest.mark.webgpu
def test_a_column_keeps_the_memory():
    x, data = pair()
    buffer = x._node.buffer.handle
    x[:, 7], data[:, 7] = x[:, 8] * 2, data[:, 8] * 2
    assert x._node.buffer.handle == buffer
    assert_identical(x, data)


@pytest.mark.webgl
def test_a_wide_texture_keeps_the_memory():
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=512):
        data = np.arange(600_000, dtype=np.int32)
        x = pk.asarray(data)
        buffer = x._node.buffer.handle
        assert x._node.buffer.layout.width == 512
        x[1500:5000], data[1500:5000] = -1, -1
    assert x._node.buffer.handle == buffer
    assert_identical(x, data)


def reshaped_in_memory(x):
    pk.eval(flat := x.reshape(-1).copy())
    return flat.reshape(SHAPE)


def captured(x):
    old = x.copy()
    add = pk.jit(lambda y: y + old)
    add(pk.asarray(np.zeros(1, np.float32)))
    return lambda: add(pk.asarray(np.zeros(1, np.float32)))


@pytest.mark.parametrize("keep", [pk.Array.copy, lambda x: x * 1, reshaped_in_memory, captured])
def test_whatever_holds_the_old_value_keeps_it(keep):
    x, data = pair()
    old, before = keep(x), data.copy()
    for _ in range(3):
        edit(x)
        edit(data)
    assert_identical(old() if callable(old) else old, before)
    assert_identical(x, data)


def test_views_see_the_write_and_gradients_the_old_value():
    x, data = pair()
    row = x[5]
    assert_identical(row, data[5])
    x[5] = 3
    assert_identical(row, np.full(203, 3, np.float32))

    def loss(x):
        squares = x * x
        pk.eval(squares)
        total = (squares * squares).sum()
        squares[0] = 0
        return total

    assert_identical(pk.grad(loss)(pk.asarray(data)), 4 * data**3)


def test_a_loop_that_fills_an_array_stops_copying_it():
    x = pk.zeros(SHAPE)
    for row in range(12):
        x[row] = row
    buffer = x._node.buffer.handle
    x[12] = 12
    assert x._node.buffer.handle == buffer
    assert_identical(x[:14, 0], np.array([*range(13), 0], np.float32))


def test_a_fault_in_the_value_is_raised_by_the_array():
    x, _ = pair()
    x[0, :2] = x[1][pk.asarray(np.array([0, 999], np.int32))]
    with pytest.raises(IndexError):
        x.numpy()


@pk.jit
def remember(cache, places, rows):
    cache[places] = 2 * rows
    return cache.sum(0)


@pytest.mark.parametrize("places", [5, -1, [3, 60, 3, -2]])
def test_a_replay_writes_rows_at_an_array_of_places(places):
    expected, cache = np.zeros((64, 3, 8), np.float32), pk.zeros((64, 3, 8))
    kept = []
    for step in range(6):
        at = np.asarray(places) + (step if np.min(places) > 0 else -step)
        rows = np.arange(at.size * 24, dtype=np.float32).reshape(*at.shape, 3, 8) + step
        total = remember(cache, pk.asarray(at), pk.asarray(rows))
        expected[at] = 2 * rows
        np.testing.assert_array_equal(total.numpy(), expected.sum(0))
        if step == 1:
            kept.append((cache.copy(), expected.copy()))
        elif step == 2:
            kept.append((cache + 1, expected + 1))
        elif step == 3:
            pk.eval(flat := cache.reshape(-1).copy())
            kept.append((flat, expected.ravel().copy()))
    for x, values in [(cache, expected), *kept]:
        np.testing.assert_array_equal(x.numpy(), values)
    remember(cache, pk.asarray(at + 200), pk.asarray(rows))
    with pytest.raises(IndexError):
        cache.numpy()


def test_a_replay_may_read_the_rows_that_it_replaces():
    @pk.jit
    def shift(cache, place):
        before = cache.copy()
        cache[place] = cache[0]
        return before * cache.sum()

    values = np.arange(64 * 24, dtype=np.float32).reshape(64, 24) % 7
    cache = pk.asarray(values)
    for place in (1, 2, 3):
        before, values[place] = values.copy(), values[0]
        np.testing.assert_array_equal(
            shift(cache, pk.asarray(place)).numpy(), before * values.sum()
        )
    np.testing.assert_array_equal(cache.numpy(), values)


def test_a_cache_keeps_its_memory_under_jit():
    cache, row = pk.zeros((64, 3, 8)), pk.asarray(np.ones((3, 8), np.float32))
    pk.eval(cache)
    memory = id(cache._node.buffer)
    for place in range(3):
        total = remember(cache, pk.asarray(place), row)
        assert id(cache._node.buffer) == memory
    assert total.numpy().min() == 6


def at_a_slice(cache, place, row):
    cache[:, 5] = row


def at_a_place(cache, place, row):
    cache[:, place] = row


def twice(cache, place, row):
    cache[:, place] = row
    cache[:, place + 1] = cache.sum(1)


def backwards(cache, place, row):
    cache[::-1, -1, 4:] = row[:, :4] + 1


def in_a_column(cache, place, row):
    cache[:, 3:11, 1] = row


def from_itself(cache, place, row):
    cache[:, 1] = cache[:, 0] + row


@pytest.mark.parametrize(
    ("write", "in_place_on"),
    [
        (at_a_slice, "webgl webgpu"),
        (at_a_place, "webgl webgpu"),
        pytest.param(twice, "webgl webgpu", marks=pytest.mark.slow),
        pytest.param(backwards, "webgl webgpu", marks=pytest.mark.slow),
        pytest.param(in_a_column, "webgpu", marks=pytest.mark.slow),
        pytest.param(from_itself, "", marks=pytest.mark.slow),
    ],
)
def test_a_replay_writes_along_any_axis(write, in_place_on):
    values = np.arange(3 * 64 * 8, dtype=np.float32).reshape(3, 64, 8)
    cache, replayed = pk.asarray(values), pk.jit(write)
    for place in (2, -3, 7):
        old, before = cache.copy() if place < 0 else None, values.copy()
        memory, row = id(cache._node.buffer), place * values[:, 20]
        replayed(cache, pk.asarray(place), pk.asarray(row))
        write(values, place, row)
        is_in_place = old is None and pk.device_info().backend in in_place_on
        assert (id(cache._node.buffer) == memory) == is_in_place
        assert_identical(cache, values)
        if old is not None:
            assert_identical(old, before)


def test_a_place_past_its_axis_raises_under_jit():
    cache = pk.zeros((3, 64, 8))
    pk.jit(at_a_place)(cache, pk.asarray(64), pk.asarray(np.ones((3, 8), np.float32)))
    with pytest.raises(IndexError):
        cache.numpy()
