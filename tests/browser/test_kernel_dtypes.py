"""Users' kernels keep each argument's type. Python's own numbers say what they must give."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from support import sample

import pykernels as pk
from pykernels.testing import check_kernel

LEAST, MOST = -(2**63), 2**63 - 1
THIRD = 1 / 3
slow = pytest.mark.slow


def assert_same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


def assert_both_give(kernel, expected, *arguments, **options):
    for run in (kernel, kernel.simulate):
        results = run(*arguments, **options)
        is_tuple = isinstance(results, tuple)
        for pair in zip(results, expected, strict=True) if is_tuple else [(results, expected)]:
            assert_same(*pair)


def on_pairs(function, **options):
    return pk.kernel(lambda p, q: function(p[pk.index()], q[pk.index()]), **options)


def test_a_variable_that_is_never_read_again_is_not_checked_as_unsigned():
    def unread(a, b):
        h = a - 5
        if h > b:
            h = pk.uint32(b)
        return a

    def read(a, b):
        h = a - 5
        if h > b:
            h = pk.uint32(b)
        return h

    a, b = np.int32([0, 9]), np.int32([1, 1])
    assert_both_give(on_pairs(unread), a, a, b)
    with pytest.raises(OverflowError, match="negative int"):
        on_pairs(read)(a, b).tolist()


def weighted(x, weight=0.7):
    return x * weight


def test_pythons_floats_keep_their_digits_beside_doubles():
    def function(x, gain):
        total = 0.1
        for k, offset in enumerate((0.2, 0.3)):
            total += weighted(x) + offset / (k + 3)
        return total * (gain / 7) + THIRD + (0.1 if x > 0 else 0.6)

    data = sample(5, np.float64)
    kernel = pk.kernel(lambda a, gain: function(a[pk.index()], gain))
    assert_both_give(kernel, np.array([function(x, 0.1) for x in data]), data, 0.1)
    assert_same(pk.elementwise_kernel(weighted)(data, [0.1]), data * 0.1)
    for traced in (pk.jit(kernel), pk.jit(pk.elementwise_kernel(function))):
        for gain in (0.3, 0.9, 1.1):
            assert_same(traced(data, gain), np.array([function(x, gain) for x in data]))


def test_conversions():
    def function(x, n):
        return pk.float64(x) + 1e-12, pk.int64(n) * n, x * 0.5, pk.uint32(-n), pk.float32(n / 4)

    x, n = np.float32([1.5, -3]), np.int32([100_000, -7])
    expected = x.astype(float) + 1e-12, n.astype(np.int64) ** 2, x / 2, (-n).astype(np.uint32)
    assert_both_give(on_pairs(function), [*expected, np.float32(n / 4)], x, n)


def test_small_int64s_widen_only_if_they_must():
    kernel = on_pairs(lambda v, m: v * v % m)
    for values, is_wide in (([3, 40_000], False), ([3, 100_000], True)):
        assert ("pk64_" in kernel.glsl(values, [1000003] * 2)) == is_wide
        expected = np.int64([v * v % 1000003 for v in values])
        assert_both_give(kernel, expected, values, [1000003] * 2)


def row(name, function, good, *bad):
    return pytest.param(function, good, bad, id=name)


def floored(a, b):
    return a // b + a % b + a // 8 + a % 2**40 - abs(a // 3)


def bits(a, b):
    return (a << b ^ a >> b | ~a & 5) + min(a, b) // 4 - max(a, -9) // 4


@slow
@pytest.mark.parametrize(
    ("function", "good", "bad"),
    [
        row("add", lambda a, b: a + b, [(LEAST, MOST)], (OverflowError, (MOST, 1), (LEAST, -1))),
        row("subtract", lambda a, b: -a - b, [(1, MOST)], (OverflowError, (LEAST, 0), (2, MOST))),
        row(
            "multiply",
            lambda a, b: a * b,
            [(-(2**32), 2**31), (-3037000499, -3037000499)],
            (OverflowError, (2**32, 2**31), (LEAST, -1), (2**32, 2**32)),
        ),
        row(
            "divide",
            floored,
            [(-(10**18), 7), (10**18, -(10**10))],
            (OverflowError, (LEAST, -1)),
            (ZeroDivisionError, (1, 0)),
        ),
        row(
            "bits",
            bits,
            [(-3, 40), (0, 2**40), (2**40, 3)],
            (OverflowError, (1, 63), (1, 64)),
            (ValueError, (1, -(2**40))),
        ),
        row(
            "power",
            lambda a, b: a ** max(b, 0),
            [(-2, 63), (3, 39), (-1, MOST)],
            (OverflowError, (2, 63), (3, 40)),
        ),
        row(
            "int",
            lambda a, b: int(a) + math.floor(b),
            [(np.float64(-(2**63)), np.float64(1e15 + 0.5))],
            (OverflowError, (2.0**63, 0.0)),
            (ValueError, (math.nan, 0.0)),
        ),
        row("int32", lambda a, b: b + int(pk.int32(a)), [(-5, 2**40)], (OverflowError, (2**31, 0))),
        row("gcd", math.gcd, [(LEAST, 6 * 2**40)], (OverflowError, (LEAST, 0))),
        row(
            "factorial",
            lambda a, b: math.factorial(a) + math.isqrt(b),
            [(20, MOST), (0, 3037000499**2 - 1)],
            (OverflowError, (21, 0)),
            (ValueError, (1, LEAST)),
        ),
        row("index", lambda a, b: (4, 5, b)[a], [(-1, MOST)], (IndexError, (2**32, 0), (LEAST, 0))),
        row("masked", lambda a, b: (a * 6364136223846793005 + b) & 0xFFFFFFFFFF, [(MOST, -7)]),
    ],
)
def test_each_operation_on_int64s_is_right_or_raises(function, good, bad):
    kernel = on_pairs(function)

    def columns(*pairs):
        dtype = np.int64 if type(good[0][0]) is int else np.float64
        return [np.array(column, dtype) for column in zip(*pairs, strict=True)]

    assert_both_give(kernel, np.int64([function(*pair) for pair in good]), *columns(*good))
    for error, *pairs in bad:
        for pair in pairs:
            for run in (kernel, kernel.simulate):
                with pytest.raises(error):
                    run(*columns(*good, pair)).tolist()


@slow
def test_int64s_and_uint64s_meet_exactly():
    def mixed(n, u):
        hashed = ((u ^ u >> 30) * 0xBF58476D1CE4E5B9 + n) % 2**64
        return min(n, u), n // u, u % n, n % u, max(n, u), hashed, u // n % 2**64, n < u

    pairs = [(n, u) for n in (LEAST, -7, 3, MOST) for u in (1, 5, 2**63, 2**64 - 1)]
    signed, unsigned = zip(*pairs, strict=True)
    kernel = on_pairs(mixed)
    for run in (kernel, kernel.simulate):
        results = [each.tolist() for each in run(np.int64(signed), np.uint64(unsigned))]
        assert list(zip(*results, strict=True)) == [mixed(*pair) for pair in pairs]


@pytest.mark.parametrize("dtype", ["int8", "int16", "uint16", "float16"])
def test_narrow_data_is_read_in_32_bits(dtype):
    data = sample(9, dtype)
    expected = data.astype(np.float32 if dtype == "float16" else np.int32) * 4 - 3
    assert_both_give(pk.kernel(lambda a: a[pk.index()] * 4 - 3), expected, data)
    assert_same(pk.elementwise_kernel(lambda x: x * 4 - 3)(data), expected)


@pytest.mark.parametrize("width", [3, pytest.param(2, marks=slow), pytest.param(4, marks=slow)])
def test_vectors_of_doubles(width):
    @pk.kernel
    def function(points, scale):
        (i,) = pk.index()
        return points[i] * scale + points[i].yx.dot(pk.vec2(0.1, 0.2))

    points, scale = sample((5, width), np.float64), [0.1, 0.2, 0.3, 0.4][:width]
    expected = points * scale + (points[:, 1:2] * 0.1 + points[:, :1] * 0.2)
    assert_same(function(points, getattr(pk, f"vec{width}")(*scale)), expected)


def elementary(x):
    return math.sin(x) + math.log(abs(x)) + 5


def exact(x):
    fraction, exponent = math.frexp(x)
    return x // 0.3 + x % 0.7 + round(x, 11) + math.ldexp(fraction, exponent) + min(x, 0.1) ** -2


@slow
@pytest.mark.parametrize("function", [elementary, exact, math.erfc, math.ulp])
def test_math_in_doubles(function):
    data = np.float64([0.1, 0.9, 1.01, -2.7, 7.3, 25.5])
    actual = pk.kernel(lambda a: function(a[pk.index()]))(data).numpy()
    np.testing.assert_allclose(actual, list(map(function, data.tolist())), 2e-14, strict=True)


@slow
def test_reductions():
    total, longs = pk.reduction_kernel(lambda a, b: a + b, 0), np.arange(602).reshape(2, 301) << 21
    longs = longs.astype(np.int64)
    assert_same(total(longs, axis=1), longs.sum(1))
    with pytest.raises(OverflowError, match="64 bits"):
        total(longs << 30, axis=1).numpy()
    assert_same(total(longs + 0.25), longs.sum() + 150.5)
    assert_same(pk.reduction_kernel(max, -(2**31))([1, 7, 3]), np.int64(7))
    assert_same(pk.reduction_kernel("min(a, b)", math.inf, dtype=pk.float64)([0.1]), 0.1)
    assert_same(pk.reduction_kernel("a + b", 0, dtype=pk.int8)([100, 100]), np.int8(-56))


def test_glsl_snippets():
    ratio = pk.elementwise_kernel(
        "x * 0.1lf + double(n)", {"x": pk.float64, "n": pk.int64}, dtype=pk.float64
    )
    check_kernel(
        ratio, lambda x, n: x * 0.1 + n, shapes=[(7,)], dtypes=[np.float64, int], rtol=0, atol=0
    )
    twice = pk.elementwise_kernel("2 * n", {"n": pk.int8}, dtype=pk.int8)
    assert_same(twice([100]) < 0, [True])


def test_a_program_reads_its_inputs_as_it_declares_them():
    class Mixed(pk.Program):
        variable_names = ("X", "N", "Plain")
        input_dtypes = {"X": pk.float64, "N": pk.int64}
        output_dtype = {"Real": pk.float64, "Whole": pk.int64, "Single": pk.float32}
        uniforms = {"gain": "double", "offset": "int64_t"}
        output_shape = (5,)
        user_code = """
            void main() {
              setReal(gain * getXAtOutCoords());
              setWhole(getNAtOutCoords() + offset);
              float plain = getPlainAtOutCoords();
              setSingle(plain);
            }
        """

    x, n = sample(5, np.float64), sample(5, np.int64) >> 2
    real, whole, single = pk.run_program(
        Mixed(), [x.tolist(), n, x], {"gain": 0.1, "offset": 2**60 + 1}
    )
    assert_same(real, 0.1 * x)
    assert_same(whole, n + (2**60 + 1))
    assert_same(single, x.astype(np.float32))


def test_the_default_float_is_that_of_a_result_that_is_given_none():
    kernel = pk.kernel(lambda: pk.index() / 4 + 0.1)
    assert kernel(shape=3).dtype == pk.float32
    with pk.flags.override(DEFAULT_FLOAT=pk.float64):
        assert_both_give(kernel, np.arange(3) / 4 + 0.1, shape=3)


@slow
def test_the_deep_zoom_goes_past_where_float32_breaks_up(monkeypatch):
    monkeypatch.setattr(pk, "animate", lambda frame: None)
    example = runpy.run_path(str(next(Path().glob("**/examples/mandelbrot_deep.py"))))
    single, double = (example["picture"](1e-12, t).numpy() for t in (pk.float32, pk.float64))
    assert len(np.unique(single[..., 0])) == 1 and len(np.unique(double[..., 0])) > 5000
