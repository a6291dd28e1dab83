"""Formulas at very large, very small, zero, tied, infinite and masked inputs.

mpmath evaluates the textbook formula with hundreds of digits, and differentiates it numerically.
"""

import itertools
import math
from math import inf

import numpy as np

from ..case import Edge

CASES = []


def either_sign(*sizes):
    return [*sizes, *(-size for size in sizes)]


SMALL, LARGE = [1e-36, 1e-22, 1e-10, 1e-4], [1e4, 1e10, 1e15, 1e22, 3e38]
POSITIVE = [*SMALL, 0.2, 0.3, 1, 3, 6, 9, 12, 20, 40, 80, 100, *LARGE, inf]
NONZERO = either_sign(*POSITIVE)
LINE, UNIT = [0, *NONZERO], [0, *either_sign(*SMALL, 0.5, 0.9999, 1 - 2**-24)]
ROOT_OF_2_OVER_PI = math.sqrt(2 / math.pi)


def function_in(xp, name):
    return getattr(xp.nn, name[3:]) if name.startswith("nn.") else getattr(xp, name)


def unary(name, points, exact=None, call=None, **options):
    exact = exact or (lambda m, x: getattr(m, name.replace("arc", "a"))(x))
    call = call or (lambda xp, x: function_in(xp, name)(x))
    return Edge(
        name,
        call,
        lambda m, row: exact(m, *row),
        [[point] for point in points],
        orders=(1, 2),  # accuracy.py has the values
        **options,
    )


def binary(name, pairs, exact):
    return Edge(
        name,
        lambda xp, x: function_in(xp, name)(x[:, 0], x[:, 1]),
        lambda m, row: exact(m, *row),
        pairs,
        orders=(1, 2),
        is_relative_to_each=True,
    )


def sigmoid(m, x):
    return 1 / (1 + m.exp(-x))


def softplus(m, x):
    return m.log(1 + m.exp(x))


def gelu_tanh(m, x):
    return x * sigmoid(m, 2 * ROOT_OF_2_OVER_PI * (x + 0.044715 * x**3))


def elu(m, x):
    return x if x > 0 else m.expm1(x)


PLANE = [
    *itertools.product([1e-30, -1e-12, 3, 1e10, -1e25, 3e38, inf], [-2e-30, 0, 4, 2e25, 2e38]),
    (0, 2),
    (2, -inf),
]
LOGARITHMS = [
    *itertools.product([-inf, -1e30, -60, 0, 1e-20, 25, 1e30, inf], [-1e30, 0, 25, 1e10]),
    (1e10, 1e10),
    (10001, 10000),
    (0, -inf),
]
FINITE = [x for x in LINE if abs(x) < inf]
POWERS = [(1e-30, 0.5), (1e30, -0.25), (1e-10, 3), (1e12, 3), (1, 1e9), (2, 100), (2, -100)]

ELEMENTWISE = [
    *(unary(name, POSITIVE) for name in ("sqrt", "cbrt", "log", "log10", "log1p")),
    unary("log2", POSITIVE, lambda m, x: m.log(x, 2)),
    unary("exp2", LINE, lambda m, x: m.exp(x * m.ln2)),
    unary("reciprocal", NONZERO, lambda m, x: 1 / x),
    unary("square", FINITE, lambda m, x: x * x),
    *(unary(name, LINE) for name in ("exp", "expm1", "erf", "sinh", "cosh", "tanh")),
    *(unary(name, LINE) for name in ("arctan", "arcsinh")),
    *(unary(name, FINITE) for name in ("sin", "cos", "tan")),
    *(unary(name, UNIT) for name in ("arcsin", "arccos", "arctanh")),
    unary("arccosh", [1 + 2**-23, 1.0001, 3, *LARGE, inf]),
    unary("sinc", [*FINITE, 0.01, 0.249, 0.25, 1000.25], lambda m, x: m.sincpi(x)),
    unary("nn.elu", NONZERO, elu),
    unary("nn.selu", NONZERO, lambda m, x: 1.050700987 * elu(m, x) * (1.673263242 if x < 0 else 1)),
    unary("nn.sigmoid", LINE, sigmoid),
    unary("nn.log_sigmoid", LINE, lambda m, x: -softplus(m, -x)),
    unary("nn.softplus", LINE, softplus),
    unary("nn.softsign", NONZERO, lambda m, x: x / (1 + abs(x))),
    unary("nn.silu", LINE, lambda m, x: x * sigmoid(m, x)),
    unary("nn.mish", LINE, lambda m, x: x * m.tanh(softplus(m, x))),
    unary("nn.gelu", LINE, lambda m, x: x * m.ncdf(x)),
    unary("gelu, tanh", LINE, gelu_tanh, lambda xp, x: xp.nn.gelu(x, "tanh")),
    binary("hypot", PLANE, lambda m, a, b: m.hypot(a, b)),
    binary("arctan2", PLANE, lambda m, a, b: m.atan2(a, b)),
    binary("logaddexp", LOGARITHMS, lambda m, a, b: m.log(m.exp(a) + m.exp(b))),
    binary("logaddexp2", LOGARITHMS, lambda m, a, b: m.log(m.exp(a * m.ln2) + m.exp(b * m.ln2), 2)),
    binary("power", POWERS, lambda m, a, b: a**b),
    binary("divide", [(1e-30, 1e-20), (3e38, 1e20), (0, 1e-10), (1, inf)], lambda m, a, b: a / b),
    Edge(
        "slopes that meet small gradients",
        lambda xp, x: xp.log(1 / x[:, 0]) + xp.log(xp.reciprocal(x[:, 1])),
        lambda m, row: -m.log(row[0] * row[1]),
        [(1e-25, 1e25), (1e25, 1e-25)],
        orders=(1,),
        is_relative_to_each=True,
    ),
]

