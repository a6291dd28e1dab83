"""What the functions of one translation share: names, definitions, and values from outside."""

import ast
import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ...compiler.lexer import mentions
from ...dtypes import INT32, DType, Shape, canonical
from ...glsl.prelude import PRELUDE
from ...glsl.program import capitalize
from ...ops.array import Array
from ...primitives.elementwise import Elementwise
from ..faults import Report
from ..vectors import Vector
from .number_types import (
    COMPLEXES,
    WEAK,
    complex_type,
    dtype_of,
    element_of,
    element_type,
    in_glsl,
    of_width,
    part_type,
    width_of,
)
from .support import SUPPORT, borrowed
from .terms import Site, Summary, given
from .values import (
    ArrayType,
    Group,
    Input,
    Number,
    Static,
    Unsupported,
    Value,
    call,
    convert,
    literal,
    paired,
)

if TYPE_CHECKING:
    from .dialect import Dialect
    from .frame import Frame

Fetch: TypeAlias = Callable[[], Any]
# For a loop and each one around it, about how many passes it makes: a number, or the name of an
# axis whose size it is, or "" if that is not known.
Nest: TypeAlias = tuple[float | str, ...]
MAX_ITEMS = 256  # in a tuple or a list
# Without these, helpers that each call the one before twice would take exponential time.
MAX_INLINED_NAMES = 50_000  # in a function's GLSL, with every call written out
MAX_VERSIONS = 500  # of one statement


class Function(NamedTuple):
    """A Python function, translated for one set of argument types."""

    name: str
    result: Value
    has_effects: bool
    has_counted_loops: bool
    reads: dict[str, float]
    loops: set[Nest]
    summary: Summary


class Options(NamedTuple):
    max_iterations: int
    fast_math: bool = False
    bounds: str = "raise"
    bakes_floats: bool = False
    has_doubles: bool = False  # then Python's floats are doubles too
    small: frozenset[str] = frozenset()  # the int64 inputs and uniforms to read in 32 bits
    dialect: Callable[["Unit"], "Dialect"] | None = None


class NeedsDoubles(Exception):
    """The kernel has met its first double, and must be translated again."""


class FewerAxes(Exception):
    """The kernel unpacks one index fewer than its shape has axes."""


def array_type(shape: Shape, dtype: DType) -> ArrayType:
    width = shape[-1] if shape and 2 <= shape[-1] <= 4 else 0
    return ArrayType(canonical(dtype), len(shape), width, 0 in shape)


def fingerprint(value: Any, bakes_floats: bool = False) -> Any:
    """As much of a value from outside as a translation depends on."""
    if isinstance(value, float | np.floating):
        return float(value).hex() if bakes_floats else float
    if isinstance(value, complex | np.complexfloating):
        return repr(complex(value)) if bakes_floats else complex
    if isinstance(value, int | str | np.generic):
        return type(value), value
    if isinstance(value, Array | np.ndarray):
        return array_type(value.shape, value.dtype)
    if isinstance(value, Vector) and not bakes_floats:
        return Vector, len(value)
    if isinstance(value, tuple | list | Vector):
        return type(value), *(fingerprint(item, True) for item in value)
    return Static(value)


