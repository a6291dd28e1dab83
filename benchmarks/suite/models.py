"""ResNet-18 and MiniLM, from host data to host data, and from their files to a first result."""

import functools
from dataclasses import replace
from pathlib import Path

import js
import numpy as np
from pyodide.ffi import to_js

import pykernels as pk
from pykernels.onnx import schema
from pykernels.onnx.reader import read_model

from .case import Case, aiming, normal, sized
from .onnx_models import Model

RESNET, MINILM = Path("resnet18_folded.onnx"), Path("minilm.onnx")
SIDE, TOKENS, WORDS = sized(224, 32), sized(128, 8), 30522

# Its weights are handed over decoded and channels last.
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
        let x = tf.tidy(() => tf.maxPool(
            conv(tf.transpose(images, [0, 2, 3, 1]), 2, "relu"), 3, 2, 1, "floor"));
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


@functools.cache
def resnet_file():
    """The file fixes the shape of its input, which nothing in its graph depends on."""
    model = schema.Model.FromString(RESNET.read_bytes())
    (images,), (logits,) = model.graph.input, model.graph.output
    axes = images.type.tensor_type.shape.dim
    for axis in axes[0], logits.type.tensor_type.shape.dim[0]:
        axis.ClearField("dim_value")
        axis.dim_param = "batch"
    axes[2].dim_value = axes[3].dim_value = SIDE
    return model.SerializeToString()


@functools.cache
def share_resnet_weights():
    graph = read_model(schema.Model.FromString(RESNET.read_bytes()), None)
    layers = []
    for call in graph.calls:
        if call.operator in ("Conv", "Gemm"):
            weights, bias = (np.asarray(graph.constants[name]) for name in call.inputs[1:])
            weights = weights.transpose(*range(2, weights.ndim), 1, 0)
            layers.append([(array.ravel(), array.shape) for array in (weights, bias)])
    js.resnetWeights = to_js(layers)


def result(model, *inputs):
    (only,) = model(*inputs).values()
    return only


def model_case(name, read, inputs, sizes, tfjs=None):
    return Case(
        name,
        inputs,
        result,
        tfjs,
        onnx=lambda *feeds: Model(read(), list(feeds), sizes),
        load=lambda: pk.onnx.load(read()),
        has_transfers=True,
        tolerance=1e-3,
    )


def resnet(batch):
    def images():
        resnet_file()  # before any clock starts
        share_resnet_weights()
        return normal((batch, 3, SIDE, SIDE))()

    name = f"ResNet-18, batch {batch}"
    return model_case(name, resnet_file, images, {"batch": batch}, TFJS_RESNET)


def minilm(batch):
    def tokens():
        words = np.random.default_rng(0).integers(0, WORDS, (batch, TOKENS), np.int64)
        return [words, np.ones_like(words), np.zeros_like(words)]

    sizes = {"batch_size": batch, "sequence_length": TOKENS}
    return model_case(f"MiniLM-L6, {batch}x{TOKENS} tokens", MINILM.read_bytes, tokens, sizes)


def from_file(name, case):
    return replace(case, name=f"File to first result, {name}", tfjs=None, is_cold=True)


CASES = [
    *aiming(1.5, from_file("ResNet-18", resnet(1)), from_file("MiniLM-L6", minilm(1))),
    *aiming(2, resnet(1), resnet(sized(16, 2)), minilm(1), minilm(sized(32, 2))),
]
