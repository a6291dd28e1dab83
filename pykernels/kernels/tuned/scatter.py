"""Scatters and histograms by atomics. Those work on integers, so their order changes no result."""

from ...dtypes import FLOAT32, INT32, UINT32, DType, Shape
from ...glsl.movement import Movement
from ...glsl.program import Program
from ...glsl.source import function, lines
from ...graph.node import Node
from ...primitives.binary import add, subtract
from ...primitives.comparison import equal, select
from ...primitives.core import constant
from ...primitives.gather import take
from ...primitives.unary import cast
from ...primitives.views import reshape
from ..build import launch, move, specialize
from . import THREADS, can_cooperate

_SHARED_WORDS = 4096
_UPDATES_FOR_A_THREAD = 4
_UPDATES_FOR_A_SHARED_WORD = 4  # fewer do not pay for merging a workgroup's copy
_SCRATCH_FOR_AN_UPDATE = 16  # in elements of the result, each of which takes three words


class Scatter(Program):
    """Update `index` meets its `place` in the result, or in one of several results of `rows` rows.

    If the result is small, each workgroup first works on a copy in shared memory.
    """

    uniforms = dict.fromkeys(("count", "columns", "line", "rows", "stride"), "int")
    reads_per_element = 1
    _is_atomic = True

    def __init__(
        self, shape: Shape, dtypes: tuple[DType, ...], groups: int, is_shared: bool, update: str
    ) -> None:
        self.output_shape, self.output_dtype = shape, UINT32
        self.variable_names = ("Keys", "Updates", "Largest")[: len(dtypes)]
        self.input_dtypes = dict(zip(self.variable_names, dtypes, strict=True))
        self._workgroups = groups, THREADS
        operation = "atomicMax" if "atomicMax" in update else "atomicAdd"
        merge = f"""
            barrier();
            for (int place = thread; place < outSize; place += {THREADS}) {{
              uint word = atomicLoad(words[place]);
              if (word != 0u) {operation}(atomicOutput[place], word);
            }}
        """
        main = function(
            "void main()",
            f"int thread = int(gl_LocalInvocationID.x), first = getGroupIndex() * {THREADS};",
            function(
                "for (int index = first + thread; index < count; index += stride)",
                """
                int number = index, column = splitOff(number, columns), result = number;
                splitOff(result, line);
                uint key = getKeysFlat(number);
                int place = (result * rows + int(key)) * columns + column;
                """,
                function("if (key < uint(rows))", update),
            ),
            merge * is_shared,
        )
        shared = f"layout(atomic) shared uint words[{_SHARED_WORDS}];"
        self.user_code = lines(shared if is_shared else "#define words atomicOutput", main)


_ADD = "uint value = uint(getUpdatesFlat(index));\natomicAdd(words[place], value);"
_LAST = "atomicMax(words[place], uint(number + 1));"
LARGEST = """
    uint size = floatBitsToUint(getUpdatesFlat(index)) & 0x7fffffffu;
    atomicMax(words[place], size);
"""
# A float becomes an integer of 64 bits, scaled so that its place's largest has `guard` bits below
# its last digit. Where that one is infinite, the two words count the infinities of each sign.
ADD_SCALED = """
    uint bits = floatBitsToUint(getUpdatesFlat(index)), exponent = bits >> 23 & 255u;
    uint top = getLargestFlat(place) >> 23, digits = bits & 0x7fffffu | min(exponent, 1u) << 23;
    int shift = 38 - findMSB(line) - int(max(top, 1u) - max(exponent, 1u));
    uvec2 term = uvec2(0, digits << uint(shift - 32));
    if (shift < 32) term = uvec2(digits << uint(shift), digits >> 1 >> uint(31 - shift));
    if (shift < 0) term = uvec2((digits >> uint(min(-shift - 1, 31))) + 1u >> 1, 0);
    bool isNegative = bits >= 0x80000000u;
    if (isNegative) term = uvec2(0u - term.x, 0u - term.y - min(term.x, 1u));
    if (top == 255u) term = uvec2(!isNegative, isNegative) * uint(exponent == 255u);
    uint before = atomicAdd(words[2 * place], term.x);
    term.y += uint(before + term.x < before);
    if (term.y != 0u) atomicAdd(words[2 * place + 1], term.y);
"""


