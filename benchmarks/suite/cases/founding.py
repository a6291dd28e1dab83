"""LRN, mirror padding, clip and element-wise chains."""

import numpy as np

import pykernels as pk

from ..case import Case, label, normal
from ..onnx_models import operator

PADDING = [[0, 0], [2, 2], [2, 2], [0, 0]]
TFJS_PAD = f"tf.mirrorPad(x, {PADDING}, 'reflect')"


def lrn(x):
    return pk.nn.local_response_norm(x, 2, 1.0, 1e-4, 0.75)


def pipeline(x):
    return pk.log(pk.clip((lrn(pk.pad(x, PADDING, "reflect")) - 0.5) ** 2, 0.01, 4))


def gelu(xp, x):
    return 0.5 * x * (1 + xp.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def image_cases(shape):
    tfjs_lrn = "tf.localResponseNormalization({}, 2, 1, 1e-4, 0.75)".format
    tfjs_difference = f"tf.squaredDifference({tfjs_lrn(TFJS_PAD)}, 0.5)"
    return [
        Case(f"LRN {label(shape)}", normal(shape), lrn, f"x => {tfjs_lrn('x')}"),
        Case(
            f"Mirror pad {label(shape)}",
            normal(shape),
            lambda x: pk.pad(x, PADDING, "reflect"),
            f"x => {TFJS_PAD}",
            lambda x: np.pad(x, PADDING, "reflect"),
        ),
        Case(
            f"Pad, LRN, squared difference, clip, log {label(shape)}",
            normal(shape),
            pipeline,
            f"x => tf.log(tf.clipByValue({tfjs_difference}, 0.01, 4))",
            tolerance=1e-3,
        ),
    ]


def matrix_cases(shape):
    return [
        Case(
            f"Clip {label(shape)}",
            normal(shape),
            lambda x: pk.clip(x, -1, 1),
            "x => tf.clipByValue(x, -1, 1)",
            lambda x: np.clip(x, -1, 1),
            jax="x => np.clip(x, -1, 1)",
            onnx=operator("Clip", np.float32(-1), np.float32(1)),
        ),
        Case(
            f"Add a row to {label(shape)}",
            normal(shape, shape[1:]),
            lambda x, row: x + row,
            "(x, row) => tf.add(x, row)",
            lambda x, row: x + row,
            jax="(x, row) => x.add(row)",
            onnx=operator("Add"),
        ),
        Case(
            f"GELU from nine ops {label(shape)}",
            normal(shape),
            lambda x: gelu(pk, x),
            """x => {
                const cubed = tf.mul(tf.mul(tf.mul(0.044715, x), x), x);
                const gate = tf.add(1, tf.tanh(tf.mul(0.7978845608, tf.add(x, cubed))));
                return tf.mul(tf.mul(0.5, x), gate);
            }""",
            lambda x: gelu(np, x),
            jax="""x => {
                const cubed = x.ref.mul(0.044715).mul(x.ref).mul(x.ref);
                return x.ref.mul(0.5).mul(np.tanh(x.add(cubed).mul(0.7978845608)).add(1));
            }""",
        ),
    ]


CASES = [
    *image_cases((8, 56, 56, 64)),
    *image_cases((1, 1000, 1023, 3)),
    *matrix_cases((2048, 2048)),
    *matrix_cases((1000, 1023)),
]
