"""The float32 steps in which threads cooperate, on WebGPU. Each stands for many portable draws.

Values that a thread keeps are written out by name, since an array with a computed subscript would
not stay in registers.
"""

from collections.abc import Iterator

from ...dtypes import FLOAT32, Shape
from ...glsl.source import function, lines
from ..tuned import THREADS
from .steps import Step

PANEL_ELEMENTS = 128 * THREADS  # what one workgroup's registers hold
SWEPT_ROWS = 4  # for each thread
MULTIPLIED_ROWS = 128  # for each workgroup
_TALLEST_PANEL = 2048  # a column of it fits in shared memory
_ACROSS, _DOWN = 8, THREADS // 8

_PUT = f"""
    const int THREADS = {THREADS};

    void put(int row, int texel, vec4 lanes) {{
      if (row < outShape[1] && 4 * texel < outShape[2]) {{
        setOutput(lanes);
        writeTexel((matrix * outShape[1] + row) * (outShape[2] >> 2) + texel);
      }}
    }}
"""
_IN_PANEL = """
    int thread = int(gl_LocalInvocationID.x);
    matrix = getGroupIndex();
"""
_STRIPS = f"const int ACROSS = {_ACROSS}, DOWN = {_DOWN};"
_IN_STRIP = """
    int thread = int(gl_LocalInvocationID.x), x = thread % ACROSS, y = thread / ACROSS;
    matrix = getGroupIndex();
    int texel = splitOff(matrix, (outShape[2] / 4 + ACROSS - 1) / ACROSS) * ACROSS + x;
"""


