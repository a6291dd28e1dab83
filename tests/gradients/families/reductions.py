"""Reductions, scans, softmax, the norms and cross-entropy."""

import numpy as np

from ..case import Case, complex_noise, noise

TIES = np.float32([[1, 3, 3, -2], [0, -1, -1, 5], [3, 3, 0, 5]])
ZEROS = np.float32([[2, 0, 3, -1, 0.5], [0, 1.5, 0, 2, 1], [1, -2, 0.5, 3, 2]])
WITH_NAN = np.where(TIES == 0, np.nan, TIES)
LABELS = np.int32([2, 0, 6, 6, 1])
VARIANCE = np.abs(noise((5,), 9)) + 0.5


def scans(xp, kernel, x):
    attrs = [{"exclusive": True}, {"reverse": True}]
    return [xp.run_kernel(kernel, {"x": x}, {"axis": 1, **each}) for each in attrs]


def torch_scans(xp, function, identity, x):
    shifted = xp.nn.functional.pad(x[:, :-1], (1, 0), value=identity)
    return function(shifted, 1), function(x.flip(1), 1).flip(1)


def torch_lrn(xp, x):
    channels_first = x.permute(0, 3, 1, 2)
    return xp.nn.functional.local_response_norm(channels_first, 5, 1.5, 0.75, 2).permute(0, 2, 3, 1)


CASES = [
    Case("sum and mean", lambda xp, x: (x.sum((0, 2)), x.mean(1)), [(3, 4, 5)]),
    Case(
        "var and std", lambda xp, x: (xp.var(x, 0, correction=1), xp.std(x, correction=0)), [(4, 5)]
    ),
    Case("extremes with ties", lambda xp, x: (xp.amax(x, 1), xp.amin(x, 0), xp.amax(x)), [TIES]),
    Case(
        "ignoring NaN",
        lambda xp, x: (xp.nansum(x, 1), xp.nanmax(x, 1)),
        [WITH_NAN],
        torch=lambda xp, x: (x.nan_to_num(0).sum(1), x.nan_to_num(-9).amax(1)),
    ),
    Case(
        "prod with zeros",
        lambda xp, x: (xp.prod(x, 1), xp.prod(x, 0)),
        [ZEROS],
        torch=lambda xp, x: (x.T[0] * x.T[1] * x.T[2] * x.T[3] * x.T[4], x[0] * x[1] * x[2]),
    ),
    Case(
        "prod of two axes",
        lambda xp, x: xp.prod(x, (2, 0)),
        [complex_noise((2, 3, 2))],
        torch=lambda xp, x: x.prod(2).prod(0),
    ),
    Case("cumsum", lambda xp, x: (xp.cumsum(x, 0), xp.cumsum(x, 1)), [(3, 7)]),
    Case("cumprod with zeros", lambda xp, x: xp.cumprod(x, 1), [ZEROS]),
    Case(
        "Cumsum",
        lambda xp, x: scans(xp, "Cumsum", x),
        [(2, 5)],
        torch=lambda xp, x: torch_scans(xp, xp.cumsum, 0, x),
    ),
    Case(
        "Cumprod",
        lambda xp, x: scans(xp, "Cumprod", x),
        [(2, 4)],
        torch=lambda xp, x: torch_scans(xp, xp.cumprod, 1, x),
        order=1,
    ),
    Case(
        "softmax",
        lambda xp, x: (xp.nn.softmax(x), xp.nn.log_softmax(x, 0), xp.nn.logsumexp(x, 1)),
        [(3, 7)],
        torch=lambda xp, x: (x.softmax(-1), x.log_softmax(0), x.logsumexp(1)),
    ),
    Case(
        "layer_norm",
        lambda xp, x, weight, bias: xp.nn.layer_norm(x, weight, bias),
        [(3, 7), (7,), (7,)],
        torch=lambda xp, x, weight, bias: xp.nn.functional.layer_norm(x, (7,), weight, bias),
    ),
    Case(
        "batch_norm",
        lambda xp, *arrays: xp.nn.batch_norm(*arrays, eps=0.1),
        [(3, 5), (5,), VARIANCE, (5,), (5,)],
        torch=lambda xp, x, m, v, w, b: (x - m) / (v + 0.1).sqrt() * w + b,
    ),
    Case(
        "local_response_norm",
        lambda xp, x: xp.nn.local_response_norm(x, 2, 2, 0.3, 0.75),
        [(1, 2, 3, 7)],
        torch=torch_lrn,
    ),
    Case(
        "cross_entropy of labels",
        lambda xp, x, labels: xp.nn.cross_entropy(x, labels),
        [(5, 7), LABELS],
        torch=lambda xp, x, labels: xp.nn.functional.cross_entropy(x, labels.long()),
    ),
    Case(
        "cross_entropy of probabilities",
        lambda xp, x, p: xp.nn.cross_entropy(x, p, axis=1, reduction="none"),
        [(2, 3, 4), np.abs(np.round(noise((2, 3, 4))))],
        torch=lambda xp, x, p: xp.nn.functional.cross_entropy(x, p, reduction="none"),
    ),
]
