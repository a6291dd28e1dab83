"""Derives the constants and polynomials of the float64 functions, and writes their module.

python tests/references/double_tables.py
"""

from pathlib import Path

import mpmath
from mpmath import mpf

TARGET = Path(__file__).parents[2] / "pykernels/glsl/prelude/wide/tables.py"
PLACES = 62  # of a coefficient, after the binary point


def normal_tail(centred):
    t = centred + 0.5
    x = 4 / t - 4
    return mpmath.erfc(x / mpmath.sqrt(2)) / 2 * mpmath.exp(x * x / 2) / t


def of_square(function):
    return lambda z: function(mpmath.sqrt(z))


# What each stands for, that function, and the range of its argument.
FITS = {
    "exp": ("(exp(r) - 1) / r", lambda r: mpmath.expm1(r) / r if r else 1, -0.35, 0.35),
    "atanh": (
        "(atanh(s) - s) / s ** 3, of s * s",
        of_square(lambda s: (mpmath.atanh(s) - s) / s**3),
        0,
        0.0295,
    ),
    "sin": ("sin(r) / r, of r * r", of_square(mpmath.sinc), 0, 0.62),
    "cos": ("cos(r), of r * r", of_square(mpmath.cos), 0, 0.62),
    "atan": ("atan(t) / t, of t * t", of_square(lambda t: mpmath.atan(t) / t), 0, 0.172),
    "erf": ("erf(x) / x, of x * x", of_square(lambda x: mpmath.erf(x) / x), 0, 0.25),
    "tail": (
        "The normal tail over t * exp(-x * x / 2), of t - 1 / 2, where t is 4 / (4 + x)",
        normal_tail,
        -0.42,
        0.5,
    ),
}


def fitted(function, low, high):
    """The shortest Chebyshev interpolant that is good to 2 ** -60, highest power first."""
    points = [low + (high - low) * mpf(k) / 64 for k in range(1, 65)]
    values = [function(point) for point in points]
    for count in range(7, 40):
        coefficients = mpmath.chebyfit(function, [low, high], count)
        found = (mpmath.polyval(coefficients, point) for point in points)
        if max(abs(a - b) for a, b in zip(found, values, strict=True)) < mpf(2) ** -60:
            break
    else:
        raise ArithmeticError("no polynomial is good enough")
    for length in range(1, count + 1):  # each step of Horner's rule must fit in 64 bits
        assert all(abs(mpmath.polyval(coefficients[:length], point)) < 1.9 for point in points)
    return [int(mpmath.nint(each * 2**PLACES)) for each in coefficients]


def in_hex(number):
    return f"{number:#X}".replace("X", "x")


def extended(value):
    exponent = mpmath.frexp(value)[1] - 1
    return f"({in_hex(int(mpmath.nint(mpmath.ldexp(value, 63 - exponent))))}, {exponent})"


def rows(numbers):
    return [f"{in_hex(number)}," for number in numbers]


def indented(lines):
    return [f"    {line}" for line in lines]


@mpmath.workdps(40)
def module_text():
    ln2, pi = mpmath.log(2), +mpmath.pi
    constants = {"LN2": ln2, "LOG2_E": 1 / ln2, "LOG10_E": 1 / mpmath.log(10), "PI": pi}
    constants |= {"ROOT_TWO": mpmath.sqrt(2), "THIRD": mpf(1) / 3}
    with mpmath.workprec(1400):
        turns = int(mpmath.ldexp(1 / (2 * mpmath.pi), 64 * 19))
    series = []
    for name, (meaning, *fit) in FITS.items():
        series += [f"# {meaning}", f'"{name}": (', *indented(rows(fitted(*fit))), "),"]
    lines = [
        '"""Written by tests/references/double_tables.py."""',
        "",
        "# A 64-bit significand, and the exponent of its leading bit.",
        "CONSTANTS = {",
        *indented(f'"{name}": {extended(value)},' for name, value in constants.items()),
        "}",
        "# The first 40 binary places of log(2), and the next 44.",
        "LN2_HIGH, LN2_LOW = " + ", ".join(map(in_hex, divmod(int(ln2 * 2**84), 2**44))),
        "# 1 / (2 pi), 64 bits at a time. The first word is its whole part.",
        "TURNS_PER_RADIAN = (",
        *indented(rows(turns >> 64 * k & 2**64 - 1 for k in range(19, -1, -1))),
        ")",
        f"# Polynomials, highest power first, in units of 2 ** -{PLACES}.",
        "SERIES = {",
        *indented(series),
        "}",
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    TARGET.write_text(module_text())
