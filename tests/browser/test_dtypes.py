"""Every dtype gives NumPy's answer."""

import itertools
import random
import warnings

import js
import numpy as np
import pytest
from dtype_table import OF_ONE, OF_TWO
from support import assert_identical

import pykernels as pk
from pykernels.dtypes import ALL

A, f4, i4 = pk.asarray, np.float32, np.int32
TABLE = OF_ONE | OF_TWO
# In these, Pyodide's NumPy gives its default integer, which has 32 bits.
GIVE_INT64 = [
    "argmax",
    "argmin",
    "argsort",
    "argwhere",
    "bincount",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "flatnonzero",
    "histogram",
    "lexsort",
    "linalg.matrix_rank",
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanprod",
    "nansum",
    "nonzero",
    "prod",
    "searchsorted",
    "sum",
    "trace",
    "unique_counts",
    "unique_inverse",
]
# NumPy orders complex numbers by their real parts first. We refuse, as the Array API allows.
NEED_AN_ORDER = [
    "argmax",
    "argmin",
    "clip",
    "fmax",
    "fmin",
    "greater",
    "greater_equal",
    "histogram",
    "intersect1d",
    "isin",
    "less",
    "less_equal",
    "max",
    "maximum",
    "median",
    "min",
    "minimum",
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmedian",
    "nanmin",
    "ptp",
    "searchsorted",
    "setdiff1d",
]
# These read back, so to find their dtype is to run them.
RUN_AT_ONCE = [
    "argwhere",
    "bincount",
    "flatnonzero",
    "intersect1d",
    "linalg.cholesky",
    "linalg.inv",
    "linalg.solve",
    "nonzero",
    "setdiff1d",
    "union1d",
    "unique",
    "unique_counts",
    "unique_inverse",
]


def data(dtype, seed):
    """Positive, and small enough for most results to fit in any dtype."""
    draw = np.random.default_rng(seed).uniform
    values = draw(1, 6, (4, 4)) + (1j * draw(-2, 2, (4, 4)) if dtype.kind == "c" else 0)
    return values > 3 if dtype.kind == "b" else values.astype(dtype)


@pytest.fixture(scope="module")
def operands():
    host = {(dtype, seed): data(dtype, seed) for dtype in ALL for seed in (0, 1)}
    return host, {key: A(values) for key, values in host.items()}


def compare(name, dtypes, operands, *, reads):
    """What is wrong, if anything."""
    given = [[each[dtype, seed] for seed, dtype in enumerate(dtypes)] for each in operands]
    with warnings.catch_warnings(action="ignore"), pk.flags.override(DEFAULT_FLOAT=pk.float64):
        try:
            expected = TABLE[name](np, *given[0])
        except (TypeError, np.linalg.LinAlgError):
            return None
        try:
            actual = TABLE[name](pk, *given[1])
        except TypeError as error:
            has_complex = any(dtype.kind == "c" for dtype in dtypes)
            return None if has_complex and name.split()[0] in NEED_AN_ORDER else str(error)
        pairs = zip(actual, expected, strict=True) if isinstance(expected, tuple) else None
        for ours, theirs in pairs or [(actual, expected)]:
            theirs = np.asarray(theirs)
            if name.split()[0] in GIVE_INT64 and theirs.dtype in (np.int32, np.uint32):
                theirs = theirs.astype(theirs.dtype.kind + "8") if ours.itemsize == 8 else theirs
                if ours.itemsize != 8 and ours.dtype not in dtypes:
                    return f"{ours.dtype} for an index"
            if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
                return f"{ours.dtype} {ours.shape}, not {theirs.dtype} {theirs.shape}"
            if reads and not agree(ours.numpy(), theirs, dtypes):
                return f"{ours.numpy()}, not {theirs}"
    return None


def agree(ours, theirs, dtypes):
    if ours.dtype.kind not in "fc":
        return np.array_equal(ours, theirs)
    slack = (4 if ours.dtype == np.float16 else 64) * np.finfo(ours.dtype).eps
    size = np.abs(theirs[np.isfinite(theirs)]).max(initial=1)
    return np.allclose(ours, theirs, 0, slack * size, equal_nan=True)


def combinations(name):
    return list(itertools.product(ALL, repeat=1 if name in OF_ONE else 2))


def faults(cases, operands, *, reads):
    found = ((name, each, compare(name, each, operands, reads=reads)) for name, each in cases)
    return [f"{name} of {', '.join(map(str, each))}: {why}" for name, each, why in found if why]


