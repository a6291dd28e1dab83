import asyncio

import js
import numpy as np
import pytest
from pyodide.code import run_js
from pyodide.ffi import create_once_callable, run_sync
from support import assert_identical, baseline_textures, counting, sample, textures_in_use

import pykernels as pk
from pykernels.backends import pool
from pykernels.backends.current import get_device

DTYPES = [np.float32, np.int32, np.uint32, np.uint8, np.bool_, np.complex64]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("limit", [None, 64])
def test_data_comes_back_unchanged(dtype, limit):
    shapes = [(), (0,), (3, 0, 2), (1,), (5,), (1024,), (1025,), (3, 1023), (2,) * 8, (201, 203)]
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=limit):
        for shape in shapes:
            data = sample(shape, dtype)
            assert_identical(pk.asarray(data), data)
            np.testing.assert_array_equal(
                run_sync(pk.asarray(data).numpy_async()), data, strict=True
            )


def test_every_bit_of_a_float_survives_being_moved():
    bits = np.uint32([0x7FC00001, 0xFFC12345, 0x80000000, 0x00000001, 0x7F800000])
    moved = pk.asarray(bits.view(np.float32))[::-1]
    assert moved.numpy().view(np.uint32).tolist() == bits[::-1].tolist()


def test_any_memory_order_uploads_correctly():
    data = sample((6, 10))
    frozen = data.copy()
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"x" + data.tobytes(), np.float32, offset=1)
    for form in (data[::-2, 1::3], np.asfortranarray(data), data.astype(">f4"), frozen, unaligned):
        assert_identical(pk.asarray(form), form.astype(np.float32))


def test_host_data_is_taken_as_it_is_at_the_call():
    data = np.ones(3, np.float32)
    doubled = pk.asarray([1.0, 1.0, 1.0]) + data
    data[:] = 7
    assert doubled.tolist() == [2, 2, 2]


def test_pythons_types_stand_for_the_defaults():
    assert pk.asarray([1], dtype=float).dtype == np.float32
    assert pk.asarray([1.9], dtype=int).tolist() == [1]


@pytest.mark.webgl
def test_a_blocking_read_works_inside_a_plain_javascript_callback():
    read = asyncio.get_event_loop().create_future()
    js.setTimeout(create_once_callable(lambda: read.set_result((pk.asarray([1, 2]) + 1).tolist())))
    assert run_sync(read) == [2, 3]


def test_dropped_arrays_return_their_textures():
    before = baseline_textures()
    x = pk.asarray(sample(5000))
    pk.eval(y := x + 1)
    assert textures_in_use() == before + 2
    del x, y
    assert textures_in_use() == before
    with counting() as change:
        pk.eval(pk.asarray(sample(5001)) + 1)
    assert change.allocations == 0


def test_idle_textures_are_bounded():
    pk.eval([pk.asarray([1.0, 2.0]) for _ in range(600)])
    pk.asarray(np.zeros(123_456, np.uint8))
    assert pk.stats().idle_textures <= 257


def test_memory_is_freed_once_it_has_long_been_idle(monkeypatch):
    device, size = get_device(), 123_456

    def loop_while_ageing():
        for _ in range(3):
            device.pool._next_ageing = 0
            device.pool.age()
            pk.asarray(np.zeros(size, np.uint8))

    baseline_textures()
    pk.asarray(np.zeros(8 * size, np.uint8))
    loop_while_ageing()
    with counting() as change:
        loop_while_ageing()
    assert change.allocations == 0
    assert size <= pk.stats().idle_texture_bytes < 2 * size
    monkeypatch.setattr(pool, "_AGEING_SECONDS", 0.01)
    device.pool._next_ageing = 0
    device._keep_ageing()
    for _ in range(3):
        run_sync(asyncio.sleep(0.02))
    assert pk.stats().idle_textures == 0


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [("Float64", "float64"), ("Uint8Clamped", "uint8"), ("Uint32", "uint32"), ("Int16", "int16")],
)
def test_a_javascript_typed_array_keeps_its_dtype(kind, dtype):
    x = pk.asarray(run_js(f"new {kind}Array([9, 1, 2, 200, 9]).subarray(1, 4)"))
    assert (x.dtype, x.tolist()) == (dtype, [1, 2, 200])


def test_an_array_of_objects_takes_the_dtype_of_its_numbers():
    assert pk.asarray(np.array([1.5, 2], object)).tolist() == [1.5, 2]
    assert pk.asarray([2**70, 0.5]).tolist() == [2**70, 0.5]
    assert pk.asarray(np.array([1, 2], object)).dtype == pk.int64
