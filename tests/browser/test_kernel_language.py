"""Each kernel here must give on the GPU what it gives as plain Python."""

import math

import numpy as np
import pytest
from support import assert_matches, sample

import pykernels as pk

INTS = np.int32([0, 1, -1, 7, -7, 12, -13, 100, 2**24 + 1, -(2**30), 5])
DIVISORS = np.int32([3, -3, 2, -2, 7, -12, 5, 1, 2, 7, -1])
FLOATS = np.float32([0, 0.5, -0.5, 1.5, 2.5, -2.5, 21, -7.25, 3, 1e-3, -9])
OFFSETS = ((0, 1), (1, 0), (-1, -1))
WEIGHTS = [[1, 2, 1], [2, 4.5, 2]]


def assert_same_as_python(function, *args, rtol=2e-5, **kwargs):
    kernel = pk.kernel(function)
    actual, expected = kernel(*args, **kwargs), kernel.simulate(*args, **kwargs)
    if not isinstance(actual, tuple):
        actual, expected = (actual,), (expected,)
    for got, wanted in zip(actual, expected, strict=True):
        assert_matches(got, wanted, rtol)


def test_integer_operators():
    def function(p, q):
        a, b = p[pk.index()], q[pk.index()]
        bits = (a & b | ~a ^ 5) + (b << 3) + (a >> 2) + (a >> abs(b) * 5) + (1 << abs(b))
        by_constants = a // 4 + a % 8 + a // 3 + a % 10 + a % -3 + abs(b) // 3
        return a // b, a % b, a / b, bits, by_constants, b**2 + b ** abs(b % 5), b**-2, 2**b

    assert_same_as_python(function, INTS, DIVISORS)


def test_any_int_wraps_around_any_size():
    def function(p, q):
        return p[pk.index()] % max(q[pk.index()], 1)

    ints = np.int32([-(2**31), 2**31 - 1, -1, 0, 8192, -8194, *sample(200, np.int32)])
    sizes = np.int32([1, 2, 3, 7, 8191, 8192, 8193, 10**6, 2**30 + 1, 2**31 - 1])
    assert_same_as_python(function, *np.meshgrid(ints, sizes))


def test_float_operators():
    def function(p, q):
        a, b = p[pk.index()], q[pk.index()]
        rounded = round(a) * 10000 + int(a) * 100 + math.floor(a) + math.ceil(a) + math.trunc(a)
        roots = abs(a) ** 0.5 + (a * a + 1) ** -1.5
        return a // b, a % b, a % 1 + a // 1, int(a / 7), (a - 10) ** (b % 4), rounded, roots

    assert_same_as_python(function, FLOATS, DIVISORS)


def test_only_a_root_that_is_surely_of_a_positive_number_goes_unguarded():
    @pk.kernel
    def function(p):
        x = p[pk.index()]
        shrinking = x * x + 1
        for _ in range(2):
            root = shrinking**-0.5
            shrinking -= 2
        return (x * x + 0.25) ** -0.5, root

    softened, root = function([0, 1, np.inf, np.nan])
    assert_matches(softened, [2, 1.25**-0.5, 0, np.nan])
    assert_matches(root, [np.nan, np.inf, 0, np.nan])
    assert function.glsl([0.0]).count(" = safeRsqrt(") == 1


def test_a_tiny_literal_is_not_zero():
    assert_same_as_python(lambda p: p[pk.index()] > -2e-38, FLOATS)


def test_a_local_stays_exact_until_it_becomes_a_float():
    def function(p):
        n = p[pk.index()]
        parity = n % 2
        total = 0
        for k in range(3):
            if k == parity:
                total += 0.5
            total += 1
        n = n / 2
        return parity, n, total

    assert_same_as_python(function, INTS)


def test_a_variable_that_is_new_in_a_loop_keeps_its_last_value():
    def function(p):
        for k in range(3):
            if k == 0:
                last = 1
            if k == 1 and p[pk.index()] > 0:
                last = 2.5
        return last, k

    assert_same_as_python(function, INTS)


def test_logic_gives_operands_and_short_circuits():
    def function(p, q):
        i = pk.index()
        a, b = p[i], q[i]
        counts = (a > 0) + (b > 0) - (not a) + (a in (1, 7)) + (b not in [2, 3])
        guarded = i + 1 < len(p) and p[i + 1] > 0
        return a or b, a and 0.5, -8 < a <= b != 7, counts, guarded, a if a > b else b / 2

    assert_same_as_python(function, INTS, DIVISORS)