@pytest.mark.parametrize("table", [OF_ONE, OF_TWO])
@pytest.mark.webgl
@pytest.mark.slow
def test_every_dtype_and_pair_gives_numpys_dtype(table, operands):
    cases = [
        (name, each) for name in table if name not in RUN_AT_ONCE for each in combinations(name)
    ]
    assert faults(cases, operands, reads=False) == []


@pytest.mark.slow
@pytest.mark.parametrize("share", range(4))
def test_every_function_gives_numpys_values(share, operands):
    """A shader for each function and pair would take an hour, so each back end draws a pair."""
    choose = random.Random(f"{pk.device_info().backend} {share}").choice
    cases = [(name, choose(combinations(name))) for name in list(TABLE)[share::4]]
    assert faults(cases, operands, reads=True) == []


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: pk.diff(A(1.7e9 + np.array([0, 10, 20, 30.5]))), np.array([10, 10, 10.5])),
        (lambda: pk.loadtxt(["20240101", "1"]), np.array([20240101.0, 1])),
        (lambda: pk.arange(80000).sum(), np.int64(3199960000)),
        (lambda: A(i4([2**31 - 1] * 3)).cumsum(), np.int64([1, 2, 3]) * (2**31 - 1)),
        (lambda: A(np.uint32([2**32 - 1] * 70)).sum(), np.uint64(70 * (2**32 - 1))),
        (lambda: A(i4([2**20] * 3)).prod(), np.int64(2**60)),
        (lambda: pk.exp(100), np.exp(100)),
        (lambda: pk.log(1e-300), np.log(1e-300)),
        (lambda: pk.full(3, 2.0**-70) * 2.0**170, f4([2.0**100] * 3)),
        (lambda: A(np.uint16([1])) - A(np.uint16([2])), np.uint16([65535])),
        (lambda: A(i4([1_700_000_010])) - 1.7e9, f4([10])),
        (lambda: A(i4([2**24 + 1])) > A(f4([2**24])), [True]),
        (lambda: A(np.uint64([2**64 - 1, 5])) > A([-1, 2**62]), [True, False]),
        (lambda: A(i4([1_700_000_001, 1_700_000_004])).mean(), np.float64(1_700_000_002.5)),
        (lambda: A([2**40 + 1, 2**40 + 4]).var(), np.float64(2.25)),
        (lambda: pk.add(np.array([0.0]), [0.1]), np.array([0.1])),
        (lambda: pk.append(A(np.array([0.0])), 0.1), np.array([0, 0.1])),
        (lambda: pk.linspace(0.1, 7, 9, dtype=pk.float64), np.linspace(0.1, 7, 9)),
        (lambda: pk.arange(0.1, 2, 0.3, pk.float64), np.arange(0.1, 2, 0.3)),
        (lambda: pk.arange(2**62, 2**62 + 3) * 2, np.int64([0, 2, 4]) + np.int64(-(2**63))),
        (lambda: pk.linalg.norm(A(np.array([3, 4]) * 2.0**900)), np.float64(5 * 2.0**900)),
        (lambda: A(2.0 ** np.array([900, 900, -1000, -1000])).prod(), np.float64(2.0**-200)),
        (lambda: A(js.BigInt64Array.of(js.BigInt(2**53 + 2))), np.int64([2**53 + 2])),
        (lambda: A(js.Uint8Array.of(200)), np.uint8([200])),
        (lambda: A(np.array([1.5, 2], ">f8")), np.array([1.5, 2])),
    ],
)
def test_digits_are_kept(call, expected):
    actual = call()
    assert actual.dtype == np.asarray(expected).dtype
    assert_identical(actual, expected)


@pytest.mark.parametrize(
    ("call", "dtype"),
    [
        (lambda: A([1]), "int64"),
        (lambda: A([1.0, np.float64(2)]), "float32"),
        (lambda: A([np.zeros(2)]), "float64"),
        (lambda: A([1j]), "complex64"),
        (lambda: pk.zeros(2, float), "float32"),
        (lambda: pk.arange(2) / 2, "float32"),
        (lambda: pk.exp(pk.ones(2, pk.int8)), "float32"),
        (lambda: pk.arange(2) + pk.ones(2, pk.float16), "float16"),
        (lambda: pk.ones(2, pk.uint64) + pk.ones(2, pk.int64), "float32"),
        (lambda: pk.ones(2, pk.uint32) + pk.ones(2, pk.int32), "int64"),
        (lambda: pk.ones(2, bool) + 1, "int64"),
        (lambda: pk.ones(2) * np.float64(2), "float32"),
        (lambda: pk.ones(2) * pk.ones(2, pk.float64).sum(), "float32"),
        (lambda: pk.ones(2) * pk.ones(2, pk.float64), "float64"),
        (lambda: pk.arange(4).reshape(2, 2).mean(0), "float32"),
        (lambda: pk.arange(4).mean() * 2, "float64"),
        (lambda: np.zeros(2, like=pk.ones(1)), "float32"),
        (lambda: np.asarray([1], np.int16, like=pk.ones(1)), "int16"),
    ],
)
def test_nothing_becomes_float64_unasked(call, dtype):
    result = call()
    assert (type(result), result.dtype) == (pk.Array, dtype)


