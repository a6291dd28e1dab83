"""A merge sort along the last axis: one draw sorts blocks of 16, and each further one merges pairs.

Rows are padded to whole texels. An item is a key, with its first position where that is wanted:
no two such items are equal, which makes the sort stable. For the best k of a row, each run is cut
to k items, so that the data halves at every merge.
"""

import functools
from collections.abc import Iterator, Sequence

from ..dtypes import INT32, UINT32
from ..glsl.program import Program, ProgramSpec
from ..glsl.source import function, lines, tidy
from ..graph.node import Node
from ..primitives.sort import from_keys, sort, sort_keys, to_keys
from ..primitives.strides import contiguous_strides
from ..primitives.views import strided_read
from . import keys as _keys  # noqa: F401 (it holds this family's snippets)
from .build import launch_all, lowers, specialize

_BLOCK_TEXELS = 4

_ORDER_KEYS = """
    void order(inout uint a, inout uint b) {
      uint lower = min(a, b);
      b = max(a, b);
      a = lower;
    }
"""
_ORDER_PAIRS = """
    // An item is (key, position).
    void order(inout uvec2 a, inout uvec2 b) {
      bool swap = a.x == b.x ? a.y > b.y : a.x > b.x;
      uvec2 lower = swap ? b : a;
      b = swap ? a : b;
      a = lower;
    }
"""


def _merging_network(first: int, size: int, step: int = 1) -> Iterator[tuple[int, int]]:
    """Batcher's comparisons that merge the two sorted halves of `size` items."""
    if 2 * step == size:
        yield first, first + step
        return
    yield from _merging_network(first, size, 2 * step)
    yield from _merging_network(first + step, size, 2 * step)
    yield from ((i, i + step) for i in range(first + step, first + size - step, 2 * step))


