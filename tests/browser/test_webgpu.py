"""What is particular to WebGPU: late errors, buffers and bindings, and reads that suspend."""

import asyncio
import dataclasses

import devices
import numpy as np
import pytest
from pyodide.code import run_js
from pyodide.ffi import JsException, create_once_callable, run_sync
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.backends.webgpu import adapter

pytestmark = pytest.mark.webgpu


@pytest.fixture
def small_buffers(monkeypatch):
    """A device with the default number of bindings, each of 16 KiB."""
    describe = adapter._describe

    def shrunk(*given):
        return dataclasses.replace(describe(*given), max_buffer_bytes=2**14)

    monkeypatch.setattr(adapter, "_describe", shrunk)
    with devices.wrapped(devices.MODEST["default-limits"]):
        yield


def test_a_validation_error_is_an_exception_and_never_old_data(faults):
    x = pk.asarray([1.0, 2.0])
    assert (x + 1).tolist() == [2, 3]  # the next result takes over this memory
    faults.spoilsNextDraw = True
    with pytest.raises(pk.ContextLostError, match=r"failed: .*bind group"):
        (x + 2).numpy()
    assert (pk.asarray([1.0, 2.0]) + 2).tolist() == [3, 4]


def test_each_of_two_waiting_reads_hears_of_an_earlier_error(faults):
    async def read_both(y):
        return await asyncio.gather(y.numpy_async(), y.numpy_async(), return_exceptions=True)

    x = pk.asarray([1.0, 2.0])
    (x + 1).numpy()
    faults.spoilsNextDraw = True
    assert [type(each) for each in run_sync(read_both(x + 2))] == [pk.ContextLostError] * 2


def test_a_small_allocation_that_fails_is_raised_at_the_next_read(faults):
    x = pk.asarray([1.0, 2.0])
    faults.freeBytes = 0
    with pytest.raises(pk.OutOfMemoryError, match="every array that it held is gone"):
        (x + 1).numpy()


def test_a_plan_is_one_submit(faults):
    x = pk.asarray(sample((64, 64)))
    with pk.flags.override(FUSION=False):
        for _ in range(2):
            run_sync(get_device().work_done())
            before = faults.submits
            with counting() as change:
                pk.eval(pk.exp(x * 2 + 1) - x)
            run_sync(get_device().work_done())
    assert (change.draws, faults.submits - before) == (4, 1)


def test_work_keeps_its_order_while_a_pipeline_compiles():
    unseen = pk.elementwise_kernel("x * 3.0 + 0.8125", "x")
    results = [unseen(pk.asarray(np.float32([k, k + 1]))) for k in range(3)]
    for k in range(3):  # each upload takes over the memory of the one before
        pk.eval(result := unseen(pk.asarray(np.float32([k, k + 1]))))
        results.append(result)
    assert [y.tolist() for y in results] == [[3 * k + 0.8125, 3 * k + 3.8125] for k in range(3)] * 2


def test_a_read_that_cannot_suspend_names_the_ways_out():
    x = pk.asarray([1.0])
    with pytest.raises((pk.WebGPUUnavailableError, JsException), match=r"numpy_async.*BACKEND"):
        run_js("(read) => read()")(create_once_callable(x.item))
    assert x.item() == 1


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.complex64])
def test_an_array_may_lie_in_several_buffers(small_buffers, dtype):
    data = sample((2**14 * 5 // 2 // np.dtype(dtype).itemsize // 7, 7), dtype)
    x = pk.asarray(data)
    assert x._node.buffer.layout.layers == 3
    assert_identical(x, data)
    assert_identical(x[::-1] + x, data[::-1] + data)
    assert_identical(x.T, data.T)
    assert_matches(x.sum(0, dtype), data.sum(0, dtype), 1e-4, 1e-3)


def test_heavy_kernels_write_several_buffers(small_buffers):
    a, b = (sample((100, 90), np.uint8, seed) // np.float32(16) for seed in range(2))
    assert_identical(pk.asarray(a) @ b.T, a @ b.T)
    assert_identical(pk.sort(a), np.sort(a))
    assert_identical(pk.cumsum(pk.asarray(a.astype(np.int32)), 1), a.astype(np.int32).cumsum(1))


def test_a_sum_of_large_arrays_is_split_at_the_bindings(small_buffers):
    parts = [sample(10_000, np.int32, seed) for seed in range(5)]
    assert_identical(sum(map(pk.asarray, parts)), sum(parts))


def test_what_needs_more_buffers_than_a_device_binds_is_refused(small_buffers):
    with pytest.raises(pk.OutOfMemoryError, match="do not fit in 7 buffers"):
        pk.asarray(np.ones(2**15, np.float32))
    x, y = (pk.asarray(np.ones(2**14, np.float32)) for _ in "xy")
    with pytest.raises(pk.OutOfMemoryError, match="binds 8 at a time"):
        (x + y).numpy()
    assert x.sum().item() == 2**14


@pytest.mark.slow
def test_an_array_may_pass_the_default_binding_and_the_longest_dispatch():
    data = np.resize(np.arange(251, dtype=np.uint8), size := 2**27 + 2**26 + 5)
    with devices.wrapped(devices.MODEST["default-limits"]):
        assert pk.device_info().max_buffer_bytes == 2**27
        pk.eval(result := pk.asarray(data) + 1)
        places = np.r_[0 : size : size // 1001, size - 6 : size]
        assert_identical(result[places], data[places] + 1)
