"""ResNet-18 and MiniLM, against onnxruntime on the CPU."""

from pathlib import Path

import numpy as np

import pykernels as pk


def bytes_in_use():
    stats = pk.stats()
    return stats.texture_bytes - stats.idle_texture_bytes


def assert_close(actual, expected):
    np.testing.assert_allclose(actual.numpy(), expected, rtol=0, atol=1e-3, strict=True)


def test_resnet_on_photographs():
    model, reference = pk.onnx.load("resnet18.onnx"), np.load("resnet18.npz")
    assert model.inputs == (("images", np.float32, ("batch", 3, 224, 224)),)
    images, logits = reference["images"], reference["logits"]
    assert_close(model(images[:1])["logits"], logits[:1])
    results = model(images=images)["logits"]
    assert_close(results, logits)
    names = Path("imagenet.txt").read_text().splitlines()
    cat, coffee, _ = (names[best] for best in results.argmax(1).tolist())
    assert "cat" in cat
    assert coffee in ("espresso", "cup")


def test_minilm_on_sentences():
    model = pk.onnx.load("minilm.onnx")
    for name in ("sentences", "paragraph"):
        inputs = dict(np.load(f"minilm_{name}.npz"))
        expected = inputs.pop("last_hidden_state")
        assert_close(model(**inputs)["last_hidden_state"], expected)
