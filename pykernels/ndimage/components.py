"""Connected components."""

import operator

import numpy as np

from ..dtypes import BOOL, INT32, INT64, HostArray
from ..graph.node import Node
from ..ops.array import Array, ArrayLike
from ..ops.checks import check_rank
from ..ops.conversion import to_node, to_real
from ..ops.faults import fitted
from ..primitives.binary import bitwise_and, subtract
from ..primitives.comparison import equal, select
from ..primitives.components import distance_to_root
from ..primitives.core import constant
from ..primitives.gather import take
from ..primitives.pad import pad_with_constant
from ..primitives.reduction import SUM, scan
from ..primitives.scatter import scatter
from ..primitives.sequences import integer_sequence
from ..primitives.strides import contiguous_strides
from ..primitives.unary import cast
from ..primitives.views import narrow, reshape, strided_read
from .arguments import Output, delivered, output_dtype


def generate_binary_structure(rank: int, connectivity: int) -> HostArray:
    """A NumPy array of 3 along each axis: true within `connectivity` steps of the centre."""
    check_rank(rank := max(operator.index(rank), 0))
    distances = np.abs(np.indices((3,) * rank) - 1).sum(0)
    return np.asarray(distances <= max(connectivity, 1))


def label(
    input: ArrayLike, structure: ArrayLike | None = None, output: Output = None
) -> tuple[Array, Array] | Array:
    """Number the connected groups of non-zero elements from 1, in the order of their first ones.

    Returns the labels, and their count as a scalar on the GPU; or only the count, if `output` is
    an array. `structure` says which neighbours touch: by default, those that share a side.
    """
    mask = cast(to_real("label", input), BOOL)
    touches = generate_binary_structure(mask.ndim, 1) if structure is None else structure
    touches = np.asarray(touches, bool)
    if touches.shape != (3,) * mask.ndim or not is_symmetric(touches):
        raise ValueError(
            f"label: the structure must be symmetric about its centre, with 3 elements along each "
            f"of {mask.ndim} axes, but it is {touches.astype(int).tolist()}"
        )
    labels, count = constant(0, mask.shape, INT32), constant(0, (), INT32)
    if mask.size:
        forest = Forest(mask, touches)
        is_root = bitwise_and(forest.mask, equal(forest.distances, 0))
        numbers = scan(cast(is_root, INT32), reducer=SUM, axis=0)
        labels = forest.from_roots(numbers)
        count = reshape(narrow(numbers, 0, numbers.size - 1, 1), shape=())
    dtype = output_dtype(output, INT32)
    message = f"label: the label {{}} does not fit in an output of {dtype}"
    result = delivered(to_node(fitted(Array(labels), dtype, message)), output)
    total = Array(cast(count, INT64))
    return total if isinstance(output, Array) else (result, total)


def is_symmetric(structure: HostArray) -> bool:
    is_odd = all(size % 2 for size in structure.shape)
    return is_odd and bool((structure == np.flip(structure)).all())


class Forest:
    """The components of a mask, as one line in which false elements part the rows."""

    def __init__(self, mask: Node, structure: HostArray) -> None:
        paddings = tuple((0, size // 2) for size in structure.shape)
        padded = pad_with_constant(mask, constant(False, (), BOOL), paddings=paddings)
        self._shape, self._paddings = mask.shape, paddings
        self._strides = contiguous_strides(padded.shape)
        self.mask = reshape(padded, shape=(padded.size,))
        moves = np.argwhere(structure) - np.array(structure.shape, int) // 2
        steps = set((moves @ np.array(self._strides, int)).tolist())
        plane = structure.squeeze()
        is_plane = 1 in steps and any(
            np.array_equal(plane, generate_binary_structure(2, connectivity))
            for connectivity in (1, 2)
        )
        has_diagonals = is_plane and bool(plane.all())
        self.distances = distance_to_root(
            self.mask,
            to_node(np.array(sorted(step for step in steps if step > 1), INT32)),
            has_runs=1 in steps,
            pitch=max(steps) - has_diagonals if is_plane else 0,
            has_diagonals=has_diagonals,
        )
        self._roots = subtract(integer_sequence(size=padded.size), self.distances)

    def from_roots(self, values: Node) -> Node:
        """In the mask's own shape, the value at each true element's root, and zero elsewhere."""
        spread = select(self.mask, take(values, self._roots, 0), 0)
        return strided_read(spread, shape=self._shape, strides=self._strides, offset=0)

    def reached_from(self, seeds: Node) -> Node:
        """The components that hold any of the seeds."""
        padded = pad_with_constant(seeds, constant(False, (), BOOL), paddings=self._paddings)
        size = padded.size
        roots = select(reshape(padded, shape=(size,)), self._roots, size)  # the others are dropped
        zeros, ones = (constant(value, (size, 1), INT32) for value in (0, 1))
        counts = scatter(zeros, roots, ones, combine="add")
        return cast(self.from_roots(reshape(counts, shape=(size,))), BOOL)
