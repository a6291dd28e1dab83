"""What tests/toolbox cannot ask of SciPy: transforms, faults, and cg's true residual."""

import types

import numpy as np
import pytest
from support import assert_matches, counting, sample

import pykernels as pk
from pykernels.sparse import csr_array, csr_matrix, diags_array
from pykernels.sparse.linalg import LinearOperator, cg

slow = pytest.mark.slow
DATA, INDICES, INDPTR = np.float32([1, 2, 3, 4]), np.int32([2, 0, 1, 2]), np.int32([0, 1, 1, 4])
DENSE = np.float32([[0, 0, 1], [0, 0, 0], [2, 3, 4]])


def compressed(data=DATA):
    return csr_array((data, INDICES, INDPTR))


def laplacian(size=64, middle=2.0):
    return diags_array([-1.0, middle, -1.0], offsets=[-1, 0, 1], shape=(size, size))


def test_scipys_own_matrices_and_numpy_on_the_left():
    theirs = types.SimpleNamespace(data=DATA, indices=INDICES, indptr=INDPTR, shape=(3, 3))
    theirs.tocsr = lambda: theirs
    x = sample(3)
    assert_matches(csr_array(theirs) @ x, DENSE @ x)
    assert_matches(x @ csr_array(theirs), x @ DENSE)


@slow
def test_stacks_and_empty_shapes():
    x = sample((2, 3, 3))
    assert_matches(compressed() @ x, DENSE @ x)
    assert_matches(x @ compressed(), x @ DENSE)
    for shape in [(3, 3), (0, 3), (3, 0)]:
        for a in (csr_array(shape), csr_array(np.zeros(shape, np.float32))):
            assert_matches((a @ a.T + a @ a.T).toarray(), np.zeros((shape[0], shape[0])))
            assert_matches((a + a.T.T) @ pk.ones(shape[1]), np.zeros(shape[0]))


@slow
def test_a_list_keeps_its_digits_beside_doubles():
    a, tenths = csr_array(np.eye(2)), [0.1, 0.7]
    for result in (a @ tenths, tenths @ a, (a * tenths).diagonal(), (0 * a + tenths)[0]):
        assert result.tolist() == tenths
    assert_matches(cg(a, tenths)[0], np.float64(tenths), 1e-15, 0)


@slow
def test_nan_stays_in_its_own_row():
    data = np.ones(900, np.float32)
    data[399] = np.nan
    a = csr_array((data, np.zeros(900, int), [0, 300, 400, 900]))
    assert_matches(a @ pk.ones(1), [300, np.nan, 500])


@slow
def test_under_jit():
    a, x, traces = compressed(), pk.asarray(sample(3)), []
    passed = pk.jit(lambda a, x: (traces.append(1), a.T @ (a @ x), 2 * a)[1:])
    captured = pk.jit(lambda x: a.T @ (a @ x))
    made = pk.jit(lambda data: csr_array((data, ([2, 2, 0, 2], [0, 0, 2, 1]))).toarray())
    for scale in (1, 3):
        a.data *= scale
        product, doubled = passed(a, x)
        assert_matches(product, expected := scale**2 * DENSE.T @ DENSE @ x.numpy())
        assert_matches(captured(x), expected)
        assert_matches(doubled.toarray(), 2 * scale * DENSE)
        assert_matches(made(a.data), scale * np.float32([[0, 0, 3], [0, 0, 0], [3, 4, 0]]))
    assert len(traces) == 1


@slow
def test_under_vmap():
    x, scales = sample((2, 3)), np.float32([[1], [-2]])
    assert_matches(pk.vmap(compressed().dot)(pk.asarray(x)), x @ DENSE.T)
    each = pk.vmap(lambda data, x: compressed(data) @ x)
    assert_matches(each(pk.asarray(scales * DATA), pk.asarray(x)), scales * x @ DENSE.T)


