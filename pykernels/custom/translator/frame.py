"""The state of one function as it is translated: its variables, and the GLSL written so far."""

import ast
import contextlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import NamedTuple, TypeAlias, TypeVar

from .. import sampling
from ..faults import NEGATIVE_UNSIGNED
from ..source import find_source
from . import checks, library
from .number_types import LONG, REALS, UNSIGNED
from .terms import Claim, Facts, Ledger, Term, fixed, shared
from .unit import Names, Nest, Unit
from .values import (
    UINT_MAX,
    Conflict,
    Input,
    LocalList,
    Number,
    Static,
    Unsupported,
    Value,
    blank,
    bounded,
    convert,
    is_open_int,
    join,
    leaves,
    open_ints,
    renamed,
    with_leaves,
    with_sign,
    with_terms,
)

_Leaf = TypeVar("_Leaf", bound=Number | LocalList | Input)
Variables: TypeAlias = dict[str, Value]
# A nested block is a place that can be filled later. Indentation follows from the braces.
Block: TypeAlias = list["tuple[str, int] | Block"]


class Exit(NamedTuple):
    """A path that joins others. Conversions to their common types will go in its block."""

    variables: Variables
    block: Block
    line: int
    facts: Facts
    is_break: bool


def is_library(function: FunctionType) -> bool:
    return str(function.__module__).startswith("pykernels.")


