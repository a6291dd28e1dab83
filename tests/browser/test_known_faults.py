"""Small inputs that other browser GPU libraries got wrong, with NumPy's values."""

import numpy as np
import pytest
from numpy import inf, nan
from support import assert_identical, assert_matches, counting

import pykernels as pk


def f4(values):
    return pk.asarray(values, pk.float32)


def masked_softmax():
    x = pk.where(pk.tri(3) > 0, -0.25, -1e9)
    e = pk.exp(x - x.max(1, keepdims=True))
    return pk.stack([e / e.sum(1, keepdims=True), pk.nn.softmax(x)])


def depthwise_sums():
    weights = pk.arange(9 * 816, dtype=pk.float32).reshape(3, 3, 816, 1)
    attrs = {"strides": 1, "pad": "valid"}
    sums = pk.run_kernel(
        "DepthwiseConv2dNative", {"x": pk.ones((1, 3, 3, 816)), "filter": weights}, attrs
    )
    return sums.reshape(-1)[[0, 407, 815]]


def same_padded_convolution():
    inputs = {"x": pk.arange(16.0).reshape(1, 4, 4, 1), "filter": pk.ones((3, 3, 1, 1))}
    return pk.run_kernel("Conv2D", inputs, {"strides": 2, "pad": "same"})[0, ..., 0]


def past_one_texture():
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=64):
        return (f4(np.arange(4 * 64 * 64 + 1)) + 1)[[0, -2, -1]]


SPECIALS = [nan, -inf]
THIRD = 1 / 3
CASES = {
    "isnan": (lambda: pk.isnan(f4([2, nan, -inf, 0, nan])), [False, True, False, False, True]),
    "min of max": (
        lambda: pk.minimum(pk.maximum(f4([[-2, 0, 3], [9, 0.5, 6]]), 0), 6),
        [[0, 0, 3], [6, 0.5, 6]],
    ),
    "power": (lambda: pk.power(f4([-9, -9, 9]), f4([0.5, 2.5, 0.5])), [nan, nan, 3]),
    "tanh": (lambda: pk.tanh(f4([-500, -50, 0, 50, 500])), [-1.0, -1, 0, 1, 1]),
    "softmax": (masked_softmax, [[[1, 0, 0], [0.5, 0.5, 0], [THIRD] * 3]] * 2),
    "signs": (lambda: f4([-3, 3, -7, -7]) / f4([-4, 4, -2, 2]), [0.75, 0.75, 3.5, -3.5]),
    "large integers": (
        lambda: pk.asarray([0, 2**24 + 1, 2**31 - 1, -(2**24) - 3])[1:],
        [16777217, 2147483647, -16777219],
    ),
    "one divisor": (lambda: f4([[2, 4], [6, 8]]) / f4([4]), [[0.5, 1], [1.5, 2]]),
    "depthwise": (depthwise_sums, [29376.0, 33039, 36711]),
    "clip": (lambda: pk.clip(f4([-3, 0.25, 1, 8, 2]), 0, 1), [0, 0.25, 1, 1, 1]),
    "same padding": (same_padded_convolution, [[45.0, 39], [66, 50]]),
    "half pixels": (
        lambda: pk.image.resize(f4([0, 4, 12]).reshape(1, 3, 1), (1, 6)).reshape(-1),
        [0.0, 1, 3, 6, 10, 12],
    ),
    "reflect": (
        lambda: pk.pad(f4([[1, 2, 3], [4, 5, 6]]), ((1, 0), (2, 1)), mode="reflect"),
        [[6.0, 5, 4, 5, 6, 5], [3, 2, 1, 2, 3, 2], [6, 5, 4, 5, 6, 5]],
    ),
    "infinite fill": (lambda: pk.pad(f4([5, 6]), 1, constant_values=-inf), [-inf, 5, 6, -inf]),
    "pad of nothing": (
        lambda: pk.pad(pk.zeros((0, 3)), ((0, 2), (0, 0)), constant_values=7),
        [[7.0] * 3] * 2,
    ),
    "rank 6": (
        lambda: pk.tile(f4([1, 2]).reshape(1, 1, 2, 1, 1, 1), (1, 1, 1, 2, 1, 2)).ravel(),
        [1.0, 1, 1, 1, 2, 2, 2, 2],
    ),
    "past one texture": (past_one_texture, [1.0, 16384, 16385]),
    "64-bit indices": (
        lambda: pk.arange(6.0).reshape(np.int64([-1, 2]))[np.int64([2, -3])],
        [[4.0, 5], [0, 1]],
    ),
    "relu": (lambda: pk.nn.relu(f4(SPECIALS)), [nan, 0]),
    "relu6": (lambda: pk.nn.relu6(f4(SPECIALS)), [nan, 0]),
    "elu": (lambda: pk.nn.elu(f4(SPECIALS)), [nan, -1]),
    "clip of specials": (lambda: pk.clip(f4(SPECIALS), -1, 6), [nan, -1]),
}


@pytest.mark.parametrize("name", CASES)
def test_value(name):
    compute, expected = CASES[name]
    assert_matches(compute(), expected, rtol=1e-6, atol=0)


def test_an_index_out_of_range_raises_on_the_host_and_on_the_gpu():
    with pytest.raises(IndexError):
        pk.take(f4([10, 20, 30]), [1, 50])
    with pytest.raises(IndexError):
        pk.take(f4([10, 20, 30]), pk.asarray([1, 50])).numpy()
    assert_identical(pk.take(f4([10, 20, 30]), pk.asarray([1, 50]), mode="clip"), [20.0, 30])


@pytest.mark.slow
def test_many_shapes_leave_programs_and_textures_bounded():
    with counting() as change:
        assert sum(int(f4(np.ones((n, n + 1))).sum()) for n in range(20, 220)) == 3546600
    assert change.compilations <= 5
    assert change.textures <= 80
    with counting() as change:
        assert sum(int((f4(np.ones((n, 3))) + 1).sum()) for n in range(1, 201)) == 120600
    assert change.compilations <= 5


@pytest.mark.slow
def test_uploads_leave_the_wasm_heap_level():
    import pyodide_js

    def total():
        return sum(int(pk.asarray(np.full(2**16, k, np.float32))[-1]) for k in range(200))

    assert total() == 19900
    heap = pyodide_js._module.HEAP8.length
    assert (total(), total(), pyodide_js._module.HEAP8.length) == (19900, 19900, heap)


def test_a_long_loop_is_never_cut_short_in_silence():
    @pk.kernel
    def total(a, count: int):
        found = 0.0
        for i in range(count):
            found += a[i % 4]
        return found

    assert_identical(total(pk.ones(4), 16_000), [16_000.0] * 4)
    is_limited = "llvmpipe" in pk.device_info().renderer
    assert_identical(total(pk.ones(4), 70_000), [nan if is_limited else 70_000.0] * 4)