@slow
@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_gradients_are_those_of_the_dense_matrix(dtype):
    def gradients(convert):
        def loss(data, x):
            a = convert(compressed(data))
            return (abs(a @ x + (x.T @ (a @ a)).T) ** 2).sum()

        return pk.grad(loss, (0, 1))(
            pk.asarray(sample(4, dtype)), pk.asarray(sample((3, 2), dtype))
        )

    for ours, dense in zip(gradients(lambda a: a), gradients(csr_array.toarray), strict=True):
        assert_matches(ours, dense.numpy())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: csr_array(([1], ([3], [0])), (3, 3)), ValueError, "row index 3 is out of bounds"),
        (lambda: csr_array(([1], ([0], [-1])), (3, 3)), ValueError, "column index -1"),
        (lambda: csr_array(([1], ([0.5], [0]))), TypeError, "must be integers"),
        (lambda: csr_array(([1, 2], ([0], [0]))), ValueError, "one length"),
        (lambda: csr_array((DATA, INDICES, [0, 3, 1, 4])), ValueError, "indptr must rise"),
        (lambda: csr_array((DATA, INDICES, INDPTR), (4, 3)), ValueError, "4 rows need"),
        (lambda: csr_array([1, 2]), ValueError, "two axes"),
        (lambda: compressed() @ pk.ones(4), ValueError, "do not align"),
        (lambda: compressed() * pk.ones(4), ValueError, "does not broadcast"),
        (lambda: compressed() + csr_array((3, 4)), ValueError, "not that of the matrix"),
        (lambda: compressed() + 1, NotImplementedError, "would fill"),
        (lambda: compressed() ** 0, NotImplementedError, "other than 0"),
        (lambda: csr_matrix(compressed()) ** -1, ValueError, "exponent from 0"),
        (lambda: compressed().indices.fill(0), ValueError, "read-only"),
        (lambda: diags_array([1, 2], shape=(3, 3)), ValueError, "offset 0"),
        (lambda: diags_array([1, 2], format="csc"), ValueError, "not 'csc'"),
        (lambda: cg(compressed(), pk.ones(4)), ValueError, "b has 4 rows"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


@slow
@pytest.mark.parametrize(
    ("indices", "indptr", "message"),
    [([2, 0, 7, 2], INDPTR, "column index 7"), (INDICES, [0, 2**30, 1, 4], "indptr must rise")],
)
def test_bad_indices_on_the_gpu_raise_at_the_read(indices, indptr, message):
    product = csr_array((DATA, pk.asarray(indices), pk.asarray(indptr)), (3, 3)) @ pk.ones(3)
    with pytest.raises(ValueError, match=message):
        product.numpy()


@slow
@pytest.mark.parametrize("scale", [1, 1e30, 1e-25])
def test_cg_judges_by_the_true_residual(scale):
    a, b = laplacian(), sample(64) * np.float32(scale)
    for rtol, does_converge in [(1e-4, True), (1e-9, False)]:
        x, info, residual = cg(a, b, rtol=rtol, return_residual=True)
        assert residual == float(pk.linalg.norm(b - a @ x))
        assert (info == 0) == does_converge == (residual <= rtol * np.linalg.norm(b.astype(float)))
        assert x.dtype == np.float32
        assert info < 640 and residual < 1e-3 * scale * 16


@slow
def test_cg_reads_in_batches_and_stops_exactly():
    a, b, seen = laplacian(), sample(64), []
    with counting() as change:
        x, info = cg(a, b, maxiter=50)
    assert info == 50 and change.downloads < 12
    assert cg(LinearOperator(a.shape, a.dot), b, maxiter=50, callback=seen.append)[1] == len(seen)
    assert_matches(seen[-1], x.numpy())
    assert cg(a, 0 * b, b)[0].tolist() == [0] * 64
    assert cg(0 * a, b)[1] > 0 and cg(a, b * np.nan)[1] > 0


@slow
def test_the_gradient_of_cg():
    a, b = laplacian(middle=3.0), pk.asarray(sample(64))

    def gradients(solve):
        def loss(data, b):
            return (solve(csr_array((data, a.indices, a.indptr), a.shape), b) ** 2).sum()

        return pk.grad(loss, (0, 1))(a.data, b)

    direct = gradients(lambda a, b: pk.linalg.solve(a.toarray(), b))
    for ours, expected in zip(gradients(lambda a, b: cg(a, b)[0]), direct, strict=True):
        assert_matches(ours, expected.numpy(), atol=1e-3)


def test_an_operator_takes_lists_and_a_column_at_a_time():
    scales, x = np.float32([1, 2, 3]), sample((3, 3))
    scaling = LinearOperator((3, 3), lambda v: v * scales)
    assert_matches(scaling @ x, np.diag(scales) @ x)
    assert (LinearOperator((2, 2), lambda v: 2 * v) @ [1.0, 2.0]).tolist() == [2, 4]
    with pytest.raises(ValueError, match="do not align"):
        scaling @ [1.0]


def test_what_has_no_sparse_meaning_is_refused():
    with pytest.raises(ValueError, match="ambiguous"):
        bool(compressed())
    with pytest.raises(TypeError, match="dividing by a sparse"):
        compressed() / compressed()
