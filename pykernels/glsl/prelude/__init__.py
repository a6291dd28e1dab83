"""Safe maths: each case that GLSL leaves undefined or imprecise is wrapped once, here.

A shader holds only the definitions that it mentions. Users' programs may call them too, except
those whose names begin with `pk_`.

A compiler may assume that there is no NaN. So no result here depends on what a comparison, `min`,
`max`, `clamp` or `sign` makes of one: either every outcome leads to NaN, or `isnan` decides. A swap
needs the latter, as it may become a `min` and a `max` that both drop the NaN.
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
