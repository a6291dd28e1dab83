"""The types of a kernel's numbers, by their names in GLSL."""

from ...dtypes import (
    BOOL,
    COMPLEX64,
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    INTEGER_RANGES,
    UINT32,
    UINT64,
    DType,
)
from ...glsl.types import SCALAR_TYPE

LONG, ULONG = LONGS = ("int64_t", "uint64_t")
# One of Python's floats, in a kernel that has doubles. It is a double that yields to a float32.
WEAK = "pk_pythonFloat"
INTEGERS = ("int", "uint", *LONGS)
UNSIGNED = ("uint", ULONG)
REALS = (WEAK, "float", "double")
DOUBLES = (WEAK, "double")
SCALARS = ("bool", *INTEGERS, *REALS)  # each converts to those after it
# By the type of its parts. Each is a macro for a vector of two, and is a scalar to the translator.
_COMPLEX_TYPES = {WEAK: "pk_pythonComplex", "float": "pk_complex", "double": "pk_doubleComplex"}
COMPLEXES = {type: part for part, type in _COMPLEX_TYPES.items()}

_VECTOR_STEMS = {WEAK: "pk_pythonVec", "float": "vec", "double": "dvec"}
_VECTORS = {f"{stem}{n}": (real, n) for real, stem in _VECTOR_STEMS.items() for n in (2, 3, 4)}
_DTYPES = {SCALAR_TYPE[t]: t for t in (BOOL, INT32, UINT32, INT64, UINT64, FLOAT32, FLOAT64)}
_DTYPES |= {type: COMPLEX64 if part == "float" else COMPLEX128 for type, part in COMPLEXES.items()}
RANGES = {type: INTEGER_RANGES[_DTYPES[type]] for type in INTEGERS}


def element_of(type: str) -> str:
    return _VECTORS[type][0] if type in _VECTORS else type


def width_of(type: str) -> int:
    return _VECTORS[type][1] if type in _VECTORS else 1


def of_width(element: str, width: int) -> str:
    return element if width == 1 else f"{_VECTOR_STEMS[element]}{width}"


def complex_type(part: str) -> str:
    return _COMPLEX_TYPES[part]


def part_type(type: str) -> str:
    return COMPLEXES.get(type, type)


def in_glsl(type: str) -> str:
    """A complex type as it is written where its macro may not be defined."""
    return SCALAR_TYPE[_DTYPES[type]] if type in COMPLEXES else type


def dtype_of(type: str) -> DType:
    return _DTYPES.get(element_of(type), FLOAT64)


def element_type(dtype: DType) -> str:
    """Narrow integers are read as ints, so that a difference of two pixels can be negative."""
    if dtype.kind == "c":
        return complex_type("float" if dtype is COMPLEX64 else "double")
    return "int" if dtype.kind == "u" and dtype.itemsize < 4 else SCALAR_TYPE[dtype]


def type_of_int(value: int) -> str | None:
    """The first that holds it."""
    return next(
        (type for type in INTEGERS if RANGES[type].start <= value < RANGES[type].stop), None
    )


def spoken(type: str) -> str:
    """For a message."""
    if type in COMPLEXES:
        return "complex128" if COMPLEXES[type] == "double" else "complex number"
    if element_of(type) == WEAK:
        return of_width("float", width_of(type))
    return "float64" if type == "double" else type.removesuffix("_t")
