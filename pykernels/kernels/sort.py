"""A merge sort along the last axis: one draw sorts blocks of 16, and each further one merges pairs.

Rows are padded to whole texels. An item is the one or two words of a key, with its first position
where that is wanted: no two such items are equal, which makes the sort stable. For the best k of a
row, each run is cut to k items, so that the data halves at every merge.
"""

import functools
from collections.abc import Iterator, Sequence

from ..dtypes import INT32, UINT32, UINT64
from ..glsl.program import Program, ProgramSpec
from ..glsl.source import function, lines, tidy
from ..glsl.types import TEXEL_TYPE
from ..graph.node import Node
from ..primitives.binary import bitwise_or, left_shift, right_shift
from ..primitives.sort import from_keys, sort, sort_keys, to_keys
from ..primitives.strides import contiguous_strides
from ..primitives.unary import cast
from ..primitives.views import strided_read
from . import keys as _keys  # noqa: F401 (it holds this family's snippets)
from .build import launch_all, lowers, specialize
from .networks import merging_network, sorting_network

_BLOCK_TEXELS = 4

_ORDER_KEYS = """
    void order(inout uint a, inout uint b) {
      uint lower = min(a, b);
      b = max(a, b);
      a = lower;
    }
"""
_ORDER_VECTORS = """
    // An item is ({parts}).
    void order(inout {item} a, inout {item} b) {{
      bool swap = {is_above};
      {item} lower = swap ? b : a;
      b = swap ? a : b;
      a = lower;
    }}
"""
_WORDS = ("Keys", "LowWords")


def _compared(pairs: Sequence[tuple[str, str]], relation: str) -> str:
    """GLSL that compares by the first pair of words, then by the next if they are equal, and on."""
    (a, b), *rest = pairs
    own = f"{a} {relation} {b}"
    return f"{a} == {b} ? {_compared(rest, relation)} : {own}" if rest else own


class _SortingPass(Program):
    """Finds four texels, `keys0` to `keys3`, orders their items in registers and writes four."""

    packed_inputs = True
    packed_output = True

    def __init__(self, size: int, words: int, has_positions: bool) -> None:
        self.output_shape = (size,)
        self._streams = dict.fromkeys(_WORDS[:words], UINT32)
        if has_positions:
            self._streams["Positions"] = INT32
        self.output_dtype = self._streams

    def _write_code(self, find: str, network: Iterator[tuple[int, int]], *finish: str) -> None:
        names = [name.lower() for name in self._streams]
        if len(names) == 1:
            item, order = "uint item{0} = keys{1}.{2};", _ORDER_KEYS
        else:
            vector, fields = f"uvec{len(names)}", "xyz"[: len(names)]
            parts = ", ".join(name + "{1}.{2}" for name in names)
            item = f"{vector} item{{0}} = {vector}({parts});"
            is_above = _compared([(f"a.{field}", f"b.{field}") for field in fields], ">")
            order = _ORDER_VECTORS.format(parts=", ".join(names), item=vector, is_above=is_above)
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
        self.user_code = f"{tidy(order)}\n\n{main}"

    def _output(self, texel: int) -> str:
        def lanes(field: str) -> str:
            return ", ".join(f"item{4 * texel + lane}{field}" for lane in range(4))

        fields = (".x", ".y", ".z") if len(self._streams) > 1 else ("",)
        return " ".join(
            f"set{name}({TEXEL_TYPE[dtype]}({lanes(field)}));"
            for (name, dtype), field in zip(self._streams.items(), fields, strict=False)
        )


