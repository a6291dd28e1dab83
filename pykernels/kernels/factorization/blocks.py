"""What a finished block of columns does to the rest of a matrix.

A small triangular system gives the block's rows, Top, and a multiple of each leaves other rows.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...dtypes import FLOAT32, DType, Shape
from ...graph.node import Node
from ..build import launch, specialize
from ..partial_sums import steps_per_term
from ..tuned import can_cooperate
from .steps import Step
from .workgroups import PANEL_ELEMENTS, SWEPT_ROWS, SweepInGroups

BLOCK = 32  # 16 or 32 for workgroups, and any power of two from 4 on otherwise
LEAST_BLOCKED = 64  # a smaller matrix is one panel, which takes fewer shaders


class Rules(NamedTuple):
    """GLSL for one kind of sweep. It reads X, which is the first of `inputs`.

    `system` gives row j of the small system: `sideAt(j, texel)`, `coefficientAt(j, m)`, and
    `solution(rest, diagonal)`. `rowAt(turn)` is the order in which its rows are solved.

    `update` gives `ownAt(row, texel)`, which Top replaces where `isSolved`, and from which
    `multipliersAt(row, texel)` times Top is subtracted where `isUpdated`. Top has zeros from row
    `depth` on.
    """

    inputs: tuple[str, ...]
    system: str
    update: str


class Substitute(Step):
    """Top. Each fragment solves the rows before its own, which costs less than a draw for each."""

    main = """
        vec4 solved[BLOCK], last = vec4(0.0);
        int turns = row < depth ? rowAt(row) + 1 : 0;
        for (int turn = 0; turn < BLOCK; turn++) { // a constant bound lets drivers unroll
          if (turn == turns) break;
          int j = rowAt(turn);
          vec4 rest = sideAt(j, texel);
          for (int m = 0; m < turn; m++) rest -= times(coefficientAt(j, rowAt(m)), solved[m]);
          last = solution(rest, coefficientAt(j, j));
          solved[turn] = last;
        }
        setOutput(last);
    """

    def __init__(self, shape: Shape, dtype: DType, rules: Rules, block: int) -> None:
        self.variable_names = rules.inputs
        self.steps_per_element = block**2 // 4 * steps_per_term(dtype)
        super().__init__(shape, dtype, f"const int BLOCK = {block};", rules.system)


class Update(Step):
    main = """
        vec4 own = isSolved(row, texel) ? texelOfTop(row - first, texel) : ownAt(row, texel);
        if (isUpdated(row, texel)) {
          for (int along = 0; along < BLOCK / LANES; along++) {
            vec4 multipliers = multipliersAt(row, along);
            for (int j = 0; j < LANES; j++) {
              own -= times(laneOf(multipliers, j), texelOfTop(along * LANES + j, texel));
            }
          }
        }
        setOutput(own);
    """

    def __init__(self, shape: Shape, dtype: DType, rules: Rules, block: int) -> None:
        self.variable_names = (*rules.inputs, "Top")
        self.steps_per_element = block * steps_per_term(dtype)
        super().__init__(shape, dtype, f"const int BLOCK = {block};", rules.system, rules.update)


def is_tuned(x: Node, dtype: DType) -> bool:
    """Whether workgroups can take on this stack, and its panels, which may be a little larger."""
    count, rows, pitch = x.shape
    return dtype is FLOAT32 and can_cooperate(2 * count * rows * max(pitch, BLOCK))


def panel_width(x: Node, dtype: DType, rows: int) -> int:
    """A block is halved if a workgroup can then hold all of a panel."""
    is_halved = is_tuned(x, dtype) and PANEL_ELEMENTS < rows * BLOCK <= 2 * PANEL_ELEMENTS
    return BLOCK // 2 if is_halved else BLOCK


def blocks_of(columns: int, block: int, size: int) -> Iterator[dict[str, int]]:
    """The uniforms of each block."""
    for first in range(0, columns, block):
        yield {"first": first, "depth": min(block, columns - first), "size": size}


def sweep(
    rules: Rules, inputs: Sequence[Node], dtype: DType, block: int, place: dict[str, int]
) -> Node:
    count, _, pitch = shape = inputs[0].shape
    if place["size"] >= LEAST_BLOCKED and is_tuned(inputs[0], dtype):
        return launch(specialize(SweepInGroups, shape, block, SWEPT_ROWS, *rules), inputs, place)
    top = launch(specialize(Substitute, (count, block, pitch), dtype, rules, block), inputs, place)
    return launch(specialize(Update, shape, dtype, rules, block), [*inputs, top], place)
