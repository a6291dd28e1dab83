"""The GLSL that sums a row up in a texel, and rewrites the row with it: softmax and layer norm."""

from dataclasses import dataclass
from typing import NamedTuple

from ..glsl.source import function, lines, sections
from .reduction.programs import BLOCK_STEPS
from .reduction.reducers import POWERS_OF_TWO


class Summary(NamedTuple):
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
_EXPONENTIALS = Summary(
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
_MOMENTS = Summary(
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
class Rewrite:
    """An element `x` becomes `formula`, which holds for floats and for vec4s.

    Its two to four `terms` are expressions in the summary `s` of the element's row.
    """

    name: str
    summary: Summary
    terms: dict[str, str]
    formula: str

    def definitions(self, *, is_first: bool) -> str:
        """GLSL for `merge`, and for the summary of every `parts`-th texel of a row of `span`.

        The row holds elements in the first sweep, and summaries in later ones.
        """
        summary = self.summary
        of_block = function(
            "vec4 summarizeBlock(int texel, ivec4 position, float first)",
            _each("vec4 x# = getXTexel(texel + # * parts);"),
            _each("bvec4 inside# = lessThan(uvec4(position + # * 4 * parts), uvec4(span));"),
            summary.of_block if is_first else _OF_SUMMARIES,
        )
        of_part = f"""
            int start = row * span, texel = (start >> 2) + part;
            ivec4 position = texel * 4 - start + ivec4(0, 1, 2, 3);
            float first = {"getXFlat(start)" if is_first and summary.uses_first else "0.0"};
            vec4 s = EMPTY;
            for (; position.x < span; position += {4 * BLOCK_STEPS} * parts) {{
              s = merge(s, summarizeBlock(texel, position, first));
              texel += {BLOCK_STEPS} * parts;
            }}
            return s;
        """
        return sections(
            lines(f"#define EMPTY {summary.empty}", summary.definitions),
            function("vec4 merge(vec4 a, vec4 b)", summary.merge),
            of_block,
            function("vec4 summarize(int row, int part)", of_part),
        )


# A row gives NaN if it holds NaN or +inf, or only -inf. Any other has a sum of at least 1.
_OR_NAN = "s.y > 0.5 && !isinf(s.x) ? {} : pk_nan".format
SOFTMAX = Rewrite(
    "softmax",
    _EXPONENTIALS,
    {"largest": "s.x", "scale": _OR_NAN("1.0 / s.y")},
    "exp(max(x - largest, -104.0)) * scale",
)
LOG_SOFTMAX = Rewrite(
    "log_softmax",
    _EXPONENTIALS,
    {"largest": "s.x", "logSum": _OR_NAN("safeLog1p(s.z)")},
    "opaque(x - largest) - logSum",
)
STANDARDIZE = Rewrite(
    "standardize",
    _MOMENTS,
    {"first": "s.w", "mean": "s.x", "scale": "1.0 / safeHypot(s.y, 0.125 * safeSqrt(eps))"},
    "(opaque(0.125 * x - first) - mean) * scale",
)
