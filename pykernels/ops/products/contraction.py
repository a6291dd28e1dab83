"""Sums of products over labelled axes, done as matrix products."""

import math
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from ...primitives.reduction import SUM, reduce
from ..array import Array
from ..manipulation.shaping import reshape, transpose
from .matrices import matmul

Labels = Sequence[Hashable]


class Labelled(NamedTuple):
    """An array with a different label for each axis."""

    array: Array
    labels: Labels

    def sizes(self, labels: Labels) -> list[int]:
        return [self.array.shape[self.labels.index(label)] for label in labels]

    def ordered(self, labels: Labels) -> Array:
        return transpose(self.array, [self.labels.index(label) for label in labels])

    def merged(self, *groups: Labels) -> Array:
        """One axis for each group of labels."""
        ordered = self.ordered([label for group in groups for label in group])
        return reshape(ordered, [math.prod(self.sizes(group)) for group in groups])

    def summed_to(self, wanted: Collection[Hashable]) -> "Labelled":
        axes = tuple(axis for axis, label in enumerate(self.labels) if label not in wanted)
        if not axes:
            return self
        total = reduce(self.array._node, reducer=SUM, axes=axes)
        return Labelled(Array(total), [label for label in self.labels if label in wanted])


def contract(a: Labelled, b: Labelled, wanted: Collection[Hashable]) -> Labelled:
    """The product of two arrays, summed over every label that is not wanted."""
    a, b = a.summed_to({*wanted, *b.labels}), b.summed_to({*wanted, *a.labels})
    # Shared axes keep the larger operand's order, so that it is the smaller one that is copied.
    larger = a if a.array.size >= b.array.size else b
    shared = [label for label in larger.labels if label in a.labels and label in b.labels]
    batch = [label for label in shared if label in wanted]
    inner = [label for label in shared if label not in wanted]
    rows, columns = ([label for label in x.labels if label not in shared] for x in (a, b))
    product = matmul(a.merged(batch, rows, inner), b.merged(batch, inner, columns))
    shape = a.sizes(batch + rows) + b.sizes(columns)
    return Labelled(reshape(product, shape), batch + rows + columns)
