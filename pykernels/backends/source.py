"""What a device is given to compile and run."""

from typing import NamedTuple

from ..symbols.sizes import varies
from .layout import Layout

PASS_UNIFORM = "pk_layer"
FIRST_GROUP_UNIFORM = "pk_firstGroup"
# About a second of a slow GPU. Windows resets one that spends two on a draw.
_MOST_WORK_IN_A_DRAW = 2**34


class Uniform(NamedTuple):
    name: str
    type: str  # of one item, if it is an array
    numbers: int

    @property
    def kind(self) -> str:
        """The type's first letter, but "l" for 64-bit integers. "d" and "l" take two words."""
        return "l" if "64" in self.type else self.type[0]


class ShaderSource(NamedTuple):
    """GLSL, and what must be bound to run it."""

    text: str
    samplers: tuple[str, ...]
    fixed: tuple[tuple[Uniform, tuple[int, ...]], ...]  # the same at each draw
    varying: tuple[Uniform, ...]  # given at each draw
    bindings: tuple[int, int] = (0, 0)  # on WebGPU, the buffers that it writes and reads
    wide_types: frozenset[str] = frozenset()  # those that it does in software
    wide_text: str = ""  # as it was written, before those became 32-bit words

    @property
    def readable_text(self) -> str:
        return self.wide_text or self.text

    @property
    def emulated(self) -> str | None:
        """The dtype that makes it slow, if any. Doubles bring 64-bit integers with them."""
        return next((t for t in ("float64", "int64", "uint64") if t in self.wide_types), None)


class Launch(NamedTuple):
    """How a shader covers its outputs."""

    layout: Layout
    outputs: int = 1
    tiles: int = 1
    work: int = 0  # the steps of all its elements, each a fetch or two and a little arithmetic
    groups: int = 0  # on WebGPU, the workgroups for each layer
    is_cleared: bool = False  # on WebGPU, whether its last output starts as zeros
    # On WebGPU, its first outputs may start as copies of its last inputs, which are not bound.
    # These are their layouts. Where one has the memory of its input, nothing is copied.
    updated: tuple[Layout, ...] = ()

    @property
    def bands(self) -> int:
        """How many submissions a pass is cut into, so that none wakes a watchdog."""
        most = _MOST_WORK_IN_A_DRAW * max(self.layout.layers // self.tiles, 1)
        return 1 if self.work <= most else int(-(-self.work // most))

    @property
    def free_extent(self) -> tuple[int, ...]:
        """What it covers, if that changes with a trace's sizes. It is then given at each draw."""
        extent = (self.layout.columns, self.layout.rows) if self.layout.width else (self.groups,)
        return extent if varies(*extent) else ()
