"""Lockstep and fitted textures change how a kernel runs, and never what it gives."""

import math

import numpy as np
import pytest

import pykernels as pk

SHAPES = [(1, 4), (3, 8), (5, 101), (3, 102), (6, 103), (2, 1030)]
PICTURES = [(65, 513), (329, 102), (17, 520), (20, 2047)]


def integers(*shape):
    return np.random.default_rng(shape).integers(-9, 9, shape).astype(np.float32)


def assert_in_lockstep(kernel, *arguments, **options):
    assert "pk_eachLane" in kernel.glsl(*arguments, **options)
    results, expected = kernel(*arguments, **options), kernel.simulate(*arguments, **options)
    if not isinstance(results, tuple):
        results, expected = [results], [expected]
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result.numpy(), wanted, strict=True)


@pk.kernel
def neighbours(a):
    y, x = pk.index()
    height, width = a.shape
    total, count = 0.0, 0
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            if not (0 <= y + dy < height and 0 <= x + dx < width):
                continue
            total += a[y + dy, x + dx]
            count += 1
    return total, count, total > 0


@pytest.mark.parametrize("shape", SHAPES)
def test_lanes_skip_passes_apart(shape):
    assert_in_lockstep(neighbours, integers(*shape))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_product_shares_its_loop(shape):
    @pk.kernel
    def product(a, b):
        i, j = pk.index()
        total = 0.0
        for k in range(a.shape[1]):
            total += a[i, k] * b[k, j]
        return total

    assert_in_lockstep(product, integers(shape[0], 7), integers(7, shape[1]), shape=shape)


@pytest.mark.parametrize("dtype", [pk.bool, pk.uint8, pk.int32, pk.uint32, pk.float32])
@pytest.mark.parametrize("size", [1, 3, 9])
def test_reads_in_any_order(dtype, size):
    @pk.kernel
    def scattered(a, order):
        (i,) = pk.index()
        return a[i], a[-1 - i], a[order[i]], a[0]

    order = np.random.default_rng(size).permutation(size)
    assert_in_lockstep(scattered, abs(integers(size) % 3).astype(dtype), order)


def test_fused_inputs_and_a_third_axis():
    @pk.kernel
    def shifted(a):
        z, y, x = pk.index()
        return a[z, y, x - 1] - a[z, y - 1, x]

    data = integers(101, 3, 2)
    a = data.T * 2
    expected = np.roll(a, 1, 2) - np.roll(a, 1, 1)
    np.testing.assert_array_equal((shifted(pk.asarray(data).T * 2) + 1).numpy(), expected + 1)


def test_idle_lanes_may_reach_past_either_end_of_a_fused_input():
    @pk.kernel
    def inner(a):
        (i,) = pk.index()
        return (a[i - len(a) - 1] if i > 0 else 0) + (a[i + 2] if i + 2 < len(a) else 0)

    data = integers(5, 3)
    assert "pk_check" not in inner.glsl(data.ravel())
    expected = inner.simulate(data.T.ravel())
    np.testing.assert_array_equal(inner(pk.asarray(data).T.reshape(-1)).numpy(), expected)


def test_the_cap_stops_only_the_lanes_that_reach_it():
    @pk.kernel(max_iterations=10)
    def find(a):
        (i,) = pk.index()
        for count in range(a.shape[0] * 100):
            if count >= a[i]:
                return float(count)
        return -1.0

    assert_in_lockstep(find, np.float32([3, 5, 9, 9, 0, 1]))
    for late in (10, math.nan):
        with pytest.raises(RuntimeError, match="more than 10 passes"):
            find(np.float32([3, 5, late, 9, 0, 1])).numpy()


def test_a_return_in_a_loop_sees_the_values_of_its_own_pass():
    @pk.kernel
    def function(a):
        x = y = a[pk.index()]
        for count in range(20):
            if x > 9:
                return 100 * x + count
            y, x = y + 1, x + 2
            if y % 5 == 0:
                return -y
            x += y % 3
        return 0.0

    assert_in_lockstep(function, integers(5, 12))


def test_vectors_and_helpers_in_lockstep():
    def ordered(a, b):
        return min(a, b), max(a, b)

    @pk.kernel
    def function(grey, colour):
        y, x = pk.index()
        pixel = colour[y, x]
        low, high = ordered(grey[y, x], pk.sample(grey, y, x + 0.5))
        if low > 0:
            pixel = pixel.zyx * high
        return pixel.x - pixel[y % 3] + low

    assert_in_lockstep(function, integers(4, 8), integers(4, 8, 3))


