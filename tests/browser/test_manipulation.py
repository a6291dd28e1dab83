import numpy as np
import pytest
from support import assert_identical, sample
from table import Row, check, each_row

import pykernels as pk

CUBE = [(3, 5, 6)]
EVERY_LANE_TYPE = (np.float32, np.int32, np.uint8, np.bool_, np.complex64)


def moves(name, call=None, shapes=((0, 2, 3), *CUBE), dtypes=(np.int32,), arity=1):
    return Row(name, call, arity, shapes, dtypes, special=False, rtol=0, atol=0)


def in_place(edit):
    def call(xp, a):
        a = a.copy()
        edit(xp, a)
        return a

    return call


SMALL = (np.float32, np.uint8)
TALL_WIDE = [(7, 3), (2, 5)]
ANY_RANK = ((), (0, 3), (7,), *CUBE)
ROWS = [
    moves("concatenate", lambda xp, a, b: xp.concatenate([a, b, a], 1), CUBE, EVERY_LANE_TYPE, 2),
    moves("concat", lambda xp, a, b: xp.concat([a, b], axis=None), ANY_RANK, arity=2),
    moves("stack", lambda xp, a, b: xp.stack([a, b], -1), ANY_RANK, arity=2),
    moves("take", lambda xp, a: xp.take(a, [[4, -1], [0, 0]], 1), CUBE, EVERY_LANE_TYPE),
    moves("take_along_axis", lambda xp, a: xp.take_along_axis(a, np.int64([[[1, -2]]]), 2)),
    moves("broadcast_to", lambda xp, a: xp.broadcast_to(a[:, :1], (2, len(a), 4, a.shape[2]))),
    moves("moveaxis", lambda xp, a: xp.moveaxis(a, (0, -1), (1, 0))),
    moves("expand_dims", lambda xp, a: xp.expand_dims(a, (0, -1)), ANY_RANK),
    *(
        moves(name, None, ANY_RANK)
        for name in ("flip", "ravel", "squeeze", "atleast_1d", "atleast_2d", "atleast_3d")
    ),
    *(moves(name) for name in ("fliplr", "flipud", "matrix_transpose", "rot90", "diagonal")),
    *(
        moves(name, lambda xp, a, b, name=name: getattr(xp, name)([a, b]), [(3,), (2, 4)], arity=2)
        for name in ("hstack", "vstack", "dstack", "column_stack")
    ),
    *(
        moves(name, lambda xp, a, name=name: getattr(xp, name)(a, [1, 2]), CUBE)
        for name in ("split", "hsplit", "vsplit", "dsplit")
    ),
    moves("array_split", lambda xp, a: xp.array_split(a, 4, -1)),
    moves("unstack", lambda xp, a: xp.unstack(a, axis=1)),
    moves("append", None, ANY_RANK, arity=2),
    moves("swapaxes", lambda xp, a: xp.swapaxes(a, 0, -1)),
    moves("permute_dims", lambda xp, a: xp.permute_dims(a, (1, 2, 0))),
    moves("broadcast_arrays", None, [[(3, 1), (4,)]]),
    moves("roll", lambda xp, a: xp.roll(a, -9), ANY_RANK, (np.int32, np.complex64)),
    moves("roll on axes", lambda xp, a: xp.roll(a, (1, -4), (0, 2)), [*CUBE, (2, 3, 8), (2, 1, 9)]),
    moves("tile", lambda xp, a: xp.tile(a, (2, 3)), ANY_RANK),
    moves("tile at rank 6", lambda xp, a: xp.tile(a, (1, 1, 1, 2, 1, 2)), [(1, 1, 2, 1, 1, 1)]),
    moves("repeat", lambda xp, a: xp.repeat(a, 3), ANY_RANK),
    moves("repeat by counts", lambda xp, a: xp.repeat(a, [2, 0, 1, 0, 5], 1), CUBE),
    moves("repeat by an array", lambda xp, a: xp.repeat(a, a & 3), [(0,), (1,), (9,)]),
    moves("take wrapping", lambda xp, a: xp.take(a, a, mode="wrap"), [(7,)]),
    moves("take clipping", lambda xp, a: xp.take(a, [-3, 2, 50], mode="clip"), [(7,)]),
    moves("diag", lambda xp, a: [xp.diag(a, k) for k in (-2, 0, 1)], [(0,), (1,), (5,), (3, 4)]),
    moves("diagonal of axes", lambda xp, a: xp.diagonal(a, -1, 2, 0)),
    moves("windows", lambda xp, a: xp.lib.stride_tricks.sliding_window_view(a, (2, 3), (1, 2))),
    moves("nonzero", None, [(0, 3), (7,), *CUBE], (np.bool_,)),
    Row("argwhere", dtypes=(np.float32, np.complex64)),
    moves("flatnonzero", None, ANY_RANK, (np.bool_,)),
    moves("compress", lambda xp, a: xp.compress(a[0, :4, 0] > 0, a, 1), CUBE),
    moves("unravel_index", lambda xp, a: xp.unravel_index(a & 31, (2, 5, 4), "F"), CUBE),
    moves("ravel_multi_index", lambda xp, a: xp.ravel_multi_index(a, (2, 5, 4), "wrap"), CUBE),
    moves("put_along_axis", in_place(lambda xp, a: xp.put_along_axis(a, a & 3, a + 1, 1)), CUBE),
    moves("fill_diagonal", in_place(lambda xp, a: xp.fill_diagonal(a, [1, 2], True)), TALL_WIDE),
    moves("pad with a statistic", lambda xp, a: xp.pad(a, (1, 2), "maximum", stat_length=2), CUBE),
    Row("pad with means", lambda xp, a: xp.pad(a, 2, "mean"), 1, [(3, 4)], SMALL),
    Row("pad with ramps", lambda xp, a: xp.pad(a, 4, "linear_ramp"), 1, [(3, 4)], SMALL, False),
]