ROW = np.array([3, -4, 1.5, 0.25, 2])
SCALED = [ROW * scale for scale in (1e-30, 1e-15, 1, 1e15, 1e21, 5e37)]
HUGE = [[3e38, 3e38, 2e38, 3e38, 1e38], [3e38, -3e38, -3e38, -3e38, -2e38]]
CLOSE = [2**24 + np.array([0, 2, 2, 0, 6]), 1e30 * (1 + 2.0**-23 * np.arange(5))]
MIXED = [[1e30, 1e-30, -2e30, 1, 3e29], [3, 0, 4, 0, 0]]
SPREAD = [*SCALED, *HUGE, *CLOSE, *MIXED]
LOGITS = [
    ROW,
    ROW + 1e4,
    [1e30] * 5,
    [-1e9] * 5,
    [0, -20, -22, -21, -30],
    [-60, -61, 0, -62, -70],
    [1, -inf, 2, -inf, 0],
    [3e38, -3e38, 3e38, 0, 1],
]
MASK = np.array([False, True, True, False, True])
WEIGHTS = np.float32([1, 2, 0, 4, 3])


def mean(row):
    return sum(row) / len(row)


def deviations(row):
    return [x - mean(row) for x in row]


def variance(row, ddof=0):
    return sum(x * x for x in deviations(row)) / (len(row) - ddof)


def chosen(row):
    return list(itertools.compress(row, MASK))


def with_nan(xp, x):
    return x + xp.asarray(np.where(MASK, 0, np.nan))


def norm(order, rows=(*SCALED, MIXED[0]), **options):
    return Edge(
        f"norm of order {order}",
        lambda xp, x: xp.linalg.norm(x, order, 1),
        lambda m, row: sum(abs(x) ** order for x in row) ** (m.mpf(1) / order),
        rows,
        **options,
    )


def on_both_axes(name, call, exact, rows, **options):
    """The last axis has kernels of its own."""
    return (
        Edge(name, lambda xp, x: call(xp, x, 1), exact, rows, **options),
        Edge(f"{name}, first axis", lambda xp, x: call(xp, x.T, 0).T, exact, rows, **options),
    )


def standardized(eps):
    return lambda m, row: [x / m.sqrt(variance(row) + eps) for x in deviations(row)]


def logsumexp(m, row):
    return m.log(sum(m.exp(x) for x in row))


def weighted(scale):
    return Edge(
        f"average, weights of {scale}",
        lambda xp, x: xp.average(x, 1, WEIGHTS * scale),
        lambda m, row: m.fdot(row, WEIGHTS.tolist()) / 10,
        [*SCALED, *HUGE],
        orders=(0, 1),
    )


def covariance(row):
    """Of the first three elements with the last three."""
    return sum(a * b for a, b in zip(deviations(row[:3]), deviations(row[2:]), strict=True)) / 2


def between_halves(function):
    return lambda xp, x: xp.diagonal(function(xp)(x[:, :3], x[:, 2:]), len(x))


