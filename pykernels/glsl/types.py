"""GLSL's types: those that hold each dtype, and those that a uniform can have."""

import functools
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..backends.source import Uniform
from ..dtypes import BOOL, COMPLEX64, FLOAT32, INT32, UINT8, UINT32, DType, check_fits

SCALAR_TYPE = {
    BOOL: "bool",
    UINT8: "uint",
    INT32: "int",
    UINT32: "uint",
    FLOAT32: "float",
    COMPLEX64: "vec2",
}
TEXEL_TYPE = {
    BOOL: "bvec4",
    UINT8: "uvec4",
    INT32: "ivec4",
    UINT32: "uvec4",
    FLOAT32: "vec4",
    COMPLEX64: "vec4",
}

_FAMILIES = (("float", "vec", FLOAT32), ("int", "ivec", INT32), ("uint", "uvec", UINT32))
# How many numbers each holds, and their dtype.
_UNIFORM_TYPES: dict[str, tuple[int, DType]] = {
    **{
        scalar if n == 1 else f"{vector}{n}": (n, dtype)
        for scalar, vector, dtype in (*_FAMILIES, ("bool", "bvec", BOOL))
        for n in (1, 2, 3, 4)
    },
    **{f"mat{n}": (n * n, FLOAT32) for n in (2, 3, 4)},
}


@functools.lru_cache(maxsize=256)
def _parse_uniform_type(glsl_type: str) -> tuple[str, int, DType]:
    match = re.fullmatch(r"(\w+)(?:\[([1-9]\d*)\])?", glsl_type)
    if not match or match[1] not in _UNIFORM_TYPES:
        raise TypeError(
            f"{glsl_type!r} is not a uniform type; use one of {', '.join(_UNIFORM_TYPES)}, or an "
            "array such as 'float[9]'"
        )
    numbers, dtype = _UNIFORM_TYPES[match[1]]
    return match[1], numbers * int(match[2] or 1), dtype


def describe_uniform(name: str, glsl_type: str) -> Uniform:
    return Uniform(name, *_parse_uniform_type(glsl_type)[:2])


def uniform_numbers(
    owner: str, declared: tuple[tuple[str, str], ...], values: Mapping[str, Any]
) -> tuple[float, ...]:
    """Check values against their declarations, and flatten them in the declared order."""
    if values.keys() != (types := dict(declared)).keys():
        raise TypeError(f"{owner} takes the uniforms {list(types)}, but was given {list(values)}")
    numbers: list[float] = []
    for name, glsl_type in declared:
        value = values[name]
        if (glsl_type == "float" and type(value) is float) or (
            glsl_type == "int" and type(value) is int and abs(value) < 2**31
        ):
            numbers.append(value)  # the usual cases, without NumPy's overhead
        else:
            numbers += _checked_numbers(f"the uniform {name} of {owner}", glsl_type, value)
    return tuple(numbers)


def _checked_numbers(subject: str, glsl_type: str, value: Any) -> list[float]:
    _, count, dtype = _parse_uniform_type(glsl_type)
    given = np.asarray(value)
    if given.size != count or given.dtype.kind not in ("biuf" if dtype == FLOAT32 else "biu"):
        raise TypeError(f"{subject} is declared as {glsl_type}, which cannot hold {value!r}")
    if glsl_type.startswith("mat") and given.ndim > 1:
        given = given.swapaxes(-1, -2)  # GLSL stores columns
    numbers: list[Any] = given.ravel().tolist()
    if dtype.kind in "iu":
        for number in numbers:
            check_fits(number, dtype)
    return numbers
