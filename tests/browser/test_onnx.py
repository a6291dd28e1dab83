"""Running ONNX models. tests/models has the node tests and the real models."""

import gc
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import (
    assert_identical,
    assert_matches,
    baseline_textures,
    counting,
    sample,
    textures_in_use,
)

import pykernels as pk

CONTENT = pickle.loads(Path("onnx_models.pickle").read_bytes())
MODELS = CONTENT["models"]
QUICK = ("classifier", "encoder", "short_integers", "backward_slices", "sizes_from_data")
EXACT = ("long_integers", "stated_types", "doubles")


def load(name):
    content, ((inputs, _), *_) = MODELS[name]
    return pk.onnx.load(content), inputs


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in MODELS]
)
def test_matches_onnxruntime_at_each_size(name):
    content, runs = MODELS[name]
    model = pk.onnx.load(content)
    for inputs, outputs in [*runs, runs[0]]:
        results = model(**inputs)
        assert list(results) == list(outputs)
        for key, expected in outputs.items():
            assert results[key].dtype == expected.dtype
            if name in EXACT:
                assert_identical(results[key], expected)
            else:
                assert_matches(results[key], expected, rtol=1e-4, atol=1e-4)


def test_a_float32_model_with_int64_ids_stays_in_32_bits_under_any_default():
    model, inputs = load("encoder")
    with pk.flags.override(DEFAULT_FLOAT=pk.float64), pk.profile() as profile:
        assert model(**inputs)["y"].dtype == pk.float32
    assert {draw.emulated for draw in profile.draws} == {None}


def test_lists_its_inputs_and_outputs():
    model, _ = load("encoder")
    assert model.inputs == (("ids", np.int64, ("n", "h")),)
    assert repr(model) == "Model(inputs=[ids: int64[n, h]], outputs=[y: float32[n, ?, 8]])"


def test_an_image_network_draws_only_what_one_written_by_hand_would():
    shapes = (3, 3, 3, 8), (3, 3, 8, 8), (8,), (8, 5), (5,)
    first, second, bias, dense, last_bias = (pk.asarray(sample(shape)) for shape in shapes)

    def by_hand(x):
        x = pk.nn.relu(pk.nn.conv2d(x.transpose(0, 2, 3, 1), first, bias, padding=1))
        x = pk.nn.max_pool(x, 2)
        x = pk.nn.relu(pk.nn.conv2d(x, second, bias, padding=1) + x)
        return x.mean((1, 2)) @ dense + last_bias

    def draws(network):
        network(x)
        with pk.profile() as profile:
            network(x)
        return [draw.operations for draw in profile.draws]

    model, inputs = load("classifier")
    x = pk.asarray(inputs["x"])
    assert draws(model) == draws(pk.jit(by_hand))
    assert model._run.fast.why_not_replayed() is None
    draws(outer := pk.jit(lambda x: model(x)))
    assert outer.why_not_replayed() is None


@pytest.mark.slow
def test_a_layer_norm_that_is_spelled_out_runs_as_one():
    model, inputs = load("layer_norms")
    with pk.profile() as profile:
        model(**inputs)
    kernel = "NormalizeInTeams" if pk.device_info().backend == "webgpu" else "standardize"
    assert sum(kernel in draw.operations for draw in profile.draws) == 1


@pytest.mark.slow
def test_exported_phases_are_those_of_atan2_where_a_spectrum_is_zero():
    signals = np.float32([[0, 0, 0, 0], [-1, -1, -1, -1], [-3, 2, 1, -1], [-3, -1, 1, 2]])
    phases = pk.onnx.load(CONTENT["phases"])(signals[..., None])["z"]
    assert_matches(phases, np.angle(np.fft.rfft(signals) + 0j).astype(np.float32))


def test_shape_arithmetic_and_new_sizes_move_no_data():
    model, _ = load("encoder")
    ids = pk.asarray(np.ones((2, 5), np.int32))
    with counting() as change:
        model(ids)
    assert (change.uploads, change.downloads) == (0, 0)


