"""Gradients with respect to an ONNX model's weights."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from support import assert_identical, assert_matches

import pykernels as pk

CLASSIFIER, X, GRADIENTS = pickle.loads(Path("onnx_models.pickle").read_bytes())["tuning"]


def loss(weights, model):
    return (model.with_weights(weights)(X)["y"] ** 2).sum()


@pytest.mark.slow
def test_gradients_match_pytorch_through_a_batch_norm():
    model = pk.onnx.load(CLASSIFIER, trainable=True)
    assert list(model.weights) == list(GRADIENTS)  # without the running statistics
    gradient = pk.jit(lambda weights: pk.grad(loss)(weights, model))
    gradient({name: 2 * weight for name, weight in model.weights.items()})
    for name, actual in gradient(model.weights).items():
        assert_matches(actual, GRADIENTS[name], rtol=1e-4, atol=1e-4)
    assert gradient.why_not_replayed() is None


@pytest.mark.slow
def test_replacing_a_weight_changes_only_the_new_model():
    model = pk.onnx.load(CLASSIFIER, trainable=True)
    bias = model.weights["G"]
    tuned = model.with_weights({"F": np.zeros((5, 8))}).with_weights({"G": bias})
    expected, bias[...] = bias.numpy(), 7
    assert_identical(tuned(X)["y"][0], expected)
    assert not tuned.weights["F"].any()
    assert_matches(model(X)["y"], pk.onnx.load(CLASSIFIER)(X)["y"].numpy(), rtol=1e-4, atol=1e-4)


@pytest.mark.slow
def test_the_example_learns_a_label(tmp_path, monkeypatch):
    (code,) = re.findall(
        r"test_onnx_tuning.py -->\n```python\n(.*?)```",
        Path("docs/models.md").read_text(),
        re.DOTALL,
    )
    (tmp_path / "classifier.onnx").write_bytes(CLASSIFIER)
    monkeypatch.chdir(tmp_path)
    labels = pk.onnx.load(CLASSIFIER)(X)["y"].numpy().argmin(1)
    exec(code, example := {"pk": pk, "images": X, "labels": labels})
    assert example["tuned"](X)["y"].numpy().argmax(1) == labels
    assert example["step"].why_not_replayed() is None


def test_only_what_a_gradient_can_train_is_listed():
    files = pickle.loads(Path("onnx_models.pickle").read_bytes())["partly_learned"]
    listed = [sorted(pk.onnx.load(file, trainable=True).weights) for file in files]
    assert listed == [["B", "S", "c"], ["B"], ["B"]]


def test_wrong_weights_are_refused():
    with pytest.raises(ValueError, match="trainable=True"):
        _ = pk.onnx.load(CLASSIFIER).weights
    model = pk.onnx.load(CLASSIFIER, trainable=True)
    with pytest.raises(KeyError, match="'M' is not among the model's 7 weights"):
        model.with_weights({"M": np.zeros(8)})
    with pytest.raises(ValueError, match=r"G: float32\[5\], but was given the shape \(1,\)"):
        model.with_weights({"G": [1.0]})
