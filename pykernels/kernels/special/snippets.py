"""Gives a snippet the functions that it calls, in floats or in doubles."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping

from ...compiler.lexer import names_in
from ...dtypes import FLOAT64
from ...glsl.retyping import doubled
from ...glsl.source import function, lines
from ...primitives.elementwise import Elementwise
from ..elementwise import SNIPPETS, define_binary, define_unary
from .fits import FITS

_COST = 32


def define(operation: Elementwise, body: str, helpers: Mapping[str, str]) -> None:
    """The body declares `y`, from `x` or from `a` and `b`. The fit "tail" is `tailFit(t)`."""
    is_unary = "x" in names_in(body)
    result = "pk_keepNan(y, x)" if is_unary else "pk_keepNan(pk_keepNan(y, a), b)"
    code = lines(body, f"return {result};")
    (define_unary if is_unary else define_binary)(operation, cost=_COST, float=code)
    for dtype, snippet in SNIPPETS[operation].items():
        called = dict(_called_by(code, helpers, dtype is FLOAT64))
        SNIPPETS[operation][dtype] = dataclasses.replace(snippet, definitions=tuple(called.items()))


def _called_by(code: str, helpers: Mapping[str, str], is_wide: bool) -> Iterator[tuple[str, str]]:
    for name in names_in(code):
        if name.endswith("Fit"):
            yield name, _polynomial(name, is_wide)
        elif name in helpers:
            others = {other: text for other, text in helpers.items() if other != name}
            yield name, _doubled(helpers[name]) if is_wide else helpers[name]
            yield from _called_by(helpers[name], others, is_wide)


_doubled = functools.cache(doubled)


@functools.cache
def _polynomial(name: str, is_wide: bool) -> str:
    """In doubles it is a loop, since each operation is a long stretch of integer code."""
    middle, floats, doubles = FITS[name.removesuffix("Fit")]
    if not is_wide:
        steps = (f"total = total * t + {each};" for each in floats[1:])
        first = f"t = opaque(t - {middle});\nfloat total = {floats[0]};"
        return function(f"float {name}(float t)", first, *steps, "return total;")
    count, terms = len(doubles), ", ".join(f"{each}lf" for each in doubles)
    return function(
        f"double {name}(double t)",
        f"""
        const double terms[{count}] = double[{count}]({terms});
        t -= {middle}lf;
        double total = terms[0];
        for (int k = 1; k < {count}; k++) total = total * t + terms[k];
        return total;
        """,
    )
