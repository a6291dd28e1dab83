"""Gradients of Python kernels, against finite differences of `simulate`, which works in float64."""

import math

import numpy as np
import pytest
from differentiable_kernels import CASES

import pykernels as pk
from pykernels.custom.gradients import atomics, collecting, lists, slots

slow = pytest.mark.slow
STEP = 1e-6
QUICK = ("branches", "layers")


def drawn(shape, seed):
    return np.random.default_rng(seed).uniform(-0.95, 0.95, shape).astype(np.float32).astype(float)


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def weighed(results, xp):
    """One real number, in which each float of each result has a weight of its own."""
    parts = [part for x in as_tuple(results) for part in (xp.real(x), xp.imag(x))]
    return sum((x * drawn(x.shape, 50 + k).astype(x.dtype)).sum() for k, x in enumerate(parts))


def losses(name):
    """The case's loss on the GPU and in plain Python, and the arrays at which to take them."""
    kernel, shapes, numbers, options = CASES[name]

    def on_gpu(*arrays):
        return weighed(kernel(*arrays, *numbers, **options), pk)

    def in_python(*arrays):
        with pk.flags.override(DEFAULT_FLOAT=pk.float64):
            return weighed(kernel.simulate(*arrays, *numbers, **options), np)

    return on_gpu, in_python, [drawn(shape, seed) for seed, shape in enumerate(shapes)]


def slope(function, arrays, position, direction, step=STEP):
    def at(distance):
        return function(
            *arrays[:position], arrays[position] + distance * direction, *arrays[position + 1 :]
        )

    return (at(step) - at(-step)) / (2 * step)


def check_gradients(name, dtype, tolerance, transform=lambda function: function):
    on_gpu, in_python, arrays = losses(name)
    gradient = transform(pk.grad(on_gpu, range(len(arrays))))
    for position, found in enumerate(gradient(*(pk.asarray(x.astype(dtype)) for x in arrays))):
        assert (found.shape, found.dtype) == (arrays[position].shape, dtype)
        for direction in (drawn(found.shape, 20 + seed) for seed in range(3)):
            terms = np.asarray(found) * direction
            expected = slope(in_python, arrays, position, direction)
            assert abs(terms.sum() - expected) <= tolerance * np.abs(terms).sum(), position


@pytest.mark.parametrize("name", [x if x in QUICK else pytest.param(x, marks=slow) for x in CASES])
def test_float32(name):
    check_gradients(name, np.float32, 1e-4)


@slow
@pytest.mark.parametrize("name", ["branches", "open_loop", "wrapped_stencil", "product", "walk"])
def test_float64(name):
    check_gradients(name, np.float64, 1e-8)


@slow
@pytest.mark.parametrize("name", ["open_loop", "layers", "warp"])
def test_under_jit(name):
    check_gradients(name, np.float32, 1e-4, pk.jit)


@slow
@pytest.mark.parametrize("name", ["branches", "open_loop", "layers", "wrapped_stencil", "warp"])
def test_second_order(name):
    """The gradient of a gradient's product with a direction, which goes through the cotangent."""
    on_gpu, in_python, arrays = losses(name)
    first, second = drawn(arrays[0].shape, 30), drawn(arrays[-1].shape, 31)

    def along(*given):
        return (pk.grad(lambda *x: on_gpu(*x) ** 2)(*given) * np.float32(first)).sum()

    def in_python_along(*given):
        return slope(lambda *x: in_python(*x) ** 2, given, 0, first, 1e-5)

    found = pk.grad(along, -1)(*(pk.asarray(x.astype(np.float32)) for x in arrays))
    terms = np.asarray(found) * second
    expected = slope(in_python_along, arrays, len(arrays) - 1, second, 1e-5)
    assert abs(terms.sum() - expected) <= 1e-3 * np.abs(terms).sum()


def assert_same_gradients(function, composed, *arrays):
    """The second function is made of array operations."""
    found, expected = (
        pk.grad(lambda *x, f=f: weighed(f(*x), pk), range(len(arrays)))(*map(pk.asarray, arrays))
        for f in (function, composed)
    )
    for a, b in zip(found, expected, strict=True):
        tolerance = 30 * np.finfo(b.dtype).eps
        np.testing.assert_allclose(a.numpy(), b.numpy(), tolerance, tolerance, False, strict=True)


