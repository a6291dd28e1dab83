"""Estimates how long a draw is, so that a long one can be made in parts."""

import math
from collections.abc import Iterable

from ..glsl.group import Snippet, Term
from ..glsl.movement import MovementSpec
from ..glsl.program import ProgramSpec
from ..symbols.sizes import computed, largest


def estimate_work(terms: Iterable[Term]) -> int:
    """The steps that all of a group's elements take together."""
    return sum(map(_work, terms))


def _work(term: Term) -> int:
    operation, size = term.operation, math.prod(term.shape)
    if isinstance(operation, Snippet | MovementSpec):
        return size * operation.cost
    if not isinstance(operation, ProgramSpec):
        return 0
    if operation.steps_per_element is not None:
        return size * math.ceil(operation.steps_per_element)
    sizes = sorted((math.prod(source.shape) for source in term.inputs), key=largest)
    if math.isfinite(operation.reads_per_element):
        return sum(sizes) * math.ceil(operation.reads_per_element)
    # This is exact for a product of matrices, and within a window's width for a convolution.
    return computed(math.isqrt, size * math.prod(sizes[-2:]))
