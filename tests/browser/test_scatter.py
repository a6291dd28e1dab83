import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk
from pykernels.primitives.scatter import scatter
from pykernels.primitives.search import count_below

UFUNCS = {"add": np.add, "multiply": np.multiply, "max": np.maximum, "min": np.minimum}


def scattered(base, indices, updates, combine):
    nodes = (pk.asarray(array)._node for array in (base, indices, updates))
    return pk.Array(scatter(*nodes, combine=combine))


def reference(base, indices, updates, combine):
    result = base.copy()
    is_inside = (indices >= -len(base)) & (indices < len(base))
    if combine == "set":
        result[indices[is_inside]] = updates[is_inside]
    else:
        with np.errstate(all="ignore"):
            UFUNCS[combine].at(result, indices[is_inside], updates[is_inside])
    return result


@pytest.mark.parametrize(
    ("combine", "dtype"),
    [
        *((combine, dtype) for combine in ("set", *UFUNCS) for dtype in (np.float32, np.int32)),
        *((combine, dtype) for combine in ("set", "add") for dtype in (np.uint8, np.bool_)),
        *((combine, np.complex64) for combine in ("set", "add", "multiply")),
    ],
)
def test_repeated_negative_and_stray_indices(combine, dtype):
    indices = np.random.default_rng(0).integers(-14, 14, 30, np.int32)
    for columns in (3, 8):
        base, updates = sample((11, columns), dtype), sample((30, columns), dtype, seed=1)
        expected = reference(base, indices, updates, combine)
        assert_matches(scattered(base, indices, updates, combine), expected)


@pytest.mark.parametrize("columns", [1, 2, 4])
def test_segments_of_very_different_lengths_are_exact(columns):
    lengths = [1, 0, 31, 32, 33, 2500, 1024, 0, 1500, 7]
    indices = np.random.default_rng(0).permutation(np.repeat(np.arange(10, dtype="u1"), lengths))
    base, updates = sample((10, columns), np.int32), sample((indices.size, columns), np.int32)
    for combine in ("add", "set"):
        expected = reference(base, indices, updates, combine)
        assert_identical(scattered(base, indices, updates, combine), expected)


@pytest.mark.parametrize(("combine", "rows"), [("add", 4), ("add", 300), ("max", 4)])
def test_nan_and_huge_values_stay_in_their_own_rows(combine, rows):
    indices = np.arange(600, dtype=np.int32) % 4
    updates = np.ones((600, 1), np.float32)
    updates[[300, 301], 0] = np.nan, 1e30
    base = np.zeros((rows, 1), np.float32)
    expected = reference(base, indices, updates, combine)
    assert_identical(scattered(base, indices, updates, combine), expected)


@pytest.mark.parametrize("rows", [1, 300])
def test_one_long_segment_is_accurate_and_takes_few_draws(rows):
    count = 20_000
    with counting() as change:
        total = scattered(
            pk.zeros((rows, 1)), np.zeros(count, np.int32), pk.full((count, 1), 0.1), "add"
        ).numpy()[0, 0]
    assert total == pytest.approx(0.1 * count, rel=1e-6)
    assert change.draws <= 17


@pytest.mark.parametrize(
    "key", [np.s_[[0, 2, 0]], np.s_[:, [1, 1, -1]], np.s_[[1, 1], [2, 2]], np.s_[1:], [True] * 3]
)
def test_add_at(key):
    data = sample((3, 4), np.int32)
    x, values = pk.asarray(data), sample(data[key].shape, np.int32, seed=1)
    pk.add_at(x, key, values)
    np.add.at(data, key, values)
    assert_identical(x, data)
    with pytest.raises(TypeError, match="cannot be stored as int32"):
        pk.add_at(x, key, 0.5)


def test_kernels_drop_negative_and_stray_coordinates():
    inputs = {"indices": [[0, 1], [0, 2], [-1, 0], [1, -1], [0, 1]], "updates": [1, 2, 4, 8, 16]}
    assert pk.run_kernel("ScatterNd", inputs, {"shape": [2, 2]}).tolist() == [[0, 17], [0, 0]]
    inputs = {"x": [[0, 2, -1], [1, 1, 5]], "weights": [[1, 2, 4], [8, 16, 32]]}
    assert pk.run_kernel("DenseBincount", inputs, {"size": 2}).tolist() == [[1, 0], [0, 24]]
    binary = pk.run_kernel("DenseBincount", inputs, {"size": 2, "binaryOutput": True})
    assert binary.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(("count", "limit"), [(1, 3), (7, 2), (64, 300), (1000, 41)])
def test_counting_the_keys_below_each_number(count, limit):
    keys = np.sort(np.random.default_rng(0).integers(0, limit, count, np.int32))
    found = count_below(pk.asarray(keys)._node, start=1, stop=limit + 3)
    assert_identical(pk.Array(found), np.searchsorted(keys, np.arange(1, limit + 3)))
