import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample
from table import ALL, Row, check, each_row

import pykernels as pk

MATRICES = ((0, 3), (5,), (4, 8), (2, 5, 3))
ROWS = [
    *(Row(name, dtypes=ALL) for name in ("zeros_like", "ones_like", "copy", "ascontiguousarray")),
    Row("array", lambda xp, x: xp.array(x, ndmin=2), dtypes=ALL),
    Row("full_like", lambda xp, x: xp.full_like(x, 2.5), dtypes=ALL),
    Row("full", lambda xp, x: xp.full((2, *x.shape), x), dtypes=ALL),
    Row("tril", lambda xp, x: xp.tril(x, -1), shapes=MATRICES, dtypes=ALL),
    Row("triu", lambda xp, x: xp.triu(x, k=1), shapes=MATRICES, dtypes=ALL),
    Row("meshgrid", arity=3, shapes=[[(2,), (3,), (5,)], [(), (0,), (2, 2)]], special=False),
]
EXACT = """
    zeros((2, 3)); zeros(0); ones((), bool); ones(5, 'complex64'); full((2, 2), 7); full(3, -0.0)
    full(3, 2.9, int); full(2, 2**32 - 1, 'uint32'); full(2, 1j); zeros_like([1, 2], shape=(3, 1))
    arange(0); arange(7); arange(5, 2); arange(9, -3, -4); arange(2**31 - 5, 2**31)
    arange(-2**31, 2**31 - 1, 2**30 + 1); arange(250, 3, -7, 'uint8'); arange(5, dtype=float)
    arange(0, 1, 0.1); arange(-3, 3, 0.25); arange(0.5, 5, 1.5, dtype=int); arange(2, dtype=bool)
    arange(2**32 - 3, 2**32, dtype='uint32'); arange(3, dtype=complex); arange(1e6, 1e6 + 1, 0.125)
    linspace(0, 1); linspace(-1, 1, 101); linspace(3, 3, 4); linspace(2, 9, 1); linspace(2, 9, 0)
    linspace(1e-30, 1, 7); linspace(5, -1e-9, 6); linspace(0, 7, 5, endpoint=False)
    linspace(0, 2**30 + 1, 8, dtype=int); linspace(1j, 4, 5); linspace(0, 1e38, 9)
    linspace([0, 1], 5, 5, axis=-1); logspace(0, 3, 4); geomspace(3, 700, 2); geomspace(3, 7, 1)
    eye(3); eye(3, 8, 2, int); eye(5, 2, -1, bool); eye(0); eye(2, k=2**40); identity(4, 'uint8')
    tri(3); tri(4, 5, -2); indices((2, 3, 4)); indices((3,), float); indices(()); hanning(1)
    fromfunction(lambda i, j: i * 10 + j, (3, 5)); hamming(0)
"""
CLOSE = """
    logspace(-30, 30, 77); logspace(0, 5, 9, False, 2); geomspace(1e-3, 1e5, 31)
    geomspace(-1, -1000, 4); geomspace([1, 2], 64, 7, axis=1); geomspace(1, 256, 8, endpoint=False)
    hanning(12); hamming(51); blackman(64)
"""


def each_call(text):
    calls = [call.strip() for line in text.strip().splitlines() for call in line.split(";")]
    return pytest.mark.parametrize("call", calls)


@pytest.mark.slow
@each_row(ROWS)
def test_against_numpy(row):
    check(row)


@each_call(EXACT)
def test_exact_values(call):
    assert_identical(eval(f"pk.{call}"), eval(f"np.{call}"))


@pytest.mark.slow
@each_call(CLOSE)
def test_close_values(call):
    assert_matches(eval(f"pk.{call}"), eval(f"np.{call}"), atol=0 if "space" in call else 1e-6)


def test_long_float_ranges_are_within_one_rounding(each_flag_setting):
    assert_matches(pk.linspace(-np.pi, 1e3, 30001), np.linspace(-np.pi, 1e3, 30001), 1.2e-7, 0)


def test_linspace_between_arrays_on_the_gpu_and_its_step():
    ends = sample(3), sample((2, 1), seed=1)
    values, step = pk.linspace(*map(pk.asarray, ends), 7, retstep=True)
    expected, expected_step = np.linspace(*ends, 7, retstep=True)
    assert_matches(values, expected)
    assert_matches(step, expected_step)
    assert_identical(values[-1], expected[-1])
    assert pk.linspace(0, 1, 5, retstep=True)[1] == 0.25


def test_generated_arrays_fuse_and_share_shaders():
    with counting() as change:
        for n in range(5, 45, 2):
            pk.eval(pk.eye(n) * pk.arange(n) + pk.linspace(0, n, n)[:, None] + pk.ones((n, n)))
    assert change.draws == 20
    assert change.compilations <= 2


def test_results_are_writable_and_independent():
    x, y = pk.meshgrid(pk.arange(2), pk.arange(3))
    copied, blank = pk.array(x), pk.empty_like(y)
    x[0] = 9
    blank[...] = y
    assert copied.tolist() == [[0, 1]] * 3
    assert blank.tolist() == [[0, 0], [1, 1], [2, 2]]
    assert_identical(pk.from_dlpack(np.arange(3)), np.arange(3))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: pk.zeros(-1), ValueError, "negative"),
        (lambda: pk.zeros(2, np.longdouble), TypeError, "use 64 bits"),
        (lambda: pk.ones(2, device="cpu"), ValueError, "the only device is .web(gl|gpu)"),
        (lambda: pk.full(2, [1, 2, 3]), ValueError, "full"),
        (lambda: pk.full(2, 300, np.uint8), OverflowError, "300"),
        (lambda: pk.arange(0, 5, 0), ZeroDivisionError, "step"),
        (lambda: pk.arange(np.inf), ValueError, "finite"),
        (lambda: pk.arange(2**31 - 1, 2**31 + 1, 1, pk.int32), OverflowError, "int32"),
        (lambda: pk.arange(2**31 - 1), pk.OutOfMemoryError, "limit"),
        (lambda: pk.linspace(0, 1, -1), ValueError, "negative"),
        (lambda: pk.geomspace(0, 1), ValueError, "zero"),
        (lambda: pk.meshgrid([1], indexing="yx"), ValueError, "yx"),
        (lambda: pk.tril(1), ValueError, "axis"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call()
