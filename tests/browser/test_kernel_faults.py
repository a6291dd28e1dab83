"""A kernel raises on the GPU where its `simulate` does, and nowhere else."""

import math

import numpy as np
import pytest
from support import assert_identical, assert_matches

import pykernels as pk

LEAST, MOST = -(2**31), 2**31 - 1
slow = pytest.mark.slow


def assert_both_raise(kernel, error, *arguments, match=None, **options):
    for run in (kernel, kernel.simulate):
        with pytest.raises(error, match=match):
            run(*arguments, **options).tolist()


def assert_both_give(kernel, expected, *arguments, **options):
    for run in (kernel, kernel.simulate):
        assert run(*arguments, **options).tolist() == expected


def on_pairs(function, **options):
    return pk.kernel(lambda p, q: function(p[pk.index()], q[pk.index()]), **options)


@pk.kernel
def following(a):
    i = pk.index()
    return a[i + 1]


def test_an_error_names_the_kernel_its_line_and_the_call():
    line = following.__wrapped__.__code__.co_firstlineno + 3
    result = following([1.0, 2.0, 3.0]) * 2
    with pytest.raises(IndexError, match=rf"following: .*`a\[i \+ 1\]`.*, line {line} \(from"):
        result.sum().item()
    assert_both_raise(following, IndexError, [1.0, 2.0, 3.0])
    assert_both_give(following, [2, 3], [1.0, 2.0, 3.0], shape=2)


def pick(a, indices):
    return a[indices[pk.index()]]


@pytest.mark.parametrize("bounds", ["clip", "wrap"])
def test_lenient_bounds_are_those_of_take(bounds):
    kernel, a = pk.kernel(pick, bounds=bounds), np.int32([10, 20, 30])
    assert_both_give(kernel, a.take(i := [-4, -1, 1, 3, 99], mode=bounds).tolist(), a, i, shape=5)
    assert_both_raise(kernel, IndexError, a[:0], [0], shape=1)


def shared_by_branches(a, b):
    value = a
    if b > 5:
        value = pk.uint32(b)
    return value


