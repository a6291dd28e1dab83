"""Functions that bring their own gradient rule."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import TracedValueError
from ..graph.node import Node
from ..ops.array import Array
from ..ops.conversion import to_node
from ..primitives import tape
from ..primitives.stand_ins import batches_of
from ..primitives.tape import Record, Tape
from .backward import fork
from .trees import flatten, flatten_like, map_leaves, unflatten


class custom_vjp:
    """Decorates a function so that `defvjp` can give it a gradient, as in JAX."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._name = getattr(function, "__name__", type(function).__name__)
        self._rule: tuple[Callable[..., Any], Callable[..., Any]] | None = None

    def defvjp(self, forward: Callable[..., Any], backward: Callable[..., Any]) -> None:
        """`forward(*args)` returns `(result, residuals)`. `backward(residuals, gradient)` returns
        a tuple with the gradient of each positional argument, or None where it has none."""
        self._rule = forward, backward

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        leaves: list[Any] = []
        nesting = flatten(args, leaves) if tape.active() else None
        inputs = {n: leaf._node for n, leaf in enumerate(leaves) if isinstance(leaf, Array)}
        tapes = tape.tracking(list(inputs.values()))
        if not tapes:
            return self._function(*args, **kwargs)
        if self._rule is None:
            raise NotImplementedError(f"{self._name} has no gradient rule yet; call its defvjp")
        forward, backward = self._rule

        # Outer tapes follow `forward` and `backward` themselves, which gives the higher orders.
        innermost = tapes[-1]
        for place, node in inputs.items():
            leaves[place] = leaves[place]._with_node(fork(node, hidden_from=[innermost]))
        pair = forward(*unflatten(nesting, iter(leaves)), **kwargs)
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise TypeError(f"the forward rule of {self._name} must return (result, residuals)")
        results: list[Any] = []
        result_nesting, residuals = flatten(pair[0], results), pair[1]
        # The rule may give a mapped argument a gradient from a result that it did not affect.
        batches = [batch for node in inputs.values() for batch in batches_of(node)]
        outputs = [tape.mapped_over(batches, node) for node in self._outputs(results, innermost)]
        places = list(inputs)
        if tape.open_equations() is not None:  # a view must be staged with the body that made it
            map_leaves(lambda leaf: isinstance(leaf, Array) and leaf._node, residuals)

        def pullback(gradients: Sequence[Node], positions: Sequence[int]) -> list[Node | None]:
            found = backward(residuals, unflatten(result_nesting, map(Array, gradients)))
            what = f"the tuple of gradients that the backward rule of {self._name} returned"
            by_leaf = flatten_like(what, found, nesting)
            chosen = (by_leaf[places[position]] for position in positions)
            return [None if leaf is None else to_node(leaf) for leaf in chosen]

        innermost.add(Record(self._name, list(inputs.values()), outputs, pullback, is_pure=False))
        return unflatten(result_nesting, map(Array, outputs))

    def _outputs(self, results: list[Any], innermost: Tape) -> list[Node]:
        nodes = [to_node(result) for result in results]
        if innermost.tracks_any(nodes):
            raise TracedValueError(
                f"{self._name} has a custom gradient, but uses a differentiated array that is not "
                "one of its positional arguments; pass it as one"
            )
        return [fork(node) for node in nodes]
