"""Writes a trace's sizes out as Python, which tests their conditions and works them out."""

import math
from collections.abc import Callable
from typing import Any

from .polynomials import as_python
from .sizes import Size, Sizes


def formula(size: Any) -> str:
    """Of the variables that `statements_for` assigns."""
    return as_python(size._terms, "z") if type(size) is Size else str(size)


def statements_for(
    sizes: Sizes, given: list[str], name: Callable[[Any], str], refusal: str
) -> list[str]:
    """`given` holds an expression for each size that was, and `refusal` is a statement."""
    sources, lines = iter(given), []
    for number, (function, operands) in enumerate(sizes.atoms):
        call = function and f"{name(function)}({', '.join(map(formula, operands))})"
        lines.append(f" z{number} = {call or next(sources)}")
    tests = [
        " <= ".join(
            [str(low)] * (low > -math.inf) + [formula(size)] + [str(high)] * (high < math.inf)
        )
        for size, (low, high) in sizes.limits.items()
    ]
    tests += [f"{formula(size)} != {value}" for size, value in sizes.exclusions]
    return [
        "try:",
        *lines,
        f"except (ArithmeticError, ValueError): {refusal}",
        f"if not ({' and '.join(tests)}): {refusal}",
    ]


def is_pinned(sizes: Sizes) -> bool:
    """Whether no other call's sizes could pass its conditions."""
    given = [ends for size, ends in sizes.limits.items() if _is_given(sizes, size)]
    return all(low == high for low, high in given)


def _is_given(sizes: Sizes, size: Size) -> bool:
    (term, *others) = size._terms
    return not others and len(term) == 1 and sizes.atoms[term[0]].function is None