@pytest.mark.parametrize(
    "call",
    [lambda: A([1e50]), lambda: pk.full(2, 1e50), lambda: pk.where(A([True]), 1e50, 0)],
)
def test_a_float_that_the_default_cannot_hold_is_refused(call):
    with pytest.raises(OverflowError, match="float64"):
        call()


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_each_is_stored_at_its_own_width(dtype):
    values = np.random.default_rng(0).integers(0, 256, 4096 * dtype.itemsize, np.uint8)
    values = values > 127 if dtype.kind == "b" else values.view(dtype)
    before = pk.stats()
    x, after = A(values), pk.stats()
    held = after.texture_bytes - after.idle_texture_bytes
    assert held - (before.texture_bytes - before.idle_texture_bytes) <= values.nbytes
    assert x[::-3].tobytes() == values[::-3].tobytes()
    assert x.tobytes() == values.tobytes()


def test_small_integers_need_no_wide_arithmetic():
    labels = A(np.arange(12, dtype=np.int64).reshape(3, 4))
    step = pk.jit(lambda x, i: (x[i % 3].sum(), (x > 1).sum(), x.argmax()))
    with pk.profile() as profile:
        pk.concatenate([labels * 2 + 1, labels.T.reshape(3, 4) // 3]).cumsum(1).max(0).numpy()
        pk.where(labels > 3, labels, -1).sum().item()
        assert [each.item() for each in step(pk.arange(3.0), labels)] == [12, 1, 2]
    assert profile.draws
    assert not any("pk64_" in draw.glsl for draw in profile.draws)


def test_a_float64_accumulator_keeps_its_digits():
    total = pk.array(2.0**30, pk.float64)
    total += pk.ones(3).sum()
    assert total.item() == 2**30 + 3


def test_small_integers_widen_when_they_must():
    x, wanted = A([3, -7]), np.int64([3, -7])
    for _ in range(3):
        pk.eval(x := x * 70_000 - 1)
        wanted = wanted * 70_000 - 1
    assert_identical(x, wanted)
    step = pk.jit(lambda n: n * n)
    assert [step(A([n])).item() for n in (3, 100_000, 2**31)] == [9, 10**10, 2**62]


def test_a_view_of_another_dtype_shares_its_bytes():
    x, host = pk.ones((2, 4)), np.ones((2, 4), f4)
    for each in (x, host):
        words, shorts = each.view(np.uint32), each[1].view(np.int16)
        words[0, 1] += 1
        shorts[-1] = -3
        each.view(np.float64)[0, 1] = 0.1
        each[0, 0] = 2
        assert words[0, 0] == 0x40000000
    assert x.tobytes() == host.tobytes()
    assert_identical(A(np.uint8([1, 2, 3, 4, 5]))[1:].view(np.uint16), np.uint16([0x302, 0x504]))
    with pytest.raises(ValueError, match="last axis must be contiguous"):
        x.T.view(pk.uint8)


def test_doubles_pass_through_jit_and_grad():
    x = np.array([0.1, 0.7])
    slope = pk.jit(lambda x, k: pk.grad(lambda x: (x * x * k).sum() + x.mean())(x))
    for k in (0.1, 0.3, 1e-200):
        np.testing.assert_allclose(slope(A(x), k).numpy(), 2 * k * x + 0.5, rtol=1e-15)
    assert slope.why_not_replayed() is None


def test_another_librarys_operand_gets_its_turn():
    class Foreign:
        def __array_ufunc__(self, *arguments, **options):
            return "theirs"

        __rdivmod__ = __radd__ = __array_function__ = __array_ufunc__

    x, other = pk.ones(2), Foreign()
    assert {x + other, divmod(x, other), np.add(x, other), np.dot(x, other)} == {"theirs"}
