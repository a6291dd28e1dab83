"""A stand-in reaches a plan only if it was kept after its vmap or its loop had ended."""

from typing import NoReturn

from ..errors import TracedValueError
from ..graph.node import Node
from ..primitives.stand_ins import EXAMPLE, STAGED
from .build import lowers


@lowers(EXAMPLE)
@lowers(STAGED)
def _escaped(*whole: Node, **attrs: object) -> NoReturn:
    raise TracedValueError(
        "a value was kept from inside pk.vmap or the body of a loop, and used after that had "
        "ended; return it from the function instead"
    )
