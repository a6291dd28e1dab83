"""Normalizing each row by its own statistics: softmax and layer norm.

One sweep leaves each row's summary in a texel, and a second rewrites the row with it.
"""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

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
from .build import launch, lowers, move, specialize
from .elementwise import define
from .reduction.programs import BLOCK_STEPS
from .reduction.reducers import POWERS_OF_TWO

_MAX_STEPS = 256
_MIN_STEPS = 16
_FRAGMENTS = 4096  # enough to fill a GPU


class _Summary(NamedTuple):
    """GLSL for a vec4 of statistics."""

    empty: str  # of no elements
    of_block: str  # of the lanes of `x0`... that are `inside0`..., given the row's `first` element
    merge: str  # of two summaries, `a` and `b`
    definitions: str = ""
    uses_first: bool = False


def _each(template: str, separator: str = "\n") -> str:
    """The template for each texel of a block, with its number in place of #."""
    return separator.join(template.replace("#", str(step)) for step in range(BLOCK_STEPS))


# (largest element, sum of exp(element - largest), that sum without the largest's own 1). The
# largest is never -inf, whose difference from itself is NaN.
_EXPONENTIALS = _Summary(
    definitions="""
        #define LOWEST -3.4028234e38

        vec4 decay(vec4 x) {
          return mix(exp(max(x, -104.0)), x, isnan(x));
        }
    """,
    empty="vec4(LOWEST, 0.0, 0.0, 0.0)",
    of_block=lines(
        _each("x# = mix(vec4(-pk_inf), x#, inside#);"),
        "vec4 high = vec4(LOWEST);",
        _each("high = max(high, x#);"),
        "float largest = max(max(high.x, high.y), max(high.z, high.w));",
        _each("x# -= largest;"),
        _each("bvec4 leads# = equal(floatBitsToInt(abs(x#)), ivec4(0));"),
        f"vec4 sums = {_each('mix(decay(x#), vec4(0.0), leads#)', ' + ')};",
        f"vec4 leaders = {_each('vec4(leads#)', ' + ')};",
        "float ties = dot(leaders, vec4(1.0)), rest = dot(sums, vec4(1.0));",
        "return vec4(largest, rest + ties, rest + max(ties - 1.0, 0.0), 0.0);",
    ),
    merge="""
        float factor = exp(max(-abs(a.x - b.x), -104.0));
        bvec2 aLeads = bvec2(a.x > b.x || b.y < 0.5);
        return vec4(max(a.x, b.x), mix(b.yz + a.y * factor, a.yz + b.y * factor, aLeads), 0.0);
    """,
)

# (mean - first, standard deviation, count, first), merged by Chan's formula. Measuring from the
# row's first element keeps the digits of values that are large and close together. All are of
# x / 8, whose differences and their reciprocals are in range, and each is squared only near 1.
_MOMENTS = _Summary(
    definitions=POWERS_OF_TWO,
    uses_first=True,
    empty="vec4(0.0)",
    of_block=lines(
        f"float count = dot({_each('vec4(inside#)', ' + ')}, vec4(1.0));",
        "first = opaque(0.125 * first);",
        _each("x# = mix(vec4(0.0), opaque(0.125 * x# - first), inside#);"),
        "vec4 high = vec4(0.0);",
        _each("high = max(high, abs(x#));"),
        "int exponent = exponentOf(max(max(high.x, high.y), max(high.z, high.w)));",
        _each("x# = opaque(x# * twoTo(-exponent));"),
        f"float mean = dot({_each('x#', ' + ')}, vec4(1.0)) / max(count, 1.0);",
        _each("x# = mix(vec4(0.0), x# - mean, inside#);"),
        f"float variance = dot({_each('x# * x#', ' + ')}, vec4(1.0)) / max(count, 1.0);",
        "return vec4(vec2(mean, sqrt(variance)) * twoTo(exponent), count, first);",
    ),
    merge="""
        float count = a.z + b.z, step = b.x - a.x;
        vec2 shares = vec2(a.z, b.z) / max(count, 1.0);
        vec3 sizes = vec3(a.y, b.y, min(a.z, b.z) > 0.0 ? abs(step) : 0.0);
        int exponent = exponentOf(max(max(sizes.x, sizes.y), sizes.z));
        sizes = opaque(sizes * twoTo(-exponent));
        float variance = dot(sizes * sizes, vec3(shares, shares.x * shares.y));
        float spread = sqrt(variance) * twoTo(exponent);
        return vec4(a.x + step * shares.y, spread, count, b.z > 0.0 ? b.w : a.w);
    """,
)

_OF_SUMMARIES = lines(
    "vec4 block = EMPTY;", _each("block = merge(block, mix(EMPTY, x#, inside#));"), "return block;"
)


@dataclass(frozen=True, eq=False)
class _Rewrite:
    """An element `x` becomes `formula`, which holds for floats and for vec4s.

    Its two to four `terms` are expressions in the summary `s` of the element's row.
    """

    name: str
    summary: _Summary
    terms: dict[str, str]
    formula: str


# A row gives NaN if it holds NaN or +inf, or only -inf. Any other has a sum of at least 1.
_OR_NAN = "s.y > 0.5 && !isinf(s.x) ? {} : pk_nan".format
_SOFTMAX = _Rewrite(
    "softmax",
    _EXPONENTIALS,
    {"largest": "s.x", "scale": _OR_NAN("1.0 / s.y")},
    "exp(max(x - largest, -104.0)) * scale",
)
_LOG_SOFTMAX = _Rewrite(
    "log_softmax",
    _EXPONENTIALS,
    {"largest": "s.x", "logSum": _OR_NAN("safeLog1p(s.z)")},
    "opaque(x - largest) - logSum",
)
_STANDARDIZE = _Rewrite(
    "standardize",
    _MOMENTS,
    {"first": "s.w", "mean": "s.x", "scale": "1.0 / safeHypot(s.y, 0.125 * safeSqrt(eps))"},
    "(opaque(0.125 * x - first) - mean) * scale",
)


