"""A step of gradient descent on a small convolutional network, and on a small transformer.

Every parameter is updated. The first is compared, as it depends on the whole backward pass.
"""

import math

import numpy as np

import pykernels as pk

from ..case import Case, label, normal, sized
from .movement import first_of

CLASSES = 10
IMAGES, WIDTHS = sized((64, 32, 32, 3), (2, 8, 8, 3)), sized((32, 64, 128), (4, 8))
BATCH, TOKENS, WIDTH, HEADS, BLOCKS = sized((16, 128, 256, 4, 2), (2, 8, 16, 2, 1))
BY_HEAD = [BATCH, TOKENS, HEADS, WIDTH // HEADS]
SCALE = (WIDTH // HEADS) ** -0.5


def step_case(name, data, parameters, logits, tfjs, jax):
    """`logits` takes the data and the list of parameters, as do the two in JavaScript."""

    def inputs():
        x, *noise = normal(data, *parameters)()
        targets = np.eye(CLASSES, dtype=np.float32)[np.arange(data[0]) % CLASSES]
        return [x, targets, *(p * max(math.prod(p.shape[:-1]), 25) ** -0.5 for p in noise)]

    @pk.jit
    def step(x, targets, *p):
        slopes = pk.grad(lambda p: pk.nn.cross_entropy(logits(x, p), targets))(p)
        return [value - slope for value, slope in zip(p, slopes, strict=True)]

    return Case(
        f"Training step, {name}",
        inputs,
        lambda *arrays: first_of(step(*arrays)),
        f"""(x, targets, ...p) => {{
            const loss = (...p) => tf.losses.softmaxCrossEntropy(targets, ({tfjs})(x, p));
            return tf.grads(loss)(p).map((slope, k) => tf.sub(p[k], slope))[0];
        }}""",
        jax=f"""(x, targets, ...p) => {{
            const loss = p => jax.nn.logSoftmax(({jax})(x, p)).mul(targets).sum().div(-{data[0]});
            return jax.grad(loss)(jax.tree.ref(p)).map((slope, k) => p[k].sub(slope));
        }}""",
        tolerance=1e-3,
    )


def convolutional(x, p):
    for filters, bias in zip(p[:-1:2], p[1::2], strict=True):
        x = pk.nn.max_pool(pk.nn.relu(pk.nn.conv2d(x, filters, bias, padding="same")), 2)
    return x.mean((1, 2)) @ p[-1]


TFJS_CONVOLUTIONAL = """(x, p) => {
    for (let k = 0; k < p.length - 1; k += 2) {
        const layer = { x, filter: p[k], bias: p[k + 1], strides: 1, pad: 'same' };
        x = tf.maxPool(tf.fused.conv2d({ ...layer, activation: 'relu' }), 2, 2, 'valid');
    }
    return tf.matMul(tf.mean(x, [1, 2]), p.at(-1));
}"""
JAX_CONVOLUTIONAL = """(x, p) => {
    x = x.transpose([0, 3, 1, 2]);
    for (let k = 0; k < p.length - 1; k += 2) {
        x = jax.lax.conv(x, p[k].transpose([3, 2, 0, 1]), [1, 1], 'SAME');
        x = jax.nn.relu(x.add(p[k + 1].reshape([-1, 1, 1])));
        x = jax.lax.reduceWindow(x, np.max, [2, 2], [2, 2]);
    }
    return np.matmul(x.mean([2, 3]), p.at(-1));
}"""


def transformer(x, p):
    x = x.reshape(-1, WIDTH)
    for start in range(0, len(p) - 1, 6):
        *projections, out, up, down = p[start : start + 6]
        y = pk.nn.layer_norm(x)
        heads = ((y @ w).reshape(BY_HEAD).transpose(0, 2, 1, 3) for w in projections)
        x = x + pk.nn.attention(*heads).transpose(0, 2, 1, 3).reshape(x.shape) @ out
        x = x + pk.nn.relu(pk.nn.layer_norm(x) @ up) @ down
    return x.reshape(BATCH, TOKENS, WIDTH).mean(1) @ p[-1]


TFJS_TRANSFORMER = f"""(x, p) => {{
    const norm = x => {{
        const centred = tf.sub(x, tf.mean(x, -1, true));
        return tf.mul(centred, tf.rsqrt(tf.add(tf.mean(tf.square(centred), -1, true), 1e-5)));
    }};
    const swap = x => tf.transpose(x, [0, 2, 1, 3]);
    x = tf.reshape(x, [-1, {WIDTH}]);
    for (let start = 0; start < p.length - 1; start += 6) {{
        const y = norm(x), [out, up, down] = p.slice(start + 3);
        const [q, k, v] =
            p.slice(start, start + 3).map(w => swap(tf.reshape(tf.matMul(y, w), {BY_HEAD})));
        const mixed = tf.matMul(tf.softmax(tf.matMul(tf.mul(q, {SCALE}), k, false, true)), v);
        x = tf.add(x, tf.matMul(tf.reshape(swap(mixed), x.shape), out));
        const hidden = tf.fused.matMul({{ a: norm(x), b: up, activation: 'relu' }});
        x = tf.add(x, tf.matMul(hidden, down));
    }}
    return tf.matMul(tf.mean(tf.reshape(x, {[BATCH, TOKENS, WIDTH]}), 1), p.at(-1));
}}"""
JAX_TRANSFORMER = f"""(x, p) => {{
    const norm = x => jax.nn.standardize(x.ref, -1);
    x = x.reshape([-1, {WIDTH}]);
    for (let start = 0; start < p.length - 1; start += 6) {{
        const y = norm(x), [out, up, down] = p.slice(start + 3);
        const heads = p.slice(start, start + 3).map(w => np.matmul(y.ref, w).reshape({BY_HEAD}));
        y.dispose();
        x = x.add(np.matmul(jax.nn.dotProductAttention(...heads).reshape(x.shape), out));
        const hidden = jax.nn.relu(np.matmul(norm(x), up));
        x = x.add(np.matmul(hidden, down));
    }}
    return np.matmul(x.reshape({[BATCH, TOKENS, WIDTH]}).mean(1), p.at(-1));
}}"""

FILTERS = [(3, 3, *pair) for pair in zip((3, *WIDTHS), WIDTHS, strict=False)]
BLOCK = [*[(WIDTH, WIDTH)] * 4, (WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH)]
CASES = [
    step_case(
        f"{len(WIDTHS)} convolutions on {label(IMAGES)}",
        IMAGES,
        [*(shape for each in FILTERS for shape in (each, each[-1:])), (WIDTHS[-1], CLASSES)],
        convolutional,
        TFJS_CONVOLUTIONAL,
        JAX_CONVOLUTIONAL,
    ),
    step_case(
        f"transformer of {BLOCKS} blocks on {label((BATCH, TOKENS, WIDTH))}",
        (BATCH, TOKENS, WIDTH),
        [*BLOCK * BLOCKS, (WIDTH, CLASSES)],
        transformer,
        TFJS_TRANSFORMER,
        JAX_TRANSFORMER,
    ),
]
