"""pk.special, on each side of every seam between its formulas, and at poles and infinities."""

import numpy as np
from numpy import inf, nan
from toolbox.case import Case

SIZES = np.array(
    [1e-30, 1e-9, 1e-3, *np.arange(0.07, 13, 0.31), 19.3, 25.6, 33.4, 80.2, 170.3, 1e4]
)
SPECIALS = [0.0, -0.0, 1, -1, 2, -2, -300.5, -301.5, 1e30, -1e30, inf, -inf, nan]
LINE = np.array([*SIZES, *-SIZES, *SPECIALS])
CHANCES = np.array(
    [*np.geomspace(1e-37, 0.4, 60), *(1 - np.geomspace(1e-7, 0.6, 30)), 0.5, *SPECIALS]
)
SIDES = np.array([-40.25, -7.5, -2.75, -0.375, 1e-9, 0.5, 1, 3, 7.5, 9, 30, 1e7])
WAVES = np.array([*SIZES, *-SIZES, 0, inf, nan])

POINTS = {
    **dict.fromkeys(["erf", "erfc", "erfcx", "ndtr", "log_ndtr", "expit", "log_expit"], LINE),
    **dict.fromkeys(["erfinv", "erfcinv", "ndtri", "logit"], CHANCES),
    **dict.fromkeys(["gamma", "rgamma", "gammaln", "digamma"], LINE),
    **dict.fromkeys(["i0", "i1", "i0e", "i1e", "k0", "k1", "k0e", "k1e"], LINE),
    **dict.fromkeys(["j0", "j1", "y0", "y1"], WAVES),
}
NEAR_ZEROS = {"gammaln", "digamma", "j0", "j1", "y0", "y1"}  # where an error is absolute


def of_one(name, dtype=np.float32, tolerance=2e-6):
    return Case(
        f"{name} of {dtype.__name__}",
        lambda xp, x: getattr(xp.special, name)(x),
        [POINTS[name].astype(dtype)],
        tolerance * (10 if name in NEAR_ZEROS else 1),
        is_relative_to_each=True,
        is_quick=name == "erfc" and dtype is np.float32,
    )


def of_two(name, x, y, tolerance=2e-6):
    return Case(
        f"{name} of {len(x)} by {len(y)}",
        lambda xp, x, y: getattr(xp.special, name)(x[:, None], y),
        [np.float32(x), np.float32(y)],
        tolerance,
        is_relative_to_each=True,
    )


def sums(xp, x, weights):
    return (
        xp.special.logsumexp(x),
        xp.special.logsumexp(x, 1, abs(weights), keepdims=True),
        *xp.special.logsumexp(x, 0, weights, return_sign=True),
        xp.special.softmax(x),
        xp.special.log_softmax(x, 0),
    )


CASES = [
    *map(of_one, POINTS),
    *(of_one(name, np.float64, 1e-13) for name in ("erfc", "ndtri", "gamma", "i0e")),
    of_two("beta", SIDES[:-1], SIDES[:-1], 1e-5),
    of_two("beta", [-3, -1, 0, -0.5, inf], [0.5, 1, 2]),
    of_two("betaln", SIDES, SIDES[4:], 1e-5),
    of_two("xlogy", [0, 2, nan], [0, 3, -1, inf, nan]),
    of_two("xlog1py", [0, 2, nan], [-1, 1e-20, -2, inf, nan]),
    Case(
        "sums", sums, [np.float32([[1, 900, -inf], [3, 2, 0]]), np.float32([[2, 0, 1], [-1, 3, 4]])]
    ),
    Case("numbers", lambda xp: (xp.special.gamma(23), xp.special.xlogy(2, 1e-300)), [], 1e-15),
    Case("factorials", lambda xp, n: xp.special.gamma(n), [np.arange(1, 14, dtype=np.int32)], 0),
    Case("kaiser", lambda xp, x: (xp.i0(x), *(xp.kaiser(n, 14) for n in (0, 1, 12))), [(5,)], 1e-6),
]
