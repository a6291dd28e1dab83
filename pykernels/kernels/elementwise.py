"""Gives an element-wise primitive its GLSL: one snippet for each kind of dtype."""

import numpy as np

from ..dtypes import DType
from ..glsl.group import Snippet
from ..primitives.elementwise import KINDS, Elementwise

BINARY_FLAG = "WEBGL_PACK_BINARY_OPERATIONS"

SNIPPETS: dict[Elementwise, dict[DType, Snippet]] = {}


def define(
    operation: Elementwise, parameters: str, pack_flag: str, *, cost: int = 1, **snippets: str
) -> None:
    """A snippet is a scalar function's body, or an expression that also holds for vectors.

    They are given by kind of dtype or by its name, and a later one replaces an earlier.
    """
    SNIPPETS[operation] = {
        dtype: Snippet(operation.name, tuple(parameters.split()), code, pack_flag, cost)
        for kind, code in snippets.items()
        for dtype in KINDS.get(kind) or [np.dtype(kind)]
    }


def define_unary(operation: Elementwise, *, cost: int = 1, **snippets: str) -> None:
    define(operation, "x", "WEBGL_PACK_UNARY_OPERATIONS", cost=cost, **snippets)


def define_binary(operation: Elementwise, *, cost: int = 1, **snippets: str) -> None:
    define(operation, "a b", BINARY_FLAG, cost=cost, **snippets)


def keeping_nan(expression: str, *operands: str) -> str:
    """Make a float expression NaN wherever an operand is; GLSL's min and max may drop it."""
    for operand in operands:
        expression = f"mix({expression}, {operand}, isnan({operand}))"
    return expression


def skipping_nan(expression: str, a: str, b: str) -> str:
    """Make a float expression the other operand wherever one is NaN."""
    return f"mix(mix({expression}, {b}, isnan({a})), {a}, isnan({b}))"