class SummarizeRows(Program):
    """Each of a row's `parts` fragments takes every parts-th texel: elements, or summaries.

    A row of one part is finished, and gives the terms of its rewriting instead of its summary.
    """

    variable_names = ("X",)
    uniforms = {"span": "int", "parts": "int", "eps": "float"}
    packed_inputs = True
    packed_output = True
    reads_per_element = 1

    def __init__(self, rewrite: _Rewrite, rows: int, parts: int, is_first: bool) -> None:
        self.output_shape = (rows, parts, 4)
        summary, terms = rewrite.summary, [*rewrite.terms.values(), "0.0", "0.0"][:4]
        summarize = function(
            "vec4 summarize(int texel, ivec4 position, float first)",
            _each("vec4 x# = getXTexel(texel + # * parts);"),
            _each("bvec4 inside# = lessThan(uvec4(position + # * 4 * parts), uvec4(span));"),
            summary.of_block if is_first else _OF_SUMMARIES,
        )
        main = f"""
            int row = getOutputIndex() >> 2, part = splitOff(row, parts);
            int start = row * span, texel = (start >> 2) + part;
            ivec4 position = texel * 4 - start + ivec4(0, 1, 2, 3);
            float first = {"getXFlat(start)" if is_first and summary.uses_first else "0.0"};
            vec4 s = EMPTY;
            for (; position.x < span; position += {4 * BLOCK_STEPS} * parts) {{
              s = merge(s, summarize(texel, position, first));
              texel += {BLOCK_STEPS} * parts;
            }}
            setOutput(parts > 1 ? s : vec4({", ".join(terms)}));
        """
        self.user_code = "\n\n".join(
            [
                lines(f"#define EMPTY {summary.empty}", summary.definitions),
                function("vec4 merge(vec4 a, vec4 b)", summary.merge),
                summarize,
                function("void main()", main),
            ]
        )


class RewriteRows(Movement):
    """Unless a row is whole texels, a texel's last lanes can belong to the next row."""

    variable_names = ("X", "Terms")
    cost = 24

    def __init__(self, rewrite: _Rewrite, shape: Shape, span: int) -> None:
        self.name, self.output_shape = rewrite.name, shape
        self.shape_uniforms = {"span": span}
        fields = list(zip(rewrite.terms, "xyzw", strict=False))
        locate = "int row = index, column = splitOff(row, span);\nvec4 own = getTermsTexel(row);"
        terms = [f"float {name} = own.{field};" for name, field in fields]
        result = f"return {rewrite.formula};"
        self.code = lines(locate, *terms, "float x = getXFlat(index);", result)
        if span % 4:
            terms = [
                "vec4 next = getTermsTexel(row + 1);",
                "bvec4 isNext = greaterThanEqual(column + ivec4(0, 1, 2, 3), ivec4(span));",
                *(f"vec4 {name} = mix(own.{k * 4}, next.{k * 4}, isNext);" for name, k in fields),
            ]
        if span > 1:
            self.packed_code = lines(locate, *terms, "vec4 x = getXTexel(texel);", result)


@functools.lru_cache(maxsize=1024)
def _plan(rewrite: _Rewrite, rows: int, span: int) -> list[tuple[ProgramSpec, dict[str, int]]]:
    passes: list[tuple[ProgramSpec, dict[str, int]]] = []
    while True:
        texels, parts = -(-span // 4), 1
        if texels > _MAX_STEPS:
            parts = max(-(-texels // _MAX_STEPS), min(_FRAGMENTS // rows, texels // _MIN_STEPS))
        program = specialize(SummarizeRows, rewrite, rows, parts, not passes)
        passes.append((program, {"span": span, "parts": parts}))
        if parts == 1:
            return passes
        span = 4 * parts


def _normalize(rewrite: _Rewrite, x: Node, rank: int, eps: float = 0.0) -> Node:
    span, summaries = math.prod(x.shape[x.ndim - rank :]), x
    for program, sizes in _plan(rewrite, x.size // span, span):
        summaries = launch(program, [summaries], {**sizes, "eps": eps})
    return move(specialize(RewriteRows, rewrite, x.shape, span), [x, summaries])


def _suits_sweeps(axes: Shape, x: Node) -> bool:
    """They take rows whose elements lie side by side, and repeat work that is dear in doubles."""
    return x.dtype is FLOAT32 and (not axes or min(axes) == x.ndim - len(axes))


@lowers(softmax)
def _softmax(x: Node, *, axes: Shape, logarithm: bool) -> Node:
    if _suits_sweeps(axes, x):
        return _normalize(_LOG_SOFTMAX if logarithm else _SOFTMAX, x, len(axes))
    shifted = subtract(x, reduce(x, reducer=MAX, axes=axes, keepdims=True))
    if logarithm:
        return subtract(shifted, reduce(shifted, reducer=LOGSUMEXP, axes=axes, keepdims=True))
    weights = exp(shifted)
    return divide(weights, sum_over(weights, axes))


@lowers(standardize)
def _standardize(x: Node, *, axes: Shape, eps: float) -> Node:
    if _suits_sweeps(axes, x):
        return _normalize(_STANDARDIZE, x, len(axes), eps=eps)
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
