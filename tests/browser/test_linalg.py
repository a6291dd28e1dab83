import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample
from table import FLOAT, Row, check, each_row

import pykernels as pk
from pykernels.kernels.factorization import blocks, workgroups

INEXACT = (np.float32, np.complex64)
SQUARE = [(0, 0), (0, 3, 3), (1, 1), (4, 4), (2, 3, 7, 7)]


def row(name, shapes, *arguments, dtypes=INEXACT, prepare=lambda xp, x: x, **options):
    def call(xp, first, *others):
        return getattr(xp.linalg, name)(prepare(xp, first), *others, *arguments, **options)

    title = " ".join(map(str, [name, *arguments, *options.values()]))
    return Row(title, call, shapes=shapes, dtypes=dtypes, special=False, rtol=2e-4, atol=2e-5)


def dominant(xp, x):
    """Positive definite whichever triangle is used, and the two differ."""
    return x + 40 * xp.eye(x.shape[-1], dtype=np.float32)


SYSTEMS = [[(7, 7), (7,)], [(2, 1, 5, 5), (3, 5, 2)], [(4, 4), (2, 4, 4)], [(2, 2), (2, 0)]]
ROWS = [
    row("solve", SYSTEMS),
    row("inv", SQUARE),
    row("det", SQUARE),
    row("slogdet", SQUARE),
    row("cholesky", SQUARE, prepare=dominant),
    row("cholesky", [(4, 4)], prepare=dominant, dtypes=FLOAT, upper=True),
    row("qr", [(0, 3), (1, 1), (2, 7, 5), (4, 8)]),
    row("qr", [(3, 0), (2, 7, 5)], "complete", dtypes=FLOAT),
    row("qr", [(600, 3)], "r", dtypes=FLOAT),
    *(row("matrix_power", [(2, 4, 4)], n, dtypes=(np.int32,)) for n in (0, 1, 11)),
    row("matrix_power", [(4, 4)], -2, dtypes=FLOAT),
    row("norm", [(), (0,), (3, 4, 2)], dtypes=(*INEXACT, np.int32)),
    *(row("norm", [(3, 8)], order, 1, True, dtypes=FLOAT) for order in (0, 1, 3, -1, np.inf)),
    *(row("norm", [(4, 2, 8)], order, (2, 0), True, dtypes=FLOAT) for order in ("fro", 1, -2)),
    *(row("matrix_norm", [(4, 8)], ord=order, dtypes=FLOAT) for order in ("nuc", 2, -np.inf)),
    row("vector_norm", [(4, 2, 8)], axis=(1, 2), ord=-np.inf, dtypes=FLOAT),
    row("eigvalsh", [(2, 3, 3)], "U"),
    row("eigvalsh", [(3, 3)]),
    row("eig", [(3, 3)], dtypes=(np.complex64,)),
    row("eigvals", [(2, 3, 3)]),
    *(row("cond", [(2, 4, 4)], order, dtypes=FLOAT) for order in (None, -2, 1, "fro")),
    row("svd", [(4, 3)], compute_uv=False),
    row("pinv", [(4, 3)], rtol=0.5),
    row("matrix_rank", [(2, 4, 3)], rtol=0.5),
    row("diagonal", [(2, 3, 4)], offset=1, dtypes=FLOAT),
    row("trace", [(2, 3, 4)], dtypes=FLOAT),
    row("cross", [[(3, 2), (3, 2)]], axis=0, dtypes=FLOAT),
    row("outer", [[(3,), (2,)]], dtypes=FLOAT),
]


@pytest.mark.slow
@each_row(ROWS)
def test_against_numpy(row):
    check(row)


@pytest.mark.slow
def test_lstsq():
    a, b = sample((6, 3)), sample((6, 2), seed=1)
    for actual, expected in zip(pk.linalg.lstsq(a, b), np.linalg.lstsq(a, b), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-6)


def test_pivoting():
    assert_matches(pk.linalg.solve([[1e-20, 1], [1, 1]], [1, 2]), [1.0, 1.0])
    shuffle = np.eye(19, dtype=np.int32)[np.random.default_rng(0).permutation(19)]
    assert_identical(pk.linalg.inv(shuffle), shuffle.T.astype(float))
    assert_identical(pk.linalg.det(shuffle), np.linalg.det(shuffle))


def ill_conditioned(size):
    u, _, v = np.linalg.svd(sample((size, size)))
    return (u * np.logspace(0, -5, size) @ v).astype(np.float32), u


