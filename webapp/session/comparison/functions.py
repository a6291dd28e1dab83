"""Functions of pykernels that NumPy lacks, written in NumPy."""

import numpy as np

import pykernels as pk


def _softmax(x, axis=-1):
    powers = np.exp(x - np.max(x, axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def _local_response_norm(x, depth_radius=5, bias=1.0, alpha=1.0, beta=0.5):
    squares = np.pad(x * x, [(0, 0)] * (x.ndim - 1) + [(depth_radius, depth_radius)])
    sums = sum(squares[..., k : k + x.shape[-1]] for k in range(2 * depth_radius + 1))
    return x / (bias + alpha * sums) ** beta


ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "relu6": lambda x: np.clip(x, 0, 6),
    "leaky_relu": lambda x, negative_slope=0.01: np.where(x > 0, x, negative_slope * x),
    "elu": lambda x, alpha=1.0: np.where(x > 0, x, alpha * np.expm1(x)),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "softplus": lambda x: np.logaddexp(x, 0),
    "softmax": _softmax,
    "local_response_norm": _local_response_norm,
}


def gaussian_blur(image, sigma, *, radius=None, mode="reflect", fill=0.0):
    x = np.asarray(image)
    x = x if x.dtype.kind == "f" else x.astype(pk.flags.DEFAULT_FLOAT)
    options = {"constant_values": fill} if mode == "constant" else {}
    for axis, spread in enumerate(np.broadcast_to(sigma, 2).tolist(), int(x.ndim == 4)):
        reach = int(4 * spread + 0.5) if radius is None else radius
        weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (spread or 1e-9)) ** 2)
        widths = [(reach * (each == axis),) * 2 for each in range(x.ndim)]
        padded, before = np.pad(x, widths, mode, **options), (slice(None),) * axis
        x = sum(
            weight * padded[(*before, slice(k, k + x.shape[axis]))]
            for k, weight in enumerate((weights / weights.sum()).tolist())
        )
    return x


def add_at(x, /, indices, values, *, mode="raise"):
    indices = indices if isinstance(indices, tuple) else (indices,)
    if mode != "raise":
        indices = np.broadcast_arrays(*indices)
        pairs = list(zip(indices, x.shape, strict=False))
        if mode == "drop":
            is_kept = np.all([(-size <= index) & (index < size) for index, size in pairs], 0)
            values = np.broadcast_to(values, is_kept.shape + x.shape[len(pairs) :])[is_kept]
            indices = [index[is_kept] for index in indices]
        else:
            indices = [i % size if mode == "wrap" else i.clip(0, size - 1) for i, size in pairs]
    np.add.at(x, tuple(indices), values)


def scan(function, init, xs=None, length=None, reverse=False):
    steps = range(len(pk.tree.leaves(xs)[0]) if length is None else length)
    carry, ys = init, {}
    for step in reversed(steps) if reverse else steps:
        carry, ys[step] = function(carry, pk.tree.map(lambda x, step=step: x[step], xs))
    return carry, pk.tree.map(lambda *rows: np.stack(rows), *map(ys.get, steps))


def fori_loop(lower, upper, body, init):
    for step in range(lower, upper):
        init = body(np.int64(step), init)
    return init


def while_loop(condition, body, init):
    while condition(init):
        init = body(init)
    return init
