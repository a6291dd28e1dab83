"""Fits a user's GLSL in beside the compiler's own, and gives it TensorFlow.js's helpers."""

import functools
import itertools

from ..compiler.lexer import has_loop, mentions, read_lines, rename
from ..compiler.types import TYPES
from .prelude import PRELUDE
from .source import tidy

_LONG_LOOP = 10_000
_HELPERS = {
    "imod": "int imod(int x, int y) { return x - x / y * y; }",
    "idiv": """
        int idiv(int a, int b, float sign) {
          return a / b - int(sign < 0.0 && a / b * b != a);
        }
    """,
    "random": """
        float random(float seed) {
          uvec4 key = uvec4(floatBitsToUint(seed), 0, 0, 0);
          return float(pk_threefry(uvec4(getOutputIndex(), 0, 0, 0), key).x >> 8) / 16777216.0;
        }
    """,
    "pk_roundToInt": """
        int pk_roundToInt(float x) { return int(floor(x + 0.5)); }
        ivec4 pk_roundToInt(vec4 x) { return ivec4(floor(x + 0.5)); }
    """,
    # GLSL leaves the direction of a half to the driver.
    "pk_roundHalfUp": "\n".join(
        f"{type} pk_roundHalfUp({type} x) {{ return floor(x) + step(0.5, fract(x)); }}"
        for type in ("float", "vec2", "vec3", "vec4")
    ),
}


def guess_steps(code: str) -> int:
    """How long one element of a user's GLSL may take. Nothing is known of a loop's length."""
    return _LONG_LOOP if has_loop(code) else 1


def _declared(code: str) -> set[str]:
    """The names that follow a type or a #define, apart from fields, which hide nothing."""
    tokens = (token for _, line in read_lines(code) for token in line.tokens)
    names, types, is_in_struct = set(), set(TYPES), False
    for before, token in itertools.pairwise(tokens):
        if before == "struct":
            types.add(token)
        is_in_struct = before == "struct" or (is_in_struct and before != "}")
        if (before in types or before == "define") and not is_in_struct:
            names.add(token)
    return names


@functools.lru_cache(maxsize=256)
def adapt(code: str, *, rounds_to_int: bool = False) -> str:
    """The code, line for line, after the helpers that it calls. Its own names come first."""
    declared = _declared(code)
    names = {name: f"{name}_own" for name in declared if name in PRELUDE}
    if "round" not in declared:
        names["round"] = "pk_roundToInt" if rounds_to_int else "pk_roundHalfUp"
    code = rename(tidy(code), names)
    wanted = set(mentions(code)) - declared
    return "\n".join([*(tidy(text) for name, text in _HELPERS.items() if name in wanted), code])
