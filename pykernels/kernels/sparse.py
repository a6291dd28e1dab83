"""A sparse product is a weighted sum of segments, whose tree bounds the loop of a long row."""

from ..graph.node import Node
from ..primitives.core import constant
from ..primitives.sparse import sparse_product
from .build import lowers
from .scatter import combine_in_tree


@lowers(sparse_product)
def _sparse_product(data: Node, indices: Node, bounds: Node, x: Node) -> Node:
    zeros = constant(0, (bounds.size - 1, x.shape[1]), x.dtype)
    return combine_in_tree(zeros, x, indices, bounds, data, combine="add")
