"""Trains a small convolutional network on handwritten digits.

    python serve.py run examples/train_digits.py

The data is E. Alpaydin and C. Kaynak's "Optical Recognition of Handwritten Digits", from the UCI
Machine Learning Repository, as scikit-learn ships it.
"""

# /// script
# [tool.pykernels.inputs]
# "scikit-learn==1.9.1" = ["sklearn/datasets/data/digits.csv.gz"]
# ///

import math

import numpy as np

import pykernels as pk

BATCH, STEPS, LEARNING_RATE = 64, 400, 0.01
LAYERS = [(3, 3, 1, 16), (3, 3, 16, 32), (2 * 2 * 32, 10)]
optimiser = pk.optim.Adam(LEARNING_RATE)


def initial_parameters(random):
    """The weights and the bias of each layer."""
    return [
        (
            pk.asarray(random.normal(0, math.prod(shape[:-1]) ** -0.5, shape), pk.float32),
            pk.zeros(shape[-1]),
        )
        for shape in LAYERS
    ]


def predict(parameters, x):
    *convolutions, (weights, bias) = parameters
    for layer in convolutions:
        x = pk.nn.max_pool(pk.nn.relu(pk.nn.conv2d(x, *layer, padding="same")), 2)
    return x.reshape(len(x), -1) @ weights + bias


def loss(parameters, images, labels):
    return pk.nn.cross_entropy(predict(parameters, images), labels)


@pk.jit
def step(parameters, state, images, labels, learning_rate):
    error, gradients = pk.value_and_grad(loss)(parameters, images, labels)
    return *optimiser.update(parameters, gradients, state, learning_rate), error


def train(images, labels, random, steps=STEPS):
    """Yields the parameters and the loss after each step."""
    parameters = initial_parameters(random)
    state = optimiser.init(parameters)
    for done in range(steps):
        batch = random.choice(len(images), BATCH, replace=False)
        rate = LEARNING_RATE * (1 - done / steps)
        parameters, state, error = step(parameters, state, images[batch], labels[batch], rate)
        yield parameters, error


def load_digits(random):
    """Images and labels to train on, and a fifth of them held out."""
    rows = np.loadtxt("digits.csv.gz", np.int32, delimiter=",")
    images, labels = rows[:, :-1].reshape(-1, 8, 8, 1).astype(np.float32) / 16, rows[:, -1]
    order = random.permutation(len(rows))
    return [(images[part], labels[part]) for part in np.split(order, [len(order) * 4 // 5])]


def accuracy(parameters, images, labels):
    return (predict(parameters, images).argmax(1) == labels).mean().item()


if __name__ == "__main__":
    random = np.random.default_rng(0)
    training, held_out = load_digits(random)
    for number, (parameters, error) in enumerate(train(*training, random), 1):
        if number % 100 == 0:
            score = accuracy(parameters, *held_out)
            print(f"step {number}: loss {error.item():.3f}, held-out accuracy {score:.1%}")
