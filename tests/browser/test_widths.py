"""Element-wise operations in the dtypes that no GPU has: those of 64, 16 and 8 bits."""

import math

import mpmath
import numpy as np
import pytest
from double_accuracy import FUNCTIONS, worst_error
from support import assert_identical, assert_matches

import pykernels as pk
from pykernels.dtypes import ALL

A, slow = pk.asarray, pytest.mark.slow
ODD_DOUBLES = [0, 1, 0.5, 1.5, 2.5, 3, 4, np.inf, 5e-324, 1e-310, 2.0**-1022, 2.0**52, 2.0**63]
SPECIALS = np.array([np.nan, np.finfo(float).max, *ODD_DOUBLES, *np.negative(ODD_DOUBLES)])
HALVES = np.arange(2**16, dtype=np.uint16).view(np.float16)


def each(names, quick=""):
    marked = (pytest.param(name, marks=[slow] * (name not in quick.split())) for name in names)
    return pytest.mark.parametrize("name", list(marked))


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def assert_same_bits(actual, expected, *arguments):
    """Except that any NaN will do."""
    actual = actual.numpy()
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    is_right = actual == expected
    if expected.dtype.kind == "f":
        is_right &= np.signbit(actual) == np.signbit(expected)
        is_right |= np.isnan(actual) & np.isnan(expected)
    wrong = np.flatnonzero(~is_right)[:4]
    assert not [[x[k] for x in (*arguments, actual, expected)] for k in wrong]


def check_exact(name, *arrays):
    actual, expected = getattr(pk, name)(*map(A, arrays)), getattr(np, name)(*arrays)
    pairs = zip(actual, expected, strict=True) if type(expected) is tuple else [(actual, expected)]
    for ours, theirs in pairs:
        assert_same_bits(ours, theirs, *arrays)


def doubles(seed, count=1000):
    random = np.random.default_rng(seed)
    bits = random.integers(0, 2**64, count, np.uint64)
    subnormal = (bits >> np.uint64(10)).view(float)
    near_floats = random.normal(size=count) * 10.0 ** random.integers(-45, 40, count)
    halves = random.integers(-99, 99, count) / 2
    return np.hstack([bits.view(float), subnormal, near_floats, halves, random.normal(size=count)])


def pairs_of_doubles():
    a, b = doubles(0), doubles(1)
    opposite = -a * (1 + np.arange(len(a)) % 19 * 2.0 ** -(20 + np.arange(len(a)) % 33))
    first, second = (grid.ravel() for grid in np.meshgrid(SPECIALS, SPECIALS))
    return np.hstack([first, a, a]), np.hstack([second, b, opposite])


def integers(dtype, seed, count=500):
    """Of every length, after the limits and the numbers around zero."""
    random, limits = np.random.default_rng(seed), np.iinfo(dtype)
    values = random.integers(limits.min, limits.max, count, dtype)
    edges = [limits.min, limits.max, *(n for n in (-1, 0, 1, 2, 31, 32, 63, 64) if n >= limits.min)]
    edges = np.meshgrid(*[np.array(edges, dtype)] * 2)[seed].ravel()
    return np.append(edges, values >> random.integers(0, limits.bits, count).astype(dtype))


@each(
    [
        "add",
        "subtract",
        "multiply",
        "divide",
        "less",
        "less_equal",
        "equal",
        "fmod",
        "remainder",
        "floor_divide",
        "nextafter",
        "copysign",
        "heaviside",
    ],
    quick="add multiply divide less",
)
def test_arithmetic_of_doubles_is_numpys_bit_for_bit(name):
    check_exact(name, *pairs_of_doubles())


@each(
    [
        "sqrt",
        "floor",
        "ceil",
        "trunc",
        "rint",
        "reciprocal",
        "sign",
        "square",
        "modf",
        "deg2rad",
        "nan_to_num",
        "angle",
    ],
    quick="sqrt rint",
)
def test_exact_functions_of_doubles(name):
    check_exact(name, np.append(SPECIALS, doubles(0)))


@slow
def test_complex_arithmetic_is_numpys_bit_for_bit():
    a, b = np.random.default_rng(0).normal(size=(2, 1000)).view(complex)
    check_exact("multiply", a, b)
    check_exact("divide", a, b)