class Frame:
    """A Python variable has one GLSL variable for each type that it takes.

    So an int stays exact until the moment that it becomes a float.
    """

    def __init__(self, unit: Unit, function: FunctionType) -> None:
        self.unit = unit
        self.function = function
        self.source = find_source(function)
        self.is_library = is_library(function)
        self.line = self.source.tree.lineno
        self.node: ast.expr | ast.stmt | ast.arg = self.source.tree  # the innermost in hand
        is_trusted = self.is_library and function not in library.MAY_OVERFLOW
        self.checks_arithmetic = not unit.fast_math and not is_trusted
        self.bounds = unit.bounds
        if self.is_library:
            self.bounds = "clip" if function.__module__ == sampling.__name__ else "raise"
        self.ledger = Ledger()
        self.wrapping: dict[ast.AST, int] = {}  # operations whose result is masked, and with what
        self.types: dict[ast.AST, str] = {}
        self.flags: dict[str, str] = {}  # for variables that may be unset, whether they are set
        self.block: Block = []
        self.variables: Variables = {}
        self.is_reachable = True
        self.names = Names()
        self.storage: dict[str, dict[tuple[int, str], str]] = {}  # by name, then part and type
        self.borrowed: set[str] = set()  # lists that belong to the caller
        self.returns: list[tuple[Value, Exit]] = []
        self.loop_exits: list[list[Exit]] = []
        self.has_effects = False
        self.counted_loops = 0
        self.nest: Nest = ()
        self.loops: set[Nest] = set()
        self.repeats = 1.0  # how often the present statement runs for each call
        self.reads: dict[str, float] = defaultdict(float)  # elements fetched, by input
        self._serials = itertools.count(1)

    def emit(self, text: str) -> None:
        self.block.append((text, self.line))

    @contextlib.contextmanager
    def writing(self, block: Block, line: int | None = None) -> Iterator[Block]:
        outer = self.block, self.line
        self.block, self.line = block, line or self.line
        try:
            yield block
        finally:
            self.block, self.line = outer

    def term(self, x: Number, facts: Facts | None = None) -> Term:
        """All that is known of an int or a bool on the present path, or on another."""
        if x.constant is not None and x.type in ("int", "bool"):
            return fixed(int(x.constant), int(x.constant))
        if x.term is None:
            return fixed(0, 1) if x.type == "bool" else fixed(x.low, x.high)
        return self.ledger.narrowest(x.term, facts)

    def claim(self, a: Number, symbol: str, b: Number) -> Claim:
        return (symbol, self.term(a), self.term(b)) if a.type == b.type == "int" else None

    def any_of(self, common: Value, paths: Sequence[tuple[Value, Facts]]) -> Value:
        """A value in its common type, whose ints are known to come from one of these paths."""
        if not open_ints(common):
            return common
        columns = zip(leaves(common), *(leaves(value) for value, _ in paths), strict=True)
        terms = []
        for leaf, *options in columns:
            if is_open_int(leaf):
                pairs = zip(options, paths, strict=True)
                known = [self.term(x, facts) for x, (_, facts) in pairs if isinstance(x, Number)]
                terms.append(self.ledger.choice("any", *known))
        return with_terms(common, terms)

    def note_type(self, node: ast.AST, value: Value) -> None:
        """For `simulate`, which must wrap and raise where the GPU does."""
        if isinstance(value, Number):
            mask = self.wrapping.get(node)
            wraps = mask is not None and (
                value.type == LONG or (value.type == "int" and mask <= UINT_MAX)
            )
            type = "float" if value.type in REALS else value.type
            self.types[node] = "exact" if wraps or value.constant is not None else type

    def temporary(self, stem: str = "t") -> str:
        return f"{stem}{next(self._serials)}"

    def copy(self, leaf: _Leaf) -> _Leaf:
        """The value as it is now, in a new variable."""
        name = self.temporary()
        self.emit(f"{leaf.type} {name} = {leaf.code};")
        return renamed(leaf, name)  # type: ignore[return-value]

    def pin(self, leaf: _Leaf) -> _Leaf:
        """A form of the value that can be mentioned twice without being computed twice."""
        is_simple = leaf.code.replace(".", "").replace("_", "").lstrip("-").isalnum()
        return leaf if is_simple else self.copy(leaf)

    def declare(self, value: Value) -> Value:
        """New variables, not yet set, for each part of a value."""
        places = [renamed(leaf, self.temporary()) for leaf in leaves(value)]
        for place in places:
            self.emit(f"{place.type} {place.code};")
        return with_leaves(value, iter(places))

    def check_unshared(self, value: Value) -> None:
        """GLSL would copy a list where Python shares it."""
        for leaf in leaves(value):
            if isinstance(leaf, LocalList) and leaf.code.endswith("_"):  # a variable's name
                raise Unsupported("one list cannot have two names; copy it with list(...)")

    def variable_for(self, name: str, value: Value) -> Value:
        """The value as it would be if the named variable held it."""
        known = self.storage.setdefault(name, {})
        places = []
        for part, leaf in enumerate(leaves(value)):
            if (part, leaf.type) not in known:
                known[part, leaf.type] = self.names.take(name)
            places.append(renamed(leaf, known[part, leaf.type]))
        return with_leaves(value, iter(places))

    def bind(self, name: str, value: Value) -> None:
        value = narrowable(value)
        self.variables[name] = self.variable_for(name, value)
        self.store(self.variables[name], value)
        self.mark_set(name)

    def mark_set(self, name: str) -> None:
        self.ledger.learn(("set", name), True)
        if self.unset_site(name) in self.unit.doubts:
            self.emit(f"{self.flag_for(name)} = true;")

    def unset_site(self, name: str) -> tuple[str, int, str]:
        return self.source.filename, self.source.tree.lineno, name

    def flag_for(self, name: str) -> str:
        if name not in self.flags:
            self.flags[name] = self.names.take(name, "isSet")
        return self.flags[name]

    def store(self, target: Value, value: Value) -> None:
        for place, leaf in zip(leaves(target), leaves(value), strict=True):
            if place.code != leaf.code:
                self.emit(f"{place.code} = {self.converted(leaf, place)};")

    def converted(self, leaf: Number | LocalList | Input, like: Value) -> str:
        if isinstance(leaf, Number) and isinstance(like, Number):
            return self.stored_as(leaf, like.type).code
        if isinstance(leaf, LocalList) and isinstance(like, LocalList) and leaf.type != like.type:
            name = self.pin(leaf).code
            items = [Number(leaf.element, f"{name}[{k}]") for k in range(leaf.length)]
            return self.make_list(like.element, items).code
        return leaf.code

    def stored_as(self, value: Number, type: str) -> Number:
        """A value in the type that it shares with those of other paths."""
        if type in UNSIGNED:
            if value.type == "int" and value.high < 0:
                raise Unsupported(
                    "a negative int and an unsigned one cannot share a variable or a result; use a "
                    "value that is not negative, or convert both with float(...)"
                )
            value = checks.not_negative(self, value, NEGATIVE_UNSIGNED)
        return convert(value, type)

    def make_list(self, element: str, items: Sequence[Number]) -> LocalList:
        codes = ", ".join(self.stored_as(item, element).code for item in items)
        return LocalList(element, len(items), f"{element}[{len(items)}]({codes})")

    @contextlib.contextmanager
    def back_on(self, block: Block, facts: Facts, line: int | None = None) -> Iterator[None]:
        """Add to the end of a path that has been left."""
        present, self.ledger.facts = self.ledger.facts, facts
        with self.writing(block, line):
            yield
        self.ledger.facts = present

    def exit(self, is_break: bool = False) -> Exit:
        """Leave the present path, to be joined with others."""
        block: Block = []
        self.block.append(block)
        self.is_reachable = False
        return Exit(dict(self.variables), block, self.line, self.ledger.facts, is_break)

    def joined(self, paths: Sequence[Variables]) -> Variables:
        """Each variable, in the type that suits all of the paths that give it a value."""
        result: Variables = {}
        for name in dict.fromkeys(itertools.chain(*paths)):
            values = [path[name] for path in paths if name in path]
            if len(values) == len(paths) and values.count(values[0]) == len(values):
                result[name] = values[0]
                continue
            try:
                common = join_keeping_facts(values) if len(values) == len(paths) else join(values)
                result[name] = self.variable_for(name, common)
            except Unsupported as conflict:
                result[name] = Conflict(str(conflict))
        return result

    def arrive(self, exits: Sequence[Exit], variables: Variables) -> None:
        """Continue from where paths join."""
        for path in exits:
            with self.back_on(path.block, path.facts, path.line):
                for name, value in path.variables.items():
                    if value != variables[name] and self._is_worth_storing(name, variables[name]):
                        self.store(variables[name], value)
        self.variables, self.is_reachable = dict(variables), bool(exits)

    def _is_worth_storing(self, name: str, target: Value) -> bool:
        """A conversion to an unsigned int has a check, which an unread value is spared."""
        types = {leaf.type.partition("[")[0] for leaf in leaves(target)}
        if not types.isdisjoint(UNSIGNED):
            return _may_be_read(name, self.node, self.source.tree)
        return not isinstance(target, Conflict)

    def merge(self, exits: Sequence[Exit]) -> None:
        """Continue after the arms of a branch."""
        variables = self.joined([path.variables for path in exits])
        self.arrive(exits, variables)
        self.ledger.facts = shared([path.facts for path in exits])
        for name, value in variables.items():
            paths = [(path.variables[name], path.facts) for path in exits if name in path.variables]
            is_new = any(x.term is None for x in open_ints(value))
            if is_new and len(paths) == len(exits):
                self.variables[name] = self.any_of(value, paths)
            elif is_new:
                self.variables[name] = narrowable(value)

    def forgetting(self, variables: Variables, names: set[str]) -> Variables:
        """The variables, with nothing known of the named ones but their types."""

        def forget(value: Value) -> Value:
            pairs = zip(leaves(blank(value)), leaves(value), strict=True)
            return with_leaves(value, (renamed(type, leaf.code) for type, leaf in pairs))

        return {name: forget(v) if name in names else v for name, v in variables.items()}

    def write_return(self, value: Value) -> None:
        if not self.borrowed.isdisjoint(leaf.code for leaf in leaves(value)):
            raise Unsupported("a helper cannot return a list that it was given; change it in place")
        if self.returns:
            earlier = join([earlier for earlier, _ in self.returns])
            if Static(None) in (earlier, value) and earlier != value:
                raise Unsupported("some paths return a value and some do not; end with a return")
            join([earlier, value])
        self.returns.append((value, self.exit()))


