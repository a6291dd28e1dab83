"""NaN, infinities and signed zeros: under a compiler that assumes none, and in complex numbers."""

import cmath
import itertools

import fast_math
import numpy as np
import pytest
from gradients.families.elementwise import OPS
from numpy.lib.stride_tricks import sliding_window_view
from support import SPECIAL_FLOATS, assert_matches

import pykernels as pk

COPIES = 64  # of each case, for as many tosses of the coins
QUICK = {"maximum", "less", "divide", "log", "power", "tanh", "max", "argmax", "softmax"}


def each(name, cases, quick=QUICK):
    marked = (
        pytest.param(case, id=key, marks=[pytest.mark.slow] * (key not in quick))
        for key, case in cases.items()
    )
    return pytest.mark.parametrize(name, list(marked))


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def loose_compiler():
    with fast_math.compiling():
        yield


def combinations(values, arity):
    return [np.tile(grid.ravel(), COPIES) for grid in np.meshgrid(*[values] * arity)]


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


@pytest.mark.parametrize(
    "code",
    [
        "float(x != x)",
        "float(!(x < 1.0))",
        "float(isnan(max(x, 0.0)) && isnan(max(0.0, x)))",
        "float(isnan(x - x))",
        "float(isnan(x * 0.0))",
        "float(isnan(NAN))",
    ],
)
def test_the_imitation_breaks_code_that_relies_on_the_compiler(loose_compiler, code):
    class Careless(pk.Program):
        variable_names = ("X",)
        output_shape = (4 * COPIES,)
        user_code = f"void main() {{ float x = getXAtOutCoords(); setOutput({code}); }}"

    assert not pk.run_program(Careless(), [np.full(4 * COPIES, np.nan, np.float32)]).numpy().all()


@each("op", {op.name: op for op in OPS if np.float32 in op.dtypes and op.name != "ldexp"})
def test_real_functions(loose_compiler, op):
    call = op.call or (lambda xp, *arrays: op.function_in(xp)(*arrays))
    arrays = combinations(SPECIAL_FLOATS, op.arity)
    if not op.special:  # its reference has no limits
        arrays = combinations(np.float32([np.nan, 0, -1, 3]), op.arity)
    expected = op.exact(*arrays) if op.exact else call(np, *arrays)
    actual = call(pk, *map(pk.asarray, arrays))
    for result, wanted in zip(as_tuple(actual), as_tuple(expected), strict=True):
        assert_matches(result, wanted)


def compared(a, b):
    tests = (a < b, a <= b, a > b, a >= b, a == b, a != b, not a < b, a != a, bool(a), a - a == 0)
    limits = (a > 1, a >= 1, a < 1, a * a < 1, a * a <= 1, a < -1, a < np.inf, a == np.nan)
    bits = int(pk.vec2(a, 0) == pk.vec2(b, 0))
    for test in (*tests, *limits):
        bits = 2 * bits + test
    return bits, min(a, b), max(a, b)


def test_python_kernels(loose_compiler):
    a, b = combinations(np.float32([np.nan, np.inf, -np.inf, 0, -1, 1, 1 + 2**-23, 0.5]), 2)
    expected = zip(*map(compared, a.tolist(), b.tolist()), strict=True)
    for result, wanted in zip(pk.elementwise_kernel(compared)(a, b), expected, strict=True):
        np.testing.assert_array_equal(result.numpy(), wanted)


def pools(x):
    return sliding_window_view(x, 3, axis=1)[:, ::3].max(-1)


