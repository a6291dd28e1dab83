"""Fits the polynomials of pk.special, and writes their module.

python tests/references/special_fits.py
"""

import textwrap
from pathlib import Path

import mpmath
import numpy as np
from mpmath import besseli, besselj, besselk, bessely, exp, log, pi, sqrt

TARGET = Path(__file__).parents[2] / "pykernels/kernels/special/fits.py"
NODES = 48


def tail(s):
    x = 3 * s / (1 - s)
    return (exp(-x * x) / mpmath.erfc(x) - 1) / x


def inverse_erf(w):
    """Of the y for which 1 - y * y is exp(-w), and that y."""
    y = sqrt(-mpmath.expm1(-w))
    target = -w - log(1 + y)
    return mpmath.findroot(lambda x: log(mpmath.erfc(x)) - target, sqrt(w) * 0.9), y


def stirling(t):
    x = 1 / sqrt(t)
    return x * (mpmath.loggamma(x) - (x - 0.5) * log(x) + x - log(2 * pi) / 2)


def of_root(function):
    return lambda z: function(sqrt(z))


def wave(order, t):
    """J + iY, over the wave that it tends to."""
    x = 4 / t
    both = besselj(order, x) + 1j * bessely(order, x)
    return both * sqrt(pi * x / 2) * mpmath.expj(pi * (2 * order + 1) / 4 - x)


def scaled_k(order, t):
    return besselk(order, t**-2) * exp(t**-2) / t


# What each stands for, that function, and the range of its argument.
FITS = {
    "tail": ("(1 / erfcx(x) - 1) / x, of x / (x + 3)", tail, 0, 1),
    "nearInverse": (
        "erfinv(y) / y, of -log(1 - y * y)",
        lambda w: mpmath.fdiv(*inverse_erf(w)),
        0,
        4,
    ),
    "middleInverse": (
        "erfinv(y) / sqrt(w), of sqrt(w), where w is -log(1 - y * y)",
        lambda r: inverse_erf(r * r)[0] / r,
        2,
        5,
    ),
    "farInverse": (
        "The same, of w ** -0.25",
        lambda t: inverse_erf(t**-4)[0] * t * t,
        0.1875,
        0.453125,
    ),
    "gamma": ("(1 / gamma(1 + f) - 1) / f", lambda f: (mpmath.rgamma(1 + f) - 1) / f, -0.5, 0.5),
    "stirling": ("x times what Stirling's formula lacks, of x ** -2", stirling, 0, 1 / 64),
    "nearDigamma": (
        "x * digamma(x) / (x - its root)",
        lambda x: x * mpmath.digamma(x) / (x - mpmath.findroot(mpmath.digamma, 1.46)),
        1,
        2,
    ),
    "farDigamma": (
        "x * x * (log(x) - 0.5 / x - digamma(x)), of x ** -2",
        of_root(lambda r: (-log(r) - r / 2 - mpmath.digamma(1 / r)) / r**2),
        0,
        1 / 64,
    ),
    "cotangent": (
        "pi * f * cot(pi * f) / (1 - 4 * f * f), of f * f",
        of_root(lambda f: pi * f * mpmath.cot(pi * f) / (1 - 4 * f * f)),
        0,
        0.25,
    ),
    "nearJ0": ("(J0 - 1) / z, of z = x * x", of_root(lambda x: (besselj(0, x) - 1) / x**2), 0, 16),
    "nearJ1": ("(J1 / x - 0.5) / z", of_root(lambda x: (besselj(1, x) / x - 0.5) / x**2), 0, 16),
    "nearY0": (
        "pi / 2 * Y0 - log(x) * J0",
        of_root(lambda x: pi / 2 * bessely(0, x) - log(x) * besselj(0, x)),
        0,
        16,
    ),
    "nearY1": (
        "(pi / 2 * Y1 - log(x) * J1 + 1 / x) / x",
        of_root(lambda x: (pi / 2 * bessely(1, x) - log(x) * besselj(1, x) + 1 / x) / x),
        0,
        16,
    ),
    "nearI0": ("(I0 - 1) / z", of_root(lambda x: (besseli(0, x) - 1) / x**2), 0, 64),
    "nearI1": ("(I1 / x - 0.5) / z", of_root(lambda x: (besseli(1, x) / x - 0.5) / x**2), 0, 64),
    "nearK0": ("K0 + log(x) * I0", of_root(lambda x: besselk(0, x) + log(x) * besseli(0, x)), 0, 1),
    "nearK1": (
        "(K1 - log(x) * I1 - 1 / x) / x",
        of_root(lambda x: (besselk(1, x) - log(x) * besseli(1, x) - 1 / x) / x),
        0,
        1,
    ),
}
for n in (0, 1):
    FITS |= {
        f"inPhase{n}": (f"Hankel's P{n}, of 4 / x", lambda t, n=n: wave(n, t).real, 0, 1),
        f"outOfPhase{n}": (f"Hankel's Q{n}, of 4 / x", lambda t, n=n: wave(n, t).imag, 0, 1),
        f"farI{n}": (
            f"I{n} * exp(-x) * sqrt(x), of 8 / x",
            lambda t, n=n: besseli(n, 8 / t) * exp(-8 / t) * sqrt(8 / t),
            0,
            1,
        ),
        f"farK{n}": (f"K{n} * exp(x) * sqrt(x), of x ** -0.5", lambda t, n=n: scaled_k(n, t), 0, 1),
    }
# The size beside which an error is judged, where that is not the function's least.
SIZES = {
    "stirling": 8,
    "farDigamma": 64,
    "nearY0": 1,
    "nearY1": 0.25,
    "outOfPhase0": 1,
    "outOfPhase1": 1,
}


def fit(name):
    """The middle of the range, and the fewest coefficients that serve floats, and doubles."""
    _, function, low, high = FITS[name]
    middle, half = mpmath.mpf(low + high) / 2, mpmath.mpf(high - low) / 2
    angles = [pi * (k + 0.5) / NODES for k in range(NODES)]
    values = [function(middle + half * mpmath.cos(angle)) for angle in angles]
    series = [
        mpmath.fdot(values, [mpmath.cos(k * angle) for angle in angles]) * (2 if k else 1) / NODES
        for k in range(NODES)
    ]
    size = SIZES.get(name, min(map(abs, values)))

    def within(error):
        count = next(k for k in range(1, NODES) if sum(map(abs, series[k:])) < error * size)
        powers = np.polynomial.chebyshev.cheb2poly(np.array(series[:count], object))
        return [float(each / half**k) for k, each in enumerate(powers)][::-1]

    return float(middle), [float(f"{each:.9g}") for each in within(2**-25)], within(2**-54)


def module_text():
    lines = [
        '"""Written by tests/references/special_fits.py."""',
        "",
        "# Polynomials in the distance from a middle: the middle, and the coefficients for floats",
        "# and for doubles, highest power first.",
        "FITS = {",
    ]
    with mpmath.workdps(40):
        for name, (meaning, *_) in FITS.items():
            middle, *polynomials = fit(name)
            lines += [f"    # {meaning}", f'    "{name}": ({middle},']
            for coefficients in polynomials:
                lines += textwrap.wrap(
                    f"{coefficients},", 99, initial_indent=" " * 8, subsequent_indent=" " * 9
                )
            lines[-1] = f"{lines[-1][:-1]}),"
    return "\n".join([*lines, "}  # fmt: skip", ""])


if __name__ == "__main__":
    TARGET.write_text(module_text())
