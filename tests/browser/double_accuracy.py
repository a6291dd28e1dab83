"""Measures each function's worst error in 64 bits against mpmath, and prints the table.

python serve.py run --input .cache/venv/lib/python3*/site-packages/mpmath \\
    tests/browser/double_accuracy.py [SAMPLES]
"""

import functools
import math
import sys
from collections.abc import Callable
from typing import NamedTuple

import mpmath as mp
import numpy as np

import pykernels as pk

LEAST, HUGE = math.ulp(0), sys.float_info.max


def anywhere(count, random):
    """Doubles of every exponent and sign, with more near 0, near 1, and up to exp's overflow."""
    part = count // 6
    sizes = [
        random.integers(1, 0x7FF << 52, part, np.uint64).view(float),
        1 + random.choice([-1, 1], part) * 2 ** random.uniform(-53, 0, part),
        2 ** random.uniform(-60, 60, part),
        *(random.uniform(0, most, part) for most in (2, 40, 750)),
        [LEAST, 1e-310, sys.float_info.min, HUGE] * 2,
    ]
    sizes = random.permutation(np.concatenate(sizes))
    return sizes * random.choice([-1, 1], len(sizes))


def one(count, random):
    return [anywhere(count, random)]


def two(count, random):
    return [anywhere(count, random), anywhere(count, random)]


def angles(count, random):
    """With the doubles nearest to multiples of pi / 2, where reduction loses the most."""
    multiples = np.rint(2 ** random.uniform(0, 53, count // 4)) * (np.pi / 2)
    hardest = [1e22, 6381956970095103 * 2.0**797]
    return [np.concatenate([anywhere(count * 3 // 4, random), multiples, hardest])]


def powers(count, random):
    """Exponents that spread the results over the whole range; a third of them are whole."""
    base = anywhere(count, random)
    base = base[abs(base) != 1]
    exponent = random.uniform(-1080, 1030, len(base)) / np.log2(abs(base))
    exponent[::3] = np.rint(exponent[::3])
    return [base, exponent]


def plane(count, random):
    return [anywhere(count // 8, random) + 1j * anywhere(count // 8, random)]


def strip(count, random):
    (z,) = plane(count, random)
    return [z[abs(z.real) < 709]]


def swapped_strip(count, random):
    return [strip(count, random)[0] * 1j]


def exp(x):
    return mp.exp(min(max(x, -4000), 4000))


def sigmoid(x):
    return 1 / (1 + exp(-x))


def softplus(x):
    return max(x, 0) + mp.log1p(exp(-abs(x)))


def logaddexp2(a, b):
    return max(a, b) + softplus(-abs(a - b) * mp.ln2) / mp.ln2


def selu(x):
    scale, alpha = mp.mpf("1.05070098735548049342"), mp.mpf("1.67326324235437728482")
    return scale * (x if x > 0 else alpha * mp.expm1(max(x, -4000)))


class Function(NamedTuple):
    name: str
    exact: Callable
    inputs: Callable = one
    floor: float = 0  # a unit is the last place of the exact result's size, or of this if larger

    @property
    def is_complex(self):
        return self.inputs in (plane, strip, swapped_strip)

    @property
    def label(self):
        return f"{self.name}, complex" if self.is_complex else self.name


def as_in_mpmath(names, inputs=one):
    return [Function(name, getattr(mp, name), inputs) for name in names.split()]


FUNCTIONS = [
    *as_in_mpmath("exp expm1 log log10 log1p asin acos atan sinh cosh tanh asinh acosh atanh erf"),
    *as_in_mpmath("sin cos tan", angles),
    *as_in_mpmath("hypot atan2", two),
    Function("exp2", lambda x: exp(x * mp.ln2)),
    Function("log2", lambda x: mp.log(x, 2)),
    Function("cbrt", lambda x: mp.sign(x) * mp.cbrt(abs(x))),
    Function("sinc", mp.sincpi),
    Function("power", mp.power, powers),
    Function("logaddexp", lambda a, b: max(a, b) + softplus(-abs(a - b)), two, floor=1),
    Function("logaddexp2", logaddexp2, two, floor=1),
    Function("nn.sigmoid", sigmoid),
    Function("nn.softplus", softplus),
    Function("nn.softsign", lambda x: x / (1 + abs(x))),
    Function("nn.selu", selu),
    Function("nn.silu", lambda x: x * sigmoid(x), floor=1e-300),
    Function("nn.mish", lambda x: x * mp.tanh(softplus(x)), floor=1e-300),
    Function("nn.gelu", lambda x: x * mp.ncdf(min(max(x, -60), 60)), floor=1e-300),
    *as_in_mpmath("sign sqrt log log10 log1p asin acos atan asinh acosh atanh", plane),
    *as_in_mpmath("exp expm1 sinh cosh tanh", strip),
    *as_in_mpmath("sin cos tan", swapped_strip),
    Function("abs", abs, plane),
    Function("reciprocal", lambda z: 1 / z, plane),
]


def error_of(function, actual, arguments):
    """In units of the last place. A NaN on one side only is an infinite error."""
    parts = [part for x in arguments for part in (x.real, x.imag)]
    # mpmath's complex formulas cancel, for a part that is far from 1.
    spare = 2 * max(abs(math.frexp(part)[1]) for part in parts) if function.is_complex else 0
    with mp.workprec(120 + spare):
        exact = function.exact(*map(mp.mpmathify, arguments))
        if not function.is_complex and mp.im(exact):
            return 0 if math.isnan(actual) else math.inf
        if np.isinf(complex(exact)):
            return 0 if np.isinf(actual) else math.inf
        unit = math.ulp(max(float(min(abs(exact), HUGE)), function.floor))
        return math.inf if np.isnan(actual) else float(abs(actual - exact) / unit)


def worst_error(function, count):
    """The largest error, and the arguments that give it."""
    arrays = function.inputs(count, np.random.default_rng(0))
    on_gpu = functools.reduce(getattr, function.name.split("."), pk)
    results = on_gpu(*map(pk.asarray, arrays)).numpy()
    cases = zip(results.tolist(), *(x.tolist() for x in arrays), strict=True)
    errors = ((error_of(function, actual, given), given) for actual, *given in cases)
    return max(errors, key=lambda pair: pair[0])


if __name__ == "__main__":
    print(pk.device_info().renderer)
    for function in FUNCTIONS:
        error, arguments = worst_error(function, int(sys.argv[1]) if sys.argv[1:] else 2**12)
        print(f"{function.label:20} {error:.2f}  at {', '.join(map(repr, arguments))}")
