import numpy as np
import pytest
from gradients.families.elementwise import INEXACT, NUMBERS, OPS, SHAPES
from support import SPECIAL_FLOATS, assert_identical, assert_matches, counting, sample
from table import Row, check, each_row

import pykernels as pk


def to_row(op):
    call = op.call or (lambda xp, *arrays: op.function_in(xp)(*arrays))
    return Row(op.name, call, op.arity, op.shapes, op.dtypes, op.special, op.exact)


def ufuncs(arity, dtype):
    """The names of NumPy's ufuncs with one result, whose rows have this dtype."""
    return [
        op.name
        for op in OPS
        if isinstance(ufunc := getattr(np, op.name, None), np.ufunc)
        and (op.arity, ufunc.nin, ufunc.nout) == (arity, arity, 1)
        and dtype in op.dtypes
    ]


UNSIGNED_ZEROS = {op.name for op in OPS if not op.signed_zeros}
ACTIVATIONS = [op for op in OPS if op.name.startswith("nn.") and op.arity == 1]
ROWS = [
    *map(to_row, OPS),
    Row("round to places", lambda xp, x: xp.round(x, 2), dtypes=NUMBERS),
    Row("round to tens", lambda xp, x: xp.round(x // 2, -1)),
    *(
        Row(f"power {n}", lambda xp, x, n=n: x**n, shapes=SHAPES, dtypes=INEXACT, special=n != 0.5)
        for n in (-1, 0, 0.5, 1, 2, 3, 4, -2, 1.5)
    ),
]


@each_row(ROWS)
def test_against_numpy(row):
    check(row)


def assert_matches_with_signed_zeros(name, *arguments):
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(*arguments)
    actual = getattr(pk, name)(*arguments)
    assert_matches(actual, expected, atol=2e-38)
    if expected.dtype.kind == "f" and name not in UNSIGNED_ZEROS:
        zeros = expected == 0
        assert np.signbit(actual.numpy()[zeros]).tolist() == np.signbit(expected[zeros]).tolist()


@pytest.mark.parametrize("name", ufuncs(1, np.float32))
def test_special_values(name):
    halves = np.float32([-0.5, -0.3, 1.5, 2.5, 2**23 + 1, 0.49999997])
    assert_matches_with_signed_zeros(name, np.append(SPECIAL_FLOATS, halves))


@pytest.mark.parametrize("name", ufuncs(2, np.float32))
def test_every_pair_of_special_values(name):
    assert_matches_with_signed_zeros(name, *np.meshgrid(SPECIAL_FLOATS, SPECIAL_FLOATS))


@pytest.mark.parametrize("name", ufuncs(1, np.complex64))
def test_complex_functions_on_the_axes_and_either_side_of_their_cuts(name):
    line = [-3, -0.5, 0.0, 0.5, 3]
    points = [complex(*p) for x in line for zero in (0.0, -0.0) for p in ((x, zero), (zero, x))]
    z = np.complex64(points)
    with np.errstate(all="ignore"):
        assert_matches(getattr(pk, name)(z), getattr(np, name)(z))


@pytest.mark.parametrize(
    "name",
    ["sqrt", "exp", "log", "tanh", "sinh", "cosh", "asin", "acos", "asinh", "acosh", "atanh"],
)
def test_complex_functions_at_infinity(name):
    z = np.complex64([complex(x, y) for x in (np.inf, -np.inf) for y in (0, 1, -2)])
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(z)
    assert_matches(pk.asarray(getattr(pk, name)(z).numpy().view("f4")), expected.view("f4"))


def test_nextafter_is_exact_through_zero():
    x = np.float32([0, -0.0, 1e-45, -1e-45, 1, -1, 3.4028235e38, np.inf])
    for target in (np.inf, -np.inf, 0.0):
        with np.errstate(all="ignore"):
            assert_identical(pk.nextafter(x, target), np.nextafter(x, np.float32(target)))


def test_integer_edge_cases():
    x = np.int32([-(2**31), -25, -15, -1, 0, 1, 15, 25, 35, 2**31 - 9])
    for name in ("fmod", "floor_divide", "remainder"):
        with np.errstate(all="ignore"):
            assert_identical(getattr(pk, name)(x[:, None], x), getattr(np, name)(x[:, None], x))
    assert_identical(pk.round(x[1:], -1), np.round(x[1:], -1))
    assert_identical(pk.round(x, -12), x * 0)
    assert_identical(pk.isclose(x, x + 1, rtol=0, atol=0.5), np.zeros(10, bool))
    assert_matches(pk.sin(np.uint8([1, 200])), np.sin([1.0, 200.0]))


SIGNED = np.int32([-(2**31), -294967296, -7, -1, 0, 3, 10, 2**31 - 1])
UNSIGNED = np.uint32([0, 3, 7, 2**31, 4_000_000_000, 2**32 - 1])[:, None]


@pytest.mark.parametrize(
    "name",
    [
        "floor_divide",
        "remainder",
        "fmod",
        "gcd",
        "lcm",
        "right_shift",
        "minimum",
        "maximum",
        "isclose",
    ],
)
def test_int32_beside_uint32_gives_numpys_int64(name):
    for pair in ((SIGNED, UNSIGNED), (UNSIGNED, SIGNED)):
        with np.errstate(all="ignore"):
            assert_identical(getattr(pk, name)(*pair), getattr(np, name)(*pair))


def test_clip_of_mixed_signs():
    for operands in ((UNSIGNED, SIGNED, 100), (SIGNED, 5, UNSIGNED), (SIGNED, UNSIGNED, 9)):
        assert_identical(pk.clip(*operands), np.clip(*operands))


@pytest.mark.parametrize("name", ["less", "less_equal", "not_equal"])
def test_integers_compare_exactly_with_numbers(name):
    x = np.int32([-3, 3, 2**24 + 1, 1_700_000_001, 2**31 - 1])
    on_gpu, ours, numpys = pk.asarray(x), getattr(pk, name), getattr(np, name)
    for number in (-2.5, 0.1 * 3 * 10, 2.0**24, 1700000001.5, 2.0**31, np.nan, np.int64(2**40)):
        assert_identical(ours(on_gpu, number), numpys(x, number))
        assert_identical(ours(number, on_gpu), numpys(number, x))


def test_every_ufunc_with_one_result_takes_out():
    for name in pk.__all__:
        ufunc = getattr(np, name, None)
        if isinstance(ufunc, np.ufunc) and ufunc.nout == 1 and ufunc.signature is None:
            out = pk.empty(2)
            assert getattr(pk, name)(*[pk.arange(2)] * ufunc.nin, out=out) is out, name


def test_out_is_written_as_in_numpy():
    def edit(xp, a):
        xp.add(a[0], a[1], out=a[1])
        xp.clip(a, -1, 2, out=a)
        xp.greater(a[:, 0], 0, out=a[:, 2])
        xp.matmul(a, a, out=a.T)
        return np.cumsum(a, 0, out=a)

    data = sample((3, 3))
    assert_matches(edit(pk, pk.asarray(data)), edit(np, data))


@pytest.mark.parametrize("op", ACTIVATIONS, ids=lambda op: op.name)
def test_activations_keep_nan_and_reach_their_limits(op):
    with np.errstate(all="ignore"):
        limits = op.exact(np.array([np.nan, -1e100, 1e100, 0]))
    assert_matches(op.function_in(pk)([np.nan, -np.inf, np.inf, 0]), limits)


def test_activations_with_parameters():
    x, slopes = sample((3, 5)), sample(5, seed=1)
    assert_matches(pk.nn.prelu(x, slopes), np.where(x < 0, slopes * x, x))
    assert_matches(pk.nn.leaky_relu(x), np.where(x < 0, 0.01 * x, x))
    assert_matches(pk.nn.elu(x, 0.5), np.where(x < 0, 0.5 * np.expm1(x), x))


def test_a_chain_of_functions_is_one_draw(each_flag_setting):
    x = sample((5, 7))
    on_gpu = pk.asarray(x)
    with counting() as change:
        assert_matches(pk.log1p(pk.sin(on_gpu) ** 2), np.log1p(np.sin(x) ** 2))
    assert change.draws == (1 if pk.flags.FUSION else 3)


def test_dtype_queries():
    x = pk.asarray(np.uint8([1]))
    assert pk.result_type(x, 1) == pk.uint8
    assert pk.result_type(x, 1.0) == pk.result_type(pk.int32, pk.float32) == pk.float32
    assert (pk.can_cast(x, pk.int32), pk.can_cast(pk.int32, pk.uint32)) == (True, False)
    assert (pk.iinfo(x).max, pk.finfo(float).bits, pk.finfo(pk.complex64).eps) == (255, 32, 2**-23)
    assert pk.promote_types(pk.uint8, pk.int32) == pk.int32
    assert (pk.iscomplexobj(x), pk.iscomplexobj(1j), pk.isrealobj(x)) == (False, True, True)
    assert (pk.isdtype(x.dtype, "integral"), pk.isdtype(pk.bool, "numeric")) == (True, False)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: pk.floor([1j]), TypeError, "floor"),
        (lambda: pk.erf([1j]), TypeError, "erf"),
        (lambda: pk.gcd([1.0], 2), TypeError, "gcd"),
        (lambda: pk.nn.sigmoid([1j]), TypeError, "sigmoid"),
        (lambda: pk.nn.gelu([1.0], "fast"), ValueError, "fast"),
        (lambda: pk.hypot([1, 2], [1, 2, 3]), ValueError, "broadcast"),
        (lambda: pk.where([True], 1), ValueError, "both"),
        (lambda: pk.select([[True]], []), ValueError, "1 and 0"),
        (lambda: pk.clip([1], 0, a_min=1), ValueError, "twice"),
        (lambda: pk.exp([1], out=np.ones(1)), TypeError, "needs a pk.Array"),
        (lambda: pk.exp([1], out=pk.ones(1, int)), TypeError, "cannot be stored"),
        (lambda: pk.exp([1, 2], out=pk.ones(3)), ValueError, "out=.*do not broadcast"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call()
