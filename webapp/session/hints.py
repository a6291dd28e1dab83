"""Names and signatures for the editor's completion."""

import contextlib
import functools
import inspect
import types

import numpy as np

import pykernels as pk

_ROOTS = {"pk": pk, "np": np}


def members(path):
    """The public names in `path`, such as "pk.nn", each with its kind."""
    owner = _find(path)
    names = getattr(owner, "__all__", None) or dir(owner)
    found = ((name, getattr(owner, name, None)) for name in names if not name.startswith("_"))
    return [{"label": name, "type": _kind(value)} for name, value in found if value is not None]


def describe(path):
    """The signature of a name, without its types, and the start of its documentation."""
    value = _find(path)
    if not callable(value) and not isinstance(value, types.ModuleType):
        return None
    signature = ""
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(value).parameters.values()
        bare = [each.replace(annotation=inspect.Parameter.empty) for each in parameters]
        signature = str(inspect.Signature(bare))
    summary = " ".join((inspect.getdoc(value) or "").partition("\n\n")[0].split())
    return {"signature": path + signature, "summary": summary}


def _find(path):
    root, *names = path.split(".")
    return functools.reduce(lambda owner, name: getattr(owner, name, None), names, _ROOTS.get(root))


def _kind(value):
    if isinstance(value, types.ModuleType):
        return "namespace"
    return "class" if isinstance(value, type) else "function" if callable(value) else "constant"
