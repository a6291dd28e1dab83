"""The translator's way in, and its result."""

import ast
import functools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from ...compiler.lexer import mentions
from ...defaults import default_float
from ...dtypes import FLOAT64, INT64, DType
from ...errors import KernelError
from ...glsl.types import SCALAR_TYPE, WIDE_TYPES
from ...ops.array import watching
from ..faults import Report
from ..source import find_source
from . import builtin_calls, complex_calls, math_calls, own_calls  # noqa: F401 (they add handlers)
from .dialect import Dialect
from .functions import define
from .number_types import COMPLEXES, LONG, WEAK, complex_type, dtype_of, element_of
from .proofs import doubtful_sites, names_given
from .support import needed_by
from .terms import Call, Site, Span, Step, fixed, placeholder
from .unit import Fetch, NeedsDoubles, Nest, Options, Unit, fingerprint
from .values import (
    INT_MAX,
    INT_MIN,
    ArrayType,
    Group,
    Number,
    Static,
    Unsupported,
    Value,
    convert,
    describe,
    leaves,
    open_ints,
    with_element,
)

_CACHED_SIGNATURES = 64


@dataclass(frozen=True, eq=False)
class Translation:
    """A function as GLSL. `statements` call it, and leave its `results` in variables.

    The user of it declares the inputs and uniforms, and first sets what `definitions` has of
    pk_fault, pk_passesLeft, pk_element and pk_wordsDrawn.
    """

    name: str
    rank: int | None
    definitions: dict[str, str]
    entry: str  # the definition that is the function itself
    inlined_size: int
    arguments: tuple[str, ...]
    statements: str
    results: tuple[Number, ...]
    returns_tuple: bool
    inputs: dict[str, tuple[ArrayType, Fetch | None]]
    uniforms: dict[str, tuple[str, Fetch | None]]
    reads: dict[str, float]  # elements of each input that one call fetches
    loops: frozenset[Nest]
    counted_loops: frozenset[tuple[str, int, int]]  # file, line and column
    uneven_passes: float  # the most of any loop that some elements may leave before others
    is_current: Callable[[], bool]  # whether all that it took from outside is as it was
    options: Options
    dialect: Dialect | None
    types: list[tuple[str, dict[ast.AST, str]]]  # of the expressions of each function, by file
    reports: tuple[Report, ...]  # what each code in pk_fault means, from 1
    steps: list[Step]
    ints_given: tuple[str, ...]  # the inputs and uniforms whose values a proof may need
    checking: Callable[[frozenset[Site]], "Translation"]  # the same function, with those checks
    fetches: tuple[Fetch, ...]  # of all that it read from outside
    doubts: frozenset[Site]
    dtypes: tuple[DType, ...]  # of the results, which may be computed in fewer bits
    longs: tuple[str, ...]  # the inputs and uniforms that are int64
    widened: frozenset[Site]  # the overflows of 32 bits that int64s have averted
    # The same function with these of `longs` as ints, and with fast_math or not, if there is one.
    narrowed: Callable[[frozenset[str], bool], "Translation | None"]

    @functools.cached_property
    def is_wide(self) -> bool:
        """Whether it has any 64-bit type."""
        texts = [*self.definitions.values(), *(type for type, _ in self.uniforms.values())]
        texts += [SCALAR_TYPE[array.dtype] for array, _ in self.inputs.values()]
        return not WIDE_TYPES.keys().isdisjoint(mentions("\n".join(texts)))

    @functools.cached_property
    def uniform_types(self) -> tuple[tuple[str, str], ...]:
        return tuple((name, type) for name, (type, _) in self.uniforms.items())

    @property
    def has_complex_numbers(self) -> bool:
        return any(type in self.definitions for type in COMPLEXES) or any(
            array.dtype.kind == "c" for array, _ in self.inputs.values()
        )

    @functools.cached_property
    def meaning(self) -> frozenset[frozenset[tuple[ast.AST, str]]]:
        """The type of each expression in each version of a function, but for an int's width."""
        return frozenset(
            frozenset((node, "int" if type == LONG else type) for node, type in version.items())
            for _, version in self.types
        )

    def is_served_by(self, narrow: "Translation") -> bool:
        """Whether one with ints for its int64s, and with the checks that it needs, is the same."""
        return narrow.doubts.isdisjoint(self.widened) and _mean_the_same(self, narrow)

    def for_spans(self, given: Mapping[str, Span]) -> "Translation":
        """The function with the checks that cannot be proved needless on such ints."""
        doubts = doubtful_sites(self.steps, given, self.options.max_iterations)
        return self.checking(doubts) if doubts else self


class Translations:
    """A function's translations by signature. One is made again when what it captured changes."""

    _is_opaque_to_jit = True

    def __init__(self) -> None:
        self._known: dict[Hashable, Translation] = {}

    def get(self, signature: tuple[Any, ...], make: Callable[..., Translation]) -> Translation:
        translation = self._known.get(key := (default_float(), signature))
        if translation is None or not translation.is_current():
            self._known[key] = translation = make(*signature)
            if len(self._known) > _CACHED_SIGNATURES:
                del self._known[next(iter(self._known))]
        if watcher := watching.get():
            for fetch in translation.fetches:
                watcher.fetched(fetch)
        return translation


