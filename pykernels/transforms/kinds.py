"""Where Python's own kinds of object keep their state, and the ways to it that name nothing."""

import collections
import functools
import operator
import re
import types
from typing import Any

import numpy as np

from ..schedule.floats import TracedFloat
from ..symbols.sizes import Size
from .guards import MISSING
from .reads import Read

_ATOMS = (types.NoneType, bool, int, float, complex, str, bytes, range, types.EllipsisType)
FIELDS = (types.MemberDescriptorType, types.GetSetDescriptorType)
INERT = frozenset(
    (
        *_ATOMS,
        *FIELDS,
        *(object, type(MISSING), types.NotImplementedType, types.CodeType, re.Pattern),
        *(types.GenericAlias, types.UnionType, TracedFloat, Size),
        type(vars(Read)["name"]),  # a named tuple's field
    )
)
COLLECTIONS = (list, tuple, set, frozenset, collections.deque, bytearray)
# Compiled types whose whole state is in these attributes, their items and their `__dict__`.
PARTS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((*_ATOMS, *COLLECTIONS, object, dict, collections.OrderedDict), ()),
    **dict.fromkeys((types.SimpleNamespace, types.MappingProxyType, np.ndarray), ()),
    collections.defaultdict: ("default_factory",),
    functools.partial: ("func", "args", "keywords"),
    types.MethodType: ("__func__", "__self__"),
    types.MethodWrapperType: ("__self__",),
    types.MethodDescriptorType: ("__objclass__",),
    types.WrapperDescriptorType: ("__objclass__",),
    property: ("fget", "fset", "fdel"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    slice: ("start", "stop", "step"),
}
# These take attributes by names that are not in the code.
REFLECTING_FUNCTIONS = (getattr, hasattr, setattr, delattr, vars, dir)
REFLECTING_TYPES = (operator.attrgetter, operator.methodcaller)
REFLECTING_NAMES = ("__dict__", "__getattribute__", "__getstate__", "__reduce__", "__reduce_ex__")
FORMATTED_ATTRIBUTE = re.compile(r"\{[^}:]*\.")
BACK_DOORS = (
    *("tb_frame", "gi_frame", "cr_frame", "__subclasses__"),
    *("__globals__", "__closure__", "__defaults__", "__kwdefaults__"),
)
# NumPy asks any object for these.
PROTOCOL_NAMES = ("shape", "ndim", "size", "dtype", "__array_interface__")


def is_immutable(value: Any) -> bool:
    """Whether equal values of its type can stand for each other."""
    if type(value) in (tuple, frozenset):
        return all(map(is_immutable, value))
    return type(value) in _ATOMS or isinstance(value, np.dtype | np.number | np.bool_)


def is_among(value: object, functions: tuple[object, ...]) -> bool:
    """`in` would call the value's own `__eq__`."""
    return id(value) in map(id, functions)


def namespace_of(holder: Any) -> Any:
    if issubclass(type(holder), type):
        return vars(holder)
    try:
        return object.__getattribute__(holder, "__dict__")
    except AttributeError:
        return None


def has_library_base(kind: type) -> bool:
    """Code that is not followed may then read any attribute."""
    return any(base.__module__.startswith(("pykernels.", "numpy")) for base in kind.__mro__)