def softmax(x):
    powers = np.exp(x - x.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def along_rows(name):
    return lambda x: getattr(pk, name)(x, axis=1), lambda x: getattr(np, name)(x, axis=1)


OVER_ROWS = {
    **{name: along_rows(name) for name in ("max", "min", "argmax", "argmin", "sum", "prod", "any")},
    **{name: along_rows(name) for name in ("nanmax", "nanmin", "nansum", "sort", "median", "var")},
    "cumsum": along_rows("cumsum"),
    "argsort": (lambda x: pk.argsort(x, 1), lambda x: np.argsort(x, 1, kind="stable")),
    "clip": (lambda x: pk.clip(*x.T[:3]), lambda x: np.clip(*x.T[:3])),
    "softmax": (pk.nn.softmax, softmax),
    "logsumexp": (lambda x: pk.nn.logsumexp(x, 1), lambda x: np.logaddexp.reduce(x, 1)),
    "max_pool": (lambda x: pk.nn.max_pool(x[..., None], 3)[..., 0], pools),
    "max_pool's winner": (
        pk.grad(lambda x: pk.nn.max_pool(x[..., None], 6).sum()),
        lambda x: np.eye(6)[x.argmax(1)],
    ),
}


@pytest.mark.filterwarnings("ignore:All-NaN")
@each("pair", OVER_ROWS)
def test_functions_of_rows(loose_compiler, pair):
    ours, numpys = pair
    triples = np.stack(combinations(np.float32([np.nan, np.inf, -np.inf, 0, 2, -1]), 3), axis=1)
    x = np.hstack([triples, triples])
    assert_matches(ours(pk.asarray(x)), numpys(x))


PARTS = [np.nan, *(sign * size for sign in (1, -1) for size in (0.0, 0.5, 1, 2, 50, 200, np.inf))]
GRID = np.complex64([complex(*parts) for parts in itertools.product(PARTS, PARTS)])
STANDARD = ["sqrt", "exp", "log", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
STANDARD += ["asin", "acos", "atan", "asinh", "acosh", "atanh"]


def by_the_standard(name, z):
    """cmath has C's special cases, as the Array API does, but raises where C sets a flag."""
    try:
        return getattr(cmath, name)(z)
    except (ValueError, OverflowError):
        return getattr(np, name)(z)


def assert_same_parts(actual, expected, *arguments):
    """Part by part, with the signs of zeros and infinities.

    The standard leaves a sign open only beside a NaN, or for a zero that comes of two infinities.
    """
    actual, expected = actual.numpy(), expected.astype(actual.dtype)
    tolerances = (1e-14, 1e-322) if arguments[0].dtype == np.complex128 else (1e-5, 2e-38)
    has_no_angle = [np.isinf(z.real) & np.isinf(z.imag) for z in arguments]
    has_nan = np.any(np.isnan([*arguments, expected]), axis=0)
    is_right = np.ones(expected.shape, bool)
    for ours, theirs in ((actual.real, expected.real), (actual.imag, expected.imag)):
        is_open = has_nan & (np.isnan(expected) | np.isinf(theirs))
        is_open |= (has_nan | np.any(has_no_angle, axis=0)) & (theirs == 0)
        ours = np.where(is_open, np.copysign(ours, theirs), ours)
        is_right &= np.isclose(ours, theirs, *tolerances, equal_nan=True)
        is_right &= np.isnan(theirs) | (np.signbit(ours) == np.signbit(theirs))
    wrong = {
        str([each[i].item() for each in arguments]): f"{actual[i]}, not {expected[i]}"
        for i in np.flatnonzero(~is_right)
    }
    assert not wrong, "\n".join(f"{key}: {text}" for key, text in list(wrong.items())[:12])


def check_complex(name, copies, grid=GRID):
    expected = np.array([by_the_standard(name, complex(z)) for z in grid])
    z = np.tile(grid, copies)
    assert_same_parts(getattr(pk, name)(z), np.tile(expected, copies), z)


@each("name", {name: name for name in STANDARD}, {"sqrt", "exp", "sinh", "tanh", "acos", "atanh"})
def test_complex_special_cases(name):
    check_complex(name, 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", STANDARD)
def test_special_cases_of_complex128(name):
    parts = [*PARTS, 710, -710, 2000, -2000]
    check_complex(name, 1, np.array([complex(*pair) for pair in itertools.product(parts, parts)]))


@each("name", {name: name for name in STANDARD})
def test_complex_special_cases_do_not_rely_on_the_compiler(loose_compiler, name):
    check_complex(name, COPIES)


def composed(function, name):
    return lambda z: np.array([function(lambda w: by_the_standard(name, w), complex(w)) for w in z])


def scaled(z, factor):
    return complex(z.real * factor, z.imag * factor)


def shifted(z, step):
    return complex(z.real + step, z.imag)


OTHER_COMPLEX = {
    "expm1": composed(lambda exp, z: shifted(exp(z), -1) if z else z, "exp"),
    "exp2": composed(lambda exp, z: exp(scaled(z, np.log(2))), "exp"),
    "log1p": composed(lambda log, z: log(shifted(z, 1)), "log"),
    "log2": composed(lambda log, z: scaled(log(z), 1 / np.log(2)), "log"),
    "reciprocal": lambda z: 1 / z,
    **{name: getattr(np, name) for name in ("abs", "sign", "square", "conjugate", "negative")},
    **{name: getattr(np, name) for name in ("angle", "rint", "isnan", "isinf", "logical_not")},
}


@each("name", {name: name for name in OTHER_COMPLEX})
def test_other_complex_functions(loose_compiler, name):
    grid = GRID[np.nan_to_num(abs(GRID.imag), posinf=0) < 50]  # exp2 rounds the angle
    z, expected = np.tile(grid, COPIES), np.tile(OTHER_COMPLEX[name](grid), COPIES)
    assert_same_parts(getattr(pk, name)(z), expected, z)


@each("name", {name: name for name in ("add", "multiply", "divide", "equal", "not_equal")})
def test_pairs_of_complex_specials(loose_compiler, name):
    parts = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -2]
    values = np.complex64([complex(*pair) for pair in itertools.product(parts, parts)])
    a, b = (np.tile(grid.ravel(), 4) for grid in np.meshgrid(values, values))
    assert_same_parts(getattr(pk, name)(a, b), getattr(np, name)(a, b), a, b)


@pytest.mark.slow
def test_complex_powers_of_specials(loose_compiler):
    z = np.tile(GRID, 8)
    for exponent in np.complex64([0, 1, 2, 3, np.nan]):
        w = np.full_like(z, exponent)
        assert_same_parts(pk.power(z, w), np.power(z, w), z, w)
    # The standard defines the rest by this formula.
    z = z[~np.isfinite(z)]
    w = np.full_like(z, 0.5 + 1j)
    expected = [by_the_standard("exp", complex(each)) for each in w * np.log(z)]
    assert_same_parts(pk.power(z, w), np.array(expected), z, w)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("abs", [[2e38 + 2e38j, 3e-38 + 4e-38j]]),
        ("sign", [[3e38 + 3e38j, 3e-38 + 4e-38j]]),
        ("sqrt", [[3e38 + 3e38j, -3e38 + 1e10j, 2e-38 - 2e-38j]]),
        ("log", [[3e38 + 3e38j, 2e-38 - 2e-38j]]),
        ("log1p", [[3e38 + 3e38j]]),
        ("exp", [[88.9 + 0.8j, 100 + 1e-10j, 170 + 1e-36j, 89 + 1.5707964j]]),
        ("expm1", [[88.9 + 0.8j]]),
        ("sinh", [[89.6 + 0.8j, -100 + 1e-10j]]),
        ("cos", [[0.8 + 89.6j, 1e-10 - 100j]]),
        ("asinh", [[3e38 + 3e38j]]),
        ("atanh", [[3e30 + 3e30j, 1 + 1e-30j]]),
        (
            "divide",
            [
                [3e38 + 3e38j, 3e38 - 2e38j, 2e-38 + 3e-38j],
                [2 + 1j, 3e38 + 3e38j, 2e-38 + 1.5e-38j],
            ],
        ),
        ("power", [[1.9e19 + 7e18j, 1e20 + 2e20j, 1e-20 + 3e-20j, 30 + 40j], [2, -3, -3, -60]]),
    ],
)
def test_nothing_overflows_on_the_way_to_a_complex_result(name, arguments):
    arrays = [np.complex64(each) for each in arguments]
    expected = getattr(np, name)(*(each.astype(complex) for each in arrays))
    assert_same_parts(getattr(pk, name)(*arrays), expected, *arrays)


@pytest.mark.slow
def test_powers_and_quotients_of_complex128():
    z = GRID.astype(complex)
    a, b = (grid.ravel() for grid in np.meshgrid(z[::2], z[::2]))
    assert_same_parts(pk.divide(a, b), a / b, a, b)
    z, w = np.repeat(z, 4), np.tile([0j, 1, 3, np.nan], len(z))
    assert_same_parts(pk.power(z, w), np.power(z, w), z, w)
    z, w = np.array([[1e101 + 2e101j, 0.3 - 2j, 0.3 - 2j, 3 + 4j], [-3, 0.5 + 1j, 7, -60]])
    assert_matches(pk.power(z, w), np.power(z, w), rtol=1e-14, atol=0)


def test_complex_arithmetic_with_a_scalar_on_either_side():
    z = np.complex64([0.5 + 1j, -2, 3j])
    for name in ("divide", "power"):
        assert_matches(getattr(pk, name)(1 + 2j, z), getattr(np, name)(1 + 2j, z), atol=1e-5)
        assert_matches(getattr(pk, name)(z, 1 + 2j), getattr(np, name)(z, 1 + 2j), atol=1e-5)
