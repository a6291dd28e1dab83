import gc
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import sample

import pykernels as pk
from pykernels.ops.compact import from_halves
from pykernels.schedule.structure import count_uses


def used_bytes():
    gc.collect()
    stats = pk.stats()
    return stats.texture_bytes - stats.idle_texture_bytes


def rounded_by_numpy(w, bits, axis, block):
    lines, most = np.moveaxis(w, axis, 0), 2**bits - 1
    parts = []
    for part in np.split(lines, range(block, len(lines), block)):
        low = np.minimum(part.min(0), 0)
        scale = np.maximum(part.max(0), 0) / most - low / most
        zero = -np.rint(low / scale)
        parts.append((np.clip(np.rint(part / scale) + zero, 0, most) - zero) * scale)
    return np.moveaxis(np.concatenate(parts), 0, axis)


def compact_weights(form, shape, seed=0):
    w = sample(shape, np.float32, seed)
    if form == "float16":
        return from_halves(pk.asarray(w.astype(np.float16)))
    if form == "bfloat16":
        return from_halves(pk.asarray((w.view(np.uint32) >> 16).astype(np.uint16)))
    return pk.nn.quantize(w, form, axis=-1)


@pytest.mark.parametrize(
    ("shape", "bits", "axis", "block"),
    [
        ((64, 12), 4, -2, 32),
        ((5, 72), 4, -1, 32),
        ((3, 7, 5), 4, 1, 3),
        pytest.param((64, 12), 8, 0, 16, marks=pytest.mark.slow),
        pytest.param((9, 36), 8, 1, 6, marks=pytest.mark.slow),
    ],
)
def test_quantize_rounds_each_block(shape, bits, axis, block):
    w = sample(shape, np.float32)
    actual = pk.nn.quantize(w, bits, axis=axis, block_size=block)
    assert actual.dtype == np.float32
    np.testing.assert_allclose(actual.numpy(), rounded_by_numpy(w, bits, axis, block), atol=1e-6)


def test_quantize_keeps_zeros_and_hides_nothing():
    w = np.ones((64, 12), np.float32)
    w[:, 0], w[3, 1], w[40, 2], w[5, 3], w[:2, 4] = 0, np.nan, np.inf, 0, (3e38, -2e38)
    actual = pk.nn.quantize(w).numpy()
    assert not actual[:, 0].any()
    assert actual[5, 3] == 0
    assert np.isnan(actual).sum() == 64
    assert np.isnan([actual[:32, 1], actual[32:, 2]]).all()
    np.testing.assert_allclose(actual[:2, 4], w[:2, 4], rtol=1e-6)


def test_quantize_keeps_the_largest_floats_finite():
    w = np.zeros((64, 12), np.float32)
    w[:2, 0] = 3.4e38, -3.4e38
    np.testing.assert_allclose(pk.nn.quantize(w).numpy(), w, rtol=0.07)


def test_a_chain_of_copies_stays_short():
    w = compact_weights("bfloat16", (5, 72))
    values = w.numpy()
    for _ in range(3000):
        w = pk.stop_gradient(w)
    assert len(count_uses([w._node])) < 200
    np.testing.assert_array_equal(w.numpy(), values)


def test_quantize_refuses_bad_input():
    with pytest.raises(ValueError, match="4 or 8"):
        pk.nn.quantize(np.ones((4, 4)), 3)
    with pytest.raises(ValueError, match="block_size"):
        pk.nn.quantize(np.ones((4, 4)), block_size=0)
    with pytest.raises(TypeError, match="int64"):
        pk.nn.quantize(np.ones((4, 4), np.int64))


def test_halves_keep_their_values():
    bits = np.arange(2**16, dtype=np.uint16)
    brain = (bits.astype(np.uint32) << 16).view(np.float32)
    np.testing.assert_array_equal(from_halves(pk.asarray(bits)).numpy(), brain)
    np.testing.assert_array_equal(from_halves(pk.asarray(bits.view("f2"))).numpy(), bits.view("f2"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "share"),
    [(4, 0.17), ("bfloat16", 0.5)],
)
def test_weights_stay_compact_however_they_are_used(form, share):
    before = used_bytes()
    w = compact_weights(form, (256, 256))
    values, flat = w.numpy(), w.reshape(-1)
    pk.eval(w, flat, w.T)
    captured, passed = pk.jit(lambda x: x @ w.T), pk.jit(lambda x, w: x @ w.T)
    for rows in (1, 3, 160):
        x = sample((rows, 256), np.float32, 1)
        for result in (pk.asarray(x) @ w.T, captured(x), captured(x), passed(x, w), passed(x, w)):
            np.testing.assert_allclose(result.numpy(), x @ values.T, atol=2e-4)
    assert passed.why_not_replayed() is None
    np.testing.assert_array_equal(w[pk.asarray([7, 2])].numpy(), values[[7, 2]])
    np.testing.assert_array_equal(pk.jit(w.copy)().numpy(), values)
    del result
    assert used_bytes() - before <= 1.2 * share * values.nbytes


