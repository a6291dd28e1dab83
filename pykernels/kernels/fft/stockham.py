"""Stockham's FFT, for lengths whose prime factors are small.

Between passes the data is (batch, row, column). Each column holds a finished transform of some
of the samples, one frequency in each row. A pass merges `radix` columns into one that is `radix`
times as long. The axes after the transformed one are simply more columns, so no axis needs a
transpose. The rows of a real signal mirror each other, so only half of them are computed.
"""

import functools
import math
from typing import Literal, TypeAlias

from ...dtypes import COMPLEX64, FLOAT32
from ...glsl.program import Program, ProgramSpec
from ...glsl.source import function, sections
from ...graph.node import Node
from ...primitives.views import reshape
from ..build import launch, reinterpret, specialize
from .roots import ROOT_OF_UNITY

MAX_PRIME = 61  # a larger radix costs more fetches than Bluestein's three transforms
_MAX_COMPOSITE_RADIX = 10

# How the terms of a texel's two results lie in the input: side by side in the same texels, each
# result's terms one after another, or anyhow.
_Access: TypeAlias = Literal["columns", "terms", "scattered"]

_HELPERS = """
    vec4 multiplyPairs(vec4 a, vec4 b) {
      return a * b.xxzz + a.yxwz * (b.yyww * vec4(-1.0, 1.0, -1.0, 1.0));
    }

    // Where a result's first term is, its phase, and -1 if its row is stored as its mirror image.
    ivec3 locate(int index) {
      int column = splitOff(index, columns);
      int frequency = splitOff(index, outputRows);
      int turns = frequency;
      int row = splitOff(turns, inputPeriod);
      int mirror = row < inputRows ? 1 : -1;
      row = row < inputRows ? row : inputPeriod - row;
      int first = (index * inputRows + row) * RADIX * columns + column;
      return ivec3(first, direction * mirror * frequency, mirror);
    }

    // The same phase, doubled and brought back to within one period of 0.
    int doubled(int phase) {
      int period = inputPeriod * RADIX;
      return 2 * phase - (abs(2 * phase) >= period ? sign(phase) * period : 0);
    }
"""
_READ_ELEMENT = {
    True: "return vec2(getXFlat(index), 0.0);",
    False: "vec4 pair = getXTexel(index >> 1);\nreturn (index & 1) == 0 ? pair.xy : pair.zw;",
}
_READ_NEIGHBOURS = {
    True: """
        vec4 four = getXTexel(index >> 2);
        vec2 pair = (index & 2) == 0 ? four.xy : four.zw;
        return vec4(pair.x, 0.0, pair.y, 0.0);
    """,
    False: "return getXTexel(index >> 1);",
}


class StockhamPass(Program):
    """Computes two results a texel, with complex numbers seen as pairs of floats."""

    variable_names = ("X",)
    packed_output = True
    uniforms = {
        **dict.fromkeys(("columns", "inputRows", "inputPeriod", "outputRows", "direction"), "int"),
        "scale": "float",
    }

    def __init__(self, size: int, radix: int, access: _Access, is_real: bool) -> None:
        self.output_shape = (2 * size,)
        self.user_code = _pass_code(radix, access, is_real)


@functools.cache
def _pass_code(radix: int, access: _Access, is_real: bool) -> str:
    is_shared = access == "columns"
    read = {
        "columns": function("vec4 neighbours(int index)", _READ_NEIGHBOURS[is_real]),
        "scattered": function("vec2 element(int index)", _READ_ELEMENT[is_real]),
    }
    main = function(
        "void main()",
        "ivec3 a = locate(getOutputIndex() >> 1);",
        f"ivec3 b = {'a' if is_shared else 'locate((getOutputIndex() >> 1) + 1)'};",
        *_roots(radix, is_shared),
        *_terms(radix, access),
        *_sums(radix),
        "setOutput(x0 * (scale * vec4(1, a.z, 1, b.z)));",
    )
    parts = [f"const int RADIX = {radix};", ROOT_OF_UNITY, _HELPERS, read.get(access, ""), main]
    return sections(*parts)


