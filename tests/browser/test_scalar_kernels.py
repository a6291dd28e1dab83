"""Element-wise and reduction kernels, and `check_kernel`."""

import math

import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk
from pykernels.testing import check_kernel


@pk.elementwise_kernel
def huber(error, limit=1.0):
    size = abs(error)
    if size <= limit:
        return 0.5 * error**2
    return limit * (size - 0.5 * limit)


def reference_huber(error, limit=1.0):
    return np.where(abs(error) <= limit, 0.5 * error**2, limit * (abs(error) - 0.5 * limit))


@pytest.mark.usefixtures("each_flag_setting")
def test_python_and_glsl_broadcast():
    a, b = sample((3, 1, 5)), abs(sample((7, 1)))
    glsl = pk.elementwise_kernel("a * b + 1.0", "a b")
    assert_matches(glsl(huber(a, limit=b), b), reference_huber(a, b) * b + 1)


def test_kernels_of_one_name_and_of_several_types_fuse_into_one_draw():
    wrap = pk.elementwise_kernel(lambda a, b: min(a % b, 2.5))
    other = pk.elementwise_kernel(lambda a, b: min(a % b, 2.5) + 1)
    blur = pk.kernel(lambda x: min(x[pk.index()], x[0] % 3))
    floats, ints = sample(9), np.arange(-4, 5)
    with counting() as change:
        result = other(blur(floats), 2) + wrap(floats, 3) * wrap(ints, 3)
        first = np.minimum(floats, floats[0] % 3) % 2 + 1
        assert_matches(result, first + np.minimum(floats % 3, 2.5) * (ints % 3))
    assert change.draws == 1


def test_scalars_and_captured_floats_compile_nothing():
    gain, tint = 2.0, pk.vec2(1, 2)

    def scaled(x):
        return x * gain + tint.y

    kernel = pk.elementwise_kernel(lambda x, shift: scaled(x) + shift[1])
    assert kernel([1.0, 2.0], (0, 10)).tolist() == [14, 16]
    gain, tint = 3.0, pk.vec2(0, 5)
    with counting() as change:
        assert kernel([1.0, 2.0, 3.0], (0, 20)).tolist() == [28, 31, 34]
    assert change.compilations == 0


def test_each_operand_keeps_its_type_and_a_tuple_gives_several_results():
    @pk.elementwise_kernel
    def describe(n, byte, flag):
        steps = 0
        while n != 1:
            n = 3 * n + 1 if n % 2 else n // 2
            steps += 1
        return steps, byte - 200, not flag

    results = describe([1, 6, 27], np.uint8([0, 255, 7]), True)
    for result, expected in zip(results, ([0, 8, 111], [-200, 55, -193], [False] * 3), strict=True):
        assert_identical(result, expected)


def test_a_loop_runs_only_on_elements_that_exist():
    # Neither loop would end on 0, which is what pads a texture.
    in_glsl = pk.elementwise_kernel(
        "int twos = 0; while ((n & 1) == 0) { n >>= 1; twos++; } return twos;",
        {"n": pk.int32},
        dtype=pk.int32,
    )

    def twos(n):
        count = 0
        while n % 2 == 0:
            n //= 2
            count += 1
        return count

    numbers, expected = pk.asarray([8, 3, 20, 1, 64], pk.int32), np.int32([3, 0, 2, 0, 6])
    for kernel in (in_glsl, pk.elementwise_kernel(twos, max_iterations=2**30)):
        assert_identical(kernel(numbers), expected)
        assert_identical(pk.pad(kernel(numbers), 5), np.pad(expected, 5))
        assert_identical(
            kernel(numbers[:, None] << pk.arange(3, dtype=pk.int32)), expected[:, None] + [0, 1, 2]
        )
        assert int(kernel(numbers).sum()) == 11


def test_a_looping_kernel_fuses_with_its_neighbours_and_sees_captured_numbers():
    factor = 2.0

    def grow(x):
        return x * factor

    @pk.elementwise_kernel
    def past(x, limit):
        while x < limit:
            x = grow(x)
        return x

    @pk.elementwise_kernel
    def repeated(x, count):
        for _ in range(count):
            x = grow(x)
        return x

    x = pk.asarray([0.0, 2.0, 4.0])
    assert len(pk.explain(past(x + 1, 10)).draws) == 1
    assert len(pk.explain(repeated(x + 1, 3) - 1).draws) == 1  # it has no check to report
    assert_identical(repeated(x + 1, 3) - 1, [7.0, 23.0, 39.0])
    assert_identical(past(x + 1, 10) - 1, [15.0, 11.0, 9.0])
    factor = 3.0
    assert_identical(past(x + 1, 10) - 1, [26.0, 26.0, 14.0])


def test_typed_glsl():
    shift = pk.elementwise_kernel(
        "return x >> n;", {"x": pk.uint32, "n": pk.int32}, dtype=pk.uint32
    )
    words = sample(7, np.uint32)
    assert_identical(shift(words, 3), words >> 3)