def translate(
    function: FunctionType,
    make_arguments: Callable[[Unit], Mapping[str, Value]],
    options: Options,
    doubts: frozenset[Site] = frozenset(),
    *,
    rank: int | None = None,
    may_drop_axis: bool = False,
    dtypes: tuple[DType, ...] = (),
) -> Translation:
    """Without `doubts` it has no check at all, and is right only as far as `for_spans` says."""
    source, bakes_floats = find_source(function), options.bakes_floats
    if default_float() is FLOAT64:
        options = options._replace(has_doubles=True)
    again = functools.partial(translate, function, make_arguments, rank=rank, dtypes=dtypes)
    unit = Unit(define, rank, may_drop_axis, options, doubts)
    try:
        arguments = dict(make_arguments(unit))
        entry = unit.define(function, arguments)
        results = () if unit.dialect and entry.result == Static(None) else _results(entry.result)
        if rank is None and any(result.width > 1 for result in results):
            raise Unsupported("only a @pk.kernel can return a vector; return a number")
    except Unsupported as problem:
        raise source.error(source.tree, str(problem)) from None
    except NeedsDoubles:
        return again(options._replace(has_doubles=True), doubts, may_drop_axis=may_drop_axis)

    codes = [leaf.code for value in arguments.values() for leaf in leaves(value)]
    if isinstance(entry.result, Number):
        statements = [f"{results[0].type} {results[0].code} = {entry.name}({', '.join(codes)});"]
    else:
        statements = [f"{result.type} {result.code};" for result in results]
        statements.append(f"{entry.name}({', '.join(codes + [r.code for r in results])});")

    results = tuple(map(_in_default_float, results))
    dtypes = dtypes or tuple(dtype_of(result.type) for result in results)

    @functools.cache
    def narrowed(small: frozenset[str], fast_math: bool) -> Translation | None:
        try:
            return again(options._replace(small=small, fast_math=fast_math), dtypes=dtypes)
        except KernelError:
            return None

    def is_current() -> bool:
        try:
            return all(fingerprint(f(), bakes_floats) == before for f, before in unit.watched)
        except (KeyError, ValueError, AttributeError):  # a name has been deleted
            return False

    ints = [x for value in arguments.values() for x in open_ints(value)]
    terms = [x.term or fixed(INT_MIN, INT_MAX) for x in ints]
    steps: list[Step] = [Call(entry.summary, terms, [placeholder() for _ in entry.summary.results])]
    longs = [name for name, (array, _) in unit.inputs.items() if array.dtype is INT64]
    longs += [name for name, (type, _) in unit.uniforms.items() if type == LONG]
    definitions = needed_by(entry.name, unit.definitions)
    return Translation(
        source.name,
        rank,
        definitions,
        entry.name,
        unit.inlined_size(entry.name),
        tuple(codes),
        "\n".join(statements),
        results,
        isinstance(entry.result, Group),
        unit.inputs,
        unit.uniforms,
        entry.reads,
        frozenset(entry.loops),
        frozenset(unit.counted_loops),
        unit.uneven_passes,
        is_current,
        options,
        unit.dialect,
        unit.types,
        tuple(unit.reports) if "pk_fault" in definitions else (),
        steps,
        tuple(sorted(names_given(steps) & {*unit.inputs, *unit.uniforms})),
        functools.lru_cache(maxsize=_CACHED_SIGNATURES)(functools.partial(again, options)),
        tuple(fetch for fetch, _ in unit.watched),
        doubts,
        dtypes,
        tuple(longs),
        frozenset(unit.widened),
        narrowed,
    )


@functools.lru_cache(maxsize=512)
def _mean_the_same(a: Translation, b: Translation) -> bool:
    return a.meaning == b.meaning


def _in_default_float(x: Number) -> Number:
    """Where it is made of Python's floats alone."""
    real = SCALAR_TYPE[default_float()]
    if x.type == complex_type(WEAK):
        return convert(x, complex_type(real))
    return with_element(x, real) if element_of(x.type) == WEAK else x


def _results(value: Value) -> tuple[Number, ...]:
    items = value.items if isinstance(value, Group) else (value,)
    numbers = tuple(item for item in items if isinstance(item, Number))
    if not items or len(numbers) < len(items):
        found = "nothing" if value == Static(None) else describe(value)
        raise Unsupported(
            "a kernel returns the value of one element: a number, a vector, or a flat tuple of "
            f"those; this one returns {found}"
        )
    if any(x.type in COMPLEXES for x in numbers) and any(x.width > 1 for x in numbers):
        raise Unsupported("a kernel cannot return both a vector and a complex number; use a vec2")
    return numbers
