"""The GLSL of the steps between coordinates and flat indices."""

from ..primitives.coordinates import STEPS, digit
from .elementwise import BINARY_FLAG, define

# Out of range for any array, even when it is counted from the end.
_NOWHERE = "int(0x80000000u)"
_FROM_END = "(index < 0 ? index + size : index)"


def _or_nowhere(place: str) -> str:
    return f"return outer < 0 || uint({place}) >= uint(size) ? {_NOWHERE} : outer * size + {place};"


def _step(outside: str, code: str) -> None:
    define(STEPS[outside], "outer index size", BINARY_FLAG, int=code)


_step("clamp", f"return outer * size + clamp({_FROM_END}, 0, size - 1);")
_step("drop", _or_nowhere(_FROM_END))
_step("drop negative", _or_nowhere("index"))

_DIGIT = "splitOff(index, stride);\nreturn splitOff(index, size);"
define(digit, "index stride size", BINARY_FLAG, cost=8, int=_DIGIT)