class Names:
    """Gives out GLSL names. A suffix keeps each clear of all that GLSL and the compiler use."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def take(self, name: str, suffix: str = "") -> str:
        spelled = "".join(
            letter if letter.isascii() else f"_{unicodedata.name(letter, 'u').split()[-1].lower()}_"
            for letter in name
        )
        stem = "_".join(re.findall("[A-Za-z0-9]+", spelled))[:64]
        if re.match(r"(gl|webgl|pk)(_|$)|\d|$", stem, re.IGNORECASE):
            stem = f"v{stem}"
        unique, copy = f"{stem}_{suffix}", 1
        while capitalize(unique) in self._taken:  # an input's getter is capitalized
            copy += 1
            unique = f"{stem}{copy}_{suffix}"
        self._taken.add(capitalize(unique))
        return unique


class Unit:
    """`rank` is the number of axes of `pk.index()`, or None for a function of scalars.

    Only the checks in `doubts` are written.
    """

    def __init__(
        self,
        define: Callable[["Unit", FunctionType, dict[str, Value]], Function],
        rank: int | None,
        may_drop_axis: bool,
        options: Options,
        doubts: frozenset[Site],
    ) -> None:
        self.define = functools.partial(define, self)
        self.rank = rank
        self.may_drop_axis = may_drop_axis
        self.max_iterations, self.fast_math, self.bounds, self.bakes_floats, *_ = options
        self.python_float = WEAK if options.has_doubles else "float"
        self.small = options.small
        self.widened: set[Site] = set()  # the overflows of 32 bits that int64s have averted
        self.doubts = doubts
        self.reports: dict[Report, int] = {}  # the code of each
        self.types: list[tuple[str, dict[ast.AST, str]]] = []  # by file, for each function
        self.names = Names()
        self.definitions = dict(SUPPORT)
        self.functions: dict[Hashable, Function] = {}
        self.bodies: dict[str, str] = {}  # the name of the function that has each text
        self.calling: list[Frame] = []
        self.counted_loops: set[tuple[str, int, int]] = set()
        self.uneven_passes = 0.0
        # Those that are fetched from outside have a way to do it, and arguments have None.
        self.inputs: dict[str, tuple[ArrayType, Fetch | None]] = {}
        self.uniforms: dict[str, tuple[str, Fetch | None]] = {}
        self.watched: list[tuple[Fetch, Any]] = []
        self.versions: Counter[ast.stmt] = Counter()
        self._captured: dict[Hashable, Value] = {}
        self._sizes: dict[str, int] = {}
        self.dialect = options.dialect(self) if options.dialect else None

    def users_frame(self) -> "Frame":
        return next((f for f in reversed(self.calling) if not f.is_library), self.calling[0])

    def uniform(self, name: str, type: str, fetch: Fetch | None = None) -> Number:
        """`type` is WEAK, or a vector or complex number of it, for Python's floats."""
        name, width = self.names.take(name, "arg"), width_of(type)
        if name in self.small:
            type = "int"
        elif element_of(type) == WEAK:
            type = of_width(self.python_float, width)
        elif part_type(type) == WEAK:
            type = complex_type(self.python_float)
        elif part_type(type) == "double":
            self.meet_double()
        if type in COMPLEXES:
            self.uniforms[name] = (type if self.rank is None else in_glsl(type), fetch)
            return Number(type, name)
        if element_of(type) != WEAK:
            self.uniforms[name] = (type, fetch)
            return Number(type, name, term=given(name) if type == "int" else None)
        if width == 1 or self.rank is None:
            self.uniforms[name] = (of_width("double", width), fetch)
            return Number(type, name)
        self.uniforms[name] = (f"double[{width}]", fetch)  # no uniform is a long dvec
        return call(type, type, *(Number(WEAK, f"{name}[{k}]") for k in range(width)))

    def meet_double(self) -> None:
        if self.python_float != WEAK:
            raise NeedsDoubles

    def weakened(self, x: Number) -> Number:
        """A constant float is one of Python's."""
        return convert(x, self.python_float) if x.type == "float" and x.constant is not None else x

    def borrow(self, operation: Elementwise, type: str) -> str:
        """The name of a function that does the arrays' own operation."""
        name, self.definitions[name] = borrowed(operation, type)
        return name

    def input(self, name: str, array: ArrayType, fetch: Fetch | None = None) -> Value:
        name, type = self.names.take(name, "in"), element_type(array.dtype)
        if name in self.small:
            type, array = "int", array._replace(dtype=INT32)
        elif part_type(type) == "double" and array.rank == 0:  # it counts as Python's own
            type = complex_type(self.python_float) if type in COMPLEXES else self.python_float
            array = array._replace(dtype=dtype_of(type))
        elif part_type(type) == "double":
            self.meet_double()
        self.inputs[name] = (array, fetch)
        if array.rank == 0:
            only = call(type, f"get{capitalize(name)}Flat", literal(0))
            return only._replace(term=given(name)) if only.type == "int" else only
        return Input(name, array)

    def capture(self, name: str, path: Hashable, fetch: Fetch) -> Value:
        """A value from outside the kernel. A change to it will be noticed at the next call."""
        if path not in self._captured:
            value = fetch()
            if isinstance(value, Array | np.ndarray):
                if self.rank is None:
                    raise Unsupported(
                        f"{name} is an array, which only a @pk.kernel can index; pass it as an "
                        "argument, or make it a tuple"
                    )
                captured = self.input(name, array_type(value.shape, value.dtype), fetch)
            elif isinstance(value, float | np.floating | Vector) and not self.bakes_floats:
                type = of_width(WEAK, len(value) if isinstance(value, Vector) else 1)
                captured = self.uniform(name, type, fetch)
            elif isinstance(value, complex | np.complexfloating) and not self.bakes_floats:
                captured = self.uniform(name, complex_type(WEAK), fetch)
            else:
                captured = constant(value, self.python_float)
            self.watched.append((fetch, fingerprint(value, self.bakes_floats)))
            self._captured[path] = captured
        return self._captured[path]

    def inlined_size(self, name: str) -> int:
        """How many names a driver sees in a definition, since it writes out every call."""
        if name not in self._sizes:
            self._sizes[name] = 1
            code = self.definitions.get(name) or PRELUDE.get(name, "")
            if "{" in code and not code.startswith("const "):
                self._sizes[name] = sum(map(self.inlined_size, mentions(code)))
        return self._sizes[name]


def constant(value: Any, python_float: str) -> Value:
    """A Python value, written into the shader."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return literal(value)
    if isinstance(value, float):
        return convert(literal(value), python_float)
    if isinstance(value, int):
        return literal(int(value))  # an IntEnum would print as its name
    if isinstance(value, Vector):
        vector = of_width(python_float, len(value))
        return call(vector, vector, *(convert(literal(x), python_float) for x in value))
    if isinstance(value, tuple | list):
        check_length(len(value))
        return Group(tuple(constant(item, python_float) for item in value))
    if isinstance(value, Array | np.ndarray):
        raise Unsupported(
            "an array in a tuple, a list or a helper's default is out of reach; use it by a name "
            "of its own"
        )
    if isinstance(value, complex):
        return paired(*(_unfolded(x, python_float) for x in (value.real, value.imag)))
    if isinstance(value, dict | set):
        raise Unsupported(f"kernels have no {type(value).__name__}s; use a tuple or an array")
    return Static(value)


def _unfolded(part: float, python_float: str) -> Number:
    """A part of a complex constant. Drivers take 0 * x to be 0, even where it is NaN."""
    x = convert(literal(part), python_float)
    return call(x.type, "opaque", x) if x.type == "float" and not part else x


def check_length(length: int) -> None:
    if length > MAX_ITEMS:
        raise Unsupported(
            f"a list or tuple in a kernel holds at most {MAX_ITEMS} items, not {length}; pass "
            "larger tables as arrays"
        )
