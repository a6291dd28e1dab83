"""The signatures of GLSL's built-in functions, and its built-in variables."""

import functools

from .tree import Signature, Variable
from .types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    INT64,
    SAMPLERS,
    TYPES,
    UINT,
    UINT64,
    Type,
    matrix,
    vector,
)

# A form is a result, then parameters. F, I, U and B are a scalar or a vector of one size throughout
# a form; vF, vI, vU and vB are vectors only. A parameter that is written begins with ">".
_EXPENSIVE = {
    "sin cos tan asin acos sinh cosh tanh asinh acosh atanh": "F F",
    "exp log exp2 log2 sqrt inversesqrt normalize": "F F",
    "atan": "F F, F F F",
    "pow reflect": "F F F",
    "length": "float F",
    "distance": "float F F",
    "refract": "F F F float",
    "smoothstep": "F F F F, F float float F",
    "inverse": "mat2 mat2, mat3 mat3, mat4 mat4",
    "determinant": "float mat2, float mat3, float mat4",
}
_CHEAP = {
    "radians degrees floor trunc round roundEven ceil fract": "F F",
    "abs sign": "F F, I I",
    "mod": "F F F, F F float",
    "modf": "F F >F",
    "min max": "F F F, F F float, I I I, I I int, U U U, U U uint",
    "clamp": "F F F F, F F float float, I I I I, I I int int, U U U U, U U uint uint",
    "mix": "F F F F, F F F float, F F F B, I I I B, U U U B, B B B B",
    "step": "F F F, F float F",
    "isnan isinf": "B F",
    "floatBitsToInt": "I F",
    "floatBitsToUint": "U F",
    "intBitsToFloat": "F I",
    "uintBitsToFloat": "F U",
    "packSnorm2x16 packUnorm2x16 packHalf2x16": "uint vec2",
    "unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16": "vec2 uint",
    "dot": "float F F",
    "cross": "vec3 vec3 vec3",
    "faceforward": "F F F F",
    "lessThan lessThanEqual greaterThan greaterThanEqual": "vB vF vF, vB vI vI, vB vU vU",
    "equal notEqual": "vB vF vF, vB vI vI, vB vU vU, vB vB vB",
    "any all": "bool vB",
    "not": "vB vB",
    "matrixCompMult outerProduct transpose": "",
}
# The first argument is an item of an array that is declared with `layout(atomic)`.
_ATOMIC = {
    "atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExchange": (
        "uint uint uint, int int int"
    ),
    "atomicLoad": "uint uint, int int",
    "atomicStore": "void uint uint, void int int",
    # The old value, and whether it was replaced. It may fail although that value was the expected.
    "atomicCompareExchangeWeak": "uvec2 uint uint uint, ivec2 int int int",
}
# What these give or do depends on other invocations.
_COLLECTIVE = {
    "barrier storageBarrier": "void",
    "workgroupUniformLoad": "uint uint",  # of a shared variable, between two barriers
    "subgroupShuffle": "uint uint uint",
    "subgroupBallot": "uvec4 bool",
}
_COMPUTE = {
    **_ATOMIC,
    **_COLLECTIVE,
    "bitfieldReverse": "U U",
    "fma": "F F F F",
    "packUnorm4x8 packSnorm4x8": "uint vec4",
    "unpackUnorm4x8 unpackSnorm4x8": "vec4 uint",
    "bitCount findLSB findMSB": "I I, I U",
}
_FRAGMENT = {"dFdx dFdy fwidth": "F F", "texture textureLod texelFetch textureSize": ""}
# D, L and W are the 64-bit F, I and U.
_WIDE = {
    "floor ceil trunc roundEven sqrt inversesqrt fract": "D D",
    "mod": "D D D",
    "abs sign": "D D, L L",
    "min max": "D D D, D D double, L L L, L L int64_t, W W W, W W uint64_t",
    "clamp": "D D D D, D D double double, L L L L, L L int64_t int64_t, W W W W",
    "mix": "D D D B, L L L B, W W W B",
    "isnan isinf": "B D",
    "dot": "double D D",
    "lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual": (
        "vB vD vD, vB vL vL, vB vW vW"
    ),
    "doubleBitsToInt64": "L D",
    "doubleBitsToUint64": "W D",
    "int64BitsToDouble": "D L",
    "uint64BitsToDouble": "D W",
    "packUint2x32": "uint64_t uvec2",
    "unpackUint2x32": "uvec2 uint64_t",
    "highestBit64": "I W",  # 0 for zero
    "multiplyHigh64": "W W W",  # the upper half of the product
    "ldexp64": "D D I",
    "scaledDouble": "D W I",  # the double nearest to bits * 2 ** exponent
}


