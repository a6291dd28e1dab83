"""Gives GLSL that was written for 32 bits the same meaning in 64, so that it is written once."""

import functools
from typing import TypeVar

from ..compiler.lexer import rename, with_double_literals
from ..dtypes import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, DType
from .movement import MovementSpec
from .program import ProgramSpec

_Spec = TypeVar("_Spec", ProgramSpec, MovementSpec)

_DOUBLED = {
    "float": "double",
    **{f"vec{n}": f"dvec{n}" for n in (2, 3, 4)},
    **{
        name: f"safe{name.capitalize()}"
        for name in ["exp", "exp2", "log", "log2", "pow", "sin", "cos", "tanh"]
    },
    "opaque": "",
    "pk_nan": "NAN",
    "pk_inf": "INFINITY",  # drivers see only integers
}
_LENGTHENED = {
    "int": "int64_t",
    "uint": "uint64_t",
    **{f"{kind}vec{n}": f"{kind}64vec{n}" for kind in "iu" for n in (2, 3, 4)},
}
_DOUBLED_DTYPES = {FLOAT32: FLOAT64, COMPLEX64: COMPLEX128}


def doubled(code: str) -> str:
    """With doubles for floats. Code that looks at a float's bits then fails to compile."""
    return with_double_literals(rename(code, _DOUBLED))


def lengthened(code: str) -> str:
    """With 64-bit integers for all of its integers."""
    return rename(code, _LENGTHENED)


@functools.lru_cache(maxsize=256)
def in_doubles(spec: _Spec) -> _Spec:
    """The kernel with doubles for all of its floats: inputs, outputs, uniforms and locals."""
    uniforms = tuple((name, doubled(type)) for name, type in spec.uniforms)
    spec = spec._replace(code=doubled(spec.code), uniforms=uniforms)
    if isinstance(spec, MovementSpec):
        return spec._replace(packed_code=spec.packed_code and doubled(spec.packed_code))

    def arrays(pairs: tuple[tuple[str, DType], ...]) -> tuple[tuple[str, DType], ...]:
        return tuple((name, _DOUBLED_DTYPES.get(dtype, dtype)) for name, dtype in pairs)

    return spec._replace(inputs=arrays(spec.inputs), outputs=arrays(spec.outputs))
