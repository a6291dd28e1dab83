"""The functions of `math` that are written in the kernel language itself."""

import math
from typing import Any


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
    for step in range(min(k, n - k, 17)):  # a later step cannot fit in 32 bits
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
    if not abs(scaled) < 2**23:
        return x
    return round(scaled) / scale if digits >= 0 else round(scaled) * scale


def _sin_pi(x: float) -> float:
    whole = round(x)
    return math.sin(math.pi * (x - whole)) * (1 - 2 * (whole % 2))


def _gamma_from_half(x: float) -> float:
    """Stirling's series from 8 up; smaller arguments climb there by the recurrence."""
    climbed = 1.0
    for _ in range(8):
        if x < 8:
            climbed *= x
            x += 1
    x = min(x, 40)  # past the largest float's argument, yet not a product of infinity and 0
    root = math.pow(x, 0.5 * x - 0.25)
    return root * math.exp(-x) * math.exp(_stirling_rest(x)) / climbed * root


def _lgamma_from_half(x: float) -> float:
    if x < 8:
        return math.log(_gamma_from_half(x))
    return (x - 0.5) * (math.log(x) - 1) - 0.5 + _stirling_rest(x)


def _stirling_rest(x: float) -> float:
    return 0.5 * math.log(math.tau) + (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x


# Their ints are checked as a user's are. The others' arithmetic cannot go wrong.
MAY_OVERFLOW = frozenset([sumprod, perm, comb, lcm])
