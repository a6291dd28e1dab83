"""WebGPU's tuned kernels, on odd shapes and with work fused before and after."""

import dataclasses

import numpy as np
import pytest
from support import assert_identical, assert_matches, sample

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.kernels.tuned import attention, blocks
from pykernels.ops.manipulation.rows import scatter_rows
from pykernels.ops.ordering.histograms import tally
from pykernels.schedule.evaluate import forget_plans

pytestmark = pytest.mark.webgpu


def whole(shape, seed=0):
    """Floats whose sums are exact in any order."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(np.float32)


def operations(array):
    return [draw.operations for draw in pk.explain(array).draws]


@pytest.fixture
def blocking(request, monkeypatch, fresh_plans):
    """Products of any size take the blocking of this number, or else the last."""
    chosen, _ = blocks._BLOCKINGS[getattr(request, "param", -1)]
    monkeypatch.setattr(blocks, "_LEAST_TERMS", 0)
    monkeypatch.setattr(blocks, "_BLOCKINGS", [(chosen, 4)])
    monkeypatch.setattr(blocks, "_SHORTEST_PART", 128)


@pytest.fixture
def both_ways(monkeypatch, fresh_plans):
    """It gives what a function computes with a tuned kernel, and what it does without any."""

    def run(kernel, compute):
        def uses_it(array):
            return any(kernel in names for names in operations(array))

        tuned = compute()
        assert uses_it(tuned)
        pk.eval(tuned)
        with monkeypatch.context() as patch:
            device = get_device()
            patch.setattr(device, "info", dataclasses.replace(device.info, max_shared_bytes=0))
            forget_plans()
            portable = compute()
            assert not uses_it(portable)
            expected = portable.numpy()
        forget_plans()
        return tuned, expected

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("blocking", "transposes"),
    list(enumerate([(0, 0), (1, 1), (1, 0), (0, 1)])),
    indirect=["blocking"],
)
@pytest.mark.parametrize(("left", "right"), [((133, 37), (37, 70)), ((2, 36, 76), (2, 76, 132))])
def test_products(blocking, left, right, transposes):
    data = whole(left), whole(right, 1)
    a, b = (
        pk.asarray(x.mT.copy()).mT if is_transposed else pk.asarray(x)
        for x, is_transposed in zip(data, transposes, strict=True)
    )
    assert "TiledMatMul" in operations(a @ b)[0]
    assert_identical(a @ b, data[0] @ data[1])


def test_a_long_inner_axis_is_cut_and_an_operand_may_be_shared(blocking):
    a, b = whole((20, 530)), whole((2, 530, 24), 1)
    result = pk.asarray(a) @ b
    assert len(operations(result)) == 2
    assert_identical(result, a @ b)


def test_a_special_value_reaches_only_its_own_row_and_column(blocking):
    a, b = whole((21, 19)) + 10, whole((19, 22), 1) + 10
    a[4, 0], b[18, 0] = np.nan, np.inf
    with np.errstate(invalid="ignore"):
        assert_identical(pk.asarray(a) @ b, a @ b)


def test_a_product_takes_work_before_and_after_it(blocking):
    a, b, bias = whole((40, 32)), whole((32, 24), 1), whole(24, 2)
    result = (pk.asarray(a) * 2) @ pk.abs(pk.asarray(b)) + bias > 3
    assert len(operations(result)) == 1
    assert_identical(result, (a * 2) @ abs(b) + bias > 3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("blocking", "image", "filters", "options"),
    [
        (1, (2, 9, 11, 3), (3, 3, 3, 18), {"padding": "same"}),
        (3, (1, 13, 10, 28), (3, 2, 28, 20), {"stride": (2, 1), "dilation": (1, 2), "padding": 2}),
    ],
    indirect=["blocking"],
)
def test_convolutions(blocking, both_ways, image, filters, options):
    x, weights = whole(image), whole(filters, 1)
    x[0, 0, 0, 0] = np.nan

    def convolve(weights=weights):
        return pk.nn.conv2d(x, weights, **options)

    assert_identical(*both_ways("TiledConvolution", lambda: pk.nn.relu(convolve())))
    dy = whole(convolve().shape, 2)
    gradient = pk.grad(lambda weights: (convolve(weights) * dy).sum())
    assert_identical(*both_ways("TiledFilterGradient", lambda: gradient(pk.asarray(weights))))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("convolve", "image", "filters"),
    [(pk.nn.conv1d, (3, 50, 8), (5, 8, 16)), (pk.nn.conv3d, (2, 5, 6, 7, 4), (2, 3, 2, 4, 16))],
)
def test_convolutions_of_other_ranks(blocking, both_ways, convolve, image, filters):
    x, weights = whole(image), whole(filters, 1)
    assert_identical(*both_ways("TiledConvolution", lambda: convolve(x, weights, padding=1)))


@pytest.mark.slow
@pytest.mark.parametrize("function", ["softmax", "log_softmax", "layer_norm"])
def test_normalized_rows(both_ways, function):
    for shape in [(70, 3), (5, 3, 100), (3, 4099)]:
        x = whole(shape) / 4
        x[1, ..., 1], x[2, ..., 2] = np.nan, -np.inf
        compute = getattr(pk.nn, function)
        assert_matches(*both_ways("NormalizeInTeams", lambda: compute(x) * 2))  # noqa: B023


def test_only_whole_words_are_written_one_by_one():
    x = whole((9, 7))
    assert len(operations((pk.nn.softmax(x) * 9).astype(pk.int32))) == 1
    expected = pk.nn.softmax(x).numpy()
    assert_identical(pk.nn.softmax(x) > 0.1, expected > 0.1)
    assert_identical(pk.nn.softmax(x).astype(pk.float64), expected.astype(np.float64))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("q", "k", "v", "mask", "is_causal"),
    [
        ((2, 3, 70, 64), (3, 131, 64), (2, 1, 131, 40), bool, False),
        ((37, 35), (41, 35), (41, 7), float, True),
        ((100, 8), (100, 8), (100, 72), None, True),
    ],
)
def test_attention(both_ways, monkeypatch, q, k, v, mask, is_causal):
    monkeypatch.setattr(attention, "_MOST_STORED_SCORES", 0)
    q, k, v = whole(q) / 4, whole(k, 1) / 4, whole(v, 2) / 9
    if mask is not None:
        is_seen = whole((q.shape[-2], k.shape[-2]), 3) > -5
        is_seen[2], is_seen[3, :-2], is_seen[:, 4], is_seen[7, 4] = False, False, False, True
        k[..., 4, 0], q[..., 9, 0] = np.nan, np.inf
        mask = is_seen if mask is bool else np.where(is_seen, whole(is_seen.shape), -np.inf)
        mask = mask if mask.dtype == bool else mask.astype(np.float32)
    tuned, portable = both_ways(
        "Attention", lambda: pk.nn.attention(q, k, v, mask, is_causal=is_causal)
    )
    np.testing.assert_allclose(tuned.numpy(), portable, rtol=0, atol=2e-6)


def test_attention_stores_nothing_but_its_result():
    x = pk.asarray(whole((2, 300, 16)))
    assert [draw.shape for draw in pk.explain(pk.nn.attention(x, x, x)).draws] == [x.shape]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "dtype"), [((301, 3), np.float32), ((301, 3), np.int32), ((5000,), np.int32)]
)
def test_scatters(both_ways, shape, dtype):
    places = np.random.default_rng(0).integers(-shape[0], shape[0] + 2, 3000)
    base, updates = whole(shape).astype(dtype), whole((3000, *shape[1:]), 1).astype(dtype)

    def scatter(combine):
        return scatter_rows(*map(pk.asarray, (base, places, updates)), 1, combine)

    assert_identical(*both_ways("Scatter", lambda: scatter("set")))
    assert_identical(*both_ways("Scatter", lambda: scatter("add")))


def test_scattered_floats_are_added_exactly_and_rounded_once():
    random, big = np.random.default_rng(0), np.finfo(np.float32).max
    scales = np.repeat(10.0 ** random.uniform(-30, 30, 290), 40)
    groups = [
        *(random.standard_normal(scales.size) * scales).reshape(290, 40),
        [0.1] * 50_000,
        [big, big, -big],
        [big, big],
        [1, np.inf, np.inf],
        [-np.inf, big],
        [np.inf, -np.inf],
        [np.nan, 1],
        [2**24, 1, 2**-10],
        [1e20, 1e-20],
        [],
    ]
    places = np.repeat(np.arange(300), list(map(len, groups)))
    updates = np.concatenate(groups).astype(np.float32)
    result = scatter_rows(pk.zeros(300), pk.asarray(places), pk.asarray(updates), 1, "add")
    assert any("from_scaled" in names for names in operations(result))
    with np.errstate(over="ignore"):
        assert_identical(result, np.bincount(places, updates, 300).astype(np.float32))


@pytest.mark.slow
@pytest.mark.parametrize("bins", [7, 5000])
def test_counts(both_ways, bins):
    numbers = pk.asarray(np.random.default_rng(0).integers(0, bins + 2, (3, 4001), np.int32))
    assert_identical(*both_ways("Scatter", lambda: tally(numbers, bins, None)))


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.float64, np.complex128])
def test_transposes_go_by_patches(dtype):
    for shape, axes in [((67, 45), (1, 0)), ((2, 40, 3, 17), (0, 3, 1, 2)), ((64, 32), (1, 0))]:
        data = abs(whole(shape)).astype(dtype)
        result = pk.asarray(data).transpose(axes).copy()
        assert "pk_rows" in pk.explain(result).draws[0].glsl
        assert_identical(result, data.transpose(axes))


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(64, 16), (3, 131, 44), (9000, 20)])
def test_columns(shape):
    data = whole(shape)
    x = pk.asarray(data)
    assert "ReduceColumnsInTeams" in operations(x.sum(-2))[0]
    for name in ("sum", "argmin"):
        assert_identical(getattr(x, name)(-2), getattr(data, name)(-2))
    assert_matches(x.mean(-2), data.mean(-2))


def test_a_row_sum_takes_work_before_and_after_it():
    data = sample((33, 257), np.int32)
    result = (pk.asarray(data) * 3).sum(1, pk.int32) % 7 == 2
    assert len(operations(result)) == 1
    assert_identical(result, (data * 3).sum(1, np.int32) % 7 == 2)