def test_dropping_a_model_frees_its_textures():
    before = baseline_textures()
    model, inputs = load("classifier")
    model(**inputs)["y"].numpy()
    assert textures_in_use() > before
    del model
    gc.collect()
    assert textures_in_use() <= before


def test_an_input_may_decide_sizes():
    model, x = load("sizes_from_input")[0], sample(12)
    for end in (3, 2**63 - 1, -5, 3):
        assert_identical(model(x, [end])["y"], -x[:end])
    assert_identical(model(x, pk.asarray([4]))["y"], -x[:4])


def test_an_optional_input_overrides_its_initializer_for_one_call():
    model, x = load("optional_inputs")[0], [[1, 0]]
    assert [info.name for info in (*model.inputs, *model.optional_inputs)] == ["x", "w", "gain"]
    assert model(x, gain=2)["y"].tolist() == [[2, 6]]
    assert model(x)["y"].tolist() == [[10, 30]]
    with pytest.raises(ValueError, match=r"expects w: float32\[2, 2\]"):
        model(x, w=x)


def test_writing_to_a_result_changes_neither_weights_nor_inputs():
    model, x = load("pass_through")[0], pk.asarray([1.0, 2.0])
    weights = model(x)["y"].numpy()
    for result in model(x).values():
        result[...] = 0
    assert x.tolist() == [1, 2]
    assert_identical(model(x)["y"], weights)


def test_runs_inside_jit_and_grad():
    model, x = load("sizes_from_input")[0], sample(12)
    assert_identical(pk.jit(lambda x: model(x * 2, [2])["y"] + 1)(x), 1 - 2 * x[:2])
    assert pk.grad(lambda x: model(x, [2])["y"].sum())(x).tolist() == [-1, -1] + [0] * 10
    reads_back, inputs = load("sizes_from_data")
    with pytest.raises(pk.TracedValueError):
        pk.jit(lambda x: reads_back(x))(inputs["x"])


IDS = np.ones((1, 3), np.int64)


@pytest.mark.parametrize(
    ("ordered", "named", "error", "message"),
    [
        ((), {"tokens": IDS}, TypeError, r"inputs are \[ids: int64\[n, h\]\], but 'tokens' is not"),
        ((), {}, TypeError, "not given 'ids'"),
        ((IDS,), {"ids": IDS}, TypeError, "'ids' was given twice"),
        ((IDS, IDS), {}, TypeError, "given 2 by position"),
        ((IDS[0],), {}, ValueError, r"expects ids: int64\[n, h\], but was given the shape \(3,\)"),
        ((IDS * 1.0,), {}, TypeError, r"expects ids: int64\[n, h\], but was given float64"),
        (([["a"]],), {}, TypeError, "but was given <U1"),
        ((IDS.astype(np.uint64) << 63,), {}, OverflowError, "cannot hold"),
    ],
)
def test_a_wrong_input_is_told_what_was_expected(ordered, named, error, message):
    with pytest.raises(error, match=message):
        load("encoder")[0](*ordered, **named)


def test_fixed_sizes_and_narrow_types_are_checked():
    with pytest.raises(ValueError, match=r"x: float32\[n, 3, h, w\].*\(1, 4, 4, 3\)"):
        load("classifier")[0](np.zeros((1, 4, 4, 3)))
    with pytest.raises(TypeError, match="but was given uint8"):
        load("classifier")[0](np.zeros((1, 3, 4, 4), np.uint8))
    with pytest.raises(OverflowError, match=r"int8\[7\], which cannot hold 200"):
        load("short_integers")[0]([200] * 7, [0] * 7)
    with pytest.raises(OverflowError, match=r"int8\[7\], which cannot hold"):
        load("short_integers")[0](pk.asarray([200] * 7), [0] * 7)["y"].numpy()


def test_an_error_inside_names_the_node_and_the_inputs():
    with pytest.raises(ValueError, match=r"MaxPool node 'd'.*\n.*given \(1, 3, 1, 1\) for x"):
        load("classifier")[0](np.zeros((1, 3, 1, 1)))
