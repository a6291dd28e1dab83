"""How WGSL spells GLSL's names, types and constants.

GLSL reserves names that hold two underscores, so every name that is made up here has them.
"""

import functools
import struct

from ..tree import Signature, Value
from ..types import BOOL, FLOAT, INT, UINT, Type

_KEYWORDS = """
    alias const_assert continuing diagnostic enable fn let loop override requires var
"""
_RESERVED = """
    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become
    binding_array cast catch class co_await co_return co_yield coherent column_major common compile
    compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype delete
    demote demote_to_helper do dynamic_cast enum explicit export extends extern external fallthrough
    filter final finally friend from fxgroup get goto groupshared highp impl implements import
    inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
    mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent
    noperspective null nullptr of operator package packoffset partition pass patch pixelfragment
    precise precision premerge priv protected pub public readonly ref regardless register
    reinterpret_cast require resource restrict self set shared sizeof smooth snorm static
    static_assert static_cast std subroutine super target template this thread_local throw trait try
    type typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual
    volatile wgsl where while with writeonly yield
"""
# Any predeclared name may be hidden. These are the ones that printed code relies on.
_PREDECLARED = """
    array atomic bitcast f16 f32 i32 u32 ptr function private workgroup storage read read_write
    abs acos acosh all any arrayLength asin asinh atan atan2 atanh ceil clamp cos cosh countOneBits
    cross degrees determinant distance dot exp exp2 faceForward firstLeadingBit firstTrailingBit
    floor fma fract inverseSqrt length log log2 max min mix modf normalize pack2x16float
    pack2x16snorm pack2x16unorm pack4x8snorm pack4x8unorm pow radians reflect refract round select
    sign sin sinh smoothstep sqrt step tan tanh transpose trunc unpack2x16float unpack2x16snorm
    unpack2x16unorm unpack4x8snorm unpack4x8unorm workgroupBarrier reverseBits main
"""
_SCALARS: dict[Type | None, str] = {FLOAT: "f32", INT: "i32", UINT: "u32", BOOL: "bool"}
_TAKEN = frozenset(
    [
        *f"{_KEYWORDS} {_RESERVED} {_PREDECLARED}".split(),
        *(f"vec{size}{scalar}" for size in "234" for scalar in "fiu"),
        *(f"mat{columns}x{rows}f" for columns in "234" for rows in "234"),
    ]
)
UNIFORMS = "uniforms__all"


def safe_name(name: str) -> str:
    if name in _TAKEN:
        return f"{name}__"
    return "underscore__" if name == "_" else name


def function_name(signature: Signature) -> str:
    name = signature.name if signature.name == "main" else safe_name(signature.name)
    return f"{name}__v{signature.overload + 1}" if signature.overload else name


@functools.lru_cache(maxsize=256)
def type_name(type: Type) -> str:
    if type.is_scalar:
        return _SCALARS[type]
    if type.is_vector:
        return f"vec{type.size}" + ("<bool>" if type.scalar is BOOL else _SCALARS[type.scalar][0])
    if type.is_matrix:
        return f"mat{type.columns}x{type.rows}f"
    if type.element is not None:
        return f"array<{type_name(type.element)}{f', {type.length}' if type.length else ''}>"
    # The suffix keeps a variable from hiding a type that a temporary needs.
    name = f"{type.label}__t"
    return f"underscore{name}" if name.startswith("__") else name


def constant(value: Value, type: Type) -> str:
    """A scalar, a vector or a matrix."""
    if type.scalar is FLOAT:
        numbers = [_float(number) for number in value]
    elif type.scalar is UINT:
        numbers = [f"{number:#x}u" if number > 0xFFFF else f"{number}u" for number in value]
    else:
        numbers = [str(number).lower() for number in value]
    if type.is_scalar:
        return numbers[0]
    is_splat = type.is_vector and len(set(numbers)) == 1
    return f"{type_name(type)}({numbers[0] if is_splat else ', '.join(numbers)})"


@functools.lru_cache(maxsize=1024)
def _float(number: float) -> str:
    """The fewest digits that give the same float32, without passing the largest."""
    if abs(number) < 3.4e38:
        for digits in (6, 7, 8, 9):
            short = float(f"{number:.{digits}g}")
            if struct.pack("f", short) == struct.pack("f", number):
                return repr(short)
    return repr(number)
