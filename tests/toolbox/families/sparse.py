"""Sparse arrays. Their results are made dense, or are SciPy's three arrays."""

import numpy as np
from gradients.case import complex_noise, noise
from toolbox.case import Case

_random = np.random.default_rng(0)
PLACES = _random.integers(0, [[6], [8]], (2, 40), np.int32)  # with duplicates, and two empty rows
A, B = (np.where(noise((8, 8), seed) > 0.5, noise((8, 8), 9), 0) for seed in (1, 2))
LENGTHS = np.int32([0, 3, 5000, 0, 1, 70, 1200, 2])
INDPTR = np.r_[0, LENGTHS.cumsum()].astype(np.int32)
LONG = [(int(INDPTR[-1]),), _random.integers(0, 8, INDPTR[-1], np.int32), INDPTR]


def dense(*matrices):
    return [each.toarray() for each in matrices]


def triplets(xp, data, rows, columns):
    a = xp.sparse.csr_array((data, (rows, columns)), shape=(8, 8))
    vast = xp.sparse.csr_array((data, (rows, columns * 2**26)), shape=(8, 2**29))
    return a.data, a.indices, a.indptr, a.toarray(), vast.data, vast.indices


def products(xp, a, x):
    a = xp.sparse.csr_array(a)
    return a @ x, a @ x[:, 0], x.T @ a, x[:, 0] @ a


def long_rows(xp, data, indices, indptr, x):
    a = xp.sparse.csr_array((data, indices, indptr))
    return a @ x, a @ x[:, 0], a.T @ x, a.toarray(), a.diagonal()


def arithmetic(xp, a, b):
    s, t = xp.sparse.csr_array(a), xp.sparse.csr_array(b)
    sparse = s + t, s - t, s + s, -s, 2 * s / 3, s * t, s * b, s * b[0], s * b[:, :1], s @ t.T
    return *dense(*sparse), s + b, b - s


def powers(xp, a, data):
    s, repeating = xp.sparse.csr_array(a), xp.sparse.csr_array((data, [1, 0, 1], [0, 3]))
    m = xp.sparse.csr_matrix(a)
    return *dense(abs(s), s**3, abs(repeating), repeating.power(2), m**0, m**5), s.todense()


def sums(xp, a):
    a = xp.sparse.csr_array(a[:5])
    return a.sum(), a.sum(0), a.sum(-1), *(a.diagonal(k) for k in (0, 5, -2, 8))


def diagonals(xp, v):
    sparse = xp.sparse
    line = sparse.diags_array([1.0, -2.0, 1.0], offsets=[-1, 0, 1], shape=(3, 4))
    given = sparse.diags_array([v, v[2:]], offsets=[0, -2])
    eyes = sparse.eye_array(3), sparse.eye_array(3, 5, k=-1)
    return dense(line, given, sparse.diags_array(v, offsets=1), *eyes, sparse.kron(line, given))


def matrices(xp, v):
    a = xp.sparse.diags([v, v[1:]], [0, 1]) + xp.sparse.eye(8)
    return a * v, v * a, *dense(a * a * 2, xp.sparse.csr_array(a) * a), a.sum(0), a.sum(1)


def poisson(xp, b):
    line = xp.sparse.diags_array([-1, 2.5, -1], offsets=[-1, 0, 1], shape=(8, 8), dtype=b.dtype)
    a = xp.sparse.kron(line, line, "csr")
    scaling = xp.sparse.diags_array(1 / a.diagonal())
    x, info = xp.sparse.linalg.cg(a, b)
    return x, xp.sparse.linalg.cg(a, b, b, maxiter=3, M=scaling)[0], np.int32(info)


CASES = [
    Case("triplets", triplets, [(40,), *PLACES]),
    Case("products", products, [A, (8, 4)]),
    Case("complex products", products, [A * complex_noise((8, 8)), complex_noise((8, 3))]),
    Case("integer products", products, [np.int8(A * 40), np.int8(B * 40)]),
    Case("boolean products", products, [A != 0, B != 0]),
    Case("double products", products, [A / np.float64(3), (8, 3)], 1e-15),
    Case("long rows", long_rows, [*LONG, (8, 4)]),
    Case("arithmetic", arithmetic, [A, B]),
    Case("powers", powers, [A, np.float32([2, -1, -5])]),
    Case("sums", sums, [A]),
    Case("diagonals", diagonals, [(8,)]),
    Case("matrices", matrices, [(8,)]),
    Case("cg", poisson, [(64,)], 1e-4),
]
