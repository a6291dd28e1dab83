"""One step of examples/train_digits.py: forwards, backwards and Adam."""

import numpy as np
import train_digits as example

from ..case import Case

TFJS_STEP = f"""(() => {{
    const optimiser = tf.train.adam({example.LEARNING_RATE}, 0.9, 0.999, 1e-8);
    const layer = (x, filter, bias) => tf.maxPool(
        tf.fused.conv2d({{x, filter, bias, strides: 1, pad: "same", activation: "relu"}}),
        2, 2, "valid");
    let p;
    return (images, labels, ...initial) => {{
        p ??= initial.map((tensor) => tf.variable(tensor));
        optimiser.minimize(() => {{
            const x = layer(layer(images, p[0], p[1]), p[2], p[3]);
            const a = tf.reshape(x, [x.shape[0], -1]);
            const logits = tf.fused.matMul({{a, b: p[4], bias: p[5]}});
            return tf.losses.softmaxCrossEntropy(tf.oneHot(labels, 10), logits);
        }}, false, p);
        return tf.clone(p[0]);
    }};
}})()"""


def inputs():
    random = np.random.default_rng(0)
    parameters = [array.numpy() for layer in example.initial_parameters(random) for array in layer]
    images = random.random((example.BATCH, 8, 8, 1), np.float32)
    return [images, random.integers(0, 10, example.BATCH, np.int32), *parameters]


class Training:
    """Each call is a step. It gives the first filters, which depend on the whole backward pass."""

    parameters = state = None

    def __call__(self, images, labels, *initial):
        if self.parameters is None:
            self.parameters = list(zip(initial[::2], initial[1::2], strict=True))
            self.state = example.optimiser.init(self.parameters)
        self.parameters, self.state, _ = example.step(
            self.parameters, self.state, images, labels, example.LEARNING_RATE
        )
        return self.parameters[0][0]


CASES = [Case(f"Training step on {example.BATCH} digits", inputs, Training(), TFJS_STEP)]
