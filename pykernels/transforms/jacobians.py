"""Forward derivatives, Jacobians and Hessians, all made from the reverse rules.

A pullback is linear in its cotangent, so its own pullback pushes tangents forwards.
"""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..graph.node import Node
from ..ops.array import Array
from ..ops.conversion import to_node
from ..primitives.comparison import equal
from ..primitives.core import constant
from ..primitives.sequences import diagonals
from ..primitives.unary import cast
from ..primitives.views import move_axis, reshape
from .grad import of_chosen, vjp
from .trees import flatten_like, flattened, unflatten
from .vmap import vmap

_Linear = Callable[[Sequence[Array]], Sequence[Array]]


def jvp(
    function: Callable[..., Any],
    primals: Sequence[Any],
    tangents: Sequence[Any],
    *,
    has_aux: bool = False,
) -> tuple[Any, ...]:
    """Return `function(*primals)` and its derivative along `tangents`, then `aux` with `has_aux`.

    `tangents` is nested and shaped like `primals`. A result of integers has a tangent of zeros.
    """
    if not (isinstance(primals, tuple | list) and isinstance(tangents, tuple | list)):
        raise TypeError("jvp takes its primals and tangents as tuples, as in jvp(f, (x,), (dx,))")
    run = _Linearization(function, primals, has_aux)
    given = flatten_like("jvp: the tangents", tangents, run.input_nesting)
    pairs = list(zip(given, run.inputs, strict=True))
    if any(x.dtype.kind != "c" and np.iscomplexobj(dx) for dx, x in pairs):
        raise TypeError("jvp: a tangent is complex, but its primal is real; make that complex too")
    directions = [to_node(dx, x.dtype) for dx, x in pairs]
    for dx, x in zip(directions, run.inputs, strict=True):
        if dx.shape != x.shape:
            raise ValueError(f"jvp: a tangent has shape {dx.shape}, but its primal has {x.shape}")
    changes = run.pushforward()(list(map(Array, directions)))
    return run.value, unflatten(run.output_nesting, iter(changes)), *run.aux


def jacobian(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Callable[..., Any]:
    """Make a function that gives each real result's derivatives by each chosen argument.

    They are nested as the result is, and within that as the argument is. Each has the result's
    axes, and then the argument's. `argnums` and `has_aux` are as in `grad`.
    """

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        run = _Linearization(*of_chosen("jacobian", function, argnums, args, kwargs), has_aux)
        for x in (*run.inputs, *run.outputs):
            if x.dtype.kind != "f":
                raise TypeError(
                    f"jacobian needs arguments and results of real floats, but one is {x.dtype}; "
                    "use has_aux=True, pk.jvp or pk.vjp"
                )
        rows = (unflatten(run.input_nesting, map(Array, row)) for row in run.blocks())
        chosen = rows if isinstance(argnums, Sequence) else (row for (row,) in rows)
        result = unflatten(run.output_nesting, chosen)
        return (result, *run.aux) if has_aux else result

    return call


def hessian(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Callable[..., Any]:
    """Make a function that gives the second derivatives: the `jacobian` of the `jacobian`."""
    return jacobian(jacobian(function, argnums, has_aux=has_aux), argnums, has_aux=has_aux)


class _Linearization:
    """One call of a function, with its derivative as a map between flat lists."""

    def __init__(self, function: Callable[..., Any], primals: Sequence[Any], has_aux: bool) -> None:
        self.input_nesting, leaves = flattened(tuple(primals))
        arrays = [x if isinstance(x, Array) else Array(to_node(x)) for x in leaves]
        self.inputs = [x._node for x in arrays]
        given = unflatten(self.input_nesting, iter(arrays))
        self.value, self._pullback, *self.aux = vjp(function, *given, has_aux=has_aux)
        self.output_nesting, results = flattened(self.value)
        self.outputs: list[Node] = [x._node for x in results]

    def pull_back(self, cotangents: Sequence[Array]) -> list[Array]:
        return flattened(self._pullback(unflatten(self.output_nesting, iter(cotangents))))[1]

    def pushforward(self) -> _Linear:
        zeros = _zeros_like(self.outputs)
        inexact = {k: x for k, x in enumerate(zeros) if x.dtype.kind in "fc"}

        def completed(some: dict[int, Array]) -> list[Array]:
            return [some.get(k, zero) for k, zero in enumerate(zeros)]

        _, transposed = vjp(lambda some: self.pull_back(completed(some)), inexact)
        return lambda tangents: completed(*transposed(tangents))

    def blocks(self) -> list[list[Node]]:
        """For each output, its derivatives by each input. The shorter side is the batch."""
        inputs, outputs = self.inputs, self.outputs
        if sum(x.size for x in inputs) < sum(y.size for y in outputs):
            with contextlib.suppress(NotImplementedError):  # a rule may have no rule of its own
                columns = _of_each_unit(self.pushforward(), inputs)
                return [
                    [
                        reshape(move_axis(column[k], 0, y.ndim), shape=y.shape + x.shape)
                        for x, column in zip(inputs, columns, strict=True)
                    ]
                    for k, y in enumerate(outputs)
                ]
        return [
            [reshape(block, shape=y.shape + x.shape) for x, block in zip(inputs, row, strict=True)]
            for y, row in zip(outputs, _of_each_unit(self.pull_back, outputs), strict=True)
        ]


def _zeros_like(nodes: Sequence[Node]) -> list[Array]:
    return [Array(constant(0, x.shape, x.dtype)) for x in nodes]


def _of_each_unit(linear: _Linear, space: Sequence[Node]) -> list[list[Node]]:
    """For each array of the space, the images of its unit vectors, stacked."""
    images, zeros = [], _zeros_like(space)
    for k, x in enumerate(space):
        units = cast(equal(diagonals(shape=(x.size, x.size)), 0), x.dtype)
        vectors = [*zeros[:k], Array(reshape(units, shape=(x.size, *x.shape))), *zeros[k + 1 :]]
        axes = [0 if place == k else None for place in range(len(space))]
        images.append([each._node for each in vmap(linear, (axes,))(vectors)])
    return images