def determinant(m, row):
    size = math.isqrt(len(row))
    return sum(
        (-1) ** sum(a > b for a, b in itertools.combinations(columns, 2))
        * m.fprod(row[size * i + j] for i, j in enumerate(columns))
        for columns in itertools.permutations(range(size))
    )


MATRIX = np.array([2, -1, 0.5, 1, 3, -2, 0.25, 1, 4])
SINGULAR = [
    np.arange(1, 10),
    [1, 2, 3, 2, 4, 6, 1, 0, 1],
    [0, 1, 2, 0, 3, 4, 0, 5, 7],
    [0, 1, 0, 0, 0, 1, 0, 0, 0],
]

COMPOSED = [
    norm(2, [*SCALED, *MIXED]),
    norm(3),
    norm(20, SCALED),
    norm(0.5, SCALED[:-1]),
    norm(-2, SCALED),
    Edge("mean", lambda xp, x: x.mean(1), lambda m, row: mean(row), SPREAD, orders=(0, 1)),
    Edge(
        "var",
        lambda xp, x: x.var(1),
        lambda m, row: variance(row),
        [*SCALED, *CLOSE, *MIXED, ROW * 6e18],
    ),
    Edge("std", lambda xp, x: x.std(1, ddof=1), lambda m, row: m.sqrt(variance(row, 1)), SPREAD),
    Edge(
        "nanmean",
        lambda xp, x: xp.nanmean(with_nan(xp, x), 1),
        lambda m, row: mean(chosen(row)),
        SPREAD,
        orders=(0, 1),
    ),
    Edge(
        "nanstd",
        lambda xp, x: xp.nanstd(with_nan(xp, x), 1),
        lambda m, row: m.sqrt(variance(chosen(row))),
        SPREAD,
    ),
    weighted(1e-30),
    weighted(5e37),
    Edge(
        "prod",
        lambda xp, x: x.prod(1),
        lambda m, row: m.fprod(row),
        [*itertools.permutations([1e30, 1e25, -1e-30, 1e-28, 3]), [1e30, 1e30, 1e30, 1e30, 0]],
        orders=(0,),
    ),
    Edge(
        "prod's gradient",
        lambda xp, x: x.prod(1),
        lambda m, row: m.fprod(row),
        [*itertools.permutations([1e20, 1e25, -1e-20, 1e-25]), [1e30, 1e30, 1e-30, 0]],
        orders=(1,),
        is_relative_to_each=True,
    ),
    Edge(
        "cov",
        between_halves(lambda xp: xp.cov),
        lambda m, row: covariance(row),
        [*SCALED[1:4], ROW * 4e18, CLOSE[0]],
        orders=(0, 1),
    ),
    Edge(
        "corrcoef",
        between_halves(lambda xp: xp.corrcoef),
        lambda m, row: covariance(row) / m.sqrt(variance(row[:3], 1) * variance(row[2:], 1)),
        [*SCALED, CLOSE[0]],
        orders=(0, 1),
    ),
    *on_both_axes(
        "layer_norm",
        lambda xp, x, axis: xp.nn.layer_norm(x, axis=axis),
        standardized(1e-5),
        [*SPREAD, [7] * 5],
    ),
    *on_both_axes(
        "layer_norm without eps",
        lambda xp, x, axis: xp.nn.layer_norm(x, axis=axis, eps=0),
        standardized(0),
        SPREAD,
        orders=(0, 1),
    ),
    Edge("logsumexp", lambda xp, x: xp.nn.logsumexp(x, 1), logsumexp, LOGITS),
    *on_both_axes(
        "softmax",
        lambda xp, x, axis: xp.nn.softmax(x, axis),
        lambda m, row: [m.exp(x - logsumexp(m, row)) for x in row],
        LOGITS,
    ),
    *on_both_axes(
        "cross_entropy",
        lambda xp, x, axis: xp.nn.cross_entropy(x, [0] * len(LOGITS), axis=axis, reduction="none"),
        lambda m, row: logsumexp(m, row) - row[0],
        LOGITS,
    ),
    Edge(
        "det",
        lambda xp, x: xp.linalg.det(x.reshape(-1, 3, 3)),
        determinant,
        [MATRIX * scale for scale in (1e-15, 1, 1e15)],
    ),
    Edge(
        "det of singular matrices",
        lambda xp, x: xp.linalg.det(x.reshape(-1, 3, 3)),
        determinant,
        [np.multiply(matrix, 2.0**scale) for matrix in SINGULAR for scale in (-50, 0, 50)],
        orders=(1,),
    ),
    Edge(
        "quantile",
        lambda xp, x: xp.quantile(x, 0.625, 1),
        lambda m, row: mean(sorted(row)[2:4]),
        [*SCALED, [-3e38, -2.5e38, -2e38, 3e38, 3.1e38]],
        orders=(0, 1),
    ),
    Edge(
        "linspace",
        lambda xp, x: xp.linspace(x[:, 0], x[:, 1], 5, axis=1),
        lambda m, row: m.linspace(*row, 5),
        [(-3e38, 3e38), (1e-30, 3e-30), (1e30, 0)],
        orders=(0, 1),
    ),
    Edge(
        "trapezoid",
        lambda xp, x: xp.trapezoid(x, dx=0.125),
        lambda m, row: (sum(row) - (row[0] + row[-1]) / 2) / 8,
        SPREAD,
        orders=(0, 1),
    ),
    Edge(
        "gradient",
        lambda xp, x: xp.gradient(x, np.arange(5) * 1e25, axis=1)[:, 1:-1],
        lambda m, row: [(b - a) / 2e25 for a, b in zip(row, row[2:], strict=False)],
        SPREAD,
        orders=(0, 1),
    ),
]