def test_a_helper_is_charged_once_for_its_loops():
    def triangle(n):
        total = 0
        for k in range(n):
            total += k
        return total

    @pk.kernel(max_iterations=10)
    def function(a, n: int):
        (i,) = pk.index()
        return a[i] + triangle(n)

    np.testing.assert_array_equal(function(np.arange(8.0), 10).numpy(), np.arange(8.0) + 45)


def collatz(n):
    steps = 0
    while n > 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


@pk.kernel
def counted():
    y, x = pk.index()
    return collatz(x % 7 + y % 5), y * pk.output_shape()[1] + x


@pk.kernel
def coloured():
    y, x = pk.index()
    return pk.vec3(collatz(x % 7 + y % 5), y, x), pk.vec2(x, y), x - y, pk.vec4(x, 1, 2, y)


@pk.kernel
def searched(a):
    z, y, x = pk.index()
    for step in range(40):
        if step >= a[z, y, x]:
            return step + 100 * z
    return -1


def texture_width(array):
    pk.eval(array)
    return array._node.buffer.layout.width


@pytest.mark.webgl
@pytest.mark.parametrize("shape", PICTURES)
def test_uneven_loops_get_a_texture_as_wide_as_their_picture(shape):
    assert abs(4 * texture_width(counted(shape=shape)[0]) - shape[1]) <= 2
    assert texture_width(coloured(shape=shape)[-1]) == shape[1]


@pytest.mark.webgl
@pytest.mark.parametrize("dtype", [pk.bool, pk.uint8, pk.float32])
def test_a_fitted_texture_takes_the_leading_axes_as_rows(dtype):
    assert texture_width(searched(abs(integers(3, 70, 201)) * 5) + 1) == 50
    assert texture_width(searched(abs(integers(1, 40, 201))).astype(dtype)) == 50


@pytest.mark.parametrize("shape", PICTURES)
def test_pictures_with_uneven_loops(shape):
    y, x = np.indices(shape)
    steps = np.array([collatz(n) for n in range(11)])[x % 7 + y % 5]
    ones = np.ones(shape)
    expected = [steps, y * shape[1] + x, np.dstack([steps, y, x]), np.dstack([x, y]), x - y]
    expected.append(np.dstack([x, ones, 2 * ones, y]))
    results = [*counted(shape=shape), *coloured(shape=shape)]
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result.numpy(), wanted)


def test_a_fitted_texture_takes_fused_work_under_jit():
    data = abs(integers(3, 70, 201)) * 5
    function = pk.jit(lambda a: searched(a) + 1)
    for a in (data, 45 - data):
        expected = np.where(a < 40, a + 100 * np.arange(3)[:, None, None], -1) + 1
        np.testing.assert_array_equal(function(pk.asarray(a)).numpy(), expected)


def test_a_lane_with_nan_takes_the_other_branch():
    @pk.kernel
    def function(a):
        x = a[pk.index()]
        total = 0
        for k in range(3):
            if x < k:
                continue
            total += 1
        if x > 1:
            total += 10
        else:
            total += 20
        if x <= 0:
            return -total
        return total

    assert_in_lockstep(function, np.float32([math.nan, 0, 1, 2, math.nan]))


@pytest.mark.parametrize("dtype", [pk.bool, pk.uint8, pk.float32])
def test_other_operations_read_a_fitted_texture(dtype):
    data = abs(integers(1, 40, 201))
    fitted, expected = searched(data).astype(dtype), data.astype(dtype)
    pk.eval(fitted)
    for use in (
        lambda xp, a: a,
        lambda xp, a: xp.where(a, a, a[:, ::-1]),
        lambda xp, a: a[0].T[1:],
        lambda xp, a: xp.max(a, axis=1),
        lambda xp, a: a[0] @ a[0].T,
        lambda xp, a: xp.sort(a),
    ):
        np.testing.assert_array_equal(use(pk, fitted).numpy(), use(np, expected))
    np.testing.assert_array_equal(pk.jit(lambda a: ~(a > 0))(fitted).numpy(), expected == 0)
