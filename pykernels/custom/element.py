"""What a kernel can ask about the element that it computes, as plain Python for `simulate`."""

import math
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from ..dtypes import Shape
from ..glsl.prelude.random import ROTATIONS

_WORD = 0xFFFFFFFF


@dataclass
class Element:
    index: Shape
    shape: Shape
    position: int  # in C order
    passes_left: int
    words_drawn: int = 0


current: ContextVar[Element] = ContextVar("element")


class _OnlyAxis(int):
    """An int that also unpacks as a tuple of one."""

    def __iter__(self) -> Iterator[int]:
        yield int(self)

    def __getitem__(self, axis: int) -> int:
        return (int(self),)[axis]

    def __len__(self) -> int:
        return 1


def index() -> Any:
    """In a kernel, the coordinates of the element that it computes: `y, x = pk.index()`.

    With one axis, both `i = pk.index()` and `(i,) = pk.index()` work.
    """
    coordinates = _element("index").index
    return _OnlyAxis(coordinates[0]) if len(coordinates) == 1 else coordinates


def output_shape() -> Shape:
    """In a kernel, the sizes of the axes that `pk.index()` runs over."""
    return _element("output_shape").shape


def rand(seed: int) -> float:
    """In a kernel, this element's next random number, uniform in [0, 1).

    It depends only on the seed, the element, and how many numbers the element has drawn.
    """
    element = _element("rand")
    block, lane = divmod(element.words_drawn, 4)
    element.words_drawn += 1
    return (_threefry([element.position, block, 0, 0], seed & _WORD)[lane] >> 8) / 2**24


def randn(seed: int) -> float:
    """In a kernel, this element's next random number from the standard normal distribution."""
    return math.sqrt(-2 * math.log(1 - rand(seed))) * math.cos(math.tau * rand(seed))


def _element(function: str) -> Element:
    if (element := current.get(None)) is None:
        raise RuntimeError(f"pk.{function}() has a meaning only inside a @pk.kernel function")
    return element


def _threefry(counter: list[int], seed: int) -> list[int]:
    """The prelude's generator, with the key (seed, 0, 0, 0)."""
    key = (seed, 0, 0, 0, 0x1BD11BDA ^ seed)
    words = [(word + part) & _WORD for word, part in zip(counter, key, strict=False)]
    for step in range(20):
        pairs = ((0, 3), (2, 1)) if step % 2 else ((0, 1), (2, 3))
        for (a, b), turn in zip(pairs, ROTATIONS[step % 8], strict=True):
            words[a] = (words[a] + words[b]) & _WORD
            words[b] = (words[b] << turn | words[b] >> 32 - turn) & _WORD ^ words[a]
        if step % 4 == 3:
            count = step // 4 + 1
            words[3] += count
            words = [(word + key[(count + lane) % 5]) & _WORD for lane, word in enumerate(words)]
    return words
