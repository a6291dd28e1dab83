import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_identical, assert_matches, counting, sample
from table import ALL, FLOAT, REAL, Row, check, each_row

import pykernels as pk

SOME = (np.float32, np.int32, np.complex64)


def row(name, *shapes, call=None, dtypes=FLOAT, special=False):
    return Row(name, call, shapes=shapes, dtypes=dtypes, special=special, atol=3e-5)


def einsum_row(subscripts, *shapes, dtypes=FLOAT, **options):
    def call(xp, *arrays):
        return xp.einsum(subscripts, *arrays, **options)

    return row(f"einsum {subscripts} {options or ''}", list(shapes), call=call, dtypes=dtypes)


CHAIN = ("ij,jk,kl->il", (4, 8), (8, 4), (4, 8))
ROWS = [
    row("dot", [(), (3,)], [(4,), (4,)], [(3, 4), (4, 8)], [(2, 3, 4), (2, 4, 4)], [(2, 0), (0,)]),
    row("inner", [(3,), ()], [(2, 3, 4), (5, 4)]),
    row("outer", [(2, 2), (3,)], [(), (0,)], dtypes=ALL, special=True),
    row("vdot", [(2, 3), (6,)], [(0,), (0,)], dtypes=ALL, special=True),
    row("vecdot", [(2, 1, 5), (3, 5)], dtypes=SOME),
    row("vecdot axis", [(4, 3), (4, 1)], call=lambda xp, a, b: xp.vecdot(a, b, axis=0)),
    row("matvec", [(2, 3, 4), (2, 4)], [(3, 4), (5, 4)]),
    row("vecmat", [(2, 4), (2, 4, 4)], dtypes=(np.float32, np.complex64)),
    row("tensordot", [(2, 3, 4), (3, 4, 4)], [(2, 0, 4), (0, 4, 3)]),
    row("tensordot 0", [(2, 3), (4,)], call=lambda xp, a, b: xp.tensordot(a, b, 0)),
    row(
        "tensordot pairs",
        [(3, 4, 5), (4, 3, 2)],
        call=lambda xp, a, b: xp.tensordot(a, b, ([1, 0], [0, -2])),
    ),
    row("kron", [(2, 3), (2, 2)], [(3,), (2, 1, 2)], [(), ()], [(2,) * 5] * 2, [(0, 2), (2,)]),
    row("trace", [(5, 4)], [(3, 3, 2)], [(0, 0)], dtypes=(*FLOAT, np.uint8)),
    row("trace offset", [(2, 4, 5)], call=lambda xp, x: xp.trace(x, 2, -1, 1)),
    row("cross", [(3,), (3,)], [(5, 1, 3), (2, 3)], dtypes=SOME),
    row("cross axes", [(3, 4), (4, 3)], call=lambda xp, a, b: xp.cross(a, b, axisa=0, axisc=0)),
    einsum_row("ij,jk", (3, 4), (4, 8)),
    einsum_row("bA", (3, 4)),
    einsum_row("ii", (4, 4), dtypes=REAL),
    einsum_row("iji->ij", (3, 2, 3)),
    einsum_row("ij->", (0, 4)),
    einsum_row(",i", (), (3,)),
    einsum_row("...ij, ...jk -> k...i", (2, 1, 3, 4), (3, 4, 4)),
    einsum_row("ij,ij->i", (3, 1), (1, 5), dtypes=(np.float32, np.bool_)),
    einsum_row("i,i", (1,), (0,)),
    einsum_row("bqhd,bkhd->bhqk", (2, 3, 2, 4), (2, 4, 2, 4)),
    einsum_row(*CHAIN),
    einsum_row(*CHAIN, optimize=False),
    einsum_row(*CHAIN, optimize="optimal"),
    einsum_row(*CHAIN, optimize=["einsum_path", (1, 2), (0, 1)]),
    einsum_row("i->", (300,), dtypes=(np.uint8,), dtype=np.int32),
    row(
        "einsum sublists",
        [(3, 4), (8, 4)],
        call=lambda xp, a, b: (xp.einsum(a, [30, 1], b, [2, 1]), xp.einsum(a, [..., 0], [0, ...])),
    ),
]


@pytest.mark.slow
@each_row(ROWS)
def test_against_numpy(row):
    check(row)


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(st.text("abcde", max_size=4), min_size=1, max_size=4), st.randoms())
def test_random_equations(terms, random):
    sizes = {label: random.choice([1, 2, 3, 4]) for label in "abcde"}
    labels = sorted(set("".join(terms)))
    subscripts = f"{','.join(terms)}->{''.join(random.sample(labels, len(labels) // 2))}"
    arrays = [sample([sizes[label] for label in t], np.int32, n) for n, t in enumerate(terms)]
    assert_identical(pk.einsum(subscripts, *arrays), np.einsum(subscripts, *arrays))


def test_einsum_of_one_operand_is_a_view():
    x = pk.zeros((3, 3))
    pk.einsum("ii->i", x)[:] = 2
    assert_identical(x, 2 * np.eye(3))


def test_einsum_multiplies_the_cheap_pair_first():
    column, line = pk.ones((40_000, 1)), pk.ones((40_000,))  # their outer product cannot be held
    assert pk.einsum("ij,k,k->ij", column, line, line)[7, 0].item() == 40_000


def test_a_transposed_operand_is_read_in_place():
    a, b = pk.asarray(sample((6, 8))), pk.asarray(sample((4, 8)))
    with counting() as change:
        pk.eval(pk.einsum("ik,jk->ij", a, b))
    assert change.draws == 1


def test_dtypes_promote():
    a, b = np.uint8([[200, 100], [3, 4]]), np.float32([[0.5, 1], [2, 3]])
    for name in ("dot", "inner", "kron", "tensordot", "vecdot"):
        assert_matches(getattr(pk, name)(a, b), getattr(np, name)(a, b))
    assert_matches(pk.einsum("ij,k->k", a, b[0]), np.einsum("ij,k->k", a, b[0]))


A, B = np.ones((2, 3), np.float32), np.ones((4, 2), np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pk.dot(A, B), r"dot: shapes \(2, 3\) and \(4, 2\) do not align"),
        (lambda: pk.inner(A, B), "inner: shapes"),
        (lambda: pk.vdot(A, B), "one length, not 6 and 8"),
        (lambda: pk.vecdot(A, A[:, :1]), "one length, not 3 and 1"),
        (lambda: pk.tensordot(A, B, 3), "cannot pair 3 axes"),
        (lambda: pk.tensordot(A, B, ([0, 1], [1])), "do not align"),
        (lambda: pk.cross(A, B), "3 elements, not 3 and 2"),
        (lambda: pk.trace(A[0]), "trace: the array needs 2"),
        (lambda: pk.einsum("ij,jk", A), "needs 2 operands, not 1"),
        (lambda: pk.einsum("ij,jk", A, B), "disagree on the size of j"),
        (lambda: pk.einsum("ii", A[:1]), "disagree on the size of i"),
        (lambda: pk.einsum("ijk", A), "do not fit the shape"),
        (lambda: pk.einsum("i1", A), "are letters"),
        (lambda: pk.einsum("ij->ii", A), "once"),
        (lambda: pk.einsum("ij->k", A), "come from an input"),
        (lambda: pk.einsum("...j->j", A), r"needs '\.\.\.'"),
        (lambda: pk.einsum(A, [0, 52]), "0 to 51, not 52"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
