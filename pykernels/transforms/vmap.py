"""Maps a function over an axis, by making each of its operations once on the whole batch."""

import functools
import operator
from collections.abc import Callable, Hashable
from typing import Any

from ..errors import TracedValueError
from ..graph.node import Node
from ..ops.array import Array, owner_of
from ..ops.checks import to_axis
from ..ops.conversion import to_node
from ..primitives import tape
from ..primitives.batching import stacked
from ..primitives.core import constant
from ..primitives.stand_ins import Batch
from ..primitives.views import move_axis
from ..symbols.sizes import as_index
from .confinement import confined
from .trees import flatten_like, flattened, unflatten

_SHARED_WRITE = (
    "a function under pk.vmap cannot write to an array that all examples share; write to a copy "
    "and return it, or map over the array"
)


def vmap(
    function: Callable[..., Any],
    in_axes: Any = 0,
    out_axes: Any = 0,
    *,
    axis_size: int | None = None,
) -> Callable[..., Any]:
    """Make a function that stacks the results of `function` for each slice of its arguments.

    `function` runs once, and each of its operations works on the whole batch. So it cannot read or
    branch on a value that differs between examples. Each example draws its own random numbers.

    Args:
        in_axes: The axis to map over, or None for an argument that all examples share. A tuple has
            an entry for each positional argument, and entries may be nested as the arguments are.
            Keyword arguments are mapped over axis 0.
        out_axes: Where the batch's axis goes in the results, which may be nested in the same way.
            None is for a result that does not depend on the example.
        axis_size: The number of examples. It is needed only if no argument is mapped.
    """
    if axis_size is not None and operator.index(axis_size) < 0:
        raise ValueError(f"vmap: axis_size cannot be negative, but it is {axis_size}")

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        nesting, given = flattened((args, kwargs))
        axes = _axes_for("in_axes", (in_axes, 0), nesting, given)
        wholes = {
            k: _batch_first(given[k], axis) for k, axis in enumerate(axes) if axis is not None
        }
        batch = Batch(_common_size(list(wholes.values()), axis_size))
        with tape.mapping(batch), confined(_SHARED_WRITE):
            examples = {k: Array(_example(batch, whole)) for k, whole in wholes.items()}
            args, kwargs = unflatten(nesting, (examples.get(k, x) for k, x in enumerate(given)))
            result_nesting, results = flattened(function(*args, **kwargs))
            nodes = [None if x is None else to_node(x) for x in results]  # views become nodes here
            written = {  # the function may have assigned to an example's shape
                k: x.reshape(wholes[k].shape[1:])._node for k, x in examples.items() if x._version
            }
        for k in written:
            _check_written(given[k], [given[other] for other in wholes if other != k])
        for k, node in written.items():
            given[k]._write(_placed(batch, node, axes[k]))
        places = _axes_for("out_axes", out_axes, result_nesting, results)
        arrays = (
            x and Array(_placed(batch, x, axis)) for x, axis in zip(nodes, places, strict=True)
        )
        return unflatten(result_nesting, arrays)

    return call


def _axes_for(name: str, axes: Any, nesting: Hashable, leaves: list[Any]) -> list[int | None]:
    found = flatten_like(f"vmap: {name}", axes, nesting, is_prefix=True)
    for axis in found:
        if axis is not None and (type(axis) is bool or not hasattr(axis, "__index__")):
            raise TypeError(f"vmap: {name} has {axis!r} where an int or None belongs")
    return [None if leaf is None else axis for leaf, axis in zip(leaves, found, strict=True)]


def _batch_first(leaf: Any, axis: int) -> Node:
    if not (node := to_node(leaf)).shape:
        raise ValueError("vmap: an argument with no axes cannot be mapped; give it None in in_axes")
    return move_axis(node, to_axis("vmap: in_axes", axis, node.ndim), 0)


def _common_size(wholes: list[Node], axis_size: int | None) -> int:
    sizes = [x.shape[0] for x in wholes] + ([] if axis_size is None else [axis_size])
    if not sizes:
        raise ValueError("vmap: no argument is mapped; map one with in_axes, or give axis_size")
    if any(size != sizes[0] for size in sizes):
        raise ValueError(f"vmap: the mapped axes must have one size, but they have {sizes}")
    return as_index(sizes[0])


def _example(batch: Batch, whole: Node) -> Node:
    """Empty arrays are all alike."""
    shape = whole.shape[1:]
    return constant(0, shape, whole.dtype) if 0 in shape else batch.example_of(whole)


def _check_written(argument: Any, others: list[Any]) -> None:
    if not isinstance(argument, Array):
        raise TracedValueError(
            "a function under pk.vmap writes to an argument that is not an Array; pass "
            "pk.asarray(...) of it"
        )
    if any(isinstance(x, Array) and owner_of(x) is owner_of(argument) for x in others):
        raise TracedValueError(
            "a function under pk.vmap writes to an argument that shares its array with another "
            "mapped one; pass a copy"
        )


def _placed(batch: Batch, x: Node, axis: int | None) -> Node:
    if axis is not None:
        return move_axis(stacked(batch, x), 0, to_axis("vmap: out_axes", axis, x.ndim + 1))
    if batch.maps(x):
        raise ValueError("vmap: out_axes has None for a result that depends on the example")
    return x