def test_awkward_shapes_and_jit():
    check_kernel(huber, reference_huber)
    check_kernel(pk.jit(lambda x: huber(x, 0.5)), lambda x: reference_huber(x, 0.5), ndim=0)


@pytest.mark.slow
def test_more_operands_than_samplers():
    names = [f"x{k}" for k in range(pk.device_info().max_samplers + 1)]
    data = [sample((3, 5)[k % 2 :], seed=k) for k in range(len(names))]
    total = pk.elementwise_kernel(" + ".join(names), " ".join(names))
    assert_matches(total(*data), sum(data), atol=1e-5)


@pytest.mark.parametrize("axis", [None, 0, (0, 2)])
def test_a_reduction_over_any_axes(axis):
    x = sample((5, 40, 33))
    largest = pk.reduction_kernel(lambda a, b: a if abs(a) > abs(b) else b, 0, after=abs)
    assert_identical(largest(x, axis=axis, keepdims=True), abs(x).max(axis, keepdims=True))


def test_work_before_and_after_a_reduction_is_fused():
    distance = pk.reduction_kernel("a + b", 0, before=lambda p, q: (p - q) ** 2, after=pk.sqrt)
    p, q = sample((6, 20)), sample(20, seed=1)
    with counting() as change:
        assert_matches(distance(p, q, axis=-1), np.linalg.norm(p - q, axis=-1))
    assert change.draws == 1


def test_the_dtype_of_a_reduction_holds_all_that_it_combines():
    numbers = np.int32([[12, 18, 2**24 * 6 + 6], [7, -21, 35]])
    assert_identical(pk.reduction_kernel(math.gcd, 0)(numbers, axis=1), [6, 7])
    assert_matches(pk.reduction_kernel(math.hypot, 0)(np.uint8([3, 4, 12])), 13.0)
    assert_identical(pk.reduction_kernel(lambda a, b: a ^ b, False)([True] * 5), True)
    assert_identical(pk.reduction_kernel("a | b", 0, dtype=int)([1, 4, 2**30]), 2**30 + 5)
    assert_identical(
        pk.reduction_kernel(max, -math.inf)(np.zeros((0, 2), np.float32), axis=0), [-np.inf] * 2
    )


def test_a_changed_constant_takes_effect_under_jit():
    modulus, gain = 5, 1.0
    total = pk.reduction_kernel(lambda a, b: (a + b) % modulus, 0)
    scale = pk.elementwise_kernel(lambda x: x * gain)
    step = pk.jit(lambda x: scale(total(x)))
    assert step(np.int32([4, 4])).item() == 3
    modulus = 7
    assert step(np.int32([4, 4])).item() == 1
    gain = 2.0
    assert step(np.int32([4, 4])).item() == 2


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda: pk.elementwise_kernel("a + 1", "a")(1.0), pk.ShaderCompileError, r">>.*a \+ 1"),
        (lambda: pk.elementwise_kernel("a"), TypeError, "names of the GLSL's inputs"),
        (lambda: pk.elementwise_kernel("a", "float a"), ValueError, "cannot name a parameter"),
        (lambda: pk.elementwise_kernel("a", "a")(1, 2), TypeError, "was given 2"),
        (lambda: pk.elementwise_kernel(lambda x: pk.index())(1), pk.KernelError, "needs @pk.k"),
        (lambda: pk.elementwise_kernel(lambda x: pk.vec2(x))(1), pk.KernelError, "a vector"),
        (lambda: huber([1, 2], [1, 2, 3]), ValueError, "huber: shapes"),
        (lambda: pk.reduction_kernel("a + c", 0)([1]), pk.ShaderCompileError, "'c'"),
        (lambda: pk.reduction_kernel("a + b", 0.5, dtype=int), ValueError, "not a value of int64"),
        (lambda: pk.reduction_kernel(lambda a: a, 0), TypeError, "two numbers"),
        (lambda: pk.reduction_kernel(max, 0)([1], [2]), TypeError, "one array"),
        (lambda: pk.reduction_kernel(pk.add, 0)([1]), pk.KernelError, "add cannot be called"),
        (lambda: pk.grad(pk.reduction_kernel(max, 0))(pk.ones(3)), NotImplementedError, "no grad"),
    ],
)
def test_misuse(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt()


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (lambda x: pk.where(pk.arange(x.size) == 1024, 9, x), r"\(1025,\).* index \(1024,\).* 9.0"),
        (lambda x: x * math.nan, r"index \(0,\): it gives nan"),
        (lambda x: x[:1], r"has the shape \(1,\)"),
        (lambda x: x.astype(int), "has the dtype int64"),
        (lambda x: (x, x), "gives 2 results"),
    ],
)
def test_check_kernel_reports_the_first_difference(kernel, message):
    with pytest.raises(AssertionError, match=message):
        check_kernel(kernel, lambda x: x, ndim=1)
