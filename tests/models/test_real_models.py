"""ResNet-18 and MiniLM, against onnxruntime on the CPU, and their examples in the docs."""

import contextlib
import gc
import re
from pathlib import Path

import numpy as np
import pytest
from pyodide.code import eval_code_async
from pyodide.ffi import run_sync

import pykernels as pk
from pykernels.backends.current import get_device

EXAMPLE = re.compile(r"test_real_models.py -->\n```python\n(.*?)```", re.DOTALL)
(RESNET_EXAMPLE,) = EXAMPLE.findall(Path("models.md").read_text())
(MINILM_EXAMPLE,) = EXAMPLE.findall(Path("language.md").read_text())


def assert_close(actual, expected):
    np.testing.assert_allclose(actual.numpy(), expected, rtol=0, atol=1e-3, strict=True)


@contextlib.contextmanager
def within_memory(file, largest_activation):
    """At most 1.5 times the weights, which are nearly all of the file, and two activations."""
    gc.collect()
    device = get_device()
    device.pool.trim(0, 0)
    device.stats.peak_texture_bytes = before = device.stats.texture_bytes
    yield
    peak = pk.stats().peak_texture_bytes - before
    print(f"{file}: a peak of {peak / 1e6:.1f} MB in textures")
    weights = Path(file).stat().st_size
    assert 0.95 * weights < peak < 1.5 * weights + 2 * 4 * largest_activation


@pytest.mark.parametrize(("file", "batch"), [("resnet18.onnx", 3), ("resnet18_folded.onnx", 1)])
def test_resnet_on_photographs(file, batch):
    reference = np.load("resnet18.npz")
    with within_memory(file, batch * 64 * 112 * 112):
        logits = pk.onnx.load(file)(images=reference["images"][:batch])["logits"]
    assert_close(logits, reference["logits"][:batch])


def test_the_resnet_example_sees_a_cat(monkeypatch, capsys):
    monkeypatch.setattr(pk, "picture", lambda: pk.asarray(np.load("cat.npy")))
    exec(RESNET_EXAMPLE, {})
    description, best, *_ = capsys.readouterr().out.splitlines()
    assert "images: float32[batch, 3, 224, 224]" in description
    assert "cat" in best


@pytest.mark.webgl  # the tests above give WebGPU the same kernels, which it compiles slowly
def test_the_playgrounds_classifier_sees_a_cat_and_matches_onnxruntime(monkeypatch, capsys):
    async def offer_download(name, sizes):
        files = [Path("resnet18.safetensors"), Path("imagenet.json")]
        assert [file.stat().st_size for file in files] == list(sizes.values())
        return files

    monkeypatch.setattr(pk, "picture", lambda max_side: pk.asarray(np.load("cat.npy")))
    monkeypatch.setattr(pk, "show", lambda photo: None)
    monkeypatch.setattr(pk, "menu", lambda name, options: options["ResNet-18"])
    monkeypatch.setattr(pk.display, "offer_download", offer_download)
    run_sync(eval_code_async(Path("examples/classify.py").read_text(), example := {}))
    assert re.match(r" 9\d\.\d%  Egyptian cat\n", capsys.readouterr().out)
    reference = np.load("resnet18.npz")
    image = pk.asarray(reference["images"][:1].transpose(0, 2, 3, 1))
    logits = example["resnet18"](pk.load("resnet18.safetensors"), image)
    assert_close(logits, reference["logits"][:1])


def test_minilm_on_sentences():
    with within_memory("minilm.onnx", 128 * 1536):
        model = pk.onnx.load("minilm.onnx")
        for name in ("sentences", "paragraph"):
            inputs = dict(np.load(f"minilm_{name}.npz"))
            expected = inputs.pop("last_hidden_state")
            assert_close(model(**inputs)["last_hidden_state"], expected)


def test_the_minilm_example_embeds_as_the_real_tokenizer_and_onnxruntime_do():
    run_sync(eval_code_async(MINILM_EXAMPLE, example := {}))
    reference = np.load("minilm_sentences.npz")
    sums = (reference["last_hidden_state"] * reference["attention_mask"][..., None]).sum(1)
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    assert_close(example["vectors"], expected.astype(np.float32))
    _, kitten, rates = (example["vectors"] @ example["vectors"][0]).tolist()
    assert kitten > rates + 0.3