@slow
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16])
def test_elementwise_kernels_broadcast(dtype):
    @pk.elementwise_kernel
    def kernel(x, y, gain, count, offset):
        for _ in range(count):
            x = x * y
        return pk.float32(x > 0) * gain + x, gain * y + offset

    def loss(x, y, gain):
        first, second = kernel(x, y, gain, counts, 0.5)
        return first.sum() + 2 * second.sum()

    counts, x, y, gain = np.int8([1, 2, 3]), dtype([[0.5], [-2]]), dtype([3, -1, 0.5]), dtype(2)
    expected = (
        (y**counts).sum() + 0 * x,
        x.sum() * counts * y ** (counts - 1) + 4 * gain,
        3 + 4 * y.sum(),
    )
    gradients = pk.grad(loss, (0, 1, 2))(*map(pk.asarray, (x, y, gain)))
    for found, wanted in zip(gradients, expected, strict=True):
        np.testing.assert_array_equal(found.numpy(), dtype(wanted), strict=True)


@slow
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_ties_and_kinks_are_the_arrays_own(dtype):
    @pk.elementwise_kernel
    def kernel(x, y):
        clipped = pk.vec2(x, y).clip(y, 1).x
        return max(x, y) + 3 * min(x, 0.0) + 5 * abs(x) + 11 * clipped

    def composed(x, y):
        ends = pk.maximum(x, y) + 3 * pk.minimum(x, 0.0)
        return ends + 5 * abs(x) + 11 * pk.clip(x, y, 1)

    assert_same_gradients(kernel, composed, dtype([0, 0, 1, 2, -1]), dtype([0, -1, 1, 0.5, -1]))


def test_a_branch_not_taken_gives_no_nan():
    @pk.elementwise_kernel
    def kernel(x):
        root, inverse = math.sqrt(x), 1 / x
        return (root + inverse if x > 0 else 2 * x) + pk.vec2(x, 0).length() * math.hypot(x, 0)

    gradient = pk.grad(lambda x: kernel(x).sum())(pk.asarray([4.0, 0, -1]))
    np.testing.assert_allclose(gradient.numpy(), [0.25 - 1 / 16 + 8, 2, 0], atol=1e-6, rtol=1e-6)


@slow
def test_complex_arguments():
    z = (drawn(4, 0) + 1j * drawn(4, 1)).astype(np.complex64)

    def function(z, w):
        return z * z / w + w.conjugate() * z.imag

    assert_same_gradients(pk.elementwise_kernel(function), function, z, z[0] + np.ones(1, "F"))
    kernel = pk.kernel(lambda a, w: function(a[pk.index()], w))
    assert_same_gradients(kernel, function, z, np.array(z[0]))


@slow
def test_sampling_at_a_pixel_has_the_slope_to_the_next():
    image = np.float32([[1, 3, 8], [2, 7, 9]])
    kernel = pk.kernel(lambda y, x: pk.sample(image, y[0], x[0]))
    dy, dx = pk.grad(lambda y, x: kernel(y, x).sum(), (0, 1))(pk.zeros(1), pk.ones(1))
    assert (dy.item(), dx.item()) == (4, 5)


@slow
def test_a_loop_far_longer_than_its_checkpoints():
    @pk.elementwise_kernel
    def kernel(z, count):
        for _ in range(count):
            z = z / (1 + z)
        return z

    counts = np.int32([0, 1, 23, 24, 25, 300, 5000])
    gradient = pk.grad(lambda z: kernel(z, counts).sum())(pk.full(7, 0.5))
    np.testing.assert_allclose(gradient.numpy(), (1 + 0.5 * counts) ** -2, rtol=1e-3)


@slow
def test_a_short_loop_is_not_held_to_the_cap_on_long_ones():
    @pk.kernel(max_iterations=3)
    def kernel(a):
        total = 0.0
        for k in range(8 << (pk.index() & 1)):
            total += a[k * k * 31]
        return total

    gradient = pk.grad(lambda a: kernel(a, shape=2).sum())(pk.ones(7000, pk.float64)).numpy()
    assert gradient[np.arange(16) ** 2 * 31].tolist() == [2] * 8 + [1] * 8


@slow
def test_rounding_is_flat_even_where_it_changes_nothing():
    assert pk.grad(pk.elementwise_kernel(lambda x: round(x, 8) + 2 * x))(1.5).item() == 2


@slow
def test_an_array_from_outside_and_a_result_that_is_an_int():
    def loss(table):
        kernel = pk.kernel(lambda keys: (keys[pk.index()] + 1, table[keys[pk.index()]] ** 2))
        return kernel([2, 0, 2, -1])[1].sum()

    assert pk.grad(loss)(pk.asarray([1.0, 2, 3, 4])).tolist() == [2, 0, 12, 8]


@slow
@pytest.mark.parametrize("name", ["wide_stencil", "walk"])
def test_work_in_parts_gives_the_same(name, monkeypatch):
    monkeypatch.setattr(slots, "LARGEST_SCRATCH", 1500)
    monkeypatch.setattr(slots, "_ENOUGH_FRAGMENTS", 8)
    monkeypatch.setattr(lists, "_LARGEST_SCATTER", 9000)
    check_gradients(name, np.float64, 1e-8)