def _sorting_network(first: int, size: int) -> Iterator[tuple[int, int]]:
    if size > 1:
        yield from _sorting_network(first, size // 2)
        yield from _sorting_network(first + size // 2, size // 2)
        yield from _merging_network(first, size)


class _SortingPass(Program):
    """Finds four texels, `keys0` to `keys3`, orders their items in registers and writes four."""

    packed_inputs = True
    packed_output = True

    def __init__(self, size: int, has_positions: bool) -> None:
        self.output_shape = (size,)
        self._streams = {"Keys": UINT32, "Positions": INT32} if has_positions else {"Keys": UINT32}
        self._has_positions = has_positions
        self.output_dtype = self._streams

    def _write_code(self, find: str, network: Iterator[tuple[int, int]], *finish: str) -> None:
        item = "uvec2 item{0} = uvec2(keys{1}.{2}, positions{1}.{2});"
        item = item if self._has_positions else "uint item{0} = keys{1}.{2};"
        main = function(
            "void main()",
            """
            int row = getOutputIndex() >> 2;
            int group = splitOff(row, outWidth);
            int part = splitOff(group, outRun);
            """,
            find,
            *(item.format(i, i // 4, "xyzw"[i % 4]) for i in range(16)),
            *(f"order(item{a}, item{b});" for a, b in network),
            *finish,
        )
        self.user_code = f"{tidy(_ORDER_PAIRS if self._has_positions else _ORDER_KEYS)}\n\n{main}"

    def _output(self, texel: int) -> str:
        def lanes(field: str) -> str:
            return ", ".join(f"item{4 * texel + lane}{field}" for lane in range(4))

        if self._has_positions:
            return f"setKeys(uvec4({lanes('.x')})); setPositions(ivec4({lanes('.y')}));"
        return f"setKeys(uvec4({lanes('')}));"


class SortBlocks(_SortingPass):
    """Each fragment sorts a block of 16, and writes its own part of it."""

    variable_names = ("X",)
    input_dtypes = {"X": UINT32}
    uniforms = {"outWidth": "int", "outRun": "int", "count": "int"}
    reads_per_element = _BLOCK_TEXELS

    def __init__(self, size: int, has_positions: bool, is_aligned: bool) -> None:
        super().__init__(size, has_positions)
        fetch = "getXTexel((start >> 2) + {0})" if is_aligned else "getXRun(start + 4 * {0})"
        loads = (
            f"""
            ivec4 positions{i} = 16 * group + {4 * i} + ivec4(0, 1, 2, 3);
            uvec4 keys{i} = {fetch.format(i)} | uvec4((count - 1 - positions{i}) >> 31);
            """
            for i in range(_BLOCK_TEXELS)
        )
        self._write_code(
            lines(
                "// Past the end of its row, a block takes the last key.",
                "int start = row * count + 16 * group;",
                *loads,
            ),
            _sorting_network(0, 16),
            *(f"if (part == {i}) {{ {self._output(i)} }}" for i in range(_BLOCK_TEXELS)),
        )


class MergeRuns(_SortingPass):
    """Merges neighbouring runs, A and B. Lengths count texels.

    A binary search along the merge path finds two texels of each run, such that this fragment's
    items are the fifth to the eighth among them.
    """

    uniforms = {"outWidth": "int", "outRun": "int", "width": "int", "run": "int"}

    def __init__(self, size: int, has_positions: bool) -> None:
        super().__init__(size, has_positions)
        self.variable_names = tuple(self._streams)
        self.input_dtypes = self._streams
        search = """
            int before = 2 * run * group, startA = row * width + before, startB = startA + run;
            int lengthA = min(run, width - before), lengthB = clamp(width - before - run, 0, run);
            int a = max(part - lengthB, 0), limit = min(part, lengthA);
            while (a < limit) {
              int middle = (a + limit) >> 1;
              bool isTaken =
                  getKeysTexel(startA + middle).x <= getKeysTexel(startB + part - middle - 1).w;
              a = isTaken ? middle + 1 : a;
              limit = isTaken ? limit : middle;
            }
            int b = part - a;
        """
        # Before its start a run holds the first item, and after its end the last.
        texels = (
            ("a > 0", "startA + a - 1", "0"),
            ("a < lengthA", "startA + a", "0xffffffffu"),
            ("b < lengthB", "startB + b", "0xffffffffu"),
            ("b + 1 < lengthB", "startB + b + 1", "0xffffffffu"),
        )
        loads = (
            f"uvec4 {name.lower()}{i} = {exists} ? uvec4(get{name}Texel({place})) : uvec4({fill});"
            for name in self._streams
            for i, (exists, place, fill) in enumerate(texels)
        )
        self._write_code(lines(search, *loads), _merging_network(0, 16), self._output(1))


@functools.lru_cache(maxsize=256)
def _plan(
    rows: int, count: int, k: int, has_positions: bool
) -> Sequence[tuple[ProgramSpec, dict[str, int]]]:
    """The passes that leave one run in each row, and their uniforms."""
    kept = -(-k // 4)
    width, joined = -(-count // 4), _BLOCK_TEXELS
    passes: list[tuple[ProgramSpec, dict[str, int]]] = []
    source = {"count": count}
    while True:
        run = min(joined, kept)
        is_last = width <= joined
        width = width // joined * run + min(width % joined, run)
        size = k if is_last and rows == 1 else rows * width * 4
        if passes:
            program = specialize(MergeRuns, size, has_positions)
        else:
            program = specialize(SortBlocks, size, has_positions, rows == 1 or count % 4 == 0)
        passes.append((program, {"outWidth": width, "outRun": run, **source}))
        if is_last:
            return passes
        joined, source = 2 * run, {"width": width, "run": run}


@lowers(sort_keys)
def _sort_keys(keys: Node, *, k: int, with_positions: bool) -> list[Node]:
    count, shape = keys.shape[-1], (*keys.shape[:-1], k)
    streams = [keys]
    for program, uniforms in _plan(keys.size // count, count, k, with_positions):
        streams = launch_all(program, streams, uniforms)
    strides = contiguous_strides((*shape[:-1], -(-k // 4) * 4))
    return [strided_read(stream, shape=shape, strides=strides, offset=0) for stream in streams]


@lowers(sort)
def _sort(x: Node, *, descending: bool) -> Node:
    keys = to_keys(x, descending=descending, signed_zero=True)
    (keys,) = sort_keys(keys, k=x.shape[-1], with_positions=False)
    return from_keys(keys, x.dtype, descending=descending)
