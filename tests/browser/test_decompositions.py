"""eigh, svd and what rests on them, by their residuals. Vectors are not unique."""

import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk
from pykernels.ops.linalg import least_squares, rotating

slow = pytest.mark.slow
# On these matrices, LAPACK's worst errors in the same dtype are 5 to 10 epsilons.
EPSILONS = 24


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def hard_matrices(size, dtype):
    """Hermitian, and in one stack, so that they share shaders and converge at different times."""
    limits, steps = np.finfo(dtype), np.arange(size)
    noise = sample((size, size), np.result_type(dtype, np.float64))
    q, noise, grades = np.linalg.qr(noise).Q, noise + adjoint(noise), limits.eps ** (steps / size)
    spectra = [grades, steps % 2, (-1) ** steps, 1 + 30 * limits.eps * steps]
    matrices = [
        *(q * values @ adjoint(q) for values in spectra),
        *(noise * scale for scale in (1, 0, limits.max / 64 / size, limits.tiny * 2**30)),
        grades[::-1, None] * noise * grades[::-1],
        np.ones((size, size)),
        np.eye(size) + 0.4 * limits.eps,
    ]
    stack = np.stack(matrices).astype(dtype)
    return stack / 2 + adjoint(stack) / 2


def assert_decomposes(a, u, values, vh, exact):
    """`exact` finds the values of matrices in float64."""
    bound, wide = EPSILONS * np.finfo(a.dtype).eps, np.result_type(a.dtype, np.float64)
    assert u.dtype == vh.dtype == a.dtype and values.dtype == a.real.dtype
    units = np.abs(a).max((-2, -1), keepdims=True, initial=np.finfo(a.dtype).tiny).astype(float)
    a, values = a / units, values.numpy() / units[..., 0]
    u, vh, rank = u.numpy().astype(wide), vh.numpy().astype(wide), values.shape[-1]
    norm = np.linalg.matrix_norm
    assert np.all(
        norm(u[..., :rank] * values[..., None, :] @ vh[..., :rank, :] - a) <= bound * norm(a)
    )
    for products in (adjoint(u) @ u, vh @ adjoint(vh)):
        assert np.all(norm(products - np.eye(size := products.shape[-1])) <= bound * size**0.5)
    assert np.all(np.abs(values - exact(a)).max(-1) <= bound * np.abs(values).max(-1))


SIZES = [
    (4, np.float32),
    *(pytest.param(size, np.float32, marks=slow) for size in (1, 32)),
    pytest.param(68, np.float32, marks=[slow, pytest.mark.webgl]),  # software's barriers are slow
    pytest.param(5, np.complex64, marks=slow),
]


@pytest.mark.parametrize(("size", "dtype"), [*SIZES, pytest.param(4, np.float64, marks=slow)])
def test_eigh(size, dtype):
    a = hard_matrices(size, dtype)
    unused = np.triu(np.full((size, size), np.nan, dtype), 1)
    values, vectors = pk.linalg.eigh(a + unused)
    assert_decomposes(a, vectors, values, adjoint(vectors), np.linalg.eigvalsh)


@pytest.mark.parametrize(("size", "dtype"), SIZES)
def test_svd(size, dtype):
    a = np.roll(hard_matrices(size, dtype), 1, -1)
    assert_decomposes(a, *pk.linalg.svd(a), np.linalg.svdvals)


@slow
@pytest.mark.parametrize("shape", [(2, 7, 3), (3, 7), (0, 3), (3, 0), (0, 4, 4)])
def test_shapes(shape):
    a = sample(shape)
    for full in (True, False):
        factors = pk.linalg.svd(a, full)
        assert [x.shape for x in factors] == [x.shape for x in np.linalg.svd(a, full)]
        if a.size:
            assert_decomposes(a, *factors, np.linalg.svdvals)
    assert_matches(pk.linalg.pinv(a), np.linalg.pinv(a))
    square = a @ adjoint(a)
    assert_matches(pk.linalg.eigvalsh(square), np.linalg.eigvalsh(square), atol=3e-5)


@slow
def test_hermitian_uses_the_lower_triangle():
    a = sample((4, 4))
    assert_matches(pk.linalg.svd(a, hermitian=True).S, np.linalg.svd(a, hermitian=True).S)
    assert_matches(pk.linalg.pinv(a, hermitian=True), np.linalg.pinv(a, hermitian=True))
    assert pk.linalg.matrix_rank(np.tril(np.ones((4, 4), np.float32)), hermitian=True) == 1


@slow
def test_small_values_of_a_graded_matrix_keep_their_digits():
    grades = np.float32([1e-6, 1, 1e-9, 1e-3])
    a = (sample((4, 4)) / 9 + np.eye(4, dtype=np.float32)) * grades
    exact = np.linalg.svdvals(a.astype(float))
    assert_matches(pk.linalg.svdvals(a), exact, atol=0)
    assert_matches(pk.linalg.eigvalsh(a.T @ a), exact[::-1] ** 2, atol=0)


