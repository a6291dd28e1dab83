"""Chooses how to attend."""

from ..graph.node import Node
from ..primitives.attention import attend, attend_in_steps
from .build import lowers
from .tuned.attention import attend_in_blocks, block_side


@lowers(attend)
def _attend(q: Node, k: Node, v: Node, scale: Node, *mask: Node, is_causal: bool) -> Node:
    if side := block_side(q, k, v):
        return attend_in_blocks(side, q, k, v, scale, *mask, is_causal=is_causal)
    return attend_in_steps(q, k, v, scale, *mask, is_causal=is_causal)