def _may_be_read(name: str, after: ast.expr | ast.stmt | ast.arg, function: ast.AST) -> bool:
    """Whether a variable is read after a statement, or in a loop that is or holds it."""
    nodes, end = list(ast.walk(function)), after.end_lineno or after.lineno
    loops = [node for node in nodes if isinstance(node, ast.For | ast.While)]
    starts = [x.lineno for x in loops if x.lineno <= after.lineno <= (x.end_lineno or end)]
    updated = {node.target for node in nodes if isinstance(node, ast.AugAssign)}
    return any(
        node.id == name and (isinstance(node.ctx, ast.Load) or node in updated)
        for node in nodes
        if isinstance(node, ast.Name) and node.lineno >= min([end + 1, *starts])
    )


def narrowable(value: Value) -> Value:
    """With a term for each int, so that a test can narrow it."""
    ints = open_ints(value)
    return with_terms(value, (x.term or fixed(x.low, x.high) for x in ints)) if ints else value


def join_keeping_facts(values: Sequence[Value]) -> Value:
    result = join(values)
    if isinstance(result, Number) and result.type == LONG:
        return with_sign(result, any(isinstance(x, Number) and x.may_be_negative for x in values))
    ints = [value for value in values if isinstance(value, Number) and value.type == "int"]
    if isinstance(result, Number) and len(ints) == len(values):
        ceilings = {value.ceiling for value in ints}
        result = result._replace(ceiling=ceilings.pop() if len(ceilings) == 1 else None)
        return bounded(result, min(i.low for i in ints), max(i.high for i in ints))
    return result