@slow
@pytest.mark.parametrize("x", [np.append(SPECIALS, doubles(0)), HALVES], ids=["64", "16"])
def test_exponents_and_decimals(x):
    check_exact("frexp", x[np.isfinite(x)])
    most = 2 * np.finfo(x.dtype).maxexp + 60
    exponents = np.random.default_rng(0).integers(-most, most, len(x), np.int64)
    exponents[::7] <<= 32
    assert_same_bits(pk.ldexp(x, exponents), np.ldexp(x, exponents.clip(-most, most).astype("i4")))
    x = x[abs(x) < 600]
    for decimals in (2, -1):
        assert_same_bits(pk.round(x, decimals), np.round(x, decimals), x)


@each(
    ["add", "multiply", "divide", "remainder", "floor_divide", "nextafter"],
    quick="multiply nextafter",
)
def test_float16_rounds_as_numpy_does(name):
    a, b = HALVES[::5], np.random.default_rng(0).permutation(HALVES)[::5]
    first, second = (grid.ravel() for grid in np.meshgrid(*[SPECIALS.astype(a.dtype)] * 2))
    check_exact(name, np.append(a, first), np.append(b, second))


@pytest.mark.parametrize(
    "dtype",
    ["int64", *(pytest.param(t, marks=slow) for t in ("uint64", "int8", "int16", "uint16"))],
)
def test_integers_are_exact(dtype):
    a, b = integers(dtype, 0), integers(dtype, 1)
    for name in ("multiply", "floor_divide", "remainder", "fmod", "gcd", "lcm", "less", "minimum"):
        check_exact(name, a, b)
    for name in ("left_shift", "right_shift"):
        counts = np.where(np.arange(len(b)) < 200, b, b % 70)
        # Pyodide's NumPy looks at only 32 bits of a count.
        expected = getattr(np, name)(a, np.where((counts < 0) | (counts > 64), 64, counts))
        assert_same_bits(getattr(pk, name)(a, counts), expected, a, counts)
    check_exact("power", a, np.maximum(b, 0))
    check_exact("abs", a)
    check_exact("sign", a)
    check_exact("reciprocal", a[a != 0])
    rounded = np.array([round(n, -2) for n in (a // 2).tolist()], dtype)
    assert_same_bits(pk.round(a // 2, -2), rounded, a)


def values_that_fit(source, target):
    """NumPy leaves it to the processor what an integer is made of a float that it cannot hold."""
    if source.kind in "iu":
        return integers(source, 0)
    x = np.append(SPECIALS, doubles(0, 200))
    x = (x + 1j * x[::-1] if source.kind == "c" else x).astype(source)
    if source.kind in "fc":  # whose subnormals a GPU may flush in 32 bits
        sizes = np.abs([x.real, x.imag], dtype=float)
        if {source.name, target.name} & {"float32", "complex64"}:
            x = x[~((sizes > 0) & (sizes < 2e-38)).any(0)]
        if target.kind in "iu":
            whole = np.trunc(x.real.astype(float))
            x = x[(whole >= np.iinfo(target).min) & (whole < float(np.iinfo(target).max + 1))]
    return x


@slow
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("source", ALL, ids=str)
def test_every_cast(source):
    for target in ALL:
        x = values_that_fit(source, target)
        actual, expected = A(x).astype(target), x.astype(target)
        if target.kind == "c":
            actual, expected = actual.view(expected.real.dtype), expected.view(expected.real.dtype)
        assert_same_bits(actual, expected)


def test_a_double_is_rounded_to_float16_once():
    x = np.outer([1 - 2.0**-40, 1, 1 + 2.0**-40], [1 + 2.0**-11, 1 + 3 * 2.0**-11, 2.0**-25, 65520])
    assert_same_bits(A(x).astype(pk.float16), x.astype(np.float16))


@each([function.label for function in FUNCTIONS], quick="exp log sin")
def test_worst_error_of_doubles(name):
    function = next(function for function in FUNCTIONS if function.label == name)
    error, arguments = worst_error(function, 300)
    assert error <= 4, arguments


def check_specials(name, *arrays):
    actual, expected = getattr(pk, name)(*arrays), getattr(np, name)(*arrays)
    assert_matches(actual, expected, rtol=1e-15, atol=1e-323)
    zeros = expected == 0
    assert np.signbit(actual.numpy()[zeros]).tolist() == np.signbit(expected[zeros]).tolist()


@each(
    [
        "exp",
        "exp2",
        "expm1",
        "log",
        "log2",
        "log10",
        "log1p",
        "sin",
        "cos",
        "tan",
        "asin",
        "acos",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "asinh",
        "acosh",
        "atanh",
        "cbrt",
    ],
    quick="exp log sin",
)
def test_special_doubles(name):
    check_specials(name, SPECIALS)


@each(["power", "hypot", "atan2", "logaddexp", "logaddexp2"])
def test_every_pair_of_special_doubles(name):
    check_specials(name, *(grid.ravel() for grid in np.meshgrid(SPECIALS, SPECIALS)))


@slow
def test_doubles_that_should_be_whole_are():
    n = np.arange(1.0, 23)
    assert_same_bits(pk.power(10.0, n), np.array([float(10**k) for k in range(1, 23)]))
    assert_same_bits(pk.log10(np.array([float(10**k) for k in range(1, 23)])), n)
    assert_same_bits(pk.cbrt(n * n * n), n)
    assert_same_bits(pk.hypot(3 * n, 4 * n), 5 * n)
    exponents = np.arange(-1074.0, 1024)
    powers = np.ldexp(1.0, exponents.astype(int))
    assert_same_bits(pk.exp2(exponents), powers)
    assert_same_bits(pk.log2(powers), exponents)


@each(["log2", "erf", "sinc", "tanh", "nn.selu", "nn.silu", "nn.gelu"])
def test_gradients_of_doubles_keep_their_digits(name):
    function = next(function for function in FUNCTIONS if function.label == name)
    ours = getattr(pk.nn if "." in name else pk, name.removeprefix("nn."))
    x = np.array([1e-12, 0.01, 0.24, 0.26, 1.7] + [-3.1, -20.25, -200.25] * (name != "log2"))
    with mpmath.workdps(250):
        expected = np.array([float(mpmath.diff(function.exact, each)) for each in x.tolist()])
    assert_matches(pk.grad(lambda x: ours(x).sum())(A(x)), expected, rtol=5e-15, atol=0)


LONG = np.int64([-(2**63), -5, 2**53 + 1, 2**63 - 1])


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: pk.abs(-1e300), 1e300),
        (lambda: pk.isfinite(1e300), True),
        (lambda: pk.clip(1e300, 0.1, 1e200), 1e200),
        (lambda: pk.angle(-1e300 + 0j), math.pi),
        (lambda: pk.ldexp(0.1, 1000), math.ldexp(0.1, 1000)),
        (lambda: pk.polyval([1, 0.1], 1e-3), 1e-3 + 0.1),
        (lambda: pk.isclose(1e300, 1.1e300), False),
        (lambda: pk.frexp(1e300)[0], math.frexp(1e300)[0]),
        (lambda: pk.modf(1e9 + 0.1)[0], math.modf(1e9 + 0.1)[0]),
        (lambda: pk.round(1e9 + 0.126, 2), 1e9 + 0.13),
        pytest.param(lambda: pk.erf(1e-300), math.erf(1e-300), marks=slow),
        pytest.param(lambda: pk.sinc(0.5), 2 / math.pi, marks=slow),
        (lambda: pk.clip(LONG, 0, 2**63 - 1), LONG.clip(0)),
        (lambda: pk.clip(np.int8([-5, 5]), -(2**63), 2**63 - 1), np.int8([-5, 5])),
        (lambda: pk.isclose(LONG, LONG ^ 1, rtol=0, atol=0.5), [False] * 4),
        (lambda: pk.isclose(np.uint8([0, 255]), 300, atol=50), [False, True]),
        (lambda: pk.isclose(np.array([0.1]), 0.1, rtol=0, atol=0), [True]),
        (lambda: pk.polyval(np.array([1, 0.1]), np.float32([1])), np.array([1.1])),
        (lambda: pk.polyval([1, 2], np.int32([2**31 - 1])), np.int64([2**31 + 1])),
        (lambda: pk.nan_to_num(np.float16([np.inf])), np.float16([65504])),
    ],
)
def test_arguments_keep_their_digits(call, expected):
    assert_same_bits(call(), np.asarray(expected))


@pytest.mark.slow
def test_a_long_chain_of_doubles_is_cut_into_shaders_that_compile_quickly():
    x = pk.asarray(expected := np.linspace(0.5, 1, 4))
    for _ in range(20):
        x, expected = x + x * x * -0.01, expected + expected * expected * -0.01
    assert len(pk.explain(x).draws) >= 4
    assert_identical(x, expected)


@pytest.mark.slow
def test_work_in_doubles_is_not_copied_into_a_programs_reads():
    z = pk.asarray(np.array([3 + 4j, 1e-300j, 1e300]))
    is_close = pk.allclose(z, z * (1 + 1e-9))
    assert (
        pk.explain(is_close).draws[-1].emulated == pk.explain(pk.zeros(3).any()).draws[-1].emulated
    )
    assert is_close