def special(name, points, exact):
    return unary(name, points, exact, lambda xp, x: getattr(xp.special, name)(x))


def special_of_two(name, pairs, exact):
    return Edge(
        name,
        lambda xp, x: getattr(xp.special, name)(x[:, 0], x[:, 1]),
        lambda m, row: exact(m, *row),
        pairs,
        orders=(1,),
    )


SOME, CHANCES = [0.01, 0.75, 3, 13, 30], [1e-10, 0.3, 0.9]
PAIRS = [(0.5, 3), (1e6, 2), (70, 90), (-2.25, 4)]
SPECIAL = [
    special("erfc", [-2, 0.1, 5], lambda m, x: m.erfc(x)),
    special("erfcx", [-2, *SOME, 1e6], lambda m, x: m.erfc(x) * m.exp(x * x)),
    special("erfinv", CHANCES, lambda m, x: m.erfinv(x)),
    special("erfcinv", CHANCES, lambda m, x: m.erfinv(1 - x)),
    special("ndtr", [-6, 0.1, 2], lambda m, x: m.ncdf(x)),
    special("log_ndtr", [-1e4, -6, 0, 3], lambda m, x: m.log(m.ncdf(x))),
    special("ndtri", CHANCES, lambda m, x: m.sqrt(2) * m.erfinv(2 * x - 1)),
    special("logit", CHANCES, lambda m, x: m.log(x / (1 - x))),
    special("gamma", [-2.25, *SOME], lambda m, x: m.gamma(x)),
    special("gammaln", [-2.25, *SOME], lambda m, x: m.log(abs(m.gamma(x)))),
    special("rgamma", [-3, -2.25, 0, 0.75, 13], lambda m, x: m.rgamma(x)),
    special("digamma", [-2.25, *SOME, 1e6], lambda m, x: m.digamma(x)),
    special_of_two("beta", PAIRS[:2], lambda m, a, b: m.beta(a, b)),
    special_of_two("betaln", PAIRS, lambda m, a, b: m.log(abs(m.beta(a, b)))),
    special_of_two("xlogy", PAIRS, lambda m, a, b: a * m.log(b)),
    special_of_two("xlog1py", PAIRS, lambda m, a, b: a * m.log1p(b)),
]
for n in (0, 1):
    SPECIAL += [
        special(f"j{n}", [-3, 0, *SOME], lambda m, x, n=n: m.besselj(n, x)),
        special(f"y{n}", [0.01, 5], lambda m, x, n=n: m.bessely(n, x)),
        special(f"i{n}", [-3, 0, *SOME], lambda m, x, n=n: m.besseli(n, x)),
        special(f"k{n}", [0.01, 5], lambda m, x, n=n: m.besselk(n, x)),
        special(f"i{n}e", [-1e4, *SOME], lambda m, x, n=n: m.besseli(n, x) * m.exp(-abs(x))),
        special(f"k{n}e", [0.75, 1e4], lambda m, x, n=n: m.besselk(n, x) * m.exp(x)),
    ]

EDGES = [*ELEMENTWISE, *COMPOSED, *SPECIAL]
