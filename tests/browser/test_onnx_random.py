"""ONNX's random operators."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import pykernels as pk

NOISE = pickle.loads(Path("onnx_models.pickle").read_bytes())["noise"]
CHANCES = np.tile(np.float32([0.1, 0.3, 0.6]), (2000, 1))

pytestmark = pytest.mark.slow


def drawn(model):
    return {name: value.numpy() for name, value in model(CHANCES).items()}


def test_each_has_its_distribution():
    pk.random.seed(0)
    x = drawn(pk.onnx.load(NOISE))
    moments = {"a": (2, 0.5), "b": (-1, 1), "c": (2.5, 3 / 12**0.5), "d": (0, 2 / 12**0.5)}
    for name, (mean, deviation) in moments.items():
        assert (x[name].mean(), x[name].std()) == pytest.approx((mean, deviation), abs=0.05)
    assert 1 <= x["c"].min() < x["c"].max() <= 4
    assert (x["e"].dtype, x["f"].dtype, x["f"].shape) == (bool, np.int32, (2000, 2))
    np.testing.assert_allclose(x["e"].mean(0), CHANCES[0], atol=0.04)
    np.testing.assert_allclose(np.bincount(x["f"].ravel()) / 4000, CHANCES[0], atol=0.04)


def test_runs_differ_and_seeds_repeat_them():
    model = pk.onnx.load(NOISE)
    pk.random.seed(1)
    first, replayed = drawn(model), drawn(model)
    assert not any(np.array_equal(first[name], replayed[name]) for name in first)
    pk.random.seed(1)
    again = drawn(model)
    assert [name for name in first if not np.array_equal(first[name], again[name])] == ["seeded"]
    np.testing.assert_array_equal(drawn(pk.onnx.load(NOISE))["seeded"], first["seeded"])
