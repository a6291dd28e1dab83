"""Tells from a script's text whether it can be checked, so that the page offers only what works."""

import ast
import functools

import pykernels as pk

from .names import missing


@functools.lru_cache(maxsize=1)
def find_obstacle(code, exercise):
    """The reason not to offer the check, or "". A run may still find one."""
    if exercise:
        return "Run checks an exercise's answer by itself."
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""  # the run will say what is wrong
    known = set(dir(pk))  # a misspelt name is the run's to report
    paths = (path for path in _paths_in(tree) if path and path[0] in known)
    return next(filter(None, map(missing, paths)), "")


def _paths_in(tree):
    """The names that lead from pykernels to each part of it that the script mentions."""
    imported = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            for alias in node.names:
                root, *path = ".".join([*module, alias.name]).split(".")
                if root == "pykernels":
                    yield path
                    name = alias.asname or (alias.name if module else root)
                    imported[name] = path if alias.asname or module else []
    for node in ast.walk(tree):
        path = []
        while isinstance(node, ast.Attribute):
            node, path = node.value, [node.attr, *path]
        if isinstance(node, ast.Name) and node.id in imported:
            yield imported[node.id] + path