@each_row(ROWS)
def test_matches_numpy(row):
    check(row)


@pytest.mark.parametrize("widths", [(4, 8), (1, 1, 1), (9, 2, 0, 13), (12, 7), (3,) * 20])
@pytest.mark.parametrize("rows", [1, 5])
def test_concatenate_at_each_alignment(widths, rows):
    parts = [sample((rows, width), np.int32, seed) for seed, width in enumerate(widths)]
    assert_identical(pk.concatenate(parts, 1), np.concatenate(parts, 1))


@pytest.mark.parametrize("shape", [(5, 8), (8, 12), (9, 11), (6, 3), (1, 13)])
@pytest.mark.parametrize("axis", [0, 1])
def test_gathers_at_each_alignment(shape, axis):
    data, random = sample(shape, np.int32), np.random.default_rng(0)
    size = shape[axis]
    for count in (1, 8, 11):
        indices = random.integers(-size, size, count)
        assert_identical(pk.take(data, pk.asarray(indices), axis), np.take(data, indices, axis))
    indices = random.integers(-size, size, shape)
    assert_identical(
        pk.take_along_axis(data, indices, axis), np.take_along_axis(data, indices, axis)
    )


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.take(x, [1, 50]), IndexError, "index 50 is out of bounds"),
        (lambda x: pk.take(x, [0], mode="edge"), ValueError, "the mode is"),
        (lambda x: pk.take_along_axis(x, [0], 1), ValueError, "as many axes"),
        (lambda x: pk.concatenate([x, x.T]), ValueError, r"array 1 has shape \(3, 2\)"),
        (lambda x: pk.split(x, 2, 1), ValueError, "does not divide"),
        (lambda x: pk.repeat(x, [1, -1], 0), ValueError, "cannot be negative"),
        (lambda x: pk.repeat(x, pk.asarray([2**30, 2**30]), 0), ValueError, "sum must be below"),
        (lambda x: pk.repeat(x, [1, 2], 1), ValueError, "needs 1 or 3 counts"),
        (lambda x: pk.tile(x, (2**20, 2**20)), pk.OutOfMemoryError, "the limit is"),
        (lambda x: pk.pad(x, -1), ValueError, "cannot be negative"),
        (lambda x: pk.pad(x, 1, "edge", constant_values=1), ValueError, "no meaning"),
        (lambda x: pk.sliding_window_view(x, (3, 3)), ValueError, "does not fit"),
        (lambda x: pk.unravel_index([6], x.shape), ValueError, "out of bounds"),
        (lambda x: pk.fill_diagonal(np.eye(2), 0), TypeError, "needs a pk.Array"),
        (lambda x: pk.nonzero(x[0, 0]), ValueError, "at least one axis"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.zeros((2, 3)))
