"""A check that can be proved needless is left out, and no other."""

import itertools
import math

import numpy as np
import pytest

import pykernels as pk
from pykernels.custom import checking
from pykernels.custom.translator.arithmetic import PYTHON
from pykernels.custom.translator.spans import COMPARISONS, RULES

ROW, SQUARE = np.zeros(9, np.float32), np.zeros((8, 8), np.float32)


def is_checked(function, *arguments, **options):
    return "pk_check" in pk.kernel(function).glsl(*arguments, **options)


def product(a, b):
    i, j = pk.index()
    total = 0.0
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    return total


def guarded(a, reach):
    y, x = pk.index()
    total, count = 0.0, 0
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1, 2):
            if not (0 <= y + dy < a.shape[0] and 0 <= x + dx < 8):
                continue
            total += a[y + dy, x + dx]
            count += 1
    return total / count


def returning_early(a, margin):
    i = pk.index()
    if i == 0 or i >= len(a) - margin:
        return 0.0
    return a[i + 1] - a[i - 10]


def escaping(a, steps):
    x, n = a[pk.index()], 0
    while n < steps and x < 4:
        x, n = x * x, n + 1
    return n + 3


def largest(a, count):
    best = 0
    for k in range(count):
        if a[k] > a[best]:
            best = k
    return best + k


def counting(a, weight):
    count = 0
    for x in a:
        for y in reversed(a):
            if x < y:
                count += weight
    return count


def at(a, i):
    return a[i]


def through_helpers(a, shift):
    i = pk.index()
    return at(a, (i + shift) % len(a)) + at(a, i + shift if i < 4 else i >> 1) + at(a, i & 7)


def guarding_an_element(a, indices, size):
    i = pk.index()
    return a[indices[i]] if 0 <= indices[i] < size else 0.0


def asserting(a, b):
    assert a.shape == b.shape and len(a) > 0
    return a[0]


def wrapping_forever(a, step):
    n = 0
    while n < 2147483647 and a[0] == 0:
        n = (n + step) & 0x7FFFFFFF
    return n


@pytest.mark.parametrize(
    ("function", "safe", "unsafe"),
    [
        (product, (SQUARE, SQUARE), (SQUARE, SQUARE[:7])),
        (guarded, (SQUARE, 3), (SQUARE[:, :7], 3)),
        (guarded, (SQUARE, 200), (SQUARE, 300)),
        (returning_early, (ROW, 1), (ROW, 0)),
        (escaping, (ROW, 99_000), (ROW, 100_001)),
        (largest, (ROW, 9), (ROW, 10)),
        (largest, (ROW, 1), (ROW, 0)),
        (counting, (ROW, 2**31 // 100), (ROW, 2**31 // 81 + 1)),
        (through_helpers, (ROW, 5), (ROW, 6)),
        (
            guarding_an_element,
            (ROW, np.arange(9, dtype=np.int32), 9),
            (ROW, np.arange(9, dtype=np.int32), 10),
        ),
        (asserting, (ROW, ROW), (ROW, ROW[1:])),
        (wrapping_forever, (ROW[:0], 1), (ROW, 2**30)),
    ],
)
def test_a_check_is_left_only_where_a_call_may_fail(function, safe, unsafe):
    assert not is_checked(function, *safe)
    assert is_checked(function, *unsafe)


def test_sampling_and_bytes_need_no_check():
    assert not is_checked(lambda a, t: pk.sample(a, t, pk.index()[1] * t, "reflect"), SQUARE, 0.5)
    pixels = np.zeros(5, np.uint8)
    assert not is_checked(lambda a, table: table[a[pk.index()]] * a[0] ** 3, pixels, np.zeros(256))
    assert is_checked(lambda a, table: table[a[pk.index()]], pixels, np.zeros(255))


def test_a_proved_loop_has_no_counter_and_one_shader_serves_every_size():
    kernel = pk.kernel(product)
    (shader,) = {kernel.glsl(*[np.zeros((n, n), np.float32)] * 2) for n in (8, 12, 400)}
    assert "pk_passesLeft" not in shader


def test_a_changing_int_seldom_needs_a_new_proof():
    kernel, before = pk.kernel(escaping), checking._settled.cache_info().misses
    for steps in range(64, 128):
        kernel._prepare((ROW, steps), {}, None)
    assert checking._settled.cache_info().misses == before + 1


def test_a_constant_past_64_bits_is_not_rounded_in_silence():
    with pytest.raises(pk.KernelError, match="100000000000000000000 does not fit"):
        is_checked(lambda n: 100_000**4 % n, 7, shape=1)
    assert pk.kernel(lambda n: 100_000**2 % n).simulate(7, shape=1) == 4
    assert pk.kernel(lambda n: float(100_000**2) % n).simulate(4, shape=1) == 0
    with pytest.raises(OverflowError):
        pk.kernel(lambda n: n).simulate(2**64, shape=1)


@pytest.mark.parametrize("fast_math", [False, True])
@pytest.mark.parametrize(
    ("function", "is_wide"),
    [
        (lambda a, v: a[v[pk.index()]], False),
        (lambda a, v: v[0] * 3 + (v[1] < a[0]) + 2 ** (v[2] % 5), False),
        (lambda a, v: (v[0] * 374761393) & 0xFFFF, False),
        (lambda a, v: (v[0] * 374761393) & 0xFFFFFFFFFF, True),
        (lambda a, v: v[0] * v[0] > 5, True),
        (lambda a, v: v[0] + 2**31 > 5, True),  # in 32 bits it would be unsigned
        (lambda a, v: math.factorial(v[0]), True),
    ],
)
def test_small_int64s_are_read_in_32_bits_if_nothing_can_outgrow_them(function, is_wide, fast_math):
    kernel, values = pk.kernel(function, fast_math=fast_math), np.int64([-9, 0, 100_000])
    assert ("pk64_" in kernel.glsl(ROW, values)) == is_wide


def test_a_negative_int_cannot_share_a_result_with_a_uint():
    with pytest.raises(pk.KernelError, match="cannot share"):
        is_checked(lambda a: a[0] if a[1] else -1, np.uint32([1, 2]))


def test_an_int_among_uints_is_checked_only_if_it_may_be_negative():
    def choose(a, n):
        return n if n >= 0 else a[0]

    def carry(a, n):
        for _ in range(len(a) - 2):
            n = a[0]
        return n

    data = np.uint32([1, 2])
    assert [is_checked(f, data, n) for f in (choose, carry) for n in (1, -1)] == [0, 0, 0, 1]


@pytest.mark.parametrize("name", [*sorted(RULES.keys() & PYTHON.keys()), "min", "max", "gcd"])
def test_a_span_holds_every_result(name):
    function = PYTHON.get(name) or {"min": min, "max": max, "gcd": math.gcd}[name]
    spans = list(itertools.combinations_with_replacement((-5, -1, 0, 1, 2, 6), 2))
    for a, b in itertools.product(spans, spans):
        low, high = RULES[name](a, b)
        for x, y in itertools.product(range(a[0], a[1] + 1), range(b[0], b[1] + 1)):
            if name in COMPARISONS:
                assert not function(x, y) or low <= x <= high
            elif not (y == 0 and name in ("//", "%")) and not (
                y < 0 and name in ("<<", ">>", "**")
            ):
                assert low <= function(x, y) <= high