def test_loops():
    def function(p, step: int):
        n = abs(p[pk.index()]) % 50 + 1
        total = 0
        for k in range(n, -3, step):
            if k % 3 == 0:
                continue
            total += k
            k = n = 7
        for k, (dy, dx) in enumerate(OFFSETS):
            total += k * dy - dx
        for a, b in zip(reversed(range(2, 11, 3)), p, strict=False):
            total += a * b
        while True:
            if total % 7 == 0:
                break
            for k in range(1000):
                if k > n:
                    break
                if total + k == 100:
                    return -k
            total += 1
        return total

    assert_same_as_python(function, INTS, -2)


def swap_if_larger(values, i, j):
    if values[i] > values[j]:
        values[i], values[j] = values[j], values[i]


def take_first(values):
    first = values[0]
    values[0] = 0
    return first


def ends(values, scale=2, *, shift=0):
    if len(values) > 8:
        return 0, 0
    return values[0] * scale + shift, values[-1] / 2


def test_lists_tuples_and_helpers():
    def function(p):
        i = pk.index()
        window = [0] * 5
        for k in range(5):
            window[k] += p[(i - k) % len(p)]
        for a in range(4):
            for b in range(a + 1, 5):
                swap_if_larger(window, a, b)
        low, high = ends(window, shift=1)
        pair = (low, high)
        pair = (pair[1], pair[0])
        listed = [1, 2]
        listed[1], listed[0] = listed
        a, b = listed
        a, b = b, a + b
        in_order = window[0] + take_first(window) + window[0]
        return window[2], pair[i % 2], a * b + WEIGHTS[i % 2][i % 3], sum(window), in_order

    assert_same_as_python(function, FLOATS)


def test_vectors():
    def function(image, tint):
        y, x = pk.index()
        colour = image[y, x]
        r, g, _ = colour
        total = 0
        for k in range(3):
            total += image[y, -1 - k] * colour[k]
        other = (2 - colour.bgr * tint / 3).cross(pk.vec3(colour.xy, r - g)).normalized()
        shaped = abs(-colour).clip(0.5, 2).map(math.sqrt) ** 3 + colour % 2 + colour // 2
        return total, other, shaped, pk.vec3(max(colour) + sum(colour) + colour.length())

    assert_same_as_python(function, sample((3, 5, 3)), pk.vec3(1, 2, 3), rtol=1e-4)


def test_any_python_name_will_do():
    def function(input, Input, out, half: float):
        sample, gl_Position, main, __x__, T, NAN = 1, 2, 3, 4, 5, 6
        größe, 変数, pk_element, _ = input[pk.index()], Input[0], out[-1], half
        return sample + gl_Position * main + __x__ * T - NAN + größe * 変数 + pk_element * _

    assert_same_as_python(function, FLOATS, DIVISORS, FLOATS, 3)


def test_hashes_wrap_as_masked_python_does():
    def function(words, image):
        i = pk.index()
        h = (words[i] + i * 374761393) & 0xFFFFFFFF
        h = ((h ^ (h >> 13)) * 2654435761) % 2**32
        return h, h % 1000, h / 2**32, h > i - 5, max(h, i - 5), image[i] - image[0], h & 255

    assert_same_as_python(function, sample(9, np.uint32), sample(9, np.uint8))


