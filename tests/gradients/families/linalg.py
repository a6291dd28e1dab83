"""Products, linear systems and attention."""

import numpy as np

from ..case import Case, complex_noise, noise

REAL = noise((2, 5, 5)) / 3 + np.eye(5, dtype=np.float32)
COMPLEX = complex_noise((3, 3)) / 3 + np.eye(3, dtype=np.float32)
MASK = noise((4, 6)) > -0.5


def in_each_order(xp, a, b):
    return a @ b, a.mT @ a, b @ b.mT, b.mT @ a.mT


def products(xp, a, b, v):
    return xp.einsum("bij,kj->kib", a, b), xp.tensordot(a, v, 1), xp.outer(v, v), v @ b.T


def determinants(xp, a):
    return xp.linalg.det(a), *xp.linalg.slogdet(a)


def cholesky(xp, a):
    return xp.linalg.cholesky(a @ a.conj().mT)


def eigh(xp, a):
    """What does not depend on the vectors' signs or phases."""
    values, vectors = xp.linalg.eigh(a)
    return values, vectors * vectors[..., :1, :].conj()


def svd(xp, a):
    u, s, vh = xp.linalg.svd(a, full_matrices=False)
    return s, u @ vh, u * u[..., :1, :].conj()


def complement(xp, a):
    others = xp.linalg.svd(a).U[:, 3:]
    return others @ others.mT


def truncated(xp, a):
    u, s, vh = xp.linalg.svd(a, full_matrices=False)
    return vh[:2].mT / s[:2] @ u[:, :2].mT


def spectral_norms(xp, a):
    return xp.linalg.matrix_norm(a, ord=2), xp.linalg.matrix_norm(a, ord="nuc"), xp.linalg.cond(a)


CASES = [
    Case("eigh", eigh, [(lambda x: x + x.T)(noise((4, 4)))]),
    Case("complex eigh", eigh, [COMPLEX + COMPLEX.T.conj()], order=1),
    Case("svd", svd, [(4, 3)]),
    Case("complex svd", svd, [complex_noise((3, 4))], order=1),
    Case(
        "svd's other columns",
        complement,
        [(4, 3)],
        lambda xp, a: xp.eye(4) - a @ xp.linalg.pinv(a),
        order=1,
    ),
    Case("spectral norms", spectral_norms, [(4, 3)], order=1),
    Case("complex pinv", lambda xp, a: xp.linalg.pinv(a), [complex_noise((3, 4))], order=1),
    Case(
        "truncated pinv",
        lambda xp, a: xp.linalg.pinv(a, rtol=0.5),
        [noise((4, 3)) / 9 + np.eye(4, 3, dtype=np.float32) * np.float32([3, 2.4, 1])],
        truncated,
        order=1,
    ),
    Case(
        "lstsq",
        lambda xp, a, b: xp.linalg.lstsq(a, b)[:2],
        [(4, 3), (4, 2)],
        lambda xp, a, b: (x := xp.linalg.pinv(a) @ b, ((a @ x - b) ** 2).sum(0)),
    ),
    Case("matmul", in_each_order, [(3, 5), (5, 4)]),
    Case("shared matrices", lambda xp, a, x, b: a @ x @ b, [(2, 3), (2, 3, 5), (5, 4)]),
    Case("stacks", lambda xp, a, b: a @ b, [(2, 1, 3, 4), (3, 4, 2)]),
    Case("complex matmul", lambda xp, a, b: a @ b.mT, [COMPLEX, complex_noise((2, 3))]),
    Case("products", products, [(2, 3, 4), (5, 4), (4,)]),
    Case("solve", lambda xp, a, b: xp.linalg.solve(a, b), [REAL, (5, 3)]),
    Case("complex inv", lambda xp, a: xp.linalg.inv(a), [COMPLEX]),
    Case("determinants", determinants, [REAL]),
    Case("complex determinants", determinants, [COMPLEX]),
    Case("cholesky", lambda xp, a: xp.linalg.cholesky(a), [REAL @ REAL.swapaxes(1, 2)]),
    Case("complex cholesky", cholesky, [COMPLEX]),
    Case("tall qr", lambda xp, a: xp.linalg.qr(a), [(2, 5, 3)]),
    Case("wide qr", lambda xp, a: xp.linalg.qr(a, "complete"), [REAL[:, :3]]),
    Case("complex qr", lambda xp, a: xp.linalg.qr(a), [complex_noise((4, 3))]),
    Case("qr's r", lambda xp, a: xp.linalg.qr(a, "r"), [(4, 3)], lambda xp, a: xp.linalg.qr(a).R),
    Case("norms", lambda xp, a: (xp.linalg.norm(a), xp.linalg.matrix_norm(a, ord=1)), [(3, 4)]),
    Case(
        "attention",
        lambda xp, q, k, v: xp.nn.attention(q, k, v, MASK),
        [(2, 4, 8), (2, 6, 8), (2, 6, 3)],
        lambda xp, *qkv: xp.nn.functional.scaled_dot_product_attention(*qkv, xp.asarray(MASK)),
    ),
]
