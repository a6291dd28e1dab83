"""Polynomials with whole coefficients, so that sizes which must be equal are spelt alike."""

import math
from collections import Counter
from typing import TypeAlias

Monomial: TypeAlias = tuple[int, ...]  # the numbers of its variables, in order
Polynomial: TypeAlias = dict[Monomial, int]  # no coefficient is zero


def add(a: Polynomial, b: Polynomial, times: int = 1) -> Polynomial:
    total = a | {term: a.get(term, 0) + times * factor for term, factor in b.items()}
    return {term: factor for term, factor in total.items() if factor}


def multiply(a: Polynomial, b: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for own, times in a.items():
        total = add(total, {tuple(sorted(own + term)): factor for term, factor in b.items()}, times)
    return total


def split(a: Polynomial, divisor: int) -> tuple[Polynomial, Polynomial]:
    """The quotients and the remainders of its coefficients."""
    quotient = {term: factor // divisor for term, factor in a.items() if factor // divisor}
    return quotient, add(a, quotient, -divisor)


def exact_quotient(a: Polynomial, b: Polynomial) -> Polynomial | None:
    lead, quotient = _leading(b), {}
    while a:
        top = _leading(a)
        term = tuple(sorted((Counter(top) - Counter(lead)).elements()))
        if len(term) + len(lead) != len(top) or a[top] % b[lead]:
            return None
        quotient[term] = a[top] // b[lead]
        a = add(a, multiply({term: quotient[term]}, b), -1)
    return quotient


def normalized(a: Polynomial) -> tuple[int, Polynomial, int]:
    """(scale, base, shift), where the base is the same for all that differ only in those two."""
    varying = {term: factor for term, factor in a.items() if term}
    scale = math.gcd(*varying.values()) * (1 if a[_leading(a)] > 0 else -1)
    return scale, split(varying, scale)[0], a.get((), 0)


def as_python(a: Polynomial, prefix: str) -> str:
    terms = (
        "*".join([str(factor)] * (factor != 1 or not term) + [f"{prefix}{k}" for k in term])
        for term, factor in a.items()
    )
    return f"({' + '.join(terms) or 0})"


def _leading(a: Polynomial) -> Monomial:
    return max(a, key=lambda term: (len(term), term))
