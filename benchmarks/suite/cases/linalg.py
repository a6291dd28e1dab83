"""Matrix products, attention and factorizations."""

import functools
import math

import numpy as np

import pykernels as pk

from ..case import IS_SOFTWARE, Case, label, normal
from ..onnx_models import chain, operator
from .movement import first_of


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
        (lambda a, b: multiply(np, a, b)) if flops < 5e8 else None,  # or it takes seconds
        flops=flops,
        jax="(a, b) => np.matmul({}, {})".format(
            *(f"np.matrixTranspose({x})" if f else x for x, f in zip("ab", flips, strict=True))
        ),
        onnx=None if transposed else operator("MatMul"),
    )


def dense_layer(rows, depth, columns):
    return Case(
        f"Matmul with bias and ReLU {label((rows, depth, columns))}",
        normal((rows, depth), (depth, columns), (columns,)),
        lambda x, weights, bias: pk.nn.relu(pk.matmul(x, weights) + bias),
        "(a, b, bias) => tf.fused.matMul({ a, b, bias, activation: 'relu' })",
        lambda x, weights, bias: np.maximum(x @ weights + bias, 0),
        flops=2 * rows * depth * columns,
        jax="(x, weights, bias) => jax.nn.relu(np.matmul(x, weights).add(bias))",
        onnx=lambda x, weights, bias: chain([x], ("Gemm", weights, bias), ("Relu",)),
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
        jax=f"""(q, k, v) =>
            np.matmul(jax.nn.softmax(np.matmul(q.mul({scale}), np.matrixTranspose(k))), v)""",
        onnx=operator("com.microsoft.MultiHeadAttention", {"num_heads": 1}),
    )


def factorization(name, shape, *others):
    """TensorFlow.js has none of these."""

    def inputs():
        a, *rest = normal(shape, *others)()
        return [a + a.mT + np.float32(8 * shape[-1] ** 0.5) * np.eye(shape[-1], dtype="f4"), *rest]

    ours, numpy = getattr(pk.linalg, name), getattr(np.linalg, name)
    jax = f"{{ compute: np.linalg.{name}, isEager: true }}"
    return Case(f"linalg.{name} {label(shape)}", inputs, ours, numpy=numpy, jax=jax)


def qr(shape):
    """TensorFlow.js compiles shaders for each column, which takes a minute."""

    def magnitudes(xp, a):
        """Both factors are computed. The signs of R's rows are free."""
        q, r = xp.linalg.qr(a)
        return first_of([abs(r), q]) if xp is pk else abs(r)

    ours, numpy = (functools.partial(magnitudes, xp) for xp in (pk, np))
    return Case(f"linalg.qr {label(shape)}", normal(shape), ours, numpy=numpy, tolerance=1e-3)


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
    factorization("inv", (SIZE * 64, 4, 4)),
    qr((SIZE, 64)),
]
