"""The product of two stacks of matrices, in blocks."""

from ...dtypes import Shape
from ...glsl.source import sections
from ...graph.node import Node
from ...symbols.sizes import is_multiple, largest
from ..build import launch, specialize
from ..compact import is_unpacking
from ..partial_sums import add_parts
from .blocks import BlockProduct, Division, Operand, divide_work, matrix_patches


class TiledMatMul(BlockProduct):
    uniforms = BlockProduct.uniforms | {"aStack": "int", "bStack": "int"}

    def __init__(
        self, sizes: Shape, division: Division, a: Operand, b: Operand, is_b_compact: bool
    ) -> None:
        blocking = division.blocking
        count, rows, _, columns = map(largest, sizes)
        self.reads_per_element = max(rows / blocking.rows, columns / blocking.columns, 1)
        if is_b_compact:
            self._reads_of_last_input = count * -(-rows // blocking.rows)
        fetchers = sections(
            matrix_patches("A", a, "depth" if a.is_along_depth else "outShape[2]", "aStack"),
            matrix_patches("B", b, "depth" if b.is_along_depth else "outShape[3]", "bStack"),
        )
        super().__init__(sizes, division, fetchers, (a.is_along_depth, b.is_along_depth))


def multiply_in_blocks(
    a: Node, b: Node, sizes: Shape, transpose_a: bool, transpose_b: bool
) -> Node:
    """`sizes` is (matrices, rows, depth, columns). Each operand holds that many, or one."""
    _, rows, depth, columns = sizes
    division = divide_work(*sizes)
    left = Operand(not transpose_a, is_multiple(rows if transpose_a else depth, 4))
    right = Operand(transpose_b, is_multiple(depth if transpose_b else columns, 4))
    uniforms = {
        "depth": depth,
        "share": division.share,
        "aStack": rows * depth if a.size > rows * depth else 0,
        "bStack": depth * columns if b.size > depth * columns else 0,
    }
    program = specialize(TiledMatMul, sizes, division, left, right, is_unpacking(b))
    sums = launch(program, [a, b], uniforms)
    return add_parts(sums, axis=0)
