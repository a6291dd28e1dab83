"""Runs a kernel's function as plain Python, one element after another.

The function is compiled again from its own lines, so that tracebacks and debuggers show them,
with the GPU's arithmetic in place of Python's.
"""

import ast
import copy
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np

from ..dtypes import DType, HostArray, Shape, canonical
from ..ops.array import Array
from ..ops.conversion import host_data
from ..symbols.stand_ins import pinned
from . import element, simulated_numbers
from .faults import ARRAY_INDEX, EMPTY_AXIS, too_many_passes
from .simulated_numbers import FUNCTIONS, stored, typed
from .source import find_source
from .translator.expressions import SYMBOLS
from .translator.frame import is_library
from .translator.number_types import UNSIGNED, element_type
from .translator.translation import Translation
from .translator.unit import array_type
from .translator.values import INT_MAX, INT_MIN, Number
from .vectors import Vector

Place: TypeAlias = tuple[type[ast.AST], int, int, int | None, int | None]


class _Input:
    """An array that gives Python's numbers, since NumPy's would wrap and round differently."""

    def __init__(self, data: HostArray, bounds: str) -> None:
        self._data, self._bounds = data, bounds
        self.shape, self.ndim, self.size = data.shape, data.ndim, data.size

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        part = self._data[tuple(map(self._place, keys, self.shape))]
        if part.ndim == 0:
            return _number(part)
        if keys and part.ndim == 1 and array_type(part.shape, part.dtype).has_vectors:
            return Vector(*part.tolist())
        return _Input(part, self._bounds)

    def _place(self, index: int, size: int) -> int:
        if not size:
            raise EMPTY_AXIS.error()
        if self._bounds == "clip":
            return min(max(int(index), 0), size - 1)
        if self._bounds == "raise" and not -size <= index < size:
            raise ARRAY_INDEX.error()
        return int(index) % size

    def __len__(self) -> int:
        return len(self._data)

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))

    def __repr__(self) -> str:
        return repr(self._data)


def _number(data: Any) -> Any:
    return typed(data.item(), element_type(canonical(data.dtype)))


def simulate(
    function: FunctionType,
    translation: Translation,
    arguments: dict[str, Any],
    grid: Shape,
    positions: Iterable[int] | None = None,
    make_world: "Callable[[Translation], World] | None" = None,
) -> list[HostArray]:
    """Given `positions`, in C order, it computes only those elements, along one axis."""
    world, max_iterations = (make_world or World)(translation), translation.options.max_iterations
    run = world.adapt(function)
    values = [world.adapt(value) for value in arguments.values()]
    by_position = function.__code__.co_argcount
    keywords = dict(zip(list(arguments)[by_position:], values[by_position:], strict=True))
    rows = []
    chosen = ((k, tuple(map(int, np.unravel_index(k, grid)))) for k in positions or ())
    for position, index in enumerate(np.ndindex(grid)) if positions is None else chosen:
        token = element.current.set(element.Element(index, grid, position, max_iterations))
        try:
            result = run(*values[:by_position], **keywords)
        except Exception as error:
            error.add_note(f"{translation.name} was computing the element {index}")
            raise
        finally:
            element.current.reset(token)
        rows.append(result if translation.returns_tuple else (result,))
    return [
        _to_array(
            [row[k] for row in rows], result, dtype, grid if positions is None else (len(rows),)
        )
        for k, (result, dtype) in enumerate(
            zip(translation.results, translation.dtypes, strict=True)
        )
    ]


def _to_array(values: list[Any], result: Number, dtype: DType, grid: Shape) -> HostArray:
    if dtype.kind in "iu":
        values = [stored(v, result.type) if result.type in UNSIGNED else v for v in values]
        return np.array([v % 2**64 for v in values], np.uint64).astype(dtype).reshape(grid)
    if result.width > 1:
        values = [tuple(v) if isinstance(v, Vector) else (v,) * result.width for v in values]
        grid = (*grid, result.width)
    with np.errstate(over="ignore"):
        return np.array(values, dtype).reshape(grid)


