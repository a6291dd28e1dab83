"""From nothing compiled to the first result of a 20-layer network, and its later calls."""

import math

import pykernels as pk

from ..case import IS_SOFTWARE, Case, normal

SIDE = 32 if IS_SOFTWARE else 128
# (window, channels out, stride), as in the small residual and mobile networks.
LAYERS = [(3, 16, 1)] + [
    layer
    for width in (32, 64, 128)
    for layer in [(3, width, 2), (1, 2 * width, 1), (1, width, 1), *[(3, width, 1)] * 3]
]
CLASSES = 10


def inputs():
    shapes, channels = [(1, SIDE, SIDE, 3)], 3
    for window, width, _ in LAYERS:
        shapes += [(window, window, channels, width), (width,)]
        channels = width
    image, *weights = normal(*shapes, (channels, CLASSES))()
    return [image, *(w * (2 / max(math.prod(w.shape[:-1]), 100)) ** 0.5 for w in weights)]


def network(x, *weights):
    for index, (_, _, stride) in enumerate(LAYERS):
        convolved = pk.nn.conv2d(x, weights[2 * index], stride=stride, padding="same")
        x = pk.nn.relu(convolved + weights[2 * index + 1])
    return pk.nn.softmax(x.mean((1, 2)) @ weights[-1])


TFJS = f"""(x, ...weights) => {{
    {[stride for _, _, stride in LAYERS]}.forEach((strides, index) => {{
        const [filter, bias] = weights.slice(2 * index);
        x = tf.fused.conv2d({{ x, filter, bias, strides, pad: 'same', activation: 'relu' }});
    }});
    return tf.softmax(tf.matMul(tf.mean(x, [1, 2]), weights.at(-1)));
}}"""

JAX = f"""(x, ...weights) => {{
    x = x.transpose([0, 3, 1, 2]);
    {[stride for _, _, stride in LAYERS]}.forEach((stride, index) => {{
        const [filter, bias] = weights.slice(2 * index);
        x = jax.lax.conv(x, filter.transpose([3, 2, 0, 1]), [stride, stride], 'SAME');
        x = jax.nn.relu(x.add(bias.reshape([-1, 1, 1])));
    }});
    return jax.nn.softmax(np.matmul(x.mean([2, 3]), weights.at(-1)));
}}"""

COLD = Case("Page to first result, 20 layers", inputs, network, TFJS, jax=JAX, is_cold=True)
CASES = [
    Case(f"Network of 20 layers, {SIDE}x{SIDE}", inputs, network, TFJS, jax=JAX),
    Case(f"Network of 20 layers, {SIDE}x{SIDE}, jit", inputs, pk.jit(network), TFJS, jax=JAX),
]
