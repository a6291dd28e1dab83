"""Matrix products, attention and factorizations."""

import math

import numpy as np

import pykernels as pk

from ..case import IS_SOFTWARE, Case, label, normal


def product(left, right, transposed=""):
    """The shapes are as multiplied. An operand in `transposed` is held the other way."""
    flips = ["A" in transposed, "B" in transposed]
    held = [(*s[:-2], s[-1], s[-2]) if f else s for s, f in zip((left, right), flips, strict=True)]

    def multiply(xp, *operands):
        pairs = zip(operands, flips, strict=True)
        return xp.matmul(*(xp.matrix_transpose(x) if flip else x for x, flip in pairs))

    flops = 2 * math.prod(left) * right[-1]
    note = f", {transposed} transposed" if transposed else ""
    return Case(
        f"Matmul {label((*left, right[-1]))}{note}",
        normal(*held),
        lambda a, b: multiply(pk, a, b),
        f"(a, b) => tf.matMul(a, b, {int(flips[0])} > 0, {int(flips[1])} > 0)",
        (lambda a, b: multiply(np, a, b)) if flops < 1e10 else None,  # or it takes a minute
        flops=flops,
        jax=None if transposed else "(a, b) => np.matmul(a, b)",
    )


def dense_layer(rows, depth, columns):
    return Case(
        f"Matmul with bias and ReLU {label((rows, depth, columns))}",
        normal((rows, depth), (depth, columns), (columns,)),
        lambda x, weights, bias: pk.nn.relu(pk.matmul(x, weights) + bias),
        "(a, b, bias) => tf.fused.matMul({ a, b, bias, activation: 'relu' })",
        lambda x, weights, bias: np.maximum(x @ weights + bias, 0),
        flops=2 * rows * depth * columns,
    )


def attention(*shape):
    scale = shape[-1] ** -0.5

    def in_numpy(q, k, v):
        scores = q * scale @ k.mT
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        return weights @ v / weights.sum(-1, keepdims=True)

    return Case(
        f"Attention {label(shape)}",
        normal(shape, shape, shape),
        pk.nn.attention,
        f"(q, k, v) => tf.matMul(tf.softmax(tf.matMul(tf.mul(q, {scale}), k, false, true)), v)",
        in_numpy,
        flops=4 * math.prod(shape) * shape[-2],
    )


def factorization(name, shape, *others):
    """TensorFlow.js has none of these."""

    def inputs():
        a, *rest = normal(shape, *others)()
        return [a + a.mT + np.float32(8 * shape[-1] ** 0.5) * np.eye(shape[-1], dtype="f4"), *rest]

    ours, numpy = getattr(pk.linalg, name), getattr(np.linalg, name)
    return Case(f"linalg.{name} {label(shape)}", inputs, ours, numpy=numpy)


def square(size):
    return (size, size), (size, size)


SIZE = 256 if IS_SOFTWARE else 1024
EQUATION = "bij,bkj->ibk"
CASES = [
    *(product(*square(size)) for size in ((512,) if IS_SOFTWARE else (512, 1024, 2048))),
    product((SIZE - 24, SIZE - 1), (SIZE - 1, SIZE - 23)),
    product(*square(SIZE), "A"),
    product(*square(SIZE), "B"),
    product((SIZE // 16, 128, 128), (SIZE // 16, 128, 128)),
    product((1, 4096), (4096, 4096)),
    product((1, 4096), (4096, 4096), "B"),
    product((12, 128, 32), (12, 32, 128), "B"),
    product((12, 128, 128), (12, 128, 32)),
    dense_layer(128, 384, 384),
    dense_layer(128, 384, 1536),
    dense_layer(128, 1536, 384),
    attention(12, 128, 32),
    attention(8, SIZE // 2, 64),
    Case(
        f"Einsum {EQUATION} {SIZE // 16}x128x128",
        normal((SIZE // 16, 128, 128), (SIZE // 16, 128, 128)),
        lambda a, b: pk.einsum(EQUATION, a, b),
        "(a, b) => tf.transpose(tf.matMul(a, b, false, true), [1, 0, 2])",
        lambda a, b: np.einsum(EQUATION, a, b, optimize=True),
    ),
    factorization("solve", (SIZE, SIZE), (SIZE,)),
    factorization("inv", (SIZE * 64, 4, 4)),
    factorization("cholesky", (SIZE, SIZE)),
    Case(
        f"linalg.qr {SIZE}x64",
        normal((SIZE, 64)),
        lambda a: pk.linalg.qr(a).Q,
        None,  # TensorFlow.js compiles shaders for each column, which takes a minute
        lambda a: np.linalg.qr(a).Q,
        tolerance=1e-3,
    ),
]
