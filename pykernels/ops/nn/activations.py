"""Activation functions. Each keeps NaN."""

import numpy as np

from ...kernels import unary
from ..array import Array, ArrayLike
from ..conversion import to_node
from ..promotion import call_like


def relu(x: ArrayLike, /) -> Array:
    """max(x, 0)."""
    return Array(unary.relu(to_node(x)))


def relu6(x: ArrayLike, /) -> Array:
    """x limited to [0, 6]."""
    return Array(unary.relu6(to_node(x)))


def elu(x: ArrayLike, /) -> Array:
    """x above 0, and exp(x) - 1 below."""
    return call_like(np.exp, unary.elu, x)
