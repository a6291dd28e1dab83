"""Normalizing each row by its own statistics: softmax and layer norm.

One sweep leaves each row's summary in a texel, and a second rewrites the row with it.
"""

import functools
import math

from ..dtypes import FLOAT32, Shape
from ..glsl.movement import Movement
from ..glsl.program import Program, ProgramSpec
from ..glsl.source import function, lines
from ..graph.node import Node
from ..primitives.binary import divide, subtract
from ..primitives.normalization import batch_norm, half_spread, softmax, standardize, sum_over
from ..primitives.reduction import LOGSUMEXP, MAX, reduce
from ..primitives.statistics import half_deviations
from ..primitives.unary import exp
from ..symbols.sizes import is_multiple, largest, typical
from .build import launch, lowers, move, specialize
from .elementwise import define
from .summaries import LOG_SOFTMAX, SOFTMAX, STANDARDIZE, Rewrite
from .tuned.normalization import normalize_in_teams, suits_teams

_MAX_STEPS = 256
_MIN_STEPS = 16
_FRAGMENTS = 4096  # enough to fill a GPU


class SummarizeRows(Program):
    """Each of a row's `parts` fragments takes every parts-th texel: elements, or summaries.

    A row of one part is finished, and gives the terms of its rewriting instead of its summary.
    """

    variable_names = ("X",)
    uniforms = {"span": "int", "parts": "int", "eps": "float"}
    packed_inputs = True
    packed_output = True
    reads_per_element = 1

    def __init__(self, rewrite: Rewrite, rows: int, parts: int, is_first: bool) -> None:
        self.output_shape = (rows, parts, 4)
        terms = [*rewrite.terms.values(), "0.0", "0.0"][:4]
        main = f"""
            int row = getOutputIndex() >> 2, part = splitOff(row, parts);
            vec4 s = summarize(row, part);
            setOutput(parts > 1 ? s : vec4({", ".join(terms)}));
        """
        definitions = rewrite.definitions(is_first=is_first)
        self.user_code = f"{definitions}\n\n{function('void main()', main)}"


class RewriteRows(Movement):
    """Unless a row is whole texels, a texel's last lanes can belong to the next row."""

    variable_names = ("X", "Terms")
    cost = 24

    def __init__(self, rewrite: Rewrite, shape: Shape, span: int) -> None:
        self.name, self.output_shape = rewrite.name, shape
        self.shape_uniforms = {"span": span}
        fields = list(zip(rewrite.terms, "xyzw", strict=False))
        locate = "int row = index, column = splitOff(row, span);\nvec4 own = getTermsTexel(row);"
        terms = [f"float {name} = own.{field};" for name, field in fields]
        result = f"return {rewrite.formula};"
        self.code = lines(locate, *terms, "float x = getXFlat(index);", result)
        if not is_multiple(span, 4):
            terms = [
                "vec4 next = getTermsTexel(row + 1);",
                "bvec4 isNext = greaterThanEqual(column + ivec4(0, 1, 2, 3), ivec4(span));",
                *(f"vec4 {name} = mix(own.{k * 4}, next.{k * 4}, isNext);" for name, k in fields),
            ]
        if span > 1:
            self.packed_code = lines(locate, *terms, "vec4 x = getXTexel(texel);", result)


@functools.lru_cache(maxsize=1024)
def _plan(rewrite: Rewrite, rows: int, span: int) -> list[tuple[ProgramSpec, dict[str, int]]]:
    passes: list[tuple[ProgramSpec, dict[str, int]]] = []
    while True:
        texels, parts = -(-largest(span) // 4), 1
        if texels > _MAX_STEPS:
            wanted = min(_FRAGMENTS // typical(rows), texels // _MIN_STEPS)
            parts = max(-(-texels // _MAX_STEPS), wanted)
        program = specialize(SummarizeRows, rewrite, rows, parts, not passes)
        passes.append((program, {"span": span, "parts": parts}))
        if parts == 1:
            return passes
        span = 4 * parts


def _normalize(rewrite: Rewrite, x: Node, rank: int, eps: float = 0.0) -> Node:
    span, summaries = math.prod(x.shape[x.ndim - rank :]), x
    if suits_teams(x.size // span, span):
        return normalize_in_teams(rewrite, x, span, eps)
    for program, sizes in _plan(rewrite, x.size // span, span):
        summaries = launch(program, [summaries], {**sizes, "eps": eps})
    return move(specialize(RewriteRows, rewrite, x.shape, span), [x, summaries])


def _suits_sweeps(axes: Shape, x: Node) -> bool:
    """They take rows whose elements lie side by side, and repeat work that is dear in doubles."""
    return x.dtype is FLOAT32 and (not axes or min(axes) == x.ndim - len(axes))


@lowers(softmax)
def _softmax(x: Node, *, axes: Shape, logarithm: bool) -> Node:
    if _suits_sweeps(axes, x):
        return _normalize(LOG_SOFTMAX if logarithm else SOFTMAX, x, len(axes))
    shifted = subtract(x, reduce(x, reducer=MAX, axes=axes, keepdims=True))
    if logarithm:
        return subtract(shifted, reduce(shifted, reducer=LOGSUMEXP, axes=axes, keepdims=True))
    weights = exp(shifted)
    return divide(weights, sum_over(weights, axes))


@lowers(standardize)
def _standardize(x: Node, *, axes: Shape, eps: float) -> Node:
    if _suits_sweeps(axes, x):
        return _normalize(STANDARDIZE, x, len(axes), eps=eps)
    halves = half_deviations(x, axes)
    return divide(halves, half_spread(halves, axes, eps))


define(
    batch_norm,
    "x mean variance weight bias eps",
    "WEBGL_PACK_NORMALIZATION",
    cost=6,
    float="""
        float spread = variance + eps;
        return (x - mean) * mix(inversesqrt(spread), pk_nan, spread < 0.0) * weight + bias;
    """,
)