@slow
@pytest.mark.parametrize("function", [pk.linalg.eigvalsh, pk.linalg.svdvals, pk.linalg.pinv])
def test_what_is_not_finite_raises_at_the_read(function):
    for call in (function, pk.jit(function)):
        for place, bad in [((2, 1), np.nan), ((3, 3), np.inf)]:
            (a := np.eye(4, dtype=np.float32))[place] = bad
            result = call(pk.asarray(a))
            with pytest.raises(np.linalg.LinAlgError, match="did not converge"):
                result.numpy()


@slow
def test_too_few_sweeps_raise(monkeypatch):
    monkeypatch.setattr(rotating, "most_sweeps", lambda *_: 2)
    with pytest.raises(np.linalg.LinAlgError, match="eigh did not converge"):
        pk.linalg.eigh(sample((36, 36))).eigenvectors.numpy()


@slow
def test_stopping_early_gives_what_jit_gives():
    a = pk.asarray(sample((36, 36)))
    with counting() as plain:
        values = pk.linalg.eigvalsh(a).numpy()
    with counting() as compiled:
        assert_identical(pk.jit(pk.linalg.eigvalsh)(a), values)
    assert plain.draws < compiled.draws


@slow
def test_lstsq_under_jit_and_in_stacks():
    a, b = sample((2, 4, 3)), sample(4, seed=1)
    a[1, :, 2] = 3 * a[1, :, 0]
    x, residuals, rank, values = pk.jit(pk.linalg.lstsq)(pk.asarray(a), pk.asarray(b))
    assert_matches(x, expected := np.linalg.pinv(a, 1e-6) @ b)
    assert_matches(residuals, (((a @ expected[..., None])[..., 0] - b) ** 2).sum(1, keepdims=True))
    assert_matches(values, np.linalg.svdvals(a))
    assert rank.tolist() == [3, 2]
    assert pk.linalg.lstsq(a[1], b)[1].shape == (0,)


@slow
def test_dependent_columns_of_very_different_units_still_fit():
    (u, v), b = sample((2, 8)), sample(8, seed=1)
    a = np.stack([u * 1e9, v, u * 3e9, v * 7], 1)
    x, _, rank, _ = pk.linalg.lstsq(a, b)
    basis = np.stack([u, v], 1)
    assert rank == 2
    np.testing.assert_allclose(a @ x.numpy(), basis @ np.linalg.lstsq(basis, b)[0], atol=1e-5)


def test_a_fine_cutoff_is_applied_in_doubles(monkeypatch):
    """Nothing is read, since these shaders compile slowly. test_edges.py checks such a rank."""
    a, seen = np.ones((1, 3, 2), np.float32), []

    def watched(x, **options):
        seen.append(x.dtype)
        return pk.linalg.svd(x, **options)

    monkeypatch.setattr(least_squares, "svd", watched)
    results = [pk.linalg.lstsq(a, a, rcond)[0] for rcond in (1e-6, 1e-10, -1, 0, 1)]
    results += [pk.linalg.pinv(a, rcond) for rcond in ([1e-10], pk.asarray(1e-10))]
    assert seen == [np.float32] + [np.float64] * 6
    assert all(x.dtype == np.float32 for x in results)


@slow
def test_lstsq_where_a_singular_value_overflows():
    a = np.float32([[3, 1, 0], [3, -2, 1], [3, 1, 2], [1, 0, 0]]) * np.float32(1e38)
    for rcond in (None, 1e-6):
        assert_matches(pk.linalg.lstsq(a, a[:, 0] / 4, rcond)[0], [0.25, 0, 0])


@slow
def test_under_vmap_and_jvp():
    a, change = sample((2, 4, 4)), sample((4, 4), seed=1)
    assert_matches(pk.vmap(pk.linalg.svdvals)(pk.asarray(a)), np.linalg.svdvals(a))
    _, slopes = pk.jvp(lambda x: pk.linalg.eigvalsh(x + x.T), (a[0],), (change,))
    vectors = np.linalg.eigh(a[0] + a[0].T).eigenvectors
    assert_matches(slopes, 2 * np.diag(vectors.T @ change @ vectors), atol=1e-5)


@slow
def test_gradients_of_values_that_tie():
    identity = np.eye(4, dtype=np.float32)
    for values in (pk.linalg.eigvalsh, pk.linalg.svdvals):
        slopes = pk.grad(lambda a, values=values: (values(a) ** 2).sum())(pk.asarray(identity))
        assert_matches(slopes, 2 * identity)


@slow
def test_the_condition_of_a_singular_matrix():
    for order in (None, 1):
        assert pk.linalg.cond(pk.zeros((4, 4)), order).item() == np.inf
