"""Runs a kernel's function as plain Python, one element after another.

The function is compiled again from its own lines, so that tracebacks and debuggers show them,
with checks added for what a GPU would get wrong in silence.
"""

import ast
import copy
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from ..dtypes import HostArray, Shape
from ..ops.array import Array
from ..ops.conversion import host_data
from . import element
from .program import dtype_of
from .source import find_source
from .translator.translation import Translation
from .translator.unit import array_type
from .translator.values import INT_MIN, UINT_MAX, Number
from .vectors import Vector


class _Input:
    """An array that gives Python's numbers, since NumPy's would wrap and round differently."""

    def __init__(self, data: HostArray) -> None:
        self._data = data
        self.shape, self.ndim, self.size = data.shape, data.ndim, data.size

    def __getitem__(self, key: Any) -> Any:
        part = self._data[tuple(map(int, key)) if isinstance(key, tuple) else int(key)]
        if part.ndim == 0:
            return part.item()
        if part.ndim == 1 and array_type(part.shape, part.dtype).has_vectors:
            return Vector(*part.tolist())
        return _Input(part)

    def __len__(self) -> int:
        return len(self._data)

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))

    def __repr__(self) -> str:
        return repr(self._data)


def simulate(
    function: FunctionType,
    translation: Translation,
    arguments: dict[str, Any],
    grid: Shape,
    max_iterations: int,
) -> list[HostArray]:
    world = _World(translation, max_iterations)
    run = world.adapt(function)
    values = [world.adapt(value) for value in arguments.values()]
    by_position = function.__code__.co_argcount
    keywords = dict(zip(list(arguments)[by_position:], values[by_position:], strict=True))
    rows = []
    for position, index in enumerate(np.ndindex(grid)):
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
        _to_array([row[k] for row in rows], result, grid)
        for k, result in enumerate(translation.results)
    ]


def _to_array(values: list[Any], result: Number, grid: Shape) -> HostArray:
    dtype = dtype_of(result)
    if dtype.kind in "iu":
        return np.array([v & UINT_MAX for v in values], np.uint32).view(dtype).reshape(grid)
    if result.width > 1:
        values = [tuple(v) if isinstance(v, Vector) else (v,) * result.width for v in values]
        grid = (*grid, result.width)
    with np.errstate(over="ignore"):
        return np.array(values, dtype).reshape(grid)


class _World:
    """What the checked code calls."""

    def __init__(self, translation: Translation, max_iterations: int) -> None:
        self._counted_loops = translation.counted_loops
        self._max_iterations = max_iterations
        self._adapted: dict[int, tuple[Any, Any]] = {}

    def adapt(self, value: Any) -> Any:
        """A value from outside, as the kernel sees it."""
        if isinstance(value, np.generic):
            return value.item()
        value = getattr(value, "_python_function", None) or value
        if not isinstance(value, Array | np.ndarray | FunctionType | tuple | list):
            return value
        if id(value) not in self._adapted:
            self._adapted[id(value)] = (value, self._convert(value))
        return self._adapted[id(value)][1]

    def count_pass(self) -> None:
        state = element.current.get()
        state.passes_left -= 1
        if state.passes_left < 0:
            raise RuntimeError(too_many_passes(self._max_iterations))

    @staticmethod
    def check_fits(value: Any) -> Any:
        if isinstance(value, int) and not INT_MIN <= value <= UINT_MAX:
            raise OverflowError(
                f"{value} does not fit in the GPU's 32 bits; use a float, or wrap it on purpose "
                "with & 0xFFFFFFFF"
            )
        return value

    @staticmethod
    def indexable(value: Any) -> Any:
        """An array of rank 0 has become a number, which must still take the index ()."""
        return {(): value} if type(value) in (bool, int, float) else value

    def modulo(self, a: Any, b: Any) -> Any:
        is_mask = isinstance(b, int) and b.bit_count() == 1
        return (a if is_mask else self.check_fits(a)) % b

    def _convert(self, value: Any) -> Any:
        if isinstance(value, tuple | list):
            items = tuple(map(self.adapt, value))
            return value._make(items) if hasattr(value, "_make") else items
        if isinstance(value, FunctionType):
            return value if str(value.__module__).startswith("pykernels.") else self._check(value)
        data = host_data(value)
        return _Input(data) if data.ndim else data.item()

    def _check(self, function: FunctionType) -> FunctionType:
        source, code = find_source(function), function.__code__
        tree = copy.deepcopy(source.tree)
        tree.decorator_list, tree.returns = [], None
        tree.args.defaults, tree.args.kw_defaults = [], [None] * len(tree.args.kwonlyargs)
        for parameter in ast.walk(tree.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        loops = {place[1:] for place in self._counted_loops if place[0] == source.filename}
        checks = _Checks({*code.co_varnames, *code.co_cellvars}, loops)
        tree.body = [checks.visit(statement) for statement in tree.body]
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


def too_many_passes(max_iterations: int) -> str:
    return (
        f"one element's loops made more than {max_iterations:,} passes; if that is meant, raise "
        "the kernel's max_iterations"
    )


def _world_call(method: str, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name("_pk_world", ast.Load()), method, ast.Load())
    return ast.copy_location(ast.Call(function, list(arguments), []), place)


class _Checks(ast.NodeTransformer):
    def __init__(self, local_names: set[str], counted_loops: set[tuple[int, int]]) -> None:
        self._local_names = local_names
        self._counted_loops = counted_loops

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return node if node.id in self._local_names else _world_call("adapt", node, node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        return _world_call("adapt", node, node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        node.value = _world_call("indexable", node.value, node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        """Sums, products and masks agree with Python's in their low 32 bits, and these do not."""
        self.generic_visit(node)
        if isinstance(node.op, ast.FloorDiv | ast.RShift | ast.Div):
            node.left = _checked(node.left)
        elif isinstance(node.op, ast.Mod):
            return _world_call("modulo", node, node.left, node.right)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        node.left = _checked(node.left)
        node.comparators = [
            _checked(x) if isinstance(x, ast.BinOp) else x for x in node.comparators
        ]
        return node

    def visit_For(self, node: ast.For | ast.While) -> ast.stmt:
        self.generic_visit(node)
        if (node.lineno, node.col_offset) in self._counted_loops:
            header = node.iter if isinstance(node, ast.For) else node.test
            node.body.insert(
                0, ast.copy_location(ast.Expr(_world_call("count_pass", header)), header)
            )
        return node

    visit_While = visit_For


def _checked(node: ast.expr) -> ast.expr:
    """Arithmetic on literals alone is folded exactly, however large."""
    has_variable = any(isinstance(part, ast.Name) for part in ast.walk(node))
    return _world_call("check_fits", node, node) if has_variable else node