@pytest.mark.parametrize("size", [23, pytest.param(131, marks=pytest.mark.slow)])
def test_residuals_stay_small_when_ill_conditioned(size):
    a, u = ill_conditioned(size)
    b = a @ sample(size)
    np.testing.assert_allclose(a @ pk.linalg.solve(a, b).numpy(), b, atol=2e-6)
    q, r = map(np.asarray, pk.linalg.qr(a))
    np.testing.assert_allclose(q @ r, a, atol=1e-6)
    np.testing.assert_allclose(q.T @ q, np.eye(size), atol=3e-6)
    positive = (u * np.logspace(0, -5, size) @ u.T).astype(np.float32)
    lower = pk.linalg.cholesky(positive).numpy()
    np.testing.assert_allclose(lower @ lower.T, positive, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "a",
    [
        *(np.zeros((7, 5)), np.ones((12, 12)), np.eye(5), sample((7, 5)) * np.logspace(-30, 30, 5)),
        *(np.zeros((66, 65)), np.eye(66), np.triu(sample((66, 66)), -1) * (np.arange(66) % 3)),
    ],
)
def test_qr_of_degenerate_matrices(a):
    q, r = map(np.asarray, pk.linalg.qr(np.float32(a)))
    np.testing.assert_allclose(q.T @ q, np.eye(len(r)), atol=2e-6)
    assert np.all(np.abs(q @ r - a) <= 4e-6 * np.abs(a).max(0))


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def check_factorizations(a):
    """Residuals, against what rounding allows a backward stable method."""
    rows, columns = a.shape[-2:]
    unit = np.finfo(a.dtype).eps * max(rows, columns) ** 0.5

    def assert_product(left, right, product):
        left, right = (np.asarray(x).astype(np.complex128) for x in (left, right))
        assert np.abs(left @ right - product).max() <= unit * (np.abs(left) @ np.abs(right)).max()

    q, r = map(np.asarray, pk.linalg.qr(a))
    assert_product(q, r, a)
    assert_product(adjoint(q), 2 * q, 2 * np.eye(q.shape[-1]))
    assert np.array_equal(np.sign(r.real.diagonal(0, -2, -1)), signs_of_qr(a))
    if rows == columns:
        b = sample((*a.shape[:-1], 37), a.dtype, seed=1)
        assert_product(a, pk.linalg.solve(a, b), b)
        np.testing.assert_allclose(pk.linalg.slogdet(a), np.linalg.slogdet(a), 1e3 * unit)
        positive = a @ adjoint(a) + np.eye(rows, dtype=a.dtype)
        lower = pk.linalg.cholesky(np.tril(positive)).numpy()
        assert_product(lower, adjoint(lower), positive)


def signs_of_qr(a):
    return np.sign(np.linalg.qr(a, "r").real.diagonal(0, -2, -1))


def slow_on(backend, *values):
    return pytest.param(*values, marks=[pytest.mark.slow, getattr(pytest.mark, backend)])


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((2, 67, 67), np.float32),
        ((64, 64), np.float32),
        ((19, 19), np.float32),
        ((101, 65), np.float32),
        ((2, 66, 99), np.float32),
        slow_on("webgpu", (1030, 66), np.float32),  # its panels are halved, to fit a workgroup
        slow_on("webgl", (1100, 66), np.float32),  # its products have many parts
        slow_on("webgl", (2, 67, 67), np.complex64),
        slow_on("webgpu", (67, 67), np.float64),
    ],
)
def test_across_the_edges_of_blocks(shape, dtype):
    check_factorizations(sample(shape, dtype))


@pytest.mark.slow
@pytest.mark.webgpu
def test_panels_that_are_too_tall_for_a_workgroup_at_first(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 16)
    monkeypatch.setattr(workgroups, "PANEL_ELEMENTS", 16 * 256)
    check_factorizations(sample((275, 65)))
    a = sample((275, 275))
    assert_matches(pk.stack(pk.linalg.slogdet(a)), np.stack(np.linalg.slogdet(a)))


@pytest.mark.slow
@pytest.mark.webgpu
def test_a_panel_with_more_rows_than_threads():
    a = sample((290, 290))
    assert_matches(pk.stack(pk.linalg.slogdet(a)), np.stack(np.linalg.slogdet(a)))


def test_failures_in_a_later_block():
    a = sample((4, 67, 67))
    a[1, 60], a[2, :, 40], a[3, 50, 66] = a[1, 3], 0, np.nan
    sign = pk.linalg.slogdet(a).sign
    assert_identical(sign, np.float32([np.linalg.slogdet(a[0]).sign, 0, 0, np.nan]))
    with pytest.raises(np.linalg.LinAlgError, match=r"Singular matrix, at index \[1\]"):
        pk.linalg.inv(a)
    with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
        pk.linalg.cholesky(np.diag(np.float32(np.arange(67) != 50)))


