"""Names, signatures and documentation for the editor, from the real modules.

Each function takes a dotted name as the script writes it, and the script's import statements.
"""

import ast
import contextlib
import functools
import importlib
import inspect
import re
import types

import numpy as np

_LIBRARIES = ("pykernels", "numpy", "math")  # looking into the user's own modules would run them
_CUSTOMARY = {"pk": "pykernels", "np": "numpy"}
_UFUNC_METHODS = ("accumulate", "at", "outer", "reduce", "reduceat")
_WRAPPED = re.compile(r"(?<=.{80})\n *+(?![\w, *]+:|\n)")  # a full line, unless an entry follows
_MISSING = object()


def members(path, imports):
    """The public names in `path`, or with no path, those that `import *` has brought."""
    if not path:
        return sorted({name for module in _bindings(imports)[1] for name in _names(_find(module))})
    return _names(_find(_in_full(path, imports)))


def describe(path, imports):
    """None if the name is unknown. Parameters come without their types."""
    value = _find(_in_full(path, imports))
    if value is _MISSING:
        return None
    is_plain = isinstance(value, int | float | str | np.dtype | None)
    text = "" if is_plain else inspect.getdoc(value) or ""
    if text.startswith(f"{path.rpartition('.')[2]}("):  # NumPy's compiled functions
        text = text.partition("\n\n")[2]
    summary, _, details = text.partition("\n\n")
    return {
        "name": f"{path} = {value!r}" if is_plain else path,
        "parameters": _parameters(value),
        "summary": " ".join(summary.split()),
        "details": _WRAPPED.sub(" ", details),
    }


def _bindings(imports):
    """What each imported name stands for, and the modules whose names are all imported."""
    meanings, starred = dict(_CUSTOMARY), []
    for text in imports:
        with contextlib.suppress(SyntaxError, ValueError):  # it is still being typed
            match ast.parse(text).body:
                case [ast.Import(aliases)]:
                    for alias in aliases:
                        root = alias.name.partition(".")[0]
                        meanings[alias.asname or root] = alias.name if alias.asname else root
                case [ast.ImportFrom(module, [ast.alias("*")], 0)]:
                    starred.append(module)
                case [ast.ImportFrom(module, aliases, 0)]:
                    meanings |= {a.asname or a.name: f"{module}.{a.name}" for a in aliases}
    return meanings, starred


def _in_full(path, imports):
    meanings, starred = _bindings(imports)
    root, dot, rest = path.partition(".")
    if root in meanings:
        return meanings[root] + dot + rest
    holders = (module for module in reversed(starred) if root in _names(_find(module)))
    return next((f"{module}.{path}" for module in holders), "")


def _find(path):
    root, *names = path.split(".")
    if root not in _LIBRARIES:
        return _MISSING
    try:
        return functools.reduce(_member, names, importlib.import_module(root))
    except Exception:  # some names, such as cuda.threadIdx.x, have a value only in a kernel
        return _MISSING


def _member(owner, name):
    if _is_our_ufunc(owner) and name in _UFUNC_METHODS:  # these pass their arguments on
        methods = importlib.import_module("pykernels.ops.ufunc_methods")
        method = functools.partial(getattr(methods, name), owner)
        method.__doc__ = getattr(np.ufunc, name).__doc__
        return method
    return getattr(owner, name)


def _is_our_ufunc(value):
    return isinstance(value, types.FunctionType) and hasattr(value, "nin")


def _names(owner):
    """No member is looked up, since pykernels imports each at its first use."""
    if _is_our_ufunc(owner):
        return [*_UFUNC_METHODS, "nin", "nout"]
    names = getattr(owner, "__all__", None) or dir(owner)
    return [name for name in names if not name.startswith("_")]


def _parameters(value):
    """Each as it is shown, with the name of one that a keyword can give. "/" and "*" are listed."""
    try:
        parameters = list(inspect.signature(value).parameters.values())
    except (TypeError, ValueError):
        return None
    listed, before = [], None
    for each in parameters:
        if before is each.POSITIONAL_ONLY and each.kind is not before:
            listed.append({"text": "/"})
        if each.kind is each.KEYWORD_ONLY and before not in (each.kind, each.VAR_POSITIONAL):
            listed.append({"text": "*"})
        text = str(each.replace(annotation=each.empty, default=each.empty))
        if each.default is not each.empty:
            text += f"={_spelling(each.default)}"
        is_keyword = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        listed.append({"text": text, "keyword": each.name if is_keyword else None})
        before = each.kind
    return listed + [{"text": "/"}] * (before is inspect.Parameter.POSITIONAL_ONLY)


def _spelling(default):
    text = getattr(default, "__name__", None) or repr(default)
    return "..." if text.startswith("<") else text
