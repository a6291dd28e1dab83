"""Safe maths: each case that GLSL leaves undefined or imprecise is wrapped once, here.

A shader holds only the definitions that it mentions. Users' programs may call them too, except
those whose names begin with `pk_`.
"""

from . import arithmetic, bits, complex, exponential, hyperbolic, lanes, random, trigonometric

PRELUDE: dict[str, str] = {
    name: definition
    for topic in (bits, arithmetic, exponential, hyperbolic, trigonometric, complex, random, lanes)
    for name, definition in topic.DEFINITIONS.items()
}
