"""The functions of `math` and `cmath` that are written in the kernel language itself."""

import cmath
import math
from typing import Any

import numpy as np

_STIRLING = (1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)


def is_double(x: float) -> bool:
    """The translator answers from the type."""
    return True


def degrees(x: float) -> float:
    return x * (180 / math.pi)


def radians(x: float) -> float:
    return x * (math.pi / 180)


def fabs(x: float) -> float:
    return abs(float(x))


def isfinite(x: float) -> bool:
    return not math.isnan(x) and not math.isinf(x)


def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if math.isinf(a) or math.isinf(b):
        return a == b
    return abs(float(a) - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)


def clip(x: float, low: float, high: float) -> float:
    return min(max(x, low), high)


def complex_isclose(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if cmath.isinf(a) or cmath.isinf(b):
        return bool(a == b)
    return bool(abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


def rect(r: float, phi: float) -> complex:
    return complex(r * math.cos(phi), r * math.sin(phi) if phi or math.isfinite(r) else phi)


def fma(x: float, y: float, z: float) -> float:
    return float(x) * y + z


def modf(x: float) -> tuple[float, float]:
    fraction = math.copysign(0.0, x) if math.isinf(x) else math.fmod(x, 1)
    return fraction, math.copysign(x - fraction, x)


def remainder(x: float, y: float) -> float:
    rest = math.fmod(abs(x), 2.0 * abs(y))
    if 2 * rest > abs(y):
        rest -= abs(y)
        if 2 * rest >= abs(y):
            rest -= abs(y)
    return rest * math.copysign(1, x)


def ulp(x: float) -> float:
    return math.nextafter(abs(x), math.inf) - abs(x)


def dist(p: Any, q: Any) -> float:
    total = 0.0
    for a, b in zip(p, q, strict=True):
        total = math.hypot(total, float(a) - b)
    return total


def sumprod(p: Any, q: Any) -> float:
    total = 0
    for a, b in zip(p, q, strict=True):
        total += a * b
    return total


def isqrt(n: int) -> int:
    root = int(math.sqrt(n))
    root -= root > n // max(root, 1)  # a square could wrap
    return root + (root + 1 <= n // (root + 1))


def long_isqrt(n: int) -> int:
    root = int(math.sqrt(np.float64(n)))
    root -= root > n // max(root, 1)
    return root + (root + 1 <= n // (root + 1))


def factorial(n: int) -> int:
    return perm(n, n)


def perm(n: int, k: Any = None) -> int:
    count = n if k is None else k
    product = int(count <= n)
    for factor in range(min(count, 34)):  # by then, the product has overflowed
        product *= n - factor
    return product


def comb(n: int, k: int) -> int:
    ways = int(k <= n)
    for step in range(min(k, n - k, 34)):  # a later step cannot fit in 64 bits
        shared = math.gcd(ways, step + 1)
        ways = ways // shared * ((n - step) // ((step + 1) // shared))
    return ways


def lcm(a: int, b: int) -> int:
    return abs(a) // max(math.gcd(a, b), 1) * abs(b) if a and b else 0


def gamma(x: float) -> float:
    if x < 0.5:
        return math.pi / (_sin_pi(x) * _gamma_from_half(1.0 - x))
    return _gamma_from_half(x)


def lgamma(x: float) -> float:
    if x < 0.5:
        return math.log(math.pi / abs(_sin_pi(x))) - _lgamma_from_half(1.0 - x)
    return _lgamma_from_half(x)


def round_to_digits(x: float, digits: int) -> float:
    scale = 10.0 ** abs(digits)
    scaled = x * scale if digits >= 0 else x / scale
    if not abs(scaled) < (2.0**52 if is_double(x) else 2.0**23):
        return x
    return round(scaled) / scale if digits >= 0 else round(scaled) * scale


def double_erfc(x: float) -> float:
    """From 1 up, by Laplace's continued fraction."""
    if not x > 1:
        return 1 - math.erf(x)
    x = fraction = min(x, 30)
    for k in range(200, 0, -1):
        fraction = x + 0.5 * k / fraction
    head = math.floor(x * 65536) / 65536  # its square is exact
    tail = math.exp((head - x) * (head + x)) / (fraction * math.sqrt(math.pi))
    return math.exp(-head * head) * tail


def _sin_pi(x: float) -> float:
    whole = round(x)
    return math.sin(math.pi * (x - whole)) * (1 - 2 * (whole % 2))


def _gamma_from_half(x: float) -> float:
    """Stirling's series; smaller arguments climb to where it serves by the recurrence."""
    climbed = 1.0
    start = 12 if is_double(x) else 8
    for _ in range(start):
        if x < start:
            climbed *= x
            x += 1
    # Past the largest float's argument, yet not a product of infinity and 0.
    x = min(x, 180 if is_double(x) else 40)
    root = math.pow(x, 0.5 * x - 0.25)
    return root * math.exp(-x) * math.exp(_stirling_rest(x)) / climbed * root


def _lgamma_from_half(x: float) -> float:
    if x < (12 if is_double(x) else 8):
        return math.log(_gamma_from_half(x))
    return (x - 0.5) * (math.log(x) - 1) - 0.5 + _stirling_rest(x)


def _stirling_rest(x: float) -> float:
    if is_double(x):
        square, total = 1 / (x * x), 0.0
        for coefficient in _STIRLING:
            total = total * square + coefficient
        return 0.5 * math.log(math.tau) + total / x
    return 0.5 * math.log(math.tau) + (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x


# Their ints are checked as a user's are. The others' arithmetic cannot go wrong.
MAY_OVERFLOW = frozenset([sumprod, perm, comb, lcm])