@pytest.mark.parametrize("form", [4, "bfloat16"])
def test_a_vector_s_product_unpacks_as_it_reads(form):
    w, x = compact_weights(form, (256, 256)), pk.asarray(sample(256, np.float32))
    for product in (x @ w, w @ x):
        assert max(np.prod(draw.shape) for draw in pk.explain(product).draws) < w.size / 4


def test_jit_tells_compact_arguments_apart():
    double = pk.jit(lambda w: 2 * w)
    for seed, form in enumerate(["float16", "float16", "bfloat16", "float16"]):
        w = compact_weights(form, (5, 72), seed)
        values = w.numpy()
        for argument in (w, w, pk.asarray(values)):
            np.testing.assert_array_equal(double(argument).numpy(), 2 * values)


def test_a_write_and_a_gradient_see_plain_floats():
    w, x = compact_weights(4, (5, 72)), sample(72, np.float32)
    values = w.numpy()
    np.testing.assert_array_equal(pk.grad(lambda w: (w @ x).sum())(w).numpy(), np.tile(x, (5, 1)))
    slope = pk.grad(lambda x: (w @ x).sum())(pk.asarray(x))
    np.testing.assert_allclose(slope.numpy(), values.sum(0), atol=1e-5)
    w[2, 3] = values[2, 3] = 0.123
    np.testing.assert_array_equal(w.numpy(), values)


def test_traces_share_what_they_derive_from_weights():
    values = sample((128, 128), np.float32)
    w = pk.asarray(values)
    functions = [pk.jit(lambda x, k=k: x @ pk.tanh(k * w)) for k in (2, 2, 2, 3)]
    sizes = []
    for rows, (k, function) in enumerate(zip((2, 2, 2, 3), functions, strict=True), 2):
        x = sample((rows, 128), np.float32)
        np.testing.assert_allclose(function(x).numpy(), x @ np.tanh(k * values), atol=1e-4)
        sizes.append(used_bytes())
    assert sizes[2] - sizes[0] < values.nbytes / 2 < sizes[3] - sizes[2]


def test_traces_keep_no_wide_copy_of_narrow_weights():
    values = sample((128, 128), np.int8)
    w = pk.asarray(values)
    product, before = pk.jit(lambda x: x @ (w.astype(pk.int32) - 3)), used_bytes()
    for x in (np.ones((2, 128), np.int32), np.full((2, 128), 5, np.int32)):
        np.testing.assert_array_equal(product(x).numpy(), x @ (values.astype(np.int32) - 3))
    assert used_bytes() - before < values.nbytes


@pytest.mark.slow
def test_a_deep_trace_keeps_none_either():
    w, zero = pk.asarray(sample((128, 128), np.int8)), pk.asarray(sample(128, np.int8))

    @pk.jit
    def layers(x):
        for _ in range(24):
            product = (x @ (w.astype(pk.int32) - zero.astype(pk.int32))).astype(pk.float32)
            scaled = product * 1e-4
            x = (pk.tanh(scaled) * 3).astype(pk.int32)
        return x

    before = used_bytes()
    layers(np.ones((2, 128), np.int32)).numpy()
    assert used_bytes() - before < w.nbytes


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "4 bits with zero points",
        "a scale for each column",
        "4 bits",
        "8 bits with zero points",
        "one scale",
        "a scale for each row",
        "blocks",
    ],
)
def test_an_onnx_model_takes_little_more_than_its_file(name):
    file, calls = pickle.loads(Path("onnx_quantized.pickle").read_bytes())[name]
    before = used_bytes()
    model = pk.onnx.load(file)
    for x, expected in calls:
        np.testing.assert_allclose(model(x)["y"].numpy(), expected, rtol=0, atol=1e-5)
    assert used_bytes() - before <= 1.2 * len(file) + 3 * 4096  # memory comes in rows of texels
