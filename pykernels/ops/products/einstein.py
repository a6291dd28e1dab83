"""Einstein summation."""

import functools
import operator
import re
import string
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from ...defaults import requested
from ...dtypes import DType, Shape
from ...symbols.sizes import typical
from ..array import Array
from ..checks import check_rank
from ..conversion import asarray, unrounded
from ..manipulation.shaping import reshape
from ..precision import promoted, rounded, widened
from ..promotion import Out, into
from .contraction import Labelled, contract

_LETTERS = string.ascii_uppercase + string.ascii_lowercase  # in the order of NumPy's numbers
_TERM = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")


class _Equation(NamedTuple):
    """Each axis has a label: a letter, or a digit that counts from the end of an ellipsis."""

    inputs: tuple[str, ...]
    output: str
    shape: Shape


def einsum(
    subscripts: Any,
    /,
    *operands: Any,
    out: Out = None,
    dtype: npt.DTypeLike | None = None,
    optimize: bool | str | Sequence[Any] = True,
) -> Array:
    """Products, sums, diagonals and transposes in Einstein's notation, such as "bij,bjk->bik".

    Operands may instead alternate with lists of axis numbers, as in NumPy. They are multiplied two
    at a time: in an order that NumPy's `einsum_path` chooses from `optimize`, or in turn for False.
    """
    if not isinstance(subscripts, str):
        subscripts, operands = _from_sublists((subscripts, *operands))
    arrays = promoted(*operands) if dtype is None else _converted(operands, requested(dtype))
    shapes = tuple(x.shape for x in arrays)
    equation = _parse(subscripts.replace(" ", ""), shapes)
    # One operand may give a view, and has no partial results to round.
    working = map(widened, arrays) if len(arrays) > 1 else arrays
    terms = [_to_term(x, labels) for x, labels in zip(working, equation.inputs, strict=True)]

    strategy = optimize if isinstance(optimize, bool | str) else tuple(optimize)
    for places in _order(equation, shapes, strategy):
        product, *factors = (terms[place] for place in places)
        terms = [term for place, term in enumerate(terms) if place not in places]
        while factors:
            factor = factors.pop(0)
            later = [label for term in terms + factors for label in term.labels]
            product = contract(product, factor, {*equation.output, *later})
        terms.append(product)
    result = terms[0].summed_to(equation.output)
    order = [label for label in equation.output if label in result.labels]
    return into(out, rounded(reshape(result.ordered(order), equation.shape), arrays[0].dtype))


def einsum_path(*operands: Any, optimize: Any = "greedy") -> tuple[list[Any], str]:
    """NumPy's order of products for these arguments of `einsum`, and its report on it."""
    shaped = [np.broadcast_to(False, x.shape) if isinstance(x, Array) else x for x in operands]
    return np.einsum_path(*shaped, optimize=optimize)


def _converted(operands: Sequence[Any], dtype: DType) -> list[Array]:
    arrays = [asarray(unrounded(operand, dtype)) for operand in operands]
    if unsafe := [x.dtype for x in arrays if not np.can_cast(x.dtype, dtype, "same_kind")]:
        raise TypeError(f"einsum cannot compute with {unsafe[0]} in {dtype}")
    return [asarray(x, dtype) for x in arrays]