class World:
    """What the checked code calls."""

    binary = staticmethod(simulated_numbers.binary)
    unary = staticmethod(simulated_numbers.unary)
    typed = staticmethod(stored)

    def __init__(self, translation: Translation) -> None:
        self._counted_loops = translation.counted_loops
        self._options = translation.options
        self._adapted: dict[int, tuple[Any, Any]] = {}
        self._types: dict[str, dict[Place, set[str]]] = {}
        for filename, types in translation.types:
            known = self._types.setdefault(filename, {})
            for node, type in types.items():
                known.setdefault(place_of(node), set()).add(type)

    def adapt(self, value: Any) -> Any:
        """A value from outside, as the kernel sees it."""
        if isinstance(value := pinned(value), np.generic):
            value = value.item()
        if isinstance(value, int):
            return value if INT_MIN <= value <= INT_MAX else typed(value, "exact")
        value = getattr(value, "_python_function", None) or value
        if not isinstance(value, Array | np.ndarray | FunctionType | tuple | list):
            return FUNCTIONS.get(value, value) if callable(value) and value.__hash__ else value
        if id(value) not in self._adapted:
            self._adapted[id(value)] = (value, self._convert(value))
        return self._adapted[id(value)][1]

    def count_pass(self) -> None:
        state = element.current.get()
        state.passes_left -= 1
        if state.passes_left < 0:
            raise too_many_passes(self._options.max_iterations).error()

    @staticmethod
    def indexable(value: Any) -> Any:
        """An array of rank 0 has become a number, which must still take the index ()."""
        return {(): value} if isinstance(value, int | float | complex) else value

    def checks_for(self, function: FunctionType) -> Callable[..., "Checks"]:
        return Checks

    def _convert(self, value: Any) -> Any:
        if isinstance(value, tuple | list):
            items = tuple(map(self.adapt, value))
            return value._make(items) if hasattr(value, "_make") else items
        if isinstance(value, FunctionType):
            return value if is_library(value) else self._check(value)
        data = host_data(value)
        return _Input(data, self._options.bounds) if data.ndim else _number(data)

    def _check(self, function: FunctionType) -> FunctionType:
        source, code = find_source(function), function.__code__
        tree = copy.deepcopy(source.tree)
        tree.decorator_list, tree.returns = [], None
        tree.args.defaults, tree.args.kw_defaults = [], [None] * len(tree.args.kwonlyargs)
        for parameter in ast.walk(tree.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        loops = {place[1:] for place in self._counted_loops if place[0] == source.filename}
        types = self._types.get(source.filename, {})
        checks = self.checks_for(function)({*code.co_varnames, *code.co_cellvars}, loops, types)
        tree.body = checks.visit(ast.Module(tree.body, [])).body
        module = ast.fix_missing_locations(ast.Module([tree], []))

        scope = function.__globals__ | {"_pk_world": self}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            scope[name] = cell.cell_contents
        defined: dict[str, FunctionType] = {}
        exec(compile(module, source.filename, "exec"), scope, defined)
        (checked,) = defined.values()
        checked.__defaults__ = self.adapt(function.__defaults__)
        checked.__kwdefaults__ = function.__kwdefaults__
        return checked


def place_of(node: Any) -> Place:
    return type(node), node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def world_call(method: str, place: ast.AST, *arguments: ast.expr | str | int | None) -> ast.Call:
    function = ast.Attribute(ast.Name("_pk_world", ast.Load()), method, ast.Load())
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.copy_location(ast.Call(function, given, []), place)


def _once(name: str, node: ast.expr) -> tuple[ast.expr, ast.expr]:
    """One expression that evaluates the node, and one that gives its value again."""
    return ast.NamedExpr(ast.Name(name, ast.Store()), node), ast.Name(name, ast.Load())


class Checks(ast.NodeTransformer):
    def __init__(
        self,
        local_names: set[str],
        counted_loops: set[tuple[int, int]],
        types: dict[Place, set[str]],
    ) -> None:
        self._local_names = {*local_names, "_pk_row", "_pk_key"}
        self._counted_loops = counted_loops
        self._types = types

    def _type_of(self, node: ast.AST) -> str | None:
        """What was never translated, such as the arguments of `print`, is Python's."""
        types = self._types.get(place_of(node), {"exact"})
        types = types - {"exact"} or types
        return next(iter(types)) if len(types) == 1 else None

    def _typed(self, node: ast.expr, written: ast.expr) -> ast.expr:
        if place_of(node) not in self._types or isinstance(getattr(node, "ctx", 0), ast.Store):
            return written
        return world_call("typed", node, written, self._type_of(node))

    def _visit_value(self, node: ast.expr) -> ast.expr:
        self.generic_visit(node)
        return self._typed(node, node)

    visit_IfExp = visit_BoolOp = _visit_value

    def visit_Call(self, node: ast.Call) -> ast.expr:
        is_power = isinstance(node.func, ast.Name) and node.func.id == "pow"
        self.generic_visit(node)
        if is_power and len(node.args) == 2 and self._type_of(node) == "float":
            node.args[1] = world_call("typed", node, node.args[1], "float")
        return self._typed(node, node)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        is_large = isinstance(node.value, int) and node.value > INT_MAX
        return world_call("adapt", node, node) if is_large else node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._local_names:
            return world_call("adapt", node, node)
        return node if self._type_of(node) in ("int", "exact", None) else self._typed(node, node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        return world_call("adapt", node, node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        node.value = world_call("indexable", node.value, node.value)
        return self._typed(node, node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        symbol = SYMBOLS[type(node.op)]
        return world_call("binary", node, node.left, symbol, node.right, self._type_of(node))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            return node
        return world_call("unary", node, SYMBOLS[type(node.op)], node.operand, self._type_of(node))

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        target, before = node.target, copy.copy(node.target)
        before.ctx = ast.Load()
        if isinstance(target, ast.Subscript) and isinstance(before, ast.Subscript):
            before.value, target.value = _once("_pk_row", target.value)
            before.slice, target.slice = _once("_pk_key", target.slice)
            ast.fix_missing_locations(before)
        operands = self.visit(before), SYMBOLS[type(node.op)], self.visit(node.value)
        result = world_call("binary", node, *operands, self._type_of(node))
        return ast.copy_location(ast.Assign([target], result), node)

    def visit_For(self, node: ast.For | ast.While) -> ast.stmt:
        self.generic_visit(node)
        if (node.lineno, node.col_offset) in self._counted_loops:
            header = node.iter if isinstance(node, ast.For) else node.test
            node.body.insert(
                0, ast.copy_location(ast.Expr(world_call("count_pass", header)), header)
            )
        return node

    visit_While = visit_For
