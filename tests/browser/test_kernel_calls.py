import math
import types

import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk
from pykernels.custom import line_map


@pk.kernel
def row_blur(image, radius: int):
    y, x = pk.index()
    total = 0.0
    for dx in range(-radius, radius + 1):
        total += image[y, min(max(x + dx, 0), image.shape[1] - 1)]
    return total / (2 * radius + 1)


def blurred(image, radius):
    padded = np.pad(image, [(0, 0), (radius, radius)], "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * radius + 1, 1).mean(-1)


@pk.kernel
def scaled(a, gain):
    return a[pk.index()] * gain


@pytest.mark.usefixtures("each_flag_setting")
def test_a_kernel_under_each_flag():
    image = sample((131, 129))
    assert_matches(row_blur(image, 2), blurred(image, 2))


def test_new_scalars_and_shapes_compile_nothing():
    for width in (8, 9):  # rows of whole texels run in lockstep, which is a second shader
        pk.eval(row_blur(sample((2, width)), 1))
    with counting() as change:
        for radius in range(4):
            image = sample((3 + radius, 2 + radius))
            assert_matches(row_blur(image, radius=radius), blurred(image, radius))
    assert change.compilations == 0


def test_calls_are_lazy_and_fuse():
    data = sample((5, 7))
    x = pk.asarray(data)
    with counting() as change:
        result = pk.abs(scaled(x + 1, 2.0)) - x
        assert change.__dict__ == {} and len(pk.explain(result).draws) == 1
        assert_matches(result, abs((data + 1) * 2) - data)
    assert change.draws == 1


def test_the_line_map_survives_fusion():
    (draw,) = pk.explain(row_blur(sample((4, 5)), 1) + 1).draws
    first = row_blur.__wrapped__.__code__.co_firstlineno
    (place,) = (p for n, p in line_map(draw.glsl).items() if "min(" in draw.glsl.split("\n")[n - 1])
    assert place == (row_blur.__wrapped__.__code__.co_filename, first + 5)


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (2, 1, 3, 1, 2, 2, 1, 3)])
def test_any_rank(shape):
    data = sample(shape, np.int32) // np.int32(4)
    assert_identical(scaled(data, 3, shape=shape), data * np.int32(3))


@pytest.mark.parametrize("width", [2, 3, 4])
def test_a_vector_fills_the_last_axis(width):
    @pk.kernel
    def flip(image):
        y, x = pk.index()
        return image[y, -1 - x] * 2

    for image in (sample((3, 5, width)), sample((1, 1, width))):
        with counting() as change:
            assert_identical(flip(image), image[:, ::-1] * 2)
        assert change.draws == 1
        assert flip(image, shape=image.shape).shape == image.shape


def test_a_tuple_takes_as_few_draws_as_the_device_allows():
    @pk.kernel
    def split(a):
        x = a[pk.index()]
        return x > 0, int(x > 1), abs(x)

    data = sample((4, 5))
    with counting() as change:
        for result, expected in zip(
            split(data), (data > 0, (data > 1).astype(int), abs(data)), strict=True
        ):
            assert_identical(result, expected)
    assert change.draws == -(-3 // pk.device_info().max_render_targets)


def test_a_tuple_may_mix_vectors_and_numbers():
    @pk.kernel
    def mixed(points, scale):
        (i,) = pk.index()
        return points[i] * scale[0], i + scale[1], points[i].xy

    points = sample((7, 3))
    expected = (points * 2, np.arange(7) + 5, points[:, :2])
    for result, wanted in zip(mixed(points, (2.0, 5)), expected, strict=True):
        assert_identical(result, wanted)


def test_a_changed_constant_takes_effect():
    gain, count, table, settings = 2.0, 1, np.float32([1, 2]), types.SimpleNamespace(bias=0)

    def helper(x):
        return x * gain

    @pk.kernel
    def function():
        return helper(table[pk.index()]) + len([0] * count) + settings.bias

    before = function(shape=2)
    assert before.tolist() == [3, 5]
    gain, table[0] = 3.0, 10
    with counting() as change:
        assert function(shape=2).tolist() == [31, 7]
    assert change.compilations == 0
    count, settings.bias, helper = 2, 100, abs  # noqa: F811
    assert function(shape=2).tolist() == [112, 104]


def test_a_changed_attribute_takes_effect_however_its_owner_is_reached():
    class Options:
        count = 1

    layers = (types.SimpleNamespace(gain=2.0),)
    function = pk.kernel(lambda options: options.count * layers[0].gain)
    assert function(Options, shape=()).item() == 2
    Options.count, layers[0].gain = 5, 3.0
    assert function(Options, shape=()).item() == 15


def test_under_jit():
    offset = 1.0

    @pk.kernel
    def shift(a, gain: float):
        return a[pk.index()] * gain + offset

    step = pk.jit(lambda x, gain: shift(shift(x, gain), 1))
    assert step(np.float32([1, 2]), 2.0).tolist() == [4, 6]
    assert step(np.float32([3, 4]), 3.0).tolist() == [11, 14]
    offset = 2.0
    assert step(np.float32([3, 4]), 3.0).tolist() == [13, 16]


def count_to(n):
    for k in range(2**30):
        if k == n:
            return k
    return -1


def spend(budgets):
    """Makes as many passes as it is told, among loops of every kind."""
    n = budgets[pk.index()]
    total = 0.0
    while total < 2:
        total += 1
        for k in range(n):
            if k == 1:
                break
    for _ in range(count_to(2) + n - 11):
        total += 1
    return total


def test_the_cap_on_loops_is_exact_and_reported():
    kernel = pk.kernel(max_iterations=500)(spend)
    for run in (kernel, kernel.simulate):
        assert run([499, 500]).tolist() == [492, 493]
        for budget in (501, 2**30):
            with pytest.raises(RuntimeError, match="more than 500 passes"):
                run([500, budget]).tolist()


def test_a_runaway_loop_ends():
    @pk.kernel
    def runaway(a):
        x = a[pk.index()]
        while x > 0:
            while x != 0:
                x += 1
        return x

    with pytest.raises(RuntimeError, match=r"100,000 passes.*`while x != 0`"):
        runaway([1.0]).numpy()
    assert_identical(runaway([-1.0]), [-1.0])


def test_fast_math_is_close():
    def function(a):
        x = abs(a[pk.index()]) + 1
        return math.exp(1 / x) + math.log(x) + math.sqrt(x) + x**-1.5 + min(x, 2.0) ** x

    data = sample(9)
    fast = pk.kernel(fast_math=True)(function)
    assert "safe" not in fast.glsl(data)
    assert_matches(fast(data), fast.simulate(data), rtol=1e-3)