def test_the_largest_ints_are_not_rounded_or_taken_as_negative():
    def function(words, ints):
        u, n = words[pk.index()], ints[pk.index()]
        beyond = (u < 2**32) + 2 * (u == 2**32) + 4 * (n > -(2**31) - 1) + 8 * (n // 2**32)
        roots = math.isqrt(u), math.isqrt(max(n, 0))
        return beyond, u // 2**32, math.gcd(u, -6), math.lcm(u % 1000, -4), *roots

    words = np.uint32([0, 15, 2**31 + 4, 65535**2 - 1, 65535**2, 2**32 - 1])
    ints = np.int32([-(2**31), -1, 1, 46340**2 - 1, 46340**2, 2**31 - 1])
    assert_same_as_python(function, words, ints, rtol=0)


def circular(x, unit):
    return math.sin(x) + math.cos(x) + math.tan(unit) + math.atan2(x, -1) + math.pi


def inverse_circular(x, unit):
    return math.asin(unit) + math.acos(unit) + math.atan(x) + math.degrees(math.radians(x))


def hyperbolic(x, unit):
    return math.sinh(unit) + math.cosh(unit) + math.tanh(x) + math.atanh(unit) + math.asinh(x)


def exponential(x, unit):
    return math.exp(unit) + math.exp2(unit) + math.expm1(unit) + math.pow(x + 10, unit)


def logarithms(x, unit):
    return math.log(x + 10) + math.log(x + 10, 3) + math.log10(x + 10) + math.log1p(unit) + 9


def roots(x, unit):
    return math.hypot(x, 1, 2) + math.cbrt(x) + math.dist((x, 1), (2, 3)) + math.fabs(x)


def others(x, unit):
    kinds = math.isfinite(x) + math.isnan(x) + math.isinf(x * math.inf) if x else 0
    return math.erf(x) + 2 * math.erfc(x) + math.copysign(2, x) + round(x, 1), kinds


def gammas(x, unit):
    return math.gamma(x + 0.125), math.lgamma(x * 3 + 0.125)


def counting(x, unit):
    i = pk.index()
    ways = math.comb(30, i * 2) + math.perm(i + 2, 3) + math.factorial(i) + math.comb(i, 4)
    return ways, math.gcd(i, 12) + math.lcm(i, -4) + math.isqrt(i**8 + i - 1 if i else 0)


def pieces(x, unit):
    fraction, exponent = math.frexp(x)
    return math.ldexp(fraction, exponent + 1) + math.modf(x)[0] * 3 + math.modf(x)[1]


def remainders(x, unit):
    return math.remainder(x, 1) + math.remainder(x, -3) + math.fmod(x, 2) + divmod(x, 3)[1]


def collections(x, unit):
    totals = math.prod((x, 2, 3)) + math.fsum([x, 1])
    return totals, math.isclose(x, 3.1, abs_tol=0.2) + any((x > 2, x == 0))


COMMON = [circular, inverse_circular, hyperbolic, exponential, logarithms, roots, others]


@pytest.mark.parametrize("group", [*COMMON, gammas, counting, pieces, remainders, collections])
def test_the_functions_of_math(group):
    def function(p):
        x = p[pk.index()]
        return group(x, x / 22)

    assert_same_as_python(function, FLOATS)


def test_nan_and_rounding_are_not_optimised_away():
    @pk.kernel
    def function(p, big):
        x = p[pk.index()]
        total = big + x
        return x != x, total - big, min(x, 2.0), not x < 1, 1 / x

    results = function([np.nan, 1, 0], 1e10)
    expected = [True, False, False], [np.nan, 0, 0], [np.nan, 1, 0], [True, True, False]
    for result, wanted in zip(results, [*expected, [np.nan, 1, np.inf]], strict=True):
        assert_matches(result, wanted)


@pytest.mark.parametrize("mode", ["edge", "wrap", "reflect", "symmetric", "constant"])
def test_sampling_agrees_with_a_padded_image(mode):
    @pk.kernel
    def shifted(image, mode):
        y, x = pk.index()
        return pk.sample(image, y - 6.75, x - 6.5, mode)

    image = sample((3, 4, 2), np.uint8) if mode in ("wrap", "constant") else sample((3, 4))
    wide = np.pad(image.astype(float), [(7, 7), (7, 7), (0, 0)][: image.ndim], mode)
    rows = wide[:-1] * 0.75 + wide[1:] * 0.25
    expected = (rows[:, :-1] + rows[:, 1:]) / 2
    assert_matches(shifted(image, mode, shape=(16, 17)), expected)


def test_random_numbers():
    def function(seed):
        return pk.rand(seed), pk.randn(seed), pk.rand(seed + 1), pk.rand(seed), pk.rand(seed)

    assert_same_as_python(function, -5, shape=(3, 5), rtol=1e-4)
    uniform, normal, *_ = (x.numpy() for x in pk.kernel(function)(7, shape=(100, 100)))
    assert uniform.min() >= 0 and uniform.max() < 1
    moments = [uniform.mean(), uniform.var(), normal.mean(), normal.var()]
    np.testing.assert_allclose(moments, [0.5, 1 / 12, 0, 1], atol=0.03)


def test_a_comparison_with_nan_is_false_however_it_is_used():
    def is_large(x):
        if x < 1:  # noqa: SIM103
            return False
        return True

    def passes(x):
        count = 0
        for _ in range(3):
            if x > 1:
                break
            count += 1
        while not (count > 9 or x <= 1):
            count += 2
        return count

    def uses(p):
        x = p[pk.index()]
        flag = x < 1
        if x >= 1:  # noqa: SIM108
            other = 0.0
        else:
            other = 1.0
        bits = [not flag, is_large(x), flag == False, flag ^ True, 1 - (x > 0), other]  # noqa: E712
        bits_too = [False if x < 1 else True, not 0 < x < 1, 1.0 - float(x < 1)]  # noqa: SIM211
        total = float(not (flag and len(p) == 4))
        for bit in bits:
            total = 2 * total + bit
        for bit in bits_too:
            total = 2 * total + bit
        return 100 * total + passes(x)

    assert_same_as_python(uses, [math.nan, 0.5, 1.0, 2.0])