def test_determinants_beyond_the_range_of_a_partial_product():
    assert_matches(pk.linalg.det(np.diag(np.float32([1e30, 1e30, 1e-30, -1e-29]))), -10.0)
    assert_identical(pk.linalg.det(np.diag(np.float32([1e30, 1e30, 1e30, 0]))), 0.0)
    huge = np.diag(np.float32([1e30, 1e30, -1e30, 1e30]))
    assert_identical(pk.linalg.det(huge), -np.inf)
    assert_matches(pk.stack(pk.linalg.slogdet(huge)), [-1, 120 * np.log(10)])


@pytest.mark.parametrize(
    "a", [[[0, 0], [0, 0]], [[1, 2], [3, 6]], [[0.1, 0.7], [0.1, 0.7]], [[0.3 + 1j, 2j]] * 2]
)
def test_singular_matrices(a):
    with pytest.raises(np.linalg.LinAlgError, match=r"Singular matrix, at index \[1\]"):
        pk.linalg.inv([[[1, 0], [0, 1]], a])
    sign, logarithm = pk.linalg.slogdet(a)
    assert (pk.linalg.det(a).item(), sign.item(), logarithm.item()) == (0, 0, -np.inf)


def test_a_matrix_that_is_not_positive_definite():
    with pytest.raises(pk.linalg.LinAlgError, match="not positive definite"):
        pk.linalg.cholesky([[1, 2], [2, 1]])


@pytest.mark.parametrize("name", ["inv", "cholesky"])
def test_under_jit_a_failed_matrix_raises_at_the_read(name):
    good = np.float32([[4, 2], [2, 2]])
    compiled = pk.jit(getattr(pk.linalg, name))
    assert_matches(compiled(pk.asarray([good, good])), getattr(np.linalg, name)([good, good]))
    failed = compiled(pk.asarray([np.ones_like(good), good]))
    with pytest.raises(np.linalg.LinAlgError):
        failed.numpy()


def test_nan_stays_in_its_own_matrix():
    a = dominant(np, sample((3, 3, 3)))
    a[1, :, 0] = 0, np.nan, 0
    for function in (pk.linalg.inv, pk.linalg.det, lambda x: pk.linalg.qr(x).Q):
        assert np.isnan(function(a).numpy()).reshape(3, -1).any(1).tolist() == [False, True, False]


@pytest.mark.slow
def test_under_each_flag_setting(each_flag_setting):
    a = dominant(np, sample((300, 7, 7)))
    for name in ("inv", "det", "cholesky"):
        assert_matches(getattr(pk.linalg, name)(a), getattr(np.linalg, name)(a), atol=1e-5)
    assert_matches(pk.linalg.qr(a).Q, np.linalg.qr(a).Q, atol=1e-5)


@pytest.mark.slow
@pytest.mark.webgl
def test_blocks_in_small_textures():
    a = dominant(np, sample((2, 67, 67)))
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=64):
        assert_matches(pk.linalg.inv(a), np.linalg.inv(a))


@pytest.mark.parametrize("sizes", [range(4, 40, 4), range(68, 140, 16)])
def test_sizes_share_their_programs(sizes):
    with counting() as change:
        for size in sizes:
            pk.eval(pk.linalg.det(sample((size, size))))
    assert change.compilations <= 5


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.linalg.inv(x), np.linalg.LinAlgError, r"square, not shape \(2, 3\)"),
        (lambda x: pk.linalg.qr(x[0]), np.linalg.LinAlgError, "two or more axes"),
        (lambda x: pk.linalg.solve(x[:, :2], x[0]), ValueError, "b needs 2 rows"),
        (lambda x: pk.linalg.qr(x, "raw"), ValueError, "not 'raw'"),
        (lambda x: pk.linalg.norm(x, 3), ValueError, "not 3"),
        (lambda x: pk.linalg.norm(x[0], "fro"), ValueError, "is a number"),
        (lambda x: pk.linalg.norm(x[None], 1), ValueError, "one or two axes"),
        (lambda x: pk.jit(pk.linalg.eigvals)(x[:, :2]), pk.TracedValueError, "traced"),
        (lambda x: pk.linalg.eigh(x[:, :2], "both"), ValueError, "not 'both'"),
        (lambda x: pk.linalg.svd(x, hermitian=True), np.linalg.LinAlgError, "square"),
        (lambda x: pk.linalg.lstsq(x, x[0]), np.linalg.LinAlgError, "b needs 2 rows"),
        (lambda x: pk.linalg.pinv(x, 0.1, rtol=0.1), ValueError, "not both"),
        (lambda x: pk.linalg.matrix_rank(x, 0.1, rtol=0.1), ValueError, "not both"),
        (lambda x: pk.linalg.cond(x[:0]), np.linalg.LinAlgError, "empty"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.ones((2, 3)))