def held_rows(rows: int, block: int) -> int:
    """The rows of the panel that a workgroup holds. Few sizes, so that shaders are shared."""
    return min(max(1 << (rows - 1).bit_length(), THREADS), PANEL_ELEMENTS // block, _TALLEST_PANEL)


def _strips(shape: Shape) -> int:
    return shape[0] * -(-shape[2] // (4 * _ACROSS))


class PivotedPanel(Step):
    """All of a block's `Eliminate`s. Each thread keeps whole rows, and a swap only renumbers them.

    Each step turns the rows one place to the left, so that the pivot's column is always the first.
    A key is a magnitude whose last bits are the row's place, so the greatest names the pivot.
    """

    locate = _IN_PANEL
    definitions = f"""
        const int PLACES = {_TALLEST_PANEL - 1};
        shared int keys[THREADS], finalists[16];
        shared vec4 top[TEXELS];
        shared vec2 pivot; // and its row's sign

        int keyOf(float head, int place, int j) {{
          int key = floatBitsToInt(head) & 0x7fffffff & ~PLACES | PLACES - place;
          return place >= j && place < size - first ? key : -1;
        }}

        int greatest(int thread, int key) {{
          keys[thread] = key;
          barrier();
          if (thread < 16) {{
            for (int i = 1; i < 16; i++) key = max(key, keys[thread + 16 * i]);
            finalists[thread] = key;
          }}
          barrier();
          for (int i = 0; i < 16; i++) key = max(key, finalists[i]);
          return key;
        }}
    """

    def __init__(self, shape: Shape, held: int) -> None:
        self._workgroups = shape[0], THREADS
        rows, last = range(held // THREADS), shape[2] // 4 - 2
        texels = range(last + 1)

        def turned(i: int, t: int, end: str) -> str:
            return f"vec4(a{i}_{t}.yzw, {end if t == last else f'a{i}_{t + 1}.x'})"

        def if_used(i: int, *body: str) -> str:
            return function(f"if (first + {i * THREADS} < size)", *body)

        def load(i: int) -> str:
            return lines(
                f"int place{i} = thread + {i * THREADS}, row{i} = first + place{i};",
                f"float sign{i} = 1.0;",
                f"vec4 {', '.join(f'a{i}_{t}' for t in texels)};",
                if_used(i, *(f"a{i}_{t} = texelOfX(row{i}, first / 4 + {t});" for t in texels)),
            )

        def publish(i: int) -> str:
            return lines(
                function(
                    f"if (place{i} == chosen)",
                    f"pivot = vec2(a{i}_0.x, sign{i});",
                    *(f"top[{t}] = {turned(i, t, '0.0')};" for t in texels),
                ),
                f"if (place{i} == j && chosen != j) sign{i} = -sign{i};",
                f"place{i} = place{i} == chosen ? j : place{i} == j ? chosen : place{i};",
            )

        def clear(i: int) -> str:
            return if_used(
                i,
                f"bool isCleared = place{i} > j && divisor.x != 0.0;",
                f"float multiplier = safeDivide(a{i}_0.x, divisor.x);",
                f"float end = isCleared ? multiplier * divisor.y : a{i}_0.x;",
                "multiplier = isCleared ? multiplier : 0.0;",
                *(f"a{i}_{t} = {turned(i, t, 'end')} - multiplier * top{t};" for t in texels),
            )

        def store(i: int) -> str:
            return function(
                f"if (row{i} < size)",
                *(f"put(first + place{i}, {t}, sign{i} * a{i}_{t});" for t in texels),
                f"put(first + place{i}, TEXELS, vec4(sign{i} * float(row{i} + 1)));",
            )

        step = lines(
            "int key = -1;",
            *(f"key = max(key, keyOf(a{i}_0.x, place{i}, j));" for i in rows),
            "key = greatest(thread, key);",
            "int chosen = j < depth ? PLACES - (key & PLACES) : j;",
            *map(publish, rows),
            "barrier();",
            "vec2 divisor = pivot;",
            "ivec4 ahead = ivec4(j < depth ? 4 * TEXELS - 1 - j : 0);",
            *(
                f"vec4 top{t} = mix(vec4(0.0), top[{t}], lessThan(columnsOf({t}), ahead));"
                for t in texels
            ),
            *map(clear, rows),
        )
        steps = function("for (int j = 0; j < 4 * TEXELS; j++)", step)
        self.main = lines(*map(load, rows), steps, *map(store, rows))
        super().__init__(shape, FLOAT32, f"const int TEXELS = {len(texels)};", _PUT)


class ReflectedPanel(Step):
    """All of a block's `Reflect`s. Each thread keeps one texel of every DOWN-th row.

    Each step turns the texels one lane to the left, so that its column is always in a first lane.
    A finished column becomes v only at the end, by its lane of `scales`.
    """

    locate = _IN_PANEL
    definitions = """
        shared vec4 heads[ACROSS], partials[THREADS], subtotals[32];

        void addUp(int thread, vec4 partial) {
          partials[thread] = partial;
          barrier();
          if (thread < 32) {
            for (int i = 32; i < THREADS; i += 32) partial += partials[thread + i];
            subtotals[thread] = partial;
          }
          barrier();
        }

        vec4 totalAt(int x) {
          vec4 total = subtotals[x];
          for (int i = ACROSS; i < 32; i += ACROSS) total += subtotals[x + i];
          return total;
        }

        vec4 rowAt(int row, int x) {
          return mix(vec4(0.0), texelOfX(row, first / 4 + x), bvec4(row < size));
        }
    """

    def __init__(self, shape: Shape, held: int) -> None:
        self._workgroups = shape[0], THREADS
        across = shape[2] // 4
        quads = range(-(-held * across // (4 * THREADS)))
        rows = range(4 * len(quads))
        below = ["y > j ? a0.x : 0.0", *(f"a{i}.x" for i in rows[1:])]

        def each_row(statement: str) -> Iterator[str]:
            for q in quads:
                four = (
                    statement.format(a=f"a{4 * q + i}", v=f"tail{q}.{'xyzw'[i]}") for i in range(4)
                )
                yield function(f"if (first + {4 * q} * DOWN < size)", *four)

        step = lines(
            function(
                "if (x == j >> 2 && j < depth)",
                *(
                    f"column[{q} * DOWN + y] = vec4({', '.join(below[4 * q :][:4])});"
                    for q in quads
                ),
            ),
            "if (y == j) heads[x] = a0;",
            "barrier();",
            "vec4 along = heads[x], partial = vec4(0.0);",
            "float head = heads[j >> 2].x;",
            *(f"vec4 tail{q} = column[{q} * DOWN + y];" for q in quads),
            *each_row("partial += {v} * {a};"),
            """
            addUp(thread, partial);
            float squares = totalAt(j >> 2).x;
            bool hasTail = j < depth && !pk_isLess(squares, TINY);
            float image = -withSignOf(safeSqrt(head * head + squares), head), lead = head - image;
            float tau = hasTail ? -safeDivide(lead, image) : 0.0;
            float scale = hasTail ? safeDivide(1.0, lead) : 0.0;
            ivec4 columns = 4 * x + (LANE_COLUMNS + j & 3);
            along = tau * (along + totalAt(x) * scale);
            along = mix(vec4(0.0), along, greaterThan(columns, ivec4(hasTail ? j : 4 * ACROSS)));
            if (y == j) a0 -= along;
            if (y == j && x == j >> 2 && hasTail) a0.x = image;
            taus = vec4(taus.yzw, x == j >> 2 ? tau : taus.x);
            scales = vec4(scales.yzw, x == j >> 2 ? scale : scales.x);
            along = along.yzwx * scale;
            """,
            *each_row("{a} = {a}.yzwx - {v} * along;"),
        )
        self.main = lines(
            "int x = thread % ACROSS, y = thread / ACROSS, row = first + y;",
            "vec4 taus = vec4(0.0), scales = vec4(1.0);",
            *(f"vec4 a{i} = rowAt(row + {i} * DOWN, x);" for i in rows),
            function("for (int j = 0; j < (depth + 3 & ~3); j++)", step),
            "if (y == 0) put(size, x, taus);",
            "if (row < size) put(row, x, mix(a0, a0 * scales, lessThan(columnsOf(x), ivec4(y))));",
            *(
                f"if (row + {i} * DOWN < size) put(row + {i} * DOWN, x, a{i} * scales);"
                for i in rows[1:]
            ),
        )
        sizes = f"""
            const int ACROSS = {across}, DOWN = THREADS / ACROSS;
            shared vec4 column[{len(quads)} * DOWN];
        """
        super().__init__(shape, FLOAT32, _PUT, sizes)


class ProductsInGroups(Step):
    """`PanelProducts`, a strip of a part for each workgroup. All its fetches start at once."""

    variable_names = ("X", "Panel")
    steps_per_element = MULTIPLIED_ROWS
    locate = _IN_STRIP
    definitions = """
        shared vec4 vectors[THREADS], factors[THREADS];

        vec4 productOfTiles(int x, int y, int row, vec4 v, vec4 factor) {
          vectors[y * ACROSS + x] = row < size ? v : vec4(0.0);
          factors[y * ACROSS + x] = row < size ? factor : vec4(0.0);
          barrier();
          vec4 total = vec4(0.0);
          for (int i = 0; i < THREADS; i += ACROSS) {
            total += vectors[i + (y >> 2)][y & 3] * factors[i + x];
          }
          barrier();
          return total;
        }
    """

    def __init__(self, shape: Shape, block: int, vectors: str) -> None:
        self._workgroups = _strips(shape) * shape[1] // block, THREADS
        tiles = range(MULTIPLIED_ROWS // _DOWN)
        self.main = lines(
            "int part = splitOff(matrix, parts);",
            *(f"int row{i} = first + part * {MULTIPLIED_ROWS} + {i} * DOWN + y;" for i in tiles),
            *(
                f"vec4 v{i} = multipliersAt(row{i}, x), f{i} = factorAt(row{i}, texel);"
                for i in tiles
            ),
            "vec4 total = vec4(0.0);",
            *(f"total += productOfTiles(x, y, row{i}, v{i}, f{i});" for i in tiles),
            "if (y < BLOCK) put(part * BLOCK + y, texel, total);",
        )
        super().__init__(shape, FLOAT32, f"const int BLOCK = {block};", _STRIPS, _PUT, vectors)


class SymmetricPanel(Step):
    """All of a block's `EliminateSymmetric`s, a strip for each workgroup.

    Each also eliminates the block on the diagonal, for its multipliers.
    """

    locate = _IN_STRIP
    definitions = "shared vec4 corners[THREADS], strip[THREADS];"
    main = """
        vec4 corner = texelOfX(first + y, first / 4 + x), own = texelOfX(first + y, texel);
        for (int j = 0; j < depth - 1; j++) {
          if (y == j) {
            corners[thread] = corner;
            strip[thread] = own;
          }
          barrier();
          if (y > j) {
            float pivot = laneOf(corners[j * ACROSS + (j >> 2)], j);
            float multiplier = safeDivide(laneOf(corners[j * ACROSS + (y >> 2)], y), pivot);
            corner -= multiplier * corners[j * ACROSS + x];
            own -= multiplier * strip[j * ACROSS + x];
          }
        }
        put(y, texel, own);
    """

    def __init__(self, shape: Shape) -> None:
        self._workgroups = _strips(shape), THREADS
        super().__init__(shape, FLOAT32, _STRIPS, _PUT)


class SweepInGroups(Step):
    """`Substitute` and `Update` at once. Each workgroup solves its own strip of Top."""

    locate = _IN_STRIP
    definitions = "shared vec4 top[THREADS];\nshared float coefficients[BLOCK * BLOCK];"

    def __init__(
        self, shape: Shape, block: int, own_rows: int, inputs: tuple[str, ...], *rules: str
    ) -> None:
        self.variable_names, self.steps_per_element = inputs, block
        rows, height = range(own_rows), own_rows * _DOWN
        self._workgroups = _strips(shape) * -(-shape[1] // height), THREADS
        subtract = function(
            "for (int along = 0; along < BLOCK / 4; along++)",
            *(f"vec4 top{j} = top[(4 * along + {j}) * ACROSS + x];" for j in range(4)),
            *(f"vec4 m{i} = multipliersAt(row{i}, along);" for i in rows),
            *(f"rest{i} -= m{i}.{lane} * top{j};" for j, lane in enumerate("xyzw") for i in rows),
        )
        self.main = lines(
            f"int row = splitOff(matrix, (outShape[1] + {height - 1}) / {height}) * {height} + y;",
            *(f"int row{i} = row + {i} * DOWN;" for i in rows),
            *(f"vec4 own{i} = ownAt(row{i}, texel), rest{i} = own{i};" for i in rows),
            """
            vec4 rest = sideAt(y, texel);
            float diagonal = coefficientAt(y, y);
            for (int m = 0; m < BLOCK; m += ACROSS) {
              if (y < BLOCK) coefficients[(m + x) * BLOCK + y] = coefficientAt(y, m + x);
            }
            if (y >= depth) top[thread] = vec4(0.0);
            for (int turn = 0; turn < depth; turn++) {
              int j = rowAt(turn);
              if (y == j) top[thread] = solution(rest, diagonal);
              barrier();
              rest -= coefficients[j * BLOCK + y % BLOCK] * top[j * ACROSS + x];
            }
            """,
            function(f"if ({' || '.join(f'isUpdated(row{i}, texel)' for i in rows)})", subtract),
            *(
                f"""
                if (isSolved(row{i}, texel)) own{i} = top[(row{i} - first) * ACROSS + x];
                put(row{i}, texel, isUpdated(row{i}, texel) ? rest{i} : own{i});
                """
                for i in rows
            ),
        )
        super().__init__(shape, FLOAT32, f"const int BLOCK = {block};", _STRIPS, _PUT, *rules)
