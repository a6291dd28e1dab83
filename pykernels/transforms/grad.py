"""Reverse-mode differentiation of whole functions.

Arguments and results may be nested in tuples, lists, dicts and dataclasses. For complex values the
convention is PyTorch's: the gradient of a real loss is its derivative by the real part, plus i
times that by the imaginary part.
"""

import contextlib
import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..graph.node import Node
from ..ops.array import Array, stand_in
from ..ops.conversion import to_node
from ..primitives import tape
from ..primitives.core import constant
from ..primitives.tape import Tape
from ..scopes import setting
from .backward import fork, pull_back
from .confinement import no_refusal_caught
from .trees import flatten, flatten_like, map_leaves, unflatten


def grad(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Callable[..., Any]:
    """Make a function that gives the gradient of `function`, which returns one float.

    `argnums` are the positions of the arguments to differentiate by; a sequence gives a tuple of
    gradients. With `has_aux`, `function` returns `(value, aux)`, and the result is
    `(gradient, aux)`.
    """
    both = value_and_grad(function, argnums, has_aux=has_aux)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        value, gradient = both(*args, **kwargs)
        return (gradient, value[1]) if has_aux else gradient

    return call


def value_and_grad(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """Like `grad`, but the new function returns `(function's result, gradient)`."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        with _recording() as recorded:
            run = _Run(recorded, *of_chosen("grad", function, argnums, args, kwargs), has_aux)
            loss = run.outputs[0] if run.nesting is None else None
            if loss is None or loss.shape or loss.dtype.kind != "f":
                found = map_leaves(lambda x: f"{x.dtype} of shape {x.shape}", run.value)
                raise TypeError(
                    f"grad needs a function that returns one float, but got {found}; sum it, or "
                    "use has_aux=True or pk.vjp"
                )
            gradients = run.pull_back([constant(1, (), loss.dtype)], keep=False)
        value = (run.value, run.aux) if has_aux else run.value
        return value, gradients if isinstance(argnums, Sequence) else gradients[0]

    return call


def vjp(function: Callable[..., Any], *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """Return `(function(*primals), pullback)`, and `aux` after them with `has_aux`.

    `pullback` takes a gradient nested and shaped like the result, and returns a tuple with the
    gradient of each primal. It may be called many times.
    """
    with _recording() as recorded:
        run = _Run(recorded, function, primals, has_aux)

    def pullback(cotangent: Any) -> Any:
        leaves = flatten_like("vjp: the cotangent", cotangent, run.nesting)
        seeds = [to_node(x, node.dtype) for x, node in zip(leaves, run.outputs, strict=True)]
        for seed, node in zip(seeds, run.outputs, strict=True):
            if seed.shape != node.shape:
                raise ValueError(
                    f"vjp: a cotangent has shape {seed.shape}, but its result has {node.shape}"
                )
        return run.pull_back(seeds, keep=True)

    return (run.value, pullback, run.aux) if has_aux else (run.value, pullback)


def stop_gradient(x: Any) -> Any:
    """A copy of an array, or of nested arrays, that differentiation takes as a constant."""
    return map_leaves(lambda leaf: Array(tape.untracked(to_node(leaf))), x)


def of_chosen(
    transform: str,
    function: Callable[..., Any],
    argnums: int | Sequence[int],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    """The call as a function of the arguments that `argnums` names, and those arguments."""
    numbers, count = argnums if isinstance(argnums, Sequence) else [argnums], len(args)
    if not all(-count <= operator.index(number) < count for number in numbers):
        raise TypeError(
            f"{transform}: argnums is {numbers}, but {count} arguments came by position"
        )
    positions = [number % count for number in numbers]
    if len(set(positions)) < len(positions):
        raise ValueError(f"{transform}: argnums {numbers} names an argument twice")

    def call(*chosen: Any) -> Any:
        replaced = dict(zip(positions, chosen, strict=True))
        return function(*(replaced.get(n, arg) for n, arg in enumerate(args)), **kwargs)

    return call, tuple(args[n] for n in positions)


@contextlib.contextmanager
def _recording() -> Iterator[Tape]:
    with setting(tape.unfinished, (*tape.unfinished.get(), recorded := Tape())):
        yield recorded


class _Run:
    """One call of a function, on a tape."""

    def __init__(
        self, recorded: Tape, function: Callable[..., Any], args: tuple[Any, ...], has_aux: bool
    ) -> None:
        self._tape = recorded
        self.aux: Any
        given: list[Any] = []
        self._argument_nesting = flatten(args, given)
        self._sources = [fork(_differentiable(leaf)) for leaf in given]
        recorded.tracked.update(self._sources)
        stand_ins = list(map(stand_in, given, self._sources))
        with tape.listening([*tape.active(), recorded]), no_refusal_caught():
            result = function(*unflatten(self._argument_nesting, iter(stand_ins)))
            if has_aux and not (isinstance(result, tuple | list) and len(result) == 2):
                raise TypeError("with has_aux=True, the function must return (value, aux)")
            value, self.aux = result if has_aux else (result, None)
            leaves: list[Any] = []
            self.nesting = flatten(value, leaves)
            self.outputs = [to_node(leaf) for leaf in leaves]  # a view becomes a node only now
        self.value = unflatten(self.nesting, map(Array, self.outputs))
        for original, local in zip(given, stand_ins, strict=True):
            if local._version and isinstance(original, Array):
                original._write(local.reshape(original.shape)._node)

    def pull_back(self, seeds: Sequence[Node], *, keep: bool) -> Any:
        pairs = list(zip(self.outputs, seeds, strict=True))
        gradients = pull_back(self._tape, pairs, self._sources, keep=keep)
        return unflatten(self._argument_nesting, map(Array, gradients))


def _differentiable(leaf: Any) -> Node:
    node = to_node(leaf)
    if node.dtype.kind not in "fc":
        raise TypeError(
            f"only float and complex arguments have gradients, but one is {node.dtype}; convert "
            "it, or leave it out of argnums"
        )
    return node