class SortBlocks(_SortingPass):
    """Each fragment sorts a block of 16, and writes its own part of it."""

    uniforms = {"outWidth": "int", "outRun": "int", "count": "int"}
    reads_per_element = _BLOCK_TEXELS

    def __init__(self, size: int, words: int, has_positions: bool, is_aligned: bool) -> None:
        super().__init__(size, words, has_positions)
        self.variable_names = _WORDS[:words]
        self.input_dtypes = dict.fromkeys(self.variable_names, UINT32)
        fetch = "get{0}Texel((start >> 2) + {1})" if is_aligned else "get{0}Run(start + 4 * {1})"
        loads = []
        for i in range(_BLOCK_TEXELS):
            loads.append(f"ivec4 positions{i} = 16 * group + {4 * i} + ivec4(0, 1, 2, 3);")
            padding = f"uvec4((count - 1 - positions{i}) >> 31)"
            loads += (
                f"uvec4 {name.lower()}{i} = {fetch.format(name, i)} | {padding};"
                for name in self.variable_names
            )
        self._write_code(
            lines(
                "// Past the end of its row, a block takes the last key.",
                "int start = row * count + 16 * group;",
                *loads,
            ),
            sorting_network(16),
            *(f"if (part == {i}) {{ {self._output(i)} }}" for i in range(_BLOCK_TEXELS)),
        )


class MergeRuns(_SortingPass):
    """Merges neighbouring runs, A and B. Lengths count texels.

    A binary search along the merge path finds two texels of each run, such that this fragment's
    items are the fifth to the eighth among them.
    """

    uniforms = {"outWidth": "int", "outRun": "int", "width": "int", "run": "int"}

    def __init__(self, size: int, words: int, has_positions: bool) -> None:
        super().__init__(size, words, has_positions)
        self.variable_names = tuple(self._streams)
        self.input_dtypes = self._streams
        ends = [
            (f"get{name}Texel(startA + middle).x", f"get{name}Texel(startB + part - middle - 1).w")
            for name in _WORDS[:words]
        ]
        probes = "; ".join(f"uint a{k} = {a}, b{k} = {b}" for k, (a, b) in enumerate(ends))
        search = f"""
            int before = 2 * run * group, startA = row * width + before, startB = startA + run;
            int lengthA = min(run, width - before), lengthB = clamp(width - before - run, 0, run);
            int a = max(part - lengthB, 0), limit = min(part, lengthA);
            while (a < limit) {{
              int middle = (a + limit) >> 1;
              {probes};
              bool isTaken = {_compared([(f"a{k}", f"b{k}") for k in range(words)], "<=")};
              a = isTaken ? middle + 1 : a;
              limit = isTaken ? limit : middle;
            }}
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
        self._write_code(lines(search, *loads), merging_network(range(16)), self._output(1))


@functools.lru_cache(maxsize=256)
def _plan(
    rows: int, count: int, k: int, words: int, has_positions: bool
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
            program = specialize(MergeRuns, size, words, has_positions)
        else:
            is_aligned = rows == 1 or count % 4 == 0
            program = specialize(SortBlocks, size, words, has_positions, is_aligned)
        passes.append((program, {"outWidth": width, "outRun": run, **source}))
        if is_last:
            return passes
        joined, source = 2 * run, {"width": width, "run": run}


@lowers(sort_keys)
def _sort_keys(keys: Node, *, k: int, with_positions: bool) -> list[Node]:
    count, shape = keys.shape[-1], (*keys.shape[:-1], k)
    words = keys.dtype.itemsize // 4
    streams = [cast(right_shift(keys, 32), UINT32), cast(keys, UINT32)] if words == 2 else [keys]
    for program, uniforms in _plan(keys.size // count, count, k, words, with_positions):
        streams = launch_all(program, streams, uniforms)
    strides = contiguous_strides((*shape[:-1], -(-k // 4) * 4))
    streams = [strided_read(stream, shape=shape, strides=strides, offset=0) for stream in streams]
    if words == 2:
        high, low = (cast(word, UINT64) for word in streams[:2])
        streams[:2] = [bitwise_or(left_shift(high, 32), low)]
    return streams


@lowers(sort)
def _sort(x: Node, *, descending: bool) -> Node:
    keys = to_keys(x, descending=descending, signed_zero=True)
    (keys,) = sort_keys(keys, k=x.shape[-1], with_positions=False)
    return from_keys(keys, x.dtype, descending=descending)
