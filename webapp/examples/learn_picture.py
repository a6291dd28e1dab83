"""Learning a picture: a small network is trained to paint it, live.

It maps a pixel's place to its colour. Drop a picture of your own.
"""

import pykernels as pk

WIDTH = 64
photo = pk.picture(max_side=192) / 255
rows, columns, _ = photo.shape
y, x = pk.meshgrid(pk.arange(rows), pk.arange(columns), indexing="ij")
places = pk.stack([y, x], -1).reshape(-1, 2) / max(rows, columns)

random = pk.random.default_rng(0)
phases = places @ random.normal(0, 22, (2, WIDTH))
features = pk.sin(phases + random.uniform(0, 6.3, WIDTH))
sizes = [(WIDTH, WIDTH), (WIDTH, WIDTH), (WIDTH, 3)]
weights = [random.normal(0, WIDTH**-0.5, size) for size in sizes]
adam = pk.optim.Adam(betas=(0.9, 0.99))
moments = adam.init(weights)
losses = []


def paint(weights):
    first, second, last = weights
    hidden = pk.nn.relu(pk.nn.relu(features @ first) @ second)
    return pk.nn.sigmoid(hidden @ last).reshape(photo.shape)


def loss(weights):
    return ((paint(weights) - photo) ** 2).mean()


@pk.jit
def train(weights, moments, rate):
    error, slopes = pk.value_and_grad(loss)(weights)
    weights, moments = adam.update(weights, slopes, moments, rate)
    return weights, moments, error, paint(weights)


def frame(now):
    global weights, moments
    rate = pk.slider("rate", 0, 0.03, 0.01)
    weights, moments, error, painting = train(weights, moments, rate)
    pk.show(painting, title="The network's painting")
    if now.index % 10 == 0:
        losses.append(pk.log10(error).item())
        pk.show(losses, title="log₁₀ of the loss")


pk.animate(frame)
