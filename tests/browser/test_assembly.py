"""Building arrays from parts, editing them, and the NumPy names that compute nothing."""

import io

import numpy as np
import pytest
from support import assert_matches, sample
from table import FLOAT, Row, check, each_row

import pykernels as pk


def row(name, call, dtypes=FLOAT):
    return Row(name, call, shapes=[(3, 5)], dtypes=dtypes, special=False)


def edited(name, *arguments, **options):
    def call(xp, x):
        x = x.copy()
        getattr(xp, name)(x[::2], *arguments, **options)
        return x

    return call


PICKS = np.arange(15).reshape(3, 5) % 4
ROWS = [
    row("delete", lambda xp, x: (xp.delete(x, [1, -1], 1), xp.delete(x, xp.s_[::2]))),
    row(
        "insert_flat", lambda xp, x: (xp.insert(x, 2, [7, 8]), xp.insert(x, [3, -1, 3], [1, 2, 3]))
    ),
    row(
        "insert_column", lambda xp, x: (xp.insert(x, 1, [7, 8, 9], 1), xp.insert(x, [1], [7, 8], 1))
    ),
    row("insert_rows", lambda xp, x: (xp.insert(x, xp.s_[::2], 4, 0), xp.insert(x, [], 4, 0))),
    row("put", edited("put", [9, -3, 0], [1, 2])),
    row("put_clipped", edited("put", [90], 5, mode="clip")),
    row("putmask", edited("putmask", PICKS[:2] > 1, [1, 2, 3])),
    row("copyto", edited("copyto", 3, where=PICKS[0] > 1), (np.float32, np.uint8)),
    row("choose", lambda xp, x: xp.choose(PICKS, [x, x[0], -x, x[:, :1]])),
    row("choose_wrapped", lambda xp, x: xp.choose(xp.asarray(PICKS - 2), [x, -x], mode="wrap")),
    row("block", lambda xp, x: (xp.block([[x, x[:, :2]], [x[0, :3], x[1, :4]]]), xp.block([x[0]]))),
    row("ix_", lambda xp, x: x[xp.ix_([True, False, True], [4, 1])]),
    row("triangles", lambda xp, x: (x[xp.triu_indices(3, 1, 5)], x[xp.tril_indices(3)])),
    row("diag_indices", lambda xp, x: x[xp.diag_indices(3)]),
    row("grids", lambda xp, x: (xp.mgrid[:3, -1:1:5j], xp.mgrid[2:9:3], *xp.ogrid[:3, :5])),
    row("r_ and c_", lambda xp, x: (xp.r_[x[0], 0, 1:3], xp.r_[x, x], xp.c_[x, x[:, 0]])),
]


@pytest.mark.slow
@each_row(ROWS)
def test_agrees_with_numpy(row):
    check(row)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda x: pk.delete(x, 5, 1), IndexError),
        (lambda x: pk.put(x, 15, 1), IndexError),
        (lambda x: pk.copyto(x.astype(int), 0.5), TypeError),
        (lambda x: pk.block([x, [x]]), ValueError),
        (lambda x: pk.r_["-1", x, x], TypeError),
    ],
)
def test_bad_input(call, error):
    with pytest.raises(error):
        call(pk.ones((3, 5)))


def test_files():
    data = sample((3, 5))
    for save, load in [
        (pk.save, pk.load),
        (pk.savez, lambda file: pk.load(file)["arr_0"]),
        (pk.savetxt, pk.loadtxt),
    ]:
        save(file := io.BytesIO(), pk.asarray(data))
        file.seek(0)
        loaded = load(file)
        assert isinstance(loaded, pk.ndarray)
        assert_matches(loaded, data.astype(float) if load is pk.loadtxt else data, 0, 0)


def test_host_values_go_straight_to_the_arrays_dtype():
    assert pk.insert(pk.zeros(1, pk.uint32), 0, 2**32 - 1).tolist() == [2**32 - 1, 0]
    with pytest.raises(OverflowError):
        pk.insert(pk.zeros(1, pk.uint8), 0, 300)


def test_booleans_can_choose():
    assert pk.choose([True, False], [[1, 2], [3, 4]]).tolist() == [3, 2]
