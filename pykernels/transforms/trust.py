"""The code that pk.jit takes on trust: what it gives depends only on what it is given.

Any other Python is followed as it runs, and any other compiled code rules out a replay.
"""

import types

_LIBRARIES = frozenset(("pykernels", "numpy", "abc", "typing"))
_PURE_COMPILED_MODULES = frozenset(
    (
        *("builtins", "math", "cmath", "itertools", "operator", "functools", "collections"),
        *("types", "_operator", "_functools", "_collections", "_bisect", "_heapq", "_struct"),
        *("_statistics", "_typing", "_warnings"),
    )
)
# These reach files, the clock, counters, or variables by a computed name.
_IMPURE_NAMES = frozenset(
    (
        *("open", "input", "eval", "exec", "globals", "breakpoint", "__import__"),
        *("load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap", "open_memmap"),
        *("datetime64", "geterr", "get_printoptions", "stats", "profile", "picture"),
    )
)
_IMMUTABLE_TYPE = 1 << 8
_COMPILED_METHODS = (types.MethodDescriptorType, types.WrapperDescriptorType)


def is_library(module: object) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def is_pure(module: object, name: object) -> bool:
    """Of a function or a class that is compiled, or is a library's."""
    is_trusted = is_library(module) or module in _PURE_COMPILED_MODULES
    return is_trusted and name not in _IMPURE_NAMES and not str(module).startswith("numpy.random")


def is_compiled(kind: type) -> bool:
    """Whether its instances may hold state that no attribute shows."""
    return bool(kind.__flags__ & _IMMUTABLE_TYPE) or any(
        type(each) in _COMPILED_METHODS and each.__objclass__ is kind
        for each in vars(kind).values()
    )
