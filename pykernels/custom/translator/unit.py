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
from ...dtypes import COMPLEX64, DType, Shape, canonical
from ...glsl.prelude import PRELUDE
from ...glsl.program import capitalize
from ...glsl.types import SCALAR_TYPE
from ...ops.array import Array
from ..faults import Report
from ..vectors import Vector
from .support import SUPPORT
from .terms import Site, Summary, given
from .values import ArrayType, Group, Input, Number, Static, Unsupported, Value, call, literal

if TYPE_CHECKING:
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


class FewerAxes(Exception):
    """The kernel unpacks one index fewer than its shape has axes."""


def array_type(shape: Shape, dtype: DType) -> ArrayType:
    width = shape[-1] if shape and 2 <= shape[-1] <= 4 else 0
    return ArrayType(canonical(dtype), len(shape), width, 0 in shape)


def element_type(dtype: DType) -> str:
    """A byte is read as an int, so that a difference of two pixels can be negative."""
    return "int" if dtype == np.uint8 else SCALAR_TYPE[dtype]


def fingerprint(value: Any, bakes_floats: bool = False) -> Any:
    """As much of a value from outside as a translation depends on."""
    if isinstance(value, float | np.floating):
        return float(value).hex() if bakes_floats else float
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
        self.max_iterations, self.fast_math, self.bounds, self.bakes_floats = options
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

    def users_frame(self) -> "Frame":
        return next((f for f in reversed(self.calling) if not f.is_library), self.calling[0])

    def uniform(self, name: str, type: str, fetch: Fetch | None = None) -> Number:
        self.uniforms[name := self.names.take(name, "arg")] = (type, fetch)
        return Number(type, name, term=given(name) if type == "int" else None)

    def input(self, name: str, array: ArrayType, fetch: Fetch | None = None) -> Value:
        if array.dtype == COMPLEX64:
            raise Unsupported(
                f"{name} is complex64, which kernels lack; pass pk.real({name}) and pk.imag({name})"
            )
        self.inputs[name := self.names.take(name, "in")] = (array, fetch)
        if array.rank == 0:
            only = call(element_type(array.dtype), f"get{capitalize(name)}Flat", literal(0))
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
                type = f"vec{len(value)}" if isinstance(value, Vector) else "float"
                captured = self.uniform(name, type, fetch)
            else:
                captured = constant(value)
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

    def needed_by(self, code: str) -> dict[str, str]:
        """The definitions that code needs, each after those that it needs itself."""
        unused, needed = dict(self.definitions), {}

        def visit(text: str) -> None:
            for name in mentions(text):
                if (definition := unused.pop(name, None)) is not None:
                    visit(definition)
                    needed[name] = definition

        visit(code)
        return needed


def constant(value: Any) -> Value:
    """A Python value, written into the shader."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool | float):
        return literal(value)
    if isinstance(value, int):
        return literal(int(value))  # an IntEnum would print as its name
    if isinstance(value, Vector):
        return call(f"vec{len(value)}", f"vec{len(value)}", *map(literal, value))
    if isinstance(value, tuple | list):
        check_length(len(value))
        return Group(tuple(map(constant, value)))
    if isinstance(value, Array | np.ndarray):
        raise Unsupported(
            "an array in a tuple, a list or a helper's default is out of reach; use it by a name "
            "of its own"
        )
    if isinstance(value, complex):
        raise Unsupported("kernels have no complex numbers; use two floats, or a pk.vec2")
    if isinstance(value, dict | set):
        raise Unsupported(f"kernels have no {type(value).__name__}s; use a tuple or an array")
    return Static(value)


def check_length(length: int) -> None:
    if length > MAX_ITEMS:
        raise Unsupported(
            f"a list or tuple in a kernel holds at most {MAX_ITEMS} items, not {length}; pass "
            "larger tables as arrays"
        )
