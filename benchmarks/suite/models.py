"""ResNet-18 and MiniLM at batch 1. Each contender's first call includes loading the model."""

import functools
import io
from pathlib import Path

import js
import numpy as np
from pyodide.code import run_js
from pyodide.ffi import run_sync, to_js

import pykernels as pk
from pykernels.onnx.reader import read_model
from pykernels.onnx.schema import decode

from .case import Case

RESNET, MINILM = "resnet18_folded.onnx", "minilm.onnx"
TOKEN_INPUTS = ("input_ids", "attention_mask", "token_type_ids")
WEBGL_PROVIDERS = ("webgl", "webgl packed") if pk.device_info().backend == "webgl" else ()

# Its weights are handed over decoded and channels last, and its images in that order too.
TFJS_RESNET = """(() => {
    let layers;
    return (images) => {
        layers ??= resnetWeights.map((pair) => pair.map((a) => tf.keep(tf.tensor(...a))));
        let next = 0;
        const conv = (x, strides, activation) => {
            const [filter, bias] = layers[next++], pad = filter.shape[0] >> 1;
            return tf.fused.conv2d(
                {x, filter, bias, strides, pad, activation, dimRoundingMode: "floor"});
        };
        let x = tf.tidy(() => tf.maxPool(conv(images, 2, "relu"), 3, 2, 1, "floor"));
        for (const stride of [1, 1, 2, 1, 2, 1, 2, 1]) {
            const before = x;
            x = tf.tidy(() => {
                const y = conv(conv(x, stride, "relu"), 1, "linear");
                return tf.relu(tf.add(y, stride > 1 ? conv(x, stride, "linear") : x));
            });
            before.dispose();
        }
        const [b, bias] = layers[next];
        return tf.fused.matMul({a: tf.mean(x, [1, 2]), b, bias});
    };
})()"""


class OnnxRuntime:
    """Its interface takes and gives host data, so each call includes both transfers."""

    def __init__(self, provider, file, feeds):
        provider, _, packing = provider.partition(" ")
        ort = run_js(Path(f"ort.{provider}.min.js").read_text() + "\n;ort")
        ort.env.webgl.pack = bool(packing)
        wasm = [Path(f"ort-wasm-simd-threaded.{end}").read_bytes() for end in ("mjs", "wasm")]
        feeds = [(name, x.dtype.name, x.ravel(), x.shape) for name, x in feeds.items()]
        prepare = run_js(Path(__file__).with_name("onnxruntime.js").read_text())
        self._run = prepare(ort, provider, *map(to_js, (Path(file).read_bytes(), feeds, *wasm)))

    def values(self):
        return np.asarray(run_sync(self._run(1)).to_memoryview())

    def run(self, calls):
        run_sync(self._run(calls))


class WithTransfers:
    """pykernels as ONNX Runtime is used: from host data to host data, one call at a time."""

    def __init__(self, file, feeds):
        self.values = lambda: result(file, *feeds.values()).numpy()

    def run(self, calls):
        for _ in range(calls):
            self.values()


load = functools.cache(pk.onnx.load)


def result(file, *inputs):
    (only,) = load(file)(*inputs).values()
    return only


def contenders(file, providers, feeds):
    others = {"pykernels with transfers": lambda inputs: WithTransfers(file, feeds(*inputs))}
    for provider in providers:
        others[f"ONNX Runtime {provider}"] = lambda inputs, provider=provider: OnnxRuntime(
            provider, file, feeds(*inputs)
        )
    return others


def photograph():
    graph, _ = read_model(decode(Path(RESNET).read_bytes()), io.BytesIO)
    layers = []
    for call in graph.calls:
        if call.operator in ("Conv", "Gemm"):
            weights, bias = (graph.constants[name] for name in call.inputs[1:])
            weights = weights.transpose(*range(2, weights.ndim), 1, 0)
            layers.append([(array.ravel(), array.shape) for array in (weights, bias)])
    js.resnetWeights = to_js(layers)
    return [np.load("resnet18.npz")["images"][:1].transpose(0, 2, 3, 1).copy()]


def tokens():
    paragraph = np.load("minilm_paragraph.npz")
    return [paragraph[name] for name in TOKEN_INPUTS]


CASES = [
    Case(
        "ResNet-18, one image",
        photograph,
        lambda images: result(RESNET, images.transpose(0, 3, 1, 2)),
        TFJS_RESNET,
        others=contenders(
            RESNET,
            [*WEBGL_PROVIDERS, "wasm"],
            lambda images: {"images": images.transpose(0, 3, 1, 2).copy()},
        ),
        suspects=tuple(f"ONNX Runtime {provider}" for provider in WEBGL_PROVIDERS),
        flops=3.63e9,
    ),
    Case(
        "MiniLM-L6, 128 tokens",
        tokens,
        functools.partial(result, MINILM),
        others=contenders(MINILM, ["wasm"], lambda *x: dict(zip(TOKEN_INPUTS, x, strict=True))),
        flops=2.87e9,
    ),
]