def shared_by_passes(a, b):
    value = a
    for _ in range(b // 9):
        value = pk.uint32(b)
    return value


def shared_by_returns(a, b):
    if b > 5:
        return pk.uint32(b)
    return a


@pytest.mark.parametrize(
    "function",
    [
        shared_by_branches,
        shared_by_passes,
        shared_by_returns,
        lambda a, b: pk.uint32(b) if b > 5 else a,
        pytest.param(lambda a, b: pk.uint64(b) if b > 5 else pk.int64(a), marks=slow),
        pytest.param(lambda a, b: [a, pk.uint32(b)][b // 9], marks=slow),
    ],
)
def test_a_negative_int_does_not_wrap_among_unsigned_ones(function):
    kernel = on_pairs(function)
    assert_both_give(kernel, [3, 9], np.int32([3, 4]), np.int32([1, 9]))
    assert_both_raise(kernel, OverflowError, np.int32([-3, 4]), np.int32([1, 1]), match="shares")


def test_an_index_counts_from_the_end_once():
    kernel, a = pk.kernel(pick), [10, 20, 30]
    assert_both_give(kernel, [30, 10, 30], a, [-1, -3, 2])
    for index in (3, -4, LEAST, MOST, np.uint32(2**32 - 1)):
        assert_both_raise(kernel, IndexError, a, np.full(3, index))
    with pytest.raises(ValueError, match='"raise", "clip" or "wrap"'):
        pk.kernel(pick, bounds="edge")


def test_a_long_loop_raises_or_is_right():
    def is_prime(a):
        n = a[pk.index()]
        for k in range(2, n):  # noqa: SIM110
            if n % k == 0:
                return False
        return True

    def hits(n):
        count = 0
        for k in range(n):
            count += k % 2
        return count

    assert_both_raise(pk.kernel(is_prime), RuntimeError, [1000003], match="max_iterations")
    with pytest.raises(RuntimeError, match="max_iterations"):
        pk.kernel(hits)(200_000, shape=4).sum().item()
    assert pk.kernel(hits, max_iterations=200_000)(200_000, shape=4).sum().item() == 400_000


def count_range(start, stop, step):
    count = 0
    for _ in range(start, stop, step):
        count += 1
    return count


def test_ranges():
    kernel = pk.kernel(count_range)
    assert_both_give(kernel, [4], -(2 * 10**9), 2 * 10**9, 10**9, shape=1)
    assert_both_give(kernel, [2], MOST, LEAST, LEAST, shape=1)
    assert_both_raise(kernel, ValueError, 0, 5, 0, shape=1)
    wide = pk.kernel(lambda: count_range(0, 3_000_000_000, 500_000_000))
    assert_both_raise(wide, OverflowError, shape=1)


def set_item(a, b):
    cells = [0, 0]
    cells[a] += b
    return cells[1]


def asserting(a, b):
    assert a < b, "out of order"
    return a


def maybe_unset(a, b):
    if a:
        found = b
    for k in range(b):  # noqa: B007
        pass
    return found + k


def zipping(a, b):
    total = 0
    for x, y in zip(range(a % 9), range(b % 9), strict=True):
        total += x * y
    return total


def row(name, function, good, *bad, marks=slow):
    """Pairs that give Python's value, and then each error with the pairs that raise it."""
    return pytest.param(function, good, bad, id=name, marks=marks)


ROWS = [
    row(
        "square",
        lambda a, b: a * a % b,
        [(46340, 1000003)],
        (OverflowError, (100000, 1000003), (46341, 3), (65536, 3)),
        (ZeroDivisionError, (1, 0)),
        marks=(),
    ),
    row(
        "add",
        lambda a, b: a + b,
        [(MOST, 0), (LEAST, MOST)],
        (OverflowError, (MOST, 1), (LEAST, -1)),
    ),
    row("subtract", lambda a, b: a - b, [(-1, MOST)], (OverflowError, (0, LEAST), (LEAST, 1))),
    row(
        "multiply",
        lambda a, b: a * b,
        [(-65536, 32768)],
        (OverflowError, (LEAST, -1), (MOST, MOST)),
    ),
    row(
        "negate", lambda a, b: -a + abs(b), [(MOST, -MOST)], (OverflowError, (LEAST, 0), (0, LEAST))
    ),
    row(
        "divide",
        lambda a, b: a // b,
        [(LEAST, 1), (MOST, -1)],
        (OverflowError, (LEAST, -1)),
        (ZeroDivisionError, (0, 0)),
    ),
    row(
        "left shift",
        lambda a, b: a << b,
        [(-1, 31), (0, 99), (1, 30)],
        (OverflowError, (1, 31), (1, 32), (3, 30), (-1, 64)),
        (ValueError, (1, -1)),
    ),
    row("right shift", lambda a, b: a >> b, [(-5, 99), (5, 32)], (ValueError, (1, -1))),
    row(
        "power",
        lambda a, b: a ** max(b, 0),
        [(-2, 31), (-1, MOST), (0, 99), (3, 19)],
        (OverflowError, (2, 31), (3, 20), (2, 64), (-2, MOST)),
    ),
    row(
        "int",
        lambda a, b: int(a) + math.floor(b),
        [(-(2.0**31), 0.5), (2.0**31 - 128, -0.5)],
        (OverflowError, (2.0**31, 0.0), (0.0, -math.inf)),
        (ValueError, (math.nan, 0.0), (0.0, math.nan)),
        marks=(),
    ),
    row("sum", lambda a, b: sum((a, b, -1)), [(MOST, 0)], (OverflowError, (MOST, 1))),
    row("gcd", math.gcd, [(LEAST, 6)], (OverflowError, (LEAST, 0))),
    row("lcm", math.lcm, [(LEAST, 0), (-4, 6)], (OverflowError, (65537, 65539))),
    row("comb", math.comb, [(33, 16), (3, 5)], (OverflowError, (34, 17)), (ValueError, (3, -1))),
    row(
        "factorial",
        lambda a, b: math.factorial(a) + math.isqrt(b),
        [(12, MOST)],
        (OverflowError, (13, 0), (40, 0)),
        (ValueError, (-1, 0), (1, -1)),
    ),
    row("tuple", lambda a, b: (4, 5, b)[a], [(-3, 0), (2, 9)], (IndexError, (3, 0), (-4, 0))),
    row("vector", lambda a, b: pk.vec2(1, b)[a], [(-1, 9)], (IndexError, (2, 0), (-3, 0))),
    row("list", set_item, [(-1, 5), (0, 5)], (IndexError, (2, 0), (-3, 0))),
    row("assert", asserting, [(1, 2)], (AssertionError, (2, 2)), marks=()),
    row("unset", maybe_unset, [(1, 3)], (UnboundLocalError, (0, 3), (1, 0)), marks=()),
    row("zip", zipping, [(3, 3)], (ValueError, (3, 4))),
    row("guarded", lambda a, b: (a // b if b else 0) + (b and a % b), [(7, 0), (7, 2)]),
    row("masked", lambda a, b: (a * 374761393 + (b << 20)) & 0xFFFFFFFF, [(MOST, -77777)]),
]


@pytest.mark.parametrize(("function", "good", "bad"), ROWS)
def test_each_operation_is_right_or_raises(function, good, bad):
    kernel = on_pairs(function)

    def columns(*pairs):
        dtype = np.int32 if type(good[0][0]) is int else np.float32
        return [np.array(column, dtype) for column in zip(*pairs, strict=True)]

    assert_both_give(kernel, [function(*pair) for pair in good], *columns(*good))
    for error, *pairs in bad:
        for pair in pairs:
            assert_both_raise(kernel, error, *columns(*good, pair))


def test_signed_and_unsigned_ints_meet_exactly():
    def mixed(n, u):
        return min(n, u), max(n, u), min(n, 2**31), n < u, n // u, n % u, u % n, u // n & 0xFFFFFFFF

    pairs = [(n, u) for n in (LEAST, -7, -1, 3, MOST) for u in (1, 5, 2**31, 2**32 - 1)]
    signed, unsigned = zip(*pairs, strict=True)
    kernel = on_pairs(mixed)
    for run in (kernel, kernel.simulate):
        results = [each.tolist() for each in run(np.int32(signed), np.uint32(unsigned))]
        assert list(zip(*results, strict=True)) == [mixed(*pair) for pair in pairs]


@slow
def test_a_float_domain_error_is_nan_or_infinite():
    def outside(x, n):
        return (
            math.sqrt(x) + 1,
            math.log(x + 1),
            n / n,
            1 / (x + 1),
            x**0.5,
            x % n,
            math.acos(x - 1),
        )

    kernel = on_pairs(outside)
    expected = [math.nan, -math.inf, math.nan, math.inf, math.nan, math.nan, math.nan]
    for run in (kernel, kernel.simulate):
        np.testing.assert_array_equal([x.item() for x in run([-1.0], [0])], expected)


def test_a_literal_zero_does_not_hide_a_nan():
    assert_both_raise(on_pairs(lambda a, b: int(0 / a + 0 * b)), ValueError, [0.0], [1.0])
    assert_both_raise(on_pairs(lambda a, b: int(0 / a + 0 * b)), ValueError, [1.0], [math.inf])


def test_fast_math_leaves_only_arithmetic_unchecked():
    assert "pk_check" not in on_pairs(lambda a, b: a * b // b, fast_math=True).glsl([1], [1])
    assert_both_raise(pk.kernel(pick, fast_math=True), IndexError, [1], [1])


def test_idle_lanes_and_padding_never_raise():
    @pk.kernel
    def function(a, divisor):
        i = pk.index()
        n = a[i]
        if n == 0:
            return -1
        if n > 5 or n == 0:
            return 10 // divisor  # the same in every lane
        return 60 // n + a[n]

    assert "pk_eachLane" in function.glsl([0] * 5, 0)
    assert_both_give(function, [-1, 61, -1, 30, 22], [0, 1, 0, 2, 3], 0)
    assert_both_raise(function, ZeroDivisionError, [0, 1, 0, 2, 6], 0)
    assert_both_raise(function, IndexError, [0, 1, 5, 2, 3], 0)


@pytest.mark.parametrize("width", [3, pytest.param(2, marks=slow), pytest.param(4, marks=slow)])
def test_a_kernel_of_vectors_raises(width):
    kernel, points = pk.kernel(pick), np.arange(5 * width, dtype=np.float32).reshape(5, width)
    assert_both_give(kernel, points[[4, 0, 1]].tolist(), points, [4, 0, 1], shape=3)
    for indices in ([5, 0, 1], [4, 0, 5]):
        assert_both_raise(kernel, IndexError, points, indices, shape=3)


def test_an_elementwise_kernel_raises():
    def halvings(n):
        count = 0
        while n != 1:
            n //= 2
            count += 1
        return count, n

    quotient = pk.elementwise_kernel(lambda a, b: a // b)
    assert_identical(quotient([[6], [9]], [1, 2, 3]), [[6, 3, 2], [9, 4, 3]])
    assert_identical(quotient([6] * 5, [1, 2, 3, 6, 7]), [6, 3, 2, 1, 0])  # padded with zeros
    with pytest.raises(ZeroDivisionError, match="`a // b`"):
        (quotient([[6], [9]], [1, 0, 3]) + 1).numpy()
    with pytest.raises(RuntimeError, match="more than 50 passes"):
        pk.elementwise_kernel(halvings, max_iterations=50)([8, 0])[0].numpy()


@slow
def test_a_reduction_kernel_raises():
    total = pk.reduction_kernel(lambda a, b: a + b, 0)
    data = np.arange(2 * 3 * 301, dtype=np.int32).reshape(2, 3, 301)
    assert_identical(
        total(data, axis=(0, 2), keepdims=True), data.sum((0, 2), np.int32, keepdims=True)
    )
    with pytest.raises(OverflowError, match=r"`a \+ b`"):
        total(data * 10_000, axis=(0, 2)).numpy()


@slow
def test_a_checked_reduction_of_any_size():
    total = pk.reduction_kernel(lambda a, b: a + b, 0)
    for shape, axis in [((0, 2), 0), ((1, 3), 0), ((), None), ((70_001,), 0), ((2, 0), 0)]:
        data = np.full(shape, 7, np.int32)
        assert_identical(total(data, axis=axis), data.sum(axis, np.int32))
    whole = pk.reduction_kernel(lambda a, b: a + float(int(b)), 0.0)
    assert_matches(whole(np.float32([1, 2, 3])), 6.0)
    with pytest.raises(ValueError, match="NaN"):
        whole(np.float32([1, math.nan, 3])).item()
