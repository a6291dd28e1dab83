"""WebGPU's tuned kernels, on odd shapes and with work fused before and after."""

import numpy as np
import pytest
from support import assert_identical, assert_matches, sample

import pykernels as pk
from pykernels.kernels.tuned import matmul
from pykernels.schedule.evaluate import forget_plans

pytestmark = pytest.mark.webgpu


def whole(shape, seed=0):
    """Floats whose sums are exact in any order."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(np.float32)


def operations(array):
    return [draw.operations for draw in pk.explain(array).draws]


@pytest.fixture(params=[blocking for blocking, _ in matmul._BLOCKINGS], ids=str)
def each_blocking(request, monkeypatch, fresh_plans):
    monkeypatch.setattr(matmul, "_LEAST_TERMS", 0)
    monkeypatch.setattr(matmul, "_BLOCKINGS", [(request.param, 4)])


@pytest.mark.parametrize("transposes", [(0, 0), (0, 1), (1, 0), (1, 1)], ids=str)
@pytest.mark.parametrize(("left", "right"), [((133, 37), (37, 70)), ((2, 36, 48), (2, 48, 132))])
def test_products(each_blocking, left, right, transposes):
    data = whole(left), whole(right, 1)
    a, b = (
        pk.asarray(x.mT.copy()).mT if is_transposed else pk.asarray(x)
        for x, is_transposed in zip(data, transposes, strict=True)
    )
    assert "TiledMatMul" in operations(a @ b)[0]
    assert_identical(a @ b, data[0] @ data[1])


def test_a_long_inner_axis_is_cut_and_an_operand_may_be_shared(each_blocking):
    a, b = whole((20, 530)), whole((2, 530, 24), 1)
    result = pk.asarray(a) @ b
    assert len(operations(result)) == 2
    assert_identical(result, a @ b)


def test_a_special_value_reaches_only_its_own_row_and_column(each_blocking):
    a, b = whole((21, 19)) + 10, whole((19, 22), 1) + 10
    a[4, 0], b[18, 0] = np.nan, np.inf
    with np.errstate(invalid="ignore"):
        assert_identical(pk.asarray(a) @ b, a @ b)


def test_a_product_takes_work_before_and_after_it(each_blocking):
    a, b, bias = whole((40, 32)), whole((32, 24), 1), whole(24, 2)
    result = (pk.asarray(a) * 2) @ pk.abs(pk.asarray(b)) + bias > 3
    assert len(operations(result)) == 1
    assert_identical(result, (a * 2) @ abs(b) + bias > 3)


@pytest.mark.parametrize(
    ("image", "filters", "options"),
    [
        ((2, 9, 11, 3), (3, 3, 3, 18), {"padding": "same"}),
        ((1, 13, 10, 30), (3, 3, 30, 20), {"stride": (2, 1), "dilation": (1, 2), "padding": 2}),
    ],
)
def test_convolutions(each_blocking, monkeypatch, image, filters, options):
    x, weights = whole(image), whole(filters, 1)
    x[0, 0, 0, 0] = np.nan
    tuned = pk.nn.relu(pk.nn.conv2d(x, weights, **options))
    assert any("TiledConvolution" in names for names in operations(tuned))
    pk.eval(tuned)
    monkeypatch.setattr(matmul, "_LEAST_TERMS", np.inf)
    forget_plans()
    portable = pk.nn.relu(pk.nn.conv2d(x, weights, **options))
    assert not any("TiledConvolution" in names for names in operations(portable))
    assert_identical(tuned, portable.numpy())


@pytest.mark.parametrize("shape", [(1, 64), (7, 65), (3, 2, 1001), (130, 300), (2, 70_001)])
def test_rows(shape):
    data = whole(shape)
    x = pk.asarray(data)
    assert "ReduceInTeams" in operations(x.sum(-1))[0]
    for name in ("sum", "max", "argmin"):
        assert_identical(getattr(x, name)(-1), getattr(data, name)(-1))
    assert_identical((x > 8).any(-1), (data > 8).any(-1))
    with pk.flags.override(WEBGL_PACK=False):
        portable = pk.nn.logsumexp(x, -1)
    assert "ReduceInTeams" not in operations(portable)[0]
    assert_matches(pk.nn.logsumexp(x, -1), portable.numpy())


def test_a_row_sum_takes_work_before_and_after_it():
    data = sample((33, 257), np.int32)
    result = (pk.asarray(data) * 3).sum(1, pk.int32) % 7 == 2
    assert len(operations(result)) == 1
    assert_identical(result, (data * 3).sum(1, np.int32) % 7 == 2)
