"""Safe maths: each case that GLSL leaves undefined or imprecise is wrapped once, here.

A shader holds only the definitions that it mentions. Users' programs may call them too, except
those whose names begin with `pk_`.
"""

from . import (
    arithmetic,
    bits,
    complex,
    exponential,
    halves,
    hyperbolic,
    lanes,
    random,
    trigonometric,
)

_MATHS = (bits, arithmetic, exponential, hyperbolic, trigonometric, complex, random)
PRELUDE: dict[str, str] = {
    name: definition
    for topic in (*_MATHS, halves, lanes)
    for name, definition in topic.DEFINITIONS.items()
}
