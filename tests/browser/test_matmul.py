import numpy as np
import pytest
from support import assert_identical, baseline_textures, counting, sample, textures_in_use
from table import ALL, Row, check, each_row

import pykernels as pk
from pykernels.kernels.matmul import direct, product


def whole(shape, seed=0):
    """Floats whose products are exact in any order of summation."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(np.float32)


def upload(data, is_transposed):
    """Held in one order or the other."""
    return pk.matrix_transpose(data.mT.copy()) if is_transposed else pk.asarray(data)


def assert_product(left, right, transposes=(False, False)):
    """Returns the names of the operations that were drawn."""
    a, b = whole(left), whole(right, 1)
    result = pk.matmul(*map(upload, (a, b), transposes))
    operations = {name for draw in pk.explain(result).draws for name in draw.operations}
    assert_identical(result, a @ b)
    return operations


each_order = pytest.mark.parametrize(
    "transposes", [(False, False), (False, True), (True, False), (True, True)], ids=str
)


@pytest.fixture
def small_is_large(monkeypatch, fresh_plans):
    """Small products are tiled and repacked as large ones are."""
    monkeypatch.setattr(direct, "_HEAVY_TERMS", 0)
    monkeypatch.setitem(direct._BUSY_FRAGMENTS, pk.device_info().backend, 16)
    monkeypatch.setattr(direct, "_divide", direct._divide.__wrapped__)


@pytest.fixture
def in_quads(monkeypatch, fresh_plans):
    monkeypatch.setattr(product, "_QUAD_RENDERERS", ("",))
    monkeypatch.setattr(product, "_QUAD_OUTPUTS", 0)
    monkeypatch.setattr(product, "_QUAD_DRAWS", -np.inf)


SHAPES = [
    [(5, 7), (7, 3)],
    [(7,), (7,)],
    [(8,), (2, 8, 4)],
    [(2, 3, 8), (8,)],
    [(2, 1, 3, 6), (3, 6, 5)],
    [(3, 1), (2, 1, 4)],
    [(3, 0), (0, 2)],
    [(0, 2, 3), (3, 2)],
]


@each_row([Row("matmul", shapes=SHAPES, dtypes=ALL, atol=1e-5)])
def test_against_numpy(row):
    check(row)


@each_order
def test_operands_in_either_order(transposes):
    assert_product((2, 6, 9), (2, 9, 5), transposes)
    assert_product((21, 20), (20, 3), transposes)
    assert_product((9, 8), (8, 1), transposes)


@each_order
def test_tiles_and_repacked_operands(small_is_large, transposes):
    assert_product((67, 35), (35, 70), transposes)
    assert_product((2, 1, 36, 32), (3, 32, 40), transposes)


@pytest.mark.parametrize("transpose_b", [False, True])
@pytest.mark.parametrize(
    ("left", "right"), [((1, 2051), (2051, 9)), ((2, 11, 1024), (2, 1024, 64))]
)
def test_a_long_inner_axis_is_split(left, right, transpose_b):
    assert "Reduce" in " ".join(assert_product(left, right, (False, transpose_b)))


def test_fewer_render_targets(small_is_large, in_quads, render_targets):
    assert_product((67, 35), (35, 70))
    assert_product((3, 32, 32), (3, 32, 24))


def test_tiles_that_overflow_a_layer_are_given_up(small_is_large, in_quads):
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=16):
        assert_product((100, 32), (32, 100))


@pytest.mark.webgl
@each_order
def test_quads(in_quads, transposes):
    assert "QuadMatMul" in assert_product((67, 35), (35, 70), transposes)
    assert "QuadMatMul" in assert_product((3, 20, 48), (3, 48, 36), transposes)


@pytest.mark.webgl
def test_quads_share_an_operand(in_quads):
    assert "QuadMatMul" in assert_product((20, 48), (3, 48, 36))
    assert "QuadMatMul" in assert_product((3, 20, 48), (48, 36), (True, False))


@pytest.mark.slow
@pytest.mark.webgl
@pytest.mark.parametrize("size", [16, 64])
def test_quads_in_narrow_textures(in_quads, size):
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=size, WEBGL_PACK=False):
        assert "QuadMatMul" in assert_product((size + 3, 14), (14, 13))


@pytest.mark.parametrize("method", ["small_is_large", "in_quads"])
def test_special_values_reach_only_their_row_and_column(request, method):
    request.getfixturevalue(method)
    a, b = whole((67, 35)), whole((35, 70), 1)
    a[3, 0], a[8, 34], b[0, 0], b[34, 69] = np.nan, np.inf, -np.inf, np.nan
    b[0, 9], b[4, 9] = np.inf, np.inf  # in different fragments' shares
    with np.errstate(invalid="ignore"):
        assert_identical(pk.matmul(a, b), a @ b)


def test_quads_overflow_to_infinity(in_quads):
    a, b = np.zeros((8, 16), np.float32), np.ones((16, 16), np.float32)
    a[0, :4] = 3e38, 0, -3e38, 0
    a[1, :2] = 3e38
    assert_identical(pk.matmul(a, b)[:3], np.float32([[0] * 16, [np.inf] * 16, [0] * 16]))


def test_tiled_integers_are_exact(small_is_large):
    a, b = sample((40, 33), np.int32), sample((33, 40), np.int32, 1)
    assert_identical(pk.matmul(a, b), a @ b)


def test_work_after_the_product_joins_its_draw(small_is_large):
    a, b, bias = whole((64, 32)), whole((32, 48), 1), sample(48)
    result = pk.nn.relu(pk.matmul(a, b) + bias)
    with counting() as change:
        assert_identical(result, np.maximum(a @ b + bias, 0))
    assert change.draws == 1


@pytest.mark.webgl
def test_a_tiled_result_is_the_next_operand(small_is_large):
    a = whole((32, 32))
    squared = pk.matmul(a, a) + 1
    result = pk.matmul(squared, squared)
    # A is read in its tiles, and B, which is fetched for every row, from a copy.
    assert pk.explain(result).draws[-1].glsl.count("uniform usampler2DArray") == 1
    assert_identical(result, (a @ a + 1) @ (a @ a + 1))


def test_repacked_weights_live_as_long_as_their_source(small_is_large):
    x, data = pk.asarray(whole((64, 32))), whole((48, 32), 1)
    before = baseline_textures()
    weights = pk.asarray(data)
    pk.eval(pk.matmul(x, weights.T))
    with counting() as change:
        assert_identical(pk.matmul(x, weights.T), x.numpy() @ data.T)
    assert change.draws == 1
    weights[0] = data[0] = 7
    assert_identical(pk.matmul(x, weights.T), x.numpy() @ data.T)
    del weights
    assert textures_in_use() == before


def test_many_shapes_share_a_few_programs():
    with counting() as change:
        for size in range(2, 40):
            assert_product((size, size + 1), (size + 1, size))
    assert change.compilations <= 5


@pytest.mark.parametrize(
    ("left", "right", "message"),
    [
        ((), (3,), "at least one axis"),
        ((2, 3), (4, 2), r"\(2, 3\) and \(4, 2\) do not align"),
        ((2, 3, 3), (3, 3, 3), "do not broadcast"),
    ],
)
def test_bad_shapes(left, right, message):
    with pytest.raises(ValueError, match=message):
        pk.matmul(np.ones(left), np.ones(right))