class FromScaled(Movement):
    """The floats that those sums stand for. Adding what it gives for no update changes nothing."""

    name = "from_scaled"
    variable_names = ("Sums", "Largest")
    uniforms = {"line": "int"}
    cost = 24
    code = """
        uint largest = getLargestFlat(index);
        uvec2 sum = uvec2(getSumsFlat(2 * index), getSumsFlat(2 * index + 1));
        if (largest > 0x7f800000u || (largest == 0x7f800000u && min(sum.x, sum.y) > 0u)) {
          return pk_nan;
        }
        if (largest == 0x7f800000u) return sum.x > 0u ? pk_inf : -pk_inf;
        bool isNegative = sum.y >= 0x80000000u;
        if (isNegative) sum = uvec2(0u - sum.x, 0u - sum.y - min(sum.x, 1u));
        // The leading 31 bits, the last of which is set if any later one is, round as all would.
        int dropped = sum.y > 0u ? findMSB(sum.y) + 2 : int(sum.x >> 31);
        uint shifted = sum.x >> uint(dropped / 2) >> uint(dropped - dropped / 2);
        uvec2 rest = sum << uint(16 - dropped / 2) << uint(16 - dropped + dropped / 2);
        int leading = int(rest.y | shifted | min(rest.x, 1u));
        int exponent = dropped + int(max(largest >> 23, 1u)) - 188 + findMSB(line);
        float size = pk_scaleByPowerOfTwo(float(leading), exponent);
        return uintBitsToFloat(floatBitsToUint(size) | uint(isNegative || largest == 0u) << 31);
    """

    def __init__(self, shape: Shape) -> None:
        self.output_shape = shape


def _scatter(update: str, shape: Shape, keys: Node, *others: Node, words: int = 1) -> Node:
    """`shape` is (results, rows, columns), and `keys` has a line of them for each result."""
    results, rows, columns = shape
    count, size = keys.size * columns, results * rows * columns
    is_shared = words == 1 and size <= _SHARED_WORDS
    share = max(_UPDATES_FOR_A_THREAD * THREADS, _UPDATES_FOR_A_SHARED_WORD * size * is_shared)
    groups, inputs = -(-count // share), [keys, *others]
    dtypes = tuple(x.dtype for x in inputs)
    program = specialize(Scatter, (size * words,), dtypes, groups, is_shared, update)
    sizes = {"count": count, "columns": columns, "line": keys.size // results, "rows": rows}
    return launch(program, inputs, sizes | {"stride": groups * THREADS})


def count_atomically(keys: Node, bins: int) -> Node:
    counts = _scatter(_ADD, (keys.shape[0], bins, 1), keys, constant(1, (), UINT32))
    return reshape(cast(counts, INT32), shape=(keys.shape[0], bins))


def scatter_atomically(base: Node, keys: Node, updates: Node, combine: str) -> Node | None:
    """None where sorting the keys serves better."""
    if not can_cooperate(2 * base.size) or 2 * base.size > 2**30:
        return None
    rows, shape = base.shape[0], (1, *base.shape)
    if combine == "set":
        last = cast(_scatter(_LAST, (1, rows, 1), keys), INT32)
        chosen = take(updates, subtract(last, 1), 0, fills=True)
        return select(equal(reshape(last, shape=(rows, 1)), 0), base, chosen)
    if combine == "add" and base.dtype in (INT32, UINT32):
        sums = cast(_scatter(_ADD, shape, keys, updates), base.dtype)
        return add(base, reshape(sums, shape=base.shape))
    if combine == "add" and base.dtype is FLOAT32 and rows <= _SCRATCH_FOR_AN_UPDATE * keys.size:
        largest = _scatter(LARGEST, shape, keys, updates)
        sums = _scatter(ADD_SCALED, shape, keys, updates, largest, words=2)
        spec = specialize(FromScaled, base.shape)
        return add(base, move(spec, [sums, largest], {"line": keys.size}, FLOAT32))
    return None
