"""Changing an array's own shape, which all that refer to that array then see."""

import gc
import math

from ..primitives.views import reshape
from .array import Array, known_to_jit, owner_of, shape_changes, watching
from .assembly.padding import pad
from .checks import ShapeLike, to_shape


def set_shape(x: Array, shape: ShapeLike) -> None:
    x._check_writable()
    sizes = x.reshape(shape).shape
    if x._view is None:
        node = reshape(x._node, shape=sizes)
        _announce(x)
        x._latest = node
    elif (view := x._view.reshaped(sizes)) is not None:
        _announce(x)
        x._view, x._version = view, -1
    else:
        raise AttributeError(f"this view must be copied to have shape {sizes}; use reshape")


def resize(x: Array, shape: ShapeLike) -> None:
    sizes = to_shape("resize", shape)
    if (size := math.prod(sizes)) == x.size:
        set_shape(x, sizes)
        return
    x._check_writable()
    if x._view is not None or any(
        type(each) is Array and each._owner is x for each in gc.get_referrers(x)
    ):
        raise ValueError("resize: this array is a view, or has views; use pk.resize for a copy")
    node = pad(x.reshape(-1)[:size], (0, max(size - x.size, 0))).reshape(sizes)._node
    _announce(x)
    x._latest = node


def _announce(x: Array) -> None:
    """A trace takes shapes to be fixed."""
    if watcher := watching.get():
        watcher.written(owner_of(x))
        watcher.reshaped(x)
    if id(x) in known_to_jit:
        shape_changes[0] += 1
