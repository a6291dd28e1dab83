"""Binary morphology. Any non-zero element is true, and the default structure is a cross."""

import operator
from typing import NamedTuple

import numpy as np

from ..dtypes import BOOL, HostArray
from ..graph.node import Node
from ..ops.array import Array, ArrayLike
from ..ops.checks import to_axes
from ..ops.conversion import to_node, to_real
from ..primitives.binary import bitwise_and, bitwise_or
from ..primitives.comparison import not_equal, select
from ..primitives.core import constant
from ..primitives.unary import cast, invert
from .arguments import Axes, Ints, Output, delivered, origins_along, window_along
from .components import Forest, generate_binary_structure, is_symmetric
from .windows import Window, extreme

_MOST_PASSES_FOR_A_READ = 64


def binary_erosion(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """True where the whole structure covers true elements.

    Only elements under `mask` change. With `iterations` below 1, it goes on until none does.
    `brute_force` chooses an algorithm in SciPy, and never changes a result.
    """
    x, rule = _prepare("binary_erosion", input, structure, mask, border_value, origin, axes)
    return delivered(rule.repeated(x, iterations, grows=False), output)


def binary_dilation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """True under a copy of the structure at each true element. See `binary_erosion`."""
    x, rule = _prepare("binary_dilation", input, structure, mask, border_value, origin, axes)
    return delivered(rule.repeated(x, iterations, grows=True), output)


def binary_opening(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Erosions and then as many dilations, which remove what is smaller than the structure."""
    x, rule = _prepare("binary_opening", input, structure, mask, border_value, origin, axes)
    eroded = rule.repeated(x, iterations, grows=False)
    return delivered(rule.repeated(eroded, iterations, grows=True), output)


def binary_closing(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Dilations and then as many erosions, which fill gaps smaller than the structure."""
    x, rule = _prepare("binary_closing", input, structure, mask, border_value, origin, axes)
    dilated = rule.repeated(x, iterations, grows=True)
    return delivered(rule.repeated(dilated, iterations, grows=False), output)


def binary_propagation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Dilate within `mask` until nothing changes."""
    x, rule = _prepare("binary_propagation", input, structure, mask, border_value, origin, axes)
    return delivered(rule.repeated(x, 0, grows=True), output)


def binary_fill_holes(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: Output = None,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Make true all that the structure cannot reach from outside through false elements."""
    x, rule = _prepare("binary_fill_holes", input, structure, None, 1, origin, axes)
    nothing = constant(False, x.shape, BOOL)
    outside = rule._replace(mask=invert(x)).repeated(nothing, 0, grows=True)
    return delivered(invert(outside), output)


class _Rule(NamedTuple):
    structure: HostArray  # in the input's rank
    window: Window
    mask: Node | None

    def once(self, x: Node, grows: bool) -> Node:
        taps = np.flatnonzero(np.flip(self.structure) if grows else self.structure)
        window = self.window.mirrored() if grows else self.window
        result = (
            extreme(x, taps, window, grows) if taps.size else constant(not grows, x.shape, BOOL)
        )
        return result if self.mask is None else select(self.mask, result, x)

    def repeated(self, x: Node, iterations: int, *, grows: bool) -> Node:
        is_endless = operator.index(iterations) < 1
        if self._spreads_evenly and (is_endless or iterations >= x.size):
            return self._flooded(x, grows) if x.size else x
        if is_endless:
            return self._settled(x, grows)
        image = Array(x)
        for _ in range(iterations):
            image = Array(self.once(to_node(image), grows))  # an Array bounds its pending work
        return to_node(image)

    @property
    def _spreads_evenly(self) -> bool:
        holds_centre = bool(self.structure.flat[self.structure.size // 2])
        return is_symmetric(self.structure) and holds_centre and not any(self.window.origins)

    def _settled(self, x: Node, grows: bool) -> Node:
        """Passes go on until the image is still, or is back where a round of them began."""
        passes = 4
        while True:
            start = x
            for _ in range(-(-passes // _MOST_PASSES_FOR_A_READ)):
                before = self.repeated(x, min(passes, _MOST_PASSES_FOR_A_READ), grows=grows)
                x = self.once(before, grows)
                if _are_equal(x, before):
                    return x
                if _are_equal(x, start):
                    raise ValueError("this structure never settles, so give a count of iterations")
            passes *= 2

    def _flooded(self, x: Node, grows: bool) -> Node:
        """A value that spreads both ways fills each component of the mask that one pass reaches."""
        mask = constant(True, x.shape, BOOL) if self.mask is None else self.mask
        first = self.once(x, grows)
        spread = first if grows else invert(first)
        reached = Forest(mask, self.structure).reached_from(bitwise_and(spread, mask))
        return bitwise_or(x, reached) if grows else bitwise_and(x, invert(reached))


def _are_equal(a: Node, b: Node) -> bool:
    return not Array(not_equal(a, b)).any()


def _prepare(
    operation: str,
    input: ArrayLike,
    structure: ArrayLike | None,
    mask: ArrayLike | None,
    border_value: int,
    origin: Ints,
    axes: Axes,
) -> tuple[Node, _Rule]:
    x = cast(to_real(operation, input), BOOL)
    chosen = to_axes(operation, axes, x.ndim)
    given = generate_binary_structure(len(chosen), 1) if structure is None else structure
    is_tap = np.asarray(given, bool)
    shape = window_along("the structure", is_tap.shape, chosen, x.ndim)
    origins = origins_along(origin, chosen, x.ndim)
    window = Window(shape, origins, "constant", int(bool(border_value)))
    window.check()
    changing = None if mask is None else cast(to_node(mask), BOOL)
    if changing is not None and changing.shape != x.shape:
        raise ValueError(f"{operation}: the mask has shape {changing.shape}, not {x.shape}")
    return x, _Rule(is_tap.reshape(shape), window, changing)