@slow
@pytest.mark.parametrize("name", ["layers", "search"])
def test_a_long_loop_is_undone_in_blocks(name, monkeypatch):
    cuts, in_blocks = [], collecting._in_blocks
    monkeypatch.setattr(collecting, "_in_blocks", lambda *x: cuts.append(x) or in_blocks(*x))
    monkeypatch.setattr(collecting, "_BLOCK_COST", 0)
    monkeypatch.setattr(collecting, "_FEW_RUNS", 1)
    monkeypatch.setattr(slots, "widest_window", lambda: 8)
    monkeypatch.setattr(atomics, "can_add", lambda *_: False)
    check_gradients(name, np.float32, 1e-4)
    assert cuts


@slow
def test_a_stencils_sums_are_stored_and_not_repeated_for_each_window(monkeypatch):
    cuts, in_blocks = [], collecting._in_blocks
    monkeypatch.setattr(collecting, "_in_blocks", lambda *x: cuts.append(x) or in_blocks(*x))
    monkeypatch.setattr(collecting, "_BLOCK_COST", 0)
    monkeypatch.setattr(slots, "widest_window", lambda: 20)
    monkeypatch.setattr(atomics, "can_add", lambda *_: False)
    check_gradients("bilateral", np.float32, 1e-4)
    assert [len(blocks) for _, _, blocks, *_ in cuts] == [1]


@slow
@pytest.mark.parametrize("name", ["open_loop", "layers", "warp"])
def test_jvp_and_vmap(name):
    on_gpu, in_python, arrays = losses(name)
    first, *others = (pk.asarray(x.astype(np.float32)) for x in arrays)
    direction = drawn(first.shape, 30)
    _, tangent = pk.jvp(lambda x: on_gpu(x, *others), (first,), (np.float32(direction),))
    assert tangent.item() == pytest.approx(slope(in_python, arrays, 0, direction), rel=1e-3)

    both, gradient = pk.stack([first, 0.5 * first]), pk.grad(lambda x: on_gpu(x, *others))
    expected = np.stack([gradient(x).numpy() for x in both])
    of_sum = pk.grad(lambda x: pk.vmap(lambda each: on_gpu(each, *others))(x).sum())
    for found in (pk.vmap(gradient)(both), of_sum(both)):
        np.testing.assert_allclose(found.numpy(), expected, rtol=1e-4, atol=1e-5)


@slow
def test_a_gradient_raises_what_its_kernel_would():
    @pk.elementwise_kernel
    def endless(x):
        while x != 0:
            x = -x
        return x

    with pytest.raises(RuntimeError, match="more than 100,000 passes"):
        pk.grad(endless)(1.0).item()
    shifted = pk.kernel(lambda a: a[pk.index() + 1])
    with pytest.raises(IndexError, match="out of range"):
        pk.grad(lambda a: shifted(a).sum())(pk.ones(3)).tolist()


@slow
def test_an_open_loop_that_overfills_its_list_is_marked():
    def total(a):
        result, i = 0.0, 0
        while result < 4500:
            result += a[i]
            i += 1
        return result

    def gradient(**options):
        kernel = pk.kernel(total, **options)
        return pk.grad(lambda a: kernel(a, shape=()))(pk.ones(5000, pk.float64))

    with pytest.raises(pk.KernelError, match=r"(?s)room for 4,096 reads.*while result < 4500"):
        gradient().tolist()
    assert gradient(max_iterations=4600).tolist() == [1] * 4500 + [0] * 500


def test_a_kernel_that_is_too_large_is_marked():
    def shuffled(items, x):
        items[int(x)], items[int(2 * x)] = items[int(3 * x)] * x, items[int(4 * x)]

    def four_times(items, x):
        shuffled(items, x), shuffled(items, x + 1), shuffled(items, x + 2), shuffled(items, x + 3)

    @pk.elementwise_kernel
    def kernel(x):
        items = [x] * 256
        four_times(items, x), four_times(items, 2 * x), four_times(items, 3 * x)
        four_times(items, 5 * x), four_times(items, 7 * x)
        return items[0]

    with pytest.raises(pk.KernelError, match=r"(?s)too large to differentiate.*items\[int\(x\)\]"):
        pk.grad(kernel)(1.0)


def test_a_rule_of_ones_own_comes_first():
    cube = pk.custom_vjp(pk.elementwise_kernel(lambda x: x**3))
    cube.defvjp(lambda x: (cube(x), None), lambda saved, dy: (5 * dy,))
    assert pk.grad(cube)(2.0).item() == 5
