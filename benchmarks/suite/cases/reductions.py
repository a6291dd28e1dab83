"""Reductions, scans, softmax and the norms."""

from dataclasses import replace

import numpy as np

import pykernels as pk

from ..case import IS_SOFTWARE, Case, label, normal
from ..onnx_models import chain, operator
from .elementwise import kernel
from .movement import in_both

MILLION = (1024, 1024)
SQUARE, ODD = (MILLION, (1000, 1023)) if IS_SOFTWARE else ((2048, 2048), (2000, 2047))
IMAGES = (4, 64, 64, 64)
AXES = {0: "the first axis", 1: "the last axis", None: "all axes"}


def reduction_case(name, shape, axis):
    call = f"tf.{name}(x)" if axis is None else f"tf.{name}(x, {axis})"
    if name == "argMax" and axis is None:
        call = "tf.argMax(tf.reshape(x, [-1]))"
    axes = np.int64([0, 1] if axis is None else [axis])
    return Case(
        f"{name.capitalize()} of {label(shape)} over {AXES[axis]}",
        normal(shape),
        lambda x: getattr(pk, name.lower())(x, axis),
        f"x => {call}",
        lambda x: getattr(np, name.lower())(x, axis),
        jax=f"x => np.{name.lower()}(x{'' if axis is None else f', {axis}'})",
        onnx=operator("ReduceSum", axes, {"keepdims": 0}) if name == "sum" else None,
    )


def numpy_softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def softmax_case(shape):
    return Case(
        f"Softmax {label(shape)}",
        normal(shape),
        pk.nn.softmax,
        "x => tf.softmax(x)",
        numpy_softmax,
        jax="x => jax.nn.softmax(x)",
        onnx=operator("Softmax"),
    )


def numpy_layer_norm(x, weight, bias):
    spread = np.sqrt(x.var(-1, keepdims=True) + 1e-5)
    return (x - x.mean(-1, keepdims=True)) / spread * weight + bias


def layer_norm_case(shape):
    """TensorFlow.js has no such kernel; its fused batch norm does the most of it in one draw."""
    return Case(
        f"Layer norm {label(shape)}",
        normal(shape, shape[-1:], shape[-1:]),
        pk.nn.layer_norm,
        """(x, weight, bias) => {
            const row = v => tf.reshape(v, [...Array(x.rank - 1).fill(1), -1]);
            const mean = tf.mean(x, -1, true);
            const variance = tf.mean(tf.squaredDifference(x, mean), -1, true);
            return tf.batchNorm(x, mean, variance, row(bias), row(weight), 1e-5);
        }""",
        numpy_layer_norm,
        jax="(x, weight, bias) => jax.nn.standardize(x, -1).mul(weight).add(bias)",
        onnx=lambda x, weight, bias: chain([x], ("LayerNormalization", weight, bias)),
    )


def cumsum_case(shape, axis):
    name = f"Cumsum of {label(shape)} along axis {axis}"
    return in_both(
        name,
        normal(shape),
        lambda xp, x: xp.cumsum(x, axis),
        f"x => tf.cumsum(x, {axis})",
        jax=f"x => np.cumsum(x, {axis})",
    )


def near_one():
    return [1 + 0.01 * x for x in normal(MILLION)()]


def rare_flags():
    return [x > 3 for x in normal(MILLION)()]


def batch_statistics():
    x, mean, variance, scale, offset = normal(IMAGES, *[IMAGES[-1:]] * 4)()
    return [x, mean, np.abs(variance), scale, offset]


def lrn_gradient_inputs():
    """Few channels, since TensorFlow.js's work grows with their square."""
    x, dy = normal(*[(8, 128, 128, 8)] * 2)()
    return [x, pk.nn.local_response_norm(x, 2, 1.0, 1e-4, 0.75).numpy(), dy]


CASES = [
    *(
        reduction_case(name, shape, axis)
        for shape in (SQUARE, ODD)
        for name in ("sum", "max", "argMax")
        for axis in AXES
    ),
    softmax_case(SQUARE),
    softmax_case(ODD),
    softmax_case((12, 256, 256) if IS_SOFTWARE else (12, 512, 512)),
    layer_norm_case(SQUARE),
    layer_norm_case(ODD),
    layer_norm_case((8, 128 if IS_SOFTWARE else 512, 768)),
    cumsum_case((10**6,), 0),
    cumsum_case(MILLION, 0),
    cumsum_case(MILLION, 1),
    cumsum_case((1000, 1023), 0),
    cumsum_case((1000, 1023), 1),
    *(kernel(name, "x", normal(MILLION), {"axis": 1}) for name in ("Min", "ArgMin", "Mean")),
    *(kernel(name, "x", near_one, {"axis": 1}) for name in ("Prod", "Cumprod")),
    kernel("Any", "x", rare_flags, {"axis": 1}),
    kernel("All", "x", lambda: [~x for x in rare_flags()], {"axis": 1}),
    replace(
        kernel("FusedBatchNorm", "x mean variance scale offset", batch_statistics),
        numpy=lambda x, mean, variance, scale, offset: (
            (x - mean) / np.sqrt(variance + 1e-3) * scale + offset
        ),
    ),
]
if not IS_SOFTWARE:  # where TensorFlow.js's kernel takes minutes
    attrs = {"depthRadius": 2, "bias": 1, "alpha": 1e-4, "beta": 0.75}
    CASES.append(kernel("LRNGrad", "x y dy", lrn_gradient_inputs, attrs))
