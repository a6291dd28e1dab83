"""GLSL's types: those that hold each dtype, and those that a uniform can have."""

import functools
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..backends.source import Uniform
from ..dtypes import (
    BOOL,
    COMPLEX64,
    COMPLEX128,
    COMPUTED_AS,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    UINT32,
    UINT64,
    WIDE,
    DType,
    check_fits,
)  # fmt: skip

_FAMILIES = (
    ("float", "vec", FLOAT32),
    ("int", "ivec", INT32),
    ("uint", "uvec", UINT32),
    ("bool", "bvec", BOOL),
    ("double", "dvec", FLOAT64),
    ("int64_t", "i64vec", INT64),
    ("uint64_t", "u64vec", UINT64),
)
SCALAR_TYPE = {dtype: scalar for scalar, _, dtype in _FAMILIES}
SCALAR_TYPE |= {COMPLEX64: "vec2", COMPLEX128: "dvec2"}
SCALAR_TYPE |= {dtype: SCALAR_TYPE[held] for dtype, held in COMPUTED_AS.items()}
# What a kernel takes for a texel: four real elements, whatever their size; or 16 complex bytes.
TEXEL_TYPE = {dtype: f"{vector}4" for _, vector, dtype in _FAMILIES}
TEXEL_TYPE |= {COMPLEX64: "vec4", COMPLEX128: "dvec2"}
TEXEL_TYPE |= {dtype: TEXEL_TYPE[held] for dtype, held in COMPUTED_AS.items()}
WIDE_TYPES = {
    name: dtype
    for scalar, vector, dtype in _FAMILIES
    for name in (scalar, f"{vector}2", f"{vector}3", f"{vector}4")
    if dtype in WIDE
}

# How many numbers each holds, and their dtype.
_UNIFORM_TYPES: dict[str, tuple[int, DType]] = {
    **{
        scalar if n == 1 else f"{vector}{n}": (n, dtype)
        for scalar, vector, dtype in _FAMILIES
        for n in ((1, 2) if dtype in WIDE else (1, 2, 3, 4))
    },
    **{f"mat{n}": (n * n, FLOAT32) for n in (2, 3, 4)},
}


def is_paired(dtype: DType) -> bool:
    """Whether its four lanes take two texels of memory."""
    return dtype.itemsize == 8 and dtype.kind != "c"


def lanes_in_code(dtype: DType) -> int:
    """How many elements a `TEXEL_TYPE` holds."""
    return 16 // dtype.itemsize if dtype.kind == "c" else 4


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
            glsl_type == "int" and value.__class__ is int and abs(value) < 2**31
        ):
            numbers.append(value)  # the usual cases, without NumPy's overhead
        else:
            numbers += _checked_numbers(f"the uniform {name} of {owner}", glsl_type, value)
    return tuple(numbers)


def _checked_numbers(subject: str, glsl_type: str, value: Any) -> list[float]:
    _, count, dtype = _parse_uniform_type(glsl_type)
    given = np.asarray(value)
    if given.size != count or given.dtype.kind not in ("biuf" if dtype.kind == "f" else "biu"):
        raise TypeError(f"{subject} is declared as {glsl_type}, which cannot hold {value!r}")
    if glsl_type.startswith("mat") and given.ndim > 1:
        given = given.swapaxes(-1, -2)  # GLSL stores columns
    numbers: list[Any] = given.ravel().tolist()
    if dtype.kind in "iu":
        for number in numbers:
            check_fits(number, dtype)
    return numbers