def _roots(radix: int, is_shared: bool) -> list[str]:
    """w1, w2, w4 and so on, each from its own phase: squaring would double the error."""
    statements = []
    for level in range((radix - 1).bit_length()):
        first, second = (f"rootOfUnity({lane}.y, inputPeriod * RADIX)" for lane in "ab")
        if level:
            statements += [
                f"{lane}.y = doubled({lane}.y);" for lane in ("a" if is_shared else "ab")
            ]
        pair = f"{first}.xyxy" if is_shared else f"vec4({first}, {second})"
        statements.append(f"vec4 w{1 << level} = {pair};")
    return statements


def _terms(radix: int, access: _Access) -> list[str]:
    if access == "columns":
        return [f"vec4 x{j} = neighbours(a.x + {j} * columns);" for j in range(radix)]
    if access == "scattered":
        return [
            f"vec4 x{j} = vec4(element(a.x + {j} * columns), element(b.x + {j} * columns));"
            for j in range(radix)
        ]
    return [
        f"""
        vec4 a{j} = getXTexel((a.x >> 1) + {j // 2}), b{j} = getXTexel((b.x >> 1) + {j // 2});
        vec4 x{j} = vec4(a{j}.xy, b{j}.xy), x{j + 1} = vec4(a{j}.zw, b{j}.zw);
        """
        for j in range(0, radix, 2)
    ]


def _sums(radix: int) -> list[str]:
    """The sum of x[j] w^j as a tree (Estrin's scheme), which rounds like a radix-2 FFT."""
    return [
        f"x{j} += multiplyPairs(x{j + gap}, w{gap});"
        for gap in (1 << level for level in range((radix - 1).bit_length()))
        for j in range(0, radix - gap, 2 * gap)
    ]


def prime_factors(length: int) -> list[int]:
    """Those up to MAX_PRIME, rising."""
    primes = []
    for prime in range(2, MAX_PRIME + 1):
        while length % prime == 0:
            primes.append(prime)
            length //= prime
    return primes


@functools.lru_cache(maxsize=256)
def choose_radices(length: int) -> tuple[int, ...] | None:
    """As few and as equal factors as will do, or None if a prime factor is too large."""
    primes = prime_factors(length)
    if math.prod(primes) < length:
        return None
    passes = 1
    while True:
        radices = [1] * passes
        for prime in reversed(primes):
            radices[radices.index(min(radices))] *= prime
        if all(radix <= _MAX_COMPOSITE_RADIX or radix in primes for radix in radices):
            # An even radix goes last, so that every pass can read whole texels.
            return tuple(sorted(radices, key=lambda radix: (radix % 2 == 0, -radix)))
        passes += 1


@functools.lru_cache(maxsize=256)
def _plan(
    batch: int, length: int, inner: int, kept: int, is_real: bool
) -> tuple[tuple[ProgramSpec, dict[str, int]], ...]:
    radices = choose_radices(length)
    assert radices is not None
    passes: list[tuple[ProgramSpec, dict[str, int]]] = []
    period = rows = 1
    for radix in radices:
        uniforms = {"inputRows": rows, "inputPeriod": period}
        period *= radix
        columns = length // period * inner
        rows = kept if period == length else period // 2 + 1 if is_real else period
        reads_reals = is_real and not passes
        access = "columns" if columns % 2 == 0 else "scattered"
        if columns == 1 and radix % 2 == 0 and not reads_reals:
            access = "terms"
        program = specialize(StockhamPass, batch * rows * columns, radix, access, reads_reals)
        passes.append((program, uniforms | {"columns": columns, "outputRows": rows}))
    return tuple(passes)


def stockham(x: Node, axis: int, kept: int, direction: int, scale: float = 1.0) -> Node:
    """The first `kept` frequencies of float32 or complex64 data. `direction` is -1 or 1."""
    before, length, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
    plan = _plan(math.prod(before), length, math.prod(after), kept, x.dtype == FLOAT32)
    if x.dtype.kind == "c":
        x = reinterpret(x, shape=(2 * x.size,), dtype=FLOAT32)
    else:
        x = reshape(x, shape=(x.size,))
    for count, (program, uniforms) in enumerate(plan, 1):
        factor = scale if count == len(plan) else 1.0
        x = launch(program, [x], {**uniforms, "direction": direction, "scale": factor})
    return reinterpret(x, shape=(*before, kept, *after), dtype=COMPLEX64)
