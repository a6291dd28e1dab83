"""A float product, a block for each workgroup, through tiles in shared memory."""

import math
from typing import NamedTuple

from ...dtypes import Shape
from ...glsl.addressing import read_four
from ...glsl.program import Program
from ...glsl.source import function, sections
from ...symbols.sizes import is_multiple, largest, typical, varies
from . import can_cooperate, write_four


class Blocking(NamedTuple):
    """A workgroup's block of the result, each thread's share of it, and a tile's depth.

    Each of several teams covers the whole block, for its own part of that depth.
    """

    rows: int
    columns: int
    own_rows: int
    own_columns: int
    depth: int
    teams: int = 1

    @property
    def threads(self) -> int:
        return self.rows // self.own_rows * (self.columns // self.own_columns) * self.teams

    def groups(self, rows: int, columns: int) -> int:
        return -(-rows // self.rows) * -(-columns // self.columns)


# Each with the fewest workgroups that keep a large GPU busy. Their tiles fit in 16 KiB, and have no
# more patches than threads.
_BLOCKINGS = (
    (Blocking(128, 128, 8, 8, 16), 200),
    (Blocking(64, 64, 8, 4, 16), 360),
    (Blocking(64, 64, 8, 4, 32, 2), 120),
    (Blocking(32, 32, 4, 4, 64, 4), 200),
)
_SHORTEST_PART = 512
_LEAST_SIDE = 16
_LEAST_TERMS = 2**20
_TERMS_FOR_A_STEP = 8


class Division(NamedTuple):
    """How a product is cut up. The inner axis has `parts`, each of which is `share` long."""

    blocking: Blocking
    parts: int
    share: int


def suits_blocks(count: int, rows: int, depth: int, columns: int) -> bool:
    return (
        can_cooperate(count * rows * columns)
        and min(map(largest, (rows, depth, columns))) >= _LEAST_SIDE
        and largest(count * rows * depth * columns) >= _LEAST_TERMS
    )


def divide_work(count: int, rows: int, depth: int, columns: int) -> Division:
    """The largest blocks that keep the GPU busy; or else the smallest, with the inner axis cut."""
    count, rows, columns = map(typical, (count, rows, columns))
    for blocking, least in _BLOCKINGS:
        groups = count * blocking.groups(rows, columns)
        if groups >= least and rows > blocking.rows // 2 and columns > blocking.columns // 2:
            break
    parts = max(min(least // groups, largest(depth) // _SHORTEST_PART), 1)
    share = -(-depth // (parts * blocking.depth)) * blocking.depth
    return Division(blocking, parts if varies(depth) else -(-depth // share), share)


class Operand(NamedTuple):
    is_along_depth: bool  # whether neighbours in memory are neighbours on the inner axis
    is_aligned: bool


def matrix_patches(name: str, operand: Operand, pitch: str, stack: str) -> str:
    """GLSL for `patchOf` an input whose rows lie `pitch` apart, and whose matrices `stack` apart.

    A patch has 4 by 4 elements from `first` and `k`: a column for each `k`, and zeros from `end`.
    """
    reads = [read_four(name, f"source + {i} * {pitch}", operand.is_aligned) for i in range(4)]
    if operand.is_along_depth:
        start = f"first * {pitch} + k"
        inside = ["lessThan(k + ivec4(0, 1, 2, 3), ivec4(end))"] * 4
    else:
        start = f"k * {pitch} + first"
        inside = [f"bvec4(k + {i} < end)" for i in range(4)]
    quads = (f"mix(vec4(0.0), {read}, {test})" for read, test in zip(reads, inside, strict=True))
    return function(
        f"mat4 patchOf{name}(int first, int k, int end)",
        f"int source = matrix * {stack} + {start};",
        "mat4 fetched = mat4(\n  {});".format(",\n  ".join(quads)),
        "return transpose(fetched);" if operand.is_along_depth else "return fetched;",
    )


ADD_PRODUCTS = """
    void addProducts(inout mat4 sums, vec4 ofRows, vec4 ofColumns) {
      sums[0] += ofRows.x * ofColumns;
      sums[1] += ofRows.y * ofColumns;
      sums[2] += ofRows.z * ofColumns;
      sums[3] += ofRows.w * ofColumns;
    }
"""


class BlockProduct(Program):
    """Adds up the products of two tiles, while the next two are on their way from memory.

    A tile holds a layer of `vec4`s for each place of the inner axis, and each thread fetches one
    patch of it. The result is (part, matrix, row, column). `fetchers` define `patchOfA` and
    `patchOfB`, and may define `void prepareA(int first)` for what is the same at every step.
    """

    variable_names = ("A", "B")
    uniforms = {"depth": "int", "share": "int"}
    packed_inputs = True

    def __init__(
        self, sizes: Shape, division: Division, fetchers: str, along_depth: tuple[bool, bool]
    ) -> None:
        (count, rows, _, columns), (blocking, parts, share) = sizes, division
        self.output_shape = (parts, count, rows, columns)
        self.packed_output = is_multiple(columns, 4)
        self.steps_per_element = share // _TERMS_FOR_A_STEP
        self._workgroups = parts * count * blocking.groups(rows, columns), blocking.threads
        own = [
            (i, j) for i in range(blocking.own_rows // 4) for j in range(blocking.own_columns // 4)
        ]
        runs = [2 if is_along else 1 for is_along in along_depth]
        for_sums = math.ceil(16 * blocking.threads / (blocking.rows + blocking.columns))
        layers = -(-max(blocking.depth, for_sums) // blocking.teams)
        declarations = f"""
            const int ROWS = {blocking.rows}, COLUMNS = {blocking.columns};
            const int DEPTH = {blocking.depth}, TEAMS = {blocking.teams};
            const int DOWN = ROWS / {blocking.own_rows}, ACROSS = COLUMNS / {blocking.own_columns};
            const int THREADS = DOWN * ACROSS * TEAMS, A_RUN = {runs[0]}, B_RUN = {runs[1]};
            const int A_QUADS = ROWS / 4, PITCH = (ROWS + COLUMNS) / 4, WIDTH = TEAMS * PITCH;
            // With a subscript for each axis, the test of a range stays out of the inner loop.
            struct Layer {{ vec4 quads[WIDTH]; }};
            shared Layer tiles[{layers}];
            int matrix, sheet, firstRow, firstColumn, thread, team, x, y;
            mat4 {", ".join(f"sums{i}{j} = mat4(0.0)" for i, j in own)};
        """
        multiply = function(
            "void multiply(int k)",
            *(
                f"vec4 a{i} = tiles[k].quads[team * PITCH + y + {i} * DOWN];"
                for i, j in own
                if not j
            ),
            *(
                f"vec4 b{j} = tiles[k].quads[team * PITCH + A_QUADS + x + {j} * ACROSS];"
                for i, j in own
                if not i
            ),
            *(f"addProducts(sums{i}{j}, a{i}, b{j});" for i, j in own),
        )
        main = function(
            "void main()",
            """
            thread = int(gl_LocalInvocationID.x);
            team = thread / (DOWN * ACROSS);
            int member = thread % (DOWN * ACROSS), part = getGroupIndex();
            // Neighbours in pairs read the same words of a tile, which halves those reads' cost.
            x = member / 2 % ACROSS;
            y = member / (2 * ACROSS) * 2 + member % 2;
            firstColumn = splitOff(part, (outShape[3] + COLUMNS - 1) / COLUMNS) * COLUMNS;
            firstRow = splitOff(part, (outShape[2] + ROWS - 1) / ROWS) * ROWS;
            sheet = part;
            matrix = splitOff(part, outShape[1]);
            int start = part * share, end = min(start + share, depth);

            bool isOfA = thread < A_QUADS * DEPTH / 4, fetches = thread < PITCH * DEPTH / 4;
            ivec2 own = ownPatch(thread - A_QUADS * DEPTH / 4, COLUMNS / 4, B_RUN);
            if (isOfA) own = ownPatch(thread, A_QUADS, A_RUN);
            int first = (isOfA ? firstRow : firstColumn) + 4 * own.x;
            int layer = own.y / TEAMS * 4;
            int quad = own.y % TEAMS * PITCH + (isOfA ? 0 : A_QUADS) + own.x;
            """,
            "prepareA(first);" * ("prepareA" in fetchers),
            """
            mat4 next = isOfA ? patchOfA(first, start + 4 * own.y, end)
                              : patchOfB(first, start + 4 * own.y, end);
            for (int done = start + DEPTH; done < end + DEPTH; done += DEPTH) {
              if (fetches) for (int i = 0; i < 4; i++) tiles[layer + i].quads[quad] = next[i];
              barrier();
              if (fetches && done < end) {
                int k = done + 4 * own.y;
                next = isOfA ? patchOfA(first, k, end) : patchOfB(first, k, end);
              }
              for (int k = 0; k < DEPTH / TEAMS; k++) multiply(k);
              barrier();
            }
            """,
            *(f"put(4 * (y + {i} * DOWN), 4 * (x + {j} * ACROSS), sums{i}{j});" for i, j in own),
        )
        helpers = ADD_PRODUCTS, write_four(self.packed_output), _MOVING
        self.user_code = sections(declarations, fetchers, *helpers, multiply, main)


_MOVING = """
    // Its place across a tile and down it. So many neighbouring threads go down, along a line.
    ivec2 ownPatch(int number, int quads, int run) {
      return ivec2(number / run % quads, number / (run * quads) * run + number % run);
    }

    // The teams' sums meet where the tiles were, and each team writes some rows of their total.
    void put(int row, int column, mat4 sums) {
      for (int i = 0; i < 4; i++) {
        int place = i * THREADS + thread;
        tiles[place / WIDTH].quads[place % WIDTH] = sums[i];
      }
      if (TEAMS > 1) barrier();
      row += firstRow;
      column += firstColumn;
      for (int i = team; i < min(outShape[2] - row, 4) && column < outShape[3]; i += TEAMS) {
        int place = i * THREADS + thread % (DOWN * ACROSS);
        vec4 total = tiles[place / WIDTH].quads[place % WIDTH];
        for (int other = 1; other < TEAMS; other++) {
          place += DOWN * ACROSS;
          total += tiles[place / WIDTH].quads[place % WIDTH];
        }
        int index = (sheet * outShape[2] + row + i) * outShape[3] + column;
        writeFour(index, outShape[3] - column, total);
      }
      if (TEAMS > 1) barrier();
    }
"""