def _from_sublists(arguments: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    def spell(axis: Any) -> str:
        if axis is not ... and not 0 <= operator.index(axis) < len(_LETTERS):
            raise ValueError(f"einsum: axis numbers run from 0 to {len(_LETTERS) - 1}, not {axis}")
        return "..." if axis is ... else _LETTERS[axis]

    if len(arguments) < 2:
        raise ValueError("einsum takes subscripts and operands, or operands and lists of axes")
    subscripts = ",".join("".join(map(spell, axes)) for axes in arguments[1::2])
    if len(arguments) % 2:
        subscripts += "->" + "".join(map(spell, arguments[-1]))
    return subscripts, arguments[:-1:2]


@functools.lru_cache(maxsize=256)
def _parse(subscripts: str, shapes: tuple[Shape, ...]) -> _Equation:
    left, arrow, right = subscripts.partition("->")
    terms = left.split(",")
    if len(terms) != len(shapes):
        raise ValueError(f"einsum: {subscripts!r} needs {len(terms)} operands, not {len(shapes)}")
    inputs = tuple(_expand(term, len(shape)) for term, shape in zip(terms, shapes, strict=True))
    sizes: dict[str, int] = {}
    for term, labels, shape in zip(terms, inputs, shapes, strict=True):
        if len(labels) != len(shape):
            raise ValueError(f"einsum: the subscripts {term!r} do not fit the shape {shape}")
        own = dict(zip(labels, shape, strict=True))
        for label, size in zip(labels, shape, strict=True):
            if size != own[label] or (size != 1 and sizes.get(label, 1) not in (1, size)):
                name = label if label.isalpha() else "..."
                raise ValueError(
                    f"einsum: in {subscripts!r}, the shapes {shapes} disagree on the size of {name}"
                )
            sizes[label] = sizes.get(label, 1) if size == 1 else size

    if not arrow:
        counts = Counter(filter(str.isalpha, left))
        right = "..." + "".join(sorted(label for label, count in counts.items() if count == 1))
    unnamed = sum(map(str.isdigit, sizes))
    if unnamed and "..." not in right:
        raise ValueError(f"einsum: the output of {subscripts!r} needs '...' too")
    output = _expand(right, len(right.replace(".", "")) + unnamed)
    if len(set(output) & set(sizes)) != len(output):
        raise ValueError(
            f"einsum: each label in the output of {subscripts!r} must come from an input, once"
        )
    check_rank(len(output))
    return _Equation(inputs, output, tuple(sizes[label] for label in output))


def _expand(term: str, rank: int) -> str:
    match = _TERM.fullmatch(term)
    if match is None:
        raise ValueError(f"einsum: subscripts are letters and at most one '...', not {term!r}")
    before, ellipsis, after = match.groups()
    unnamed = range(rank - len(before + after) if ellipsis else 0)
    return before + "".join(map(str, reversed(unnamed))) + after


def _to_term(x: Array, labels: str) -> Labelled:
    """A view with the diagonal of repeated labels, and no axes of size 1, which broadcast."""
    view = x._geometry
    sizes, strides = dict(zip(labels, view.shape, strict=True)), dict.fromkeys(labels, 0)
    for label, stride in zip(labels, view.strides, strict=True):
        strides[label] += stride
    kept = [label for label, size in sizes.items() if size != 1]
    view = view.restrided(
        tuple(map(sizes.__getitem__, kept)), tuple(map(strides.__getitem__, kept))
    )
    return Labelled(x._with_view(view), kept)


@functools.lru_cache(maxsize=256)
def _order(equation: _Equation, shapes: tuple[Shape, ...], optimize: Any) -> list[Shape]:
    """The places of the operands that each step takes. Its product goes to the end of the list."""
    if optimize is True or isinstance(optimize, str):
        # By default NumPy allows no intermediate that is larger than every operand.
        optimize = ("greedy" if optimize is True else optimize, sys.maxsize)
    elif optimize and optimize[0] == "einsum_path":
        optimize = list(optimize)
    numbers = {
        label: number for number, label in enumerate(dict.fromkeys("".join(equation.inputs)))
    }
    arguments: list[Any] = []
    for labels, shape in zip(equation.inputs, shapes, strict=True):
        arguments += [
            np.broadcast_to(False, tuple(map(typical, shape))),
            [numbers[label] for label in labels],
        ]
    output = [numbers[label] for label in equation.output]
    path, _ = np.einsum_path(*arguments, output, optimize=optimize)
    return [tuple(places) for places in path[1:]]
