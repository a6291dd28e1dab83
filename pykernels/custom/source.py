"""Finds a function's syntax tree, with the lines and columns that it has in its file."""

import ast
import functools
import inspect
import linecache
from dataclasses import dataclass
from types import CodeType, FunctionType

from ..errors import KernelError


@dataclass(frozen=True, eq=False)
class FunctionSource:
    name: str
    filename: str
    tree: ast.FunctionDef  # a lambda is given the form of a def
    lines: list[str]

    def error(self, node: ast.stmt | ast.expr | ast.arg, message: str) -> KernelError:
        """An error with a caret under the node, or under its first line."""
        text = self.lines[node.lineno - 1].rstrip()

        def column(offset: int | None) -> int:
            return len(text.encode()[:offset].decode()) + 1  # the tree counts bytes

        end = column(node.end_col_offset if node.end_lineno == node.lineno else None)
        place = (self.filename, node.lineno, column(node.col_offset), text, node.lineno, end)
        return KernelError(message, place)


def error_at(place: tuple[str, int], message: str) -> KernelError:
    """An error that marks a whole line of a file."""
    filename, line = place
    if not (text := linecache.getline(filename, line).rstrip()):
        return KernelError(message, (filename, line, None, None))
    start = len(text) - len(text.lstrip()) + 1
    return KernelError(message, (filename, line, start, text, line, len(text) + 1))


def find_source(function: FunctionType) -> FunctionSource:
    code = function.__code__
    # Code objects compare equal whatever their files and their parameters' annotations.
    return _find(code, id(code))


@functools.lru_cache(maxsize=512)
def _find(code: CodeType, identity: int) -> FunctionSource:
    filename = code.co_filename
    linecache.checkcache(filename)
    lines = linecache.getlines(filename)
    is_lambda = code.co_name == "<lambda>"
    try:
        tree = _parse_lambda(code, lines) if is_lambda else _parse_def(code, lines)
    except (SyntaxError, IndexError):
        tree = None
    if tree is None:
        raise KernelError(
            f"the source of {code.co_name} cannot be found, and a kernel is translated from its "
            "source; define it with `def` in a file, a notebook cell or the playground, or put "
            f"the text in linecache under the name {filename!r}",
            (filename, code.co_firstlineno, None, None),
        )
    return FunctionSource("anonymous" if is_lambda else code.co_name, filename, tree, lines)


def _parse_def(code: CodeType, lines: list[str]) -> ast.FunctionDef | None:
    block = inspect.getblock(lines[code.co_firstlineno - 1 :])
    header = ["if True:\n"] if block[0][0].isspace() else []  # keeps the columns
    module = ast.parse("".join(header + block))
    ast.increment_lineno(module, code.co_firstlineno - 1 - len(header))
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            return node if node.name == code.co_name else None
    return None


def _parse_lambda(code: CodeType, lines: list[str]) -> ast.FunctionDef | None:
    """Of the lambdas on a line, the right one is the smallest that holds all of the code."""
    starts = [(line, start) for line, _, start, end in code.co_positions() if line and end]
    for node in reversed(list(ast.walk(ast.parse("".join(lines))))):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            first, last = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
            if all(first <= start <= last for start in starts):
                template = ast.parse("def anonymous(): pass").body[0]
                assert isinstance(template, ast.FunctionDef)
                template.args = node.args
                template.body = [ast.copy_location(ast.Return(node.body), node.body)]
                return ast.copy_location(template, node)
    return None