def _by_name(table: dict[str, str]) -> dict[str, str]:
    return {name: forms for names, forms in table.items() for name in names.split()}


FUNCTIONS = _by_name(_EXPENSIVE | _CHEAP | _COMPUTE | _FRAGMENT)
FUNCTIONS |= {
    name: f"{FUNCTIONS[name]}, {forms}" if name in FUNCTIONS else forms
    for name, forms in _by_name(_WIDE).items()
}
COMPUTE_FUNCTIONS = frozenset(_by_name(_COMPUTE))
ATOMIC_FUNCTIONS = frozenset(_by_name(_ATOMIC))
COLLECTIVE_FUNCTIONS = frozenset(_by_name(_COLLECTIVE))
FRAGMENT_FUNCTIONS = frozenset(_by_name(_FRAGMENT))
COSTLY_FUNCTIONS = frozenset(_by_name(_EXPENSIVE | _FRAGMENT))
# The operator that each applies to the lanes of two vectors.
COMPARISONS = {
    "lessThan": "<",
    "lessThanEqual": "<=",
    "greaterThan": ">",
    "greaterThanEqual": ">=",
    "equal": "==",
    "notEqual": "!=",
}


def _variables(**types: str) -> dict[str, Variable]:
    return {name: Variable(name, TYPES[type], "builtin") for name, type in types.items()}


FRAGMENT_VARIABLES = _variables(gl_FragCoord="vec4", gl_FrontFacing="bool", gl_PointCoord="vec2")
COMPUTE_VARIABLES = _variables(
    gl_GlobalInvocationID="uvec3",
    gl_LocalInvocationID="uvec3",
    gl_LocalInvocationIndex="uint",
    gl_WorkGroupID="uvec3",
    gl_NumWorkGroups="uvec3",
)
_GENERIC = {"F": FLOAT, "I": INT, "U": UINT, "B": BOOL, "D": DOUBLE, "L": INT64, "W": UINT64}


@functools.cache
def overloads(name: str) -> dict[tuple[Type, ...], Signature]:
    """A built-in function's signatures, by the types of their parameters."""
    found = {}
    for form in FUNCTIONS[name].split(", ") if FUNCTIONS[name] else _irregular_forms(name):
        words = form.split()
        directions = tuple("out" if word[0] == ">" else "in" for word in words[1:])
        for size in range(2 if "vB" in words else 1, 5):
            result, *types = (TYPES.get(word) or vector(_GENERIC[word[-1]], size) for word in words)
            found[tuple(types)] = Signature(name, result, tuple(types), directions, None)
    return found


def _irregular_forms(name: str) -> list[str]:
    matrices = [matrix(columns, rows) for columns in (2, 3, 4) for rows in (2, 3, 4)]
    if name == "matrixCompMult":
        return [f"{m} {m} {m}" for m in matrices]
    if name == "outerProduct":
        return [f"{m} vec{m.rows} vec{m.columns}" for m in matrices]
    if name == "transpose":
        return [f"{matrix(m.rows, m.columns)} {m}" for m in matrices]
    forms = []
    for sampler in SAMPLERS:
        texel, axes = sampler.partition("sampler")[0] + "vec4", 2 if sampler.endswith("2D") else 3
        sample = f"{texel} {sampler} vec{axes}"
        forms += {
            "texture": [sample, f"{sample} float"],
            "textureLod": [f"{sample} float"],
            "texelFetch": [f"{texel} {sampler} ivec{axes} int"],
            "textureSize": [f"ivec{axes} {sampler} int"],
        }[name]
    return forms
