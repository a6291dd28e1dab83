"""The float product, a block for each workgroup, through tiles in shared memory."""

from typing import NamedTuple

from ...dtypes import Shape
from ...glsl.program import Program
from ...glsl.source import function, lines
from ...graph.node import Node
from ..build import launch, specialize
from ..partial_sums import add_parts
from ..tiling import cropped, round_up
from . import can_cooperate


class Blocking(NamedTuple):
    """A workgroup's block of the result, each thread's share of it, and a tile's depth."""

    rows: int
    columns: int
    own_rows: int
    own_columns: int
    depth: int

    @property
    def threads(self) -> int:
        return self.rows // self.own_rows * (self.columns // self.own_columns)

    def groups(self, rows: int, columns: int) -> int:
        return -(-rows // self.rows) * -(-columns // self.columns)


# Each with the fewest workgroups that keep a large GPU busy. Their tiles fit in 16 KiB.
_BLOCKINGS = (
    (Blocking(128, 128, 8, 8, 16), 200),
    (Blocking(64, 64, 8, 4, 16), 250),
)
_SHORTEST_PART = 128
_LEAST_SIDE = 16
_LEAST_TERMS = 2**22


class Operand(NamedTuple):
    is_along_depth: bool  # whether neighbours in memory are neighbours on the inner axis
    is_aligned: bool


class BlockProduct(Program):
    """Adds up the products of two tiles, while the next two are on their way from memory.

    A tile holds a row of `vec4`s for each place of the inner axis, and threads fetch it in patches
    of 4 by 4. The result is (part, matrix, row, column), with its rows padded to whole texels.
    Subclasses define `patchOfA` and `patchOfB`, which give the patch at `first` and `k`, a column
    for each `k`, and zeros from `end` on.
    """

    variable_names = ("A", "B")
    packed_inputs = True
    packed_output = True

    def __init__(self, shape: Shape, blocking: Blocking, fetchers: str) -> None:
        parts, count, rows, columns = self.output_shape = shape
        self._workgroups = parts * count * blocking.groups(rows, columns), blocking.threads
        self._blocking = blocking
        across, down = blocking.columns // blocking.own_columns, blocking.rows // blocking.own_rows
        own_rows, own_quads = range(blocking.own_rows), range(blocking.own_columns // 4)
        patches = range(
            -(-(blocking.rows + blocking.columns) * blocking.depth // 16 // blocking.threads)
        )

        def fetch(k: str) -> str:
            return lines(*(f"next{p} = fetchPatch(thread + {p} * THREADS, {k});" for p in patches))

        multiply = lines(
            *(
                f"vec4 a{i} = tiles[k * PITCH + y + {i * down}];"
                for i in own_rows[: len(own_rows) // 4]
            ),
            *(f"vec4 b{j} = tiles[k * PITCH + A_QUADS + x + {j * across}];" for j in own_quads),
            *(
                f"sum{i}_{j} += a{i // 4}.{'xyzw'[i % 4]} * b{j};"
                for i in own_rows
                for j in own_quads
            ),
        )
        step = lines(
            *(f"storePatch(thread + {p} * THREADS, next{p});" for p in patches),
            "barrier();",
            function("if (done + DEPTH < end)", fetch("done + DEPTH")),
            function("for (int k = 0; k < DEPTH; k++)", multiply),
            "barrier();",
        )
        main = function(
            "void main()",
            f"""
            int thread = int(gl_LocalInvocationID.x), x = thread % {across}, y = thread / {across};
            int part = getGroupIndex();
            firstColumn = splitOff(part, (outShape[3] + COLUMNS - 1) / COLUMNS) * COLUMNS;
            firstRow = splitOff(part, (outShape[2] + ROWS - 1) / ROWS) * ROWS;
            matrix = splitOff(part, outShape[1]);
            int start = part * share, end = min(start + share, depth);
            ownEnd = end;
            mat4 {", ".join(f"next{p}" for p in patches)};
            """,
            *(f"vec4 {', '.join(f'sum{i}_{j} = vec4(0.0)' for j in own_quads)};" for i in own_rows),
            fetch("start"),
            function("for (int done = start; done < end; done += DEPTH)", step),
            "int sheet = part * outShape[1] + matrix;",
            *(
                f"put(sheet, 4 * (y + {i // 4 * down}) + {i % 4}, x + {j * across}, sum{i}_{j});"
                for i in own_rows
                for j in own_quads
            ),
        )
        sizes = f"""
            const int ROWS = {blocking.rows}, COLUMNS = {blocking.columns};
            const int DEPTH = {blocking.depth}, THREADS = {blocking.threads};
            const int A_QUADS = ROWS / 4, PITCH = (ROWS + COLUMNS) / 4, DEPTH_QUADS = DEPTH / 4;
            shared vec4 tiles[DEPTH * PITCH];
            int matrix, firstRow, firstColumn, ownEnd;
        """
        self.user_code = "\n\n".join([lines(sizes), fetchers, lines(_MOVING), main])


_MOVING = """
    // Neighbouring threads take neighbouring places of the inner axis.
    mat4 fetchPatch(int number, int done) {
      int quad = number / DEPTH_QUADS, k = done + 4 * (number % DEPTH_QUADS);
      if (quad < A_QUADS) return patchOfA(firstRow + 4 * quad, k, ownEnd);
      return quad < PITCH ? patchOfB(firstColumn + 4 * (quad - A_QUADS), k, ownEnd) : mat4(0.0);
    }

    void storePatch(int number, mat4 fetched) {
      int place = 4 * (number % DEPTH_QUADS) * PITCH + number / DEPTH_QUADS;
      if (number < DEPTH_QUADS * PITCH) {
        tiles[place] = fetched[0];
        tiles[place + PITCH] = fetched[1];
        tiles[place + 2 * PITCH] = fetched[2];
        tiles[place + 3 * PITCH] = fetched[3];
      }
    }

    void put(int sheet, int row, int quad, vec4 sum) {
      row += firstRow;
      int column = firstColumn + 4 * quad;
      if (row < outShape[2] && column < outShape[3]) {
        setOutput(sum);
        writeTexel(((sheet * outShape[2] + row) * outShape[3] + column) >> 2);
      }
    }
"""


def matrix_patches(name: str, operand: Operand, length: str, stack: str) -> str:
    """`patchOf` a stack of matrices that have `length` rows or columns, and lie `stack` apart."""

    def four(index: str) -> str:
        return f"get{name}Texel(({index}) >> 2)" if operand.is_aligned else f"get{name}Run({index})"

    if operand.is_along_depth:
        start = f"int source = matrix * {stack} + first * depth + k;"
        inside = "lessThan(k + ivec4(0, 1, 2, 3), ivec4(end))"
        quads = (f"mix(vec4(0.0), {four(f'source + {i} * depth')}, {inside})" for i in range(4))
        result = "transpose(mat4({}))"
    else:
        start = f"int source = matrix * {stack} + k * {length} + first;"
        quads = (
            f"mix(vec4(0.0), {four(f'source + {i} * {length}')}, bvec4(k + {i} < end))"
            for i in range(4)
        )
        result = "mat4({})"
    body = f"return {result.format(', '.join(quads))};"
    return function(f"mat4 patchOf{name}(int first, int k, int end)", start, body)


class TiledMatMul(BlockProduct):
    uniforms = dict.fromkeys(("depth", "share", "columns", "aStack", "bStack"), "int")

    def __init__(self, shape: Shape, blocking: Blocking, a: Operand, b: Operand) -> None:
        self.reads_per_element = max(shape[2] / blocking.rows, shape[3] / blocking.columns, 1)
        fetchers = (
            matrix_patches("A", a, "outShape[2]", "aStack"),
            matrix_patches("B", b, "columns", "bStack"),
        )
        super().__init__(shape, blocking, "\n\n".join(fetchers))


def suits_blocks(count: int, rows: int, depth: int, columns: int) -> bool:
    return (
        can_cooperate(count * rows * round_up(columns, 4))
        and min(rows, depth, columns) >= _LEAST_SIDE
        and count * rows * depth * columns >= _LEAST_TERMS
    )


def divide_work(count: int, rows: int, depth: int, columns: int) -> tuple[Blocking, int, int]:
    """The largest blocks that keep the GPU busy; or else the smallest, with the inner axis cut.

    It also gives the number of parts, and the length of each.
    """
    for blocking, least in _BLOCKINGS:
        groups = count * blocking.groups(rows, columns)
        if groups >= least and min(rows, columns) > blocking.rows // 2:
            break
    parts = max(min(least // groups, depth // _SHORTEST_PART), 1)
    share = round_up(-(-depth // parts), blocking.depth)
    return blocking, -(-depth // share), share


def multiply_in_blocks(
    a: Node, b: Node, sizes: Shape, transpose_a: bool, transpose_b: bool
) -> Node:
    """`sizes` is (matrices, rows, depth, columns). Each operand holds that many, or one."""
    count, rows, depth, columns = sizes
    blocking, parts, share = divide_work(*sizes)
    left = Operand(not transpose_a, (rows if transpose_a else depth) % 4 == 0)
    right = Operand(transpose_b, (depth if transpose_b else columns) % 4 == 0)
    shape = (parts, count, rows, round_up(columns, 4))
    uniforms = {
        "depth": depth,
        "share": share,
        "columns": columns,
        "aStack": rows * depth if a.size > rows * depth else 0,
        "bStack": depth * columns if b.size > depth * columns else 0,
    }
    sums = launch(specialize(TiledMatMul, shape, blocking, left, right), [a, b], uniforms)
    return cropped(add_parts(sums, axis=0), (count, rows, columns), rows)
