import numpy as np
import pytest
from support import assert_identical, counting, sample
from table import Row, check, each_row

import pykernels as pk

CUBE = [(3, 5, 6)]
EVERY_LANE_TYPE = (np.float32, np.int32, np.uint8, np.bool_, np.complex64)


def moves(name, call=None, shapes=((0, 2, 3), *CUBE), dtypes=(np.int32,), arity=1):
    return Row(name, call, arity, shapes, dtypes, special=False, rtol=0, atol=0)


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
    moves("flip", None, ANY_RANK),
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
    for count in (8, 11):
        indices = random.integers(-size, size, count)
        assert_identical(pk.take(data, pk.asarray(indices), axis), np.take(data, indices, axis))
    indices = random.integers(-size, size, shape)
    assert_identical(
        pk.take_along_axis(data, indices, axis), np.take_along_axis(data, indices, axis)
    )
