"""Guards all the Python state that a traced function can have read, or says why it cannot.

Every object that the function holds came from an argument, a global, a closure, or an attribute or
an item of one that it held before. So just before an instruction takes a name, that name is guarded
on every object reached so far, and what it holds is reached in turn. A container is guarded whole.
An object of a kind that is not understood rules out a replay.
"""

import collections
import sys
import types
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..ops.array import Array, known_to_jit, shape_changes
from ..symbols.stand_ins import NeedsRealNumbers, StandIn
from . import monitoring
from .guards import MISSING, Guards, value_or_missing
from .identity import (
    NeedsRealObjects,
    is_equal_only_to_itself,
    may_compare_identities,
    may_tell_apart,
)
from .kinds import (
    BACK_DOORS,
    COLLECTIONS,
    FORMATTED_ATTRIBUTE,
    INERT,
    PARTS,
    PROTOCOL_NAMES,
    REFLECTING_FUNCTIONS,
    REFLECTING_NAMES,
    REFLECTING_TYPES,
    has_library_base,
    is_among,
    namespace_of,
)
from .reads import Read
from .trust import is_compiled, is_library, is_pure

_MOST_GUARDS = 20_000
_MOST_ITEMS = 200_000


def _follow_callee(callee: Any) -> None:
    for each in (
        callee.__func__ if type(callee) is types.MethodType else callee,
        type(callee).__call__,
    ):
        if type(each) is types.FunctionType and not is_library(each.__globals__.get("__name__")):
            monitoring.follow(each.__code__)


class State:
    """It listens to the code that runs during one trace."""

    def __init__(self, *, has_stand_in_numbers: bool, has_free_sizes: bool = False) -> None:
        self.obstacle: str | None = None  # why there can be no replay
        self.stand_ins: dict[int, Any] = {}  # by id: what it has in place of its arguments
        self._has_stand_in_numbers, self._has_free_sizes = has_stand_in_numbers, has_free_sizes
        self._guards = Guards()
        self._shape_changes = shape_changes.copy()
        self._reached: dict[int, Any] = {}
        self._pending: collections.deque[tuple[Any, str]] = collections.deque()
        self._item_count = 0
        self._holders: list[Any] = []  # the objects that have attributes
        self._opened: dict[int, Any] = {}
        self._is_all_open = False
        self._namespaces: list[types.SimpleNamespace] = []
        self._attribute_reads = dict.fromkeys(Read("attribute", name) for name in PROTOCOL_NAMES)
        self._cell_reads: dict[Read, None] = {}
        self._global_reads: set[tuple[Read, int]] = set()
        self._cells: defaultdict[str, list[types.CellType]] = defaultdict(list)
        self._absent: dict[int, tuple[Mapping[str, Any], set[str]]] = {}
        self._started: set[int] = set()
        self._functions: defaultdict[int, list[types.FunctionType]] = defaultdict(list)
        self._method_names: defaultdict[int, list[str]] = defaultdict(list)
        self._tallies: defaultdict[int, set[str]] = defaultdict(set)  # changed, but not read
        self.logs: dict[int, tuple[list[Any], int]] = {}  # lists appended to, and their old lengths

    def has_reached(self, value: Any) -> bool:
        return id(value) in self._reached

    def refuse(self, obstacle: str) -> None:
        self.obstacle = self.obstacle or obstacle

    def reach(self, value: Any, label: str) -> None:
        """The function may have this object."""
        self._add(value, label)
        self._settle()

    def fetched(self, fetch: Callable[[], Any], *, is_run: bool = False) -> None:
        """The library takes this for a kernel: to translate, or else to run."""
        label = "a variable that a kernel uses"
        self._guards.keep(label, value := fetch(), "{}()", fetch)
        if type(value) is int and any(names - {"append"} for names in self._tallies.values()):
            self.refuse("it changes a count, which a kernel may read")
        if is_run or isinstance(value, np.ndarray | list | tuple):
            self.reach(value, label)

    def finish(self) -> Callable[[], str | None]:
        """A function that names something that has changed, if anything has."""
        for namespace, names in self._absent.values():
            if namespace:
                self._guards.require("an attribute", "{}.isdisjoint({})", namespace.keys(), names)
            else:
                self._guards.require("an attribute", "not {}", namespace)
        return self._guards.finish()

    def started(self, code: types.CodeType) -> None:
        if id(code) in self._started:
            return
        self._started.add(id(code))
        for constant in code.co_consts:
            if type(constant) is types.CodeType:
                monitoring.follow(constant)
        for function in self._functions.pop(id(code), ()):
            self._enter(function)
        for name in self._method_names.pop(id(code), ()):
            self._read_attribute(Read("attribute", name))
        self._settle()

    def read(self, read: Read, frame: types.FrameType) -> None:
        if self._has_stand_in_numbers and read == ("global", "type", "read", ()):
            raise NeedsRealNumbers  # its calls will not be seen
        if read.kind == "identity":
            if self.stand_ins and may_tell_apart(read.path, frame, self.stand_ins):
                raise NeedsRealObjects
            return
        if read.kind == "equality" and self.stand_ins and may_compare_identities(read.path, frame):
            raise NeedsRealObjects
        is_id = read == ("global", "id", "read", ()) and "id" not in frame.f_globals
        if self.stand_ins and (is_id or read.name in ("is_", "is_not")):
            raise NeedsRealObjects
        if self.obstacle:
            return
        if read.kind == "attribute":
            self._read_attribute(read)
        elif read.kind == "global":
            self._read_global(read, frame.f_globals)
        elif read.kind == "import":
            self._read_module(read.name)
        elif read.kind == "any attribute":
            self._open_all()
        elif read.kind in ("equality", "text"):
            self._open_namespaces(is_printing=read.kind == "text")
        elif read not in self._cell_reads:
            self._cell_reads[read] = None
            for cell in self._cells[read.name]:
                self._read_cell(read, cell)
        if self._pending:
            self._settle()

    def raised(self, error: BaseException) -> None:
        """Compiled code may refuse a stand-in for an int, and the function may catch that."""
        if self._has_free_sizes and isinstance(error, TypeError):
            raise NeedsRealNumbers

    def called(self, function: object, first_argument: Any) -> None:
        kind = type(first_argument)
        if function is type and issubclass(kind, StandIn):
            raise NeedsRealNumbers
        if function is id and id(first_argument) in self.stand_ins:
            raise NeedsRealObjects
        if self.obstacle:  # nothing more is reached, but stand-ins must still not be found out
            _follow_callee(function)
            return
        if function is str.format and FORMATTED_ATTRIBUTE.search(first_argument):
            self._open_all()
        elif is_among(function, REFLECTING_FUNCTIONS) or (
            issubclass(kind, types.SimpleNamespace) and is_among(function, (str, repr, format))
        ):
            self._open(first_argument if self.has_reached(first_argument) else kind)
            if kind is super:
                self._open_all()
        if self._pending:
            self._settle()

    # Names

    def _read_global(self, read: Read, names: dict[str, Any]) -> None:
        if (key := (read, id(names))) not in self._global_reads:
            self._global_reads.add(key)
            self._read_entry(read, names)
            if read.name not in names:
                self._guards.require(read.name, "{} not in {}", read.name, names)
                self._read_entry(read, vars(sys.modules["builtins"]))

    def _read_module(self, name: str) -> None:
        if name not in sys.modules:
            self.refuse(f"it imports {name}")
        for each in (name, name.partition(".")[0]):
            self._read_entry(Read("import", each), sys.modules)

    def _read_cell(self, read: Read, cell: types.CellType) -> None:
        value = value_or_missing(getattr, cell, "cell_contents")
        if value is MISSING:
            self._take(
                read, cell, value, "{}(getattr, {}, 'cell_contents')", value_or_missing, cell
            )
        else:
            self._take(read, cell, value, "{}.cell_contents", cell)

    def _read_attribute(self, read: Read) -> None:
        if read in self._attribute_reads:
            return
        self._attribute_reads[read] = None
        if read.name in BACK_DOORS:
            self.refuse(f"it uses {read.name}, which cannot be watched")
        if read.name in REFLECTING_NAMES:
            self._open_all()
        for holder in self._holders:
            self._read_from(read, holder)

    def _read_from(self, read: Read, holder: Any) -> None:
        name, kind = read.name, type(holder)
        if issubclass(kind, types.ModuleType) and is_library(holder.__name__):
            self._read_library(read, holder)
            return
        if (namespace := namespace_of(holder)) is not None:
            if name in namespace or read.use == "write":
                self._read_entry(read, namespace)
            else:
                self._absent.setdefault(id(holder), (namespace, set()))[1].add(name)
        for base in kind.__mro__:
            if type(field := vars(base).get(name)) is types.MemberDescriptorType:
                value = value_or_missing(field.__get__, holder)
                self._take(
                    read, holder, value, "{}({}, {})", value_or_missing, field.__get__, holder
                )

    def _read_library(self, read: Read, module: types.ModuleType) -> None:
        """What a library offers is taken whole: it holds nothing of the user's."""
        value, names = getattr(module, read.name, MISSING), vars(module)
        if read.name in names:
            self._guards.keep(read.name, value, "{}.get({})", names, read.name)
        if isinstance(value, types.ModuleType):
            self._follow(read, value)
        elif value is MISSING:
            return
        elif not is_pure(module.__name__, read.name):
            self.refuse(f"it uses {module.__name__}.{read.name}, which cannot be watched")
        elif not is_library(getattr(value, "__module__", None)):
            self._follow(read, value)

    def _read_entry(self, read: Read, names: Mapping[str, Any]) -> None:
        if (value := names.get(read.name, MISSING)) is MISSING:
            self._guards.require(read.name, "{} not in {}", read.name, names)
        else:
            self._take(read, names, value, "{}[{}]", names, read.name)

    def _take(self, read: Read, holder: Any, value: Any, template: str, *operands: Any) -> None:
        """Guard one variable. A count that is only added to is a side effect, as printing is."""
        is_class = type(holder) is types.MappingProxyType  # which has no lasting id
        if read.use == "count" and type(value) is int and not is_class:
            self._tallies[id(holder)].add(read.name)
            return
        if read.name in self._tallies.get(id(holder), ()):
            self.refuse(f"it changes {read.name}, which it also reads")
        self._guards.keep(read.name, value, template, *operands)
        if read.use != "write":
            self._follow(read, value)

    def _follow(self, read: Read, value: Any) -> None:
        is_module = type(value) is types.ModuleType and bool(read.path)
        if is_module and (read.path[0] in vars(value) or is_library(value.__name__)):
            self._read_step(read, value)
        elif read.path == ("append",) and type(value) is list:
            self._tallies[id(value)].add("append")
            self.logs.setdefault(id(value), (value, len(value)))
        elif not (read.use == "call" and is_among(value, REFLECTING_FUNCTIONS)):
            self._add(value, read.name)

    def _read_step(self, read: Read, module: types.ModuleType) -> None:
        """The module itself is not reached, or `pk.random` would count as `np.random` too."""
        step = Read("attribute", read.path[0], path=read.path[1:])
        if step.name in REFLECTING_NAMES:
            self._add(vars(module), read.name)
        self._read_from(step, module)

    # Objects

    def _add(self, value: Any, label: str) -> None:
        if type(value) not in INERT and id(value) not in self._reached:
            is_rival = is_equal_only_to_itself(value) and id(value) not in self.stand_ins
            if is_rival and type(value) in map(type, self.stand_ins.values()):
                raise NeedsRealObjects  # it may be the argument, as a key or in a list
            self._reached[id(value)] = value
            self._pending.append((value, label))

    def _settle(self) -> None:
        while self._pending and not self.obstacle:
            self._examine(*self._pending.popleft())
            if len(self._guards) > _MOST_GUARDS or self._item_count > _MOST_ITEMS:
                self.refuse("it can reach more Python objects than are worth checking")

    def _examine(self, value: Any, label: str) -> None:
        kind = type(value)
        if issubclass(kind, Array):  # it tells the trace itself when its elements are read
            known_to_jit[id(value)] = value
            self._guards.require("an array's shape", "{} == {}", shape_changes, self._shape_changes)
            return
        if issubclass(kind, np.dtype | np.number | np.bool_ | np.character):
            return
        if kind is types.FunctionType:
            self._examine_function(value)
        elif issubclass(kind, type):
            self._examine_class(value)
        elif issubclass(kind, types.ModuleType):
            if not is_library(value.__name__):
                self._add(vars(value).get("__getattr__"), label)
            self._add(kind, label)
            self._hold(value)
        elif issubclass(kind, types.BuiltinFunctionType):
            self._examine_builtin(value, label)
        elif kind in REFLECTING_TYPES:
            self._open_all()
        elif kind is np.ufunc or kind is type(np.sum):
            if not is_pure(getattr(value, "__module__", None), value.__name__):
                self.refuse(f"it uses {value.__name__}, which cannot be watched")
        else:
            self._examine_instance(value, label)

    def _examine_builtin(self, function: Any, label: str) -> None:
        owner = function.__self__
        if is_among(function, REFLECTING_FUNCTIONS):
            self._open_all()
        elif owner is not None and not isinstance(owner, types.ModuleType):
            self._add(owner, label)
        elif not is_pure(module := function.__module__, function.__name__):
            self.refuse(f"it uses {module}.{function.__name__}, which cannot be watched")

    def _examine_function(self, function: types.FunctionType) -> None:
        code, module = function.__code__, function.__globals__.get("__name__")
        if not is_library(module):
            monitoring.follow(code)
            if id(code) in self._started:
                self._enter(function)
            else:
                self._functions[id(code)].append(function)
            self._hold(function)
            return
        if not is_pure(module, code.co_name):
            self.refuse(f"it uses {module}.{code.co_name}, which cannot be watched")
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._add(value_or_missing(getattr, cell, "cell_contents"), name)
        if vars(function):
            self._hold(function)

    def _enter(self, function: types.FunctionType) -> None:
        """Its code is running."""
        for name in ("__code__", "__defaults__", "__kwdefaults__"):
            label, value = f"{function.__name__}.{name}", getattr(function, name)
            self._guards.keep(label, value, f"{{}}.{name}", function)
            self._add(value, label)
        names = function.__code__.co_freevars
        for name, cell in zip(names, function.__closure__ or (), strict=True):
            self._cells[name].append(cell)
            for read in self._cell_reads:
                if read.name == name:
                    self._read_cell(read, cell)

    def _examine_class(self, kind: type) -> None:
        if kind in REFLECTING_TYPES:
            self._open_all()
        elif is_library(kind.__module__) or is_compiled(kind):
            if not is_pure(kind.__module__, kind.__name__):
                self.refuse(f"it uses {kind.__module__}.{kind.__name__}, which cannot be watched")
        else:
            label, names = f"the class {kind.__name__}", vars(kind)
            self._guards.require(label, "len({}) == {}", names, len(names))
            self._guards.keep(label, kind.__bases__, "{}.__bases__", kind)
            for base in (type(kind), *kind.__bases__):
                self._add(base, label)
            self._hold(kind)
            for name, member in names.items():
                self._await_method(name, member)
            if has_library_base(kind):
                self._open(kind)

    def _await_method(self, name: str, member: Any) -> None:
        """Python or a library may call it, with no instruction that names it."""
        is_wrapped = type(member) in (property, staticmethod, classmethod)
        parts = [getattr(member, part) for part in PARTS[type(member)]] if is_wrapped else [member]
        for part in parts:
            if type(part) is not types.FunctionType or is_library(part.__globals__.get("__name__")):
                if name.endswith("__") and callable(part):
                    self._read_attribute(Read("attribute", name))
            elif id(part.__code__) in self._started:
                self._read_attribute(Read("attribute", name))
            else:
                monitoring.follow(part.__code__)
                self._method_names[id(part.__code__)].append(name)

    def _examine_instance(self, value: Any, label: str) -> None:
        kind = type(value)
        if is_library(kind.__module__) and hasattr(kind, "_is_opaque_to_jit"):
            return  # it is constant, or tells the trace itself what it reads
        for base in kind.__mro__:
            if base not in PARTS and base.__module__ != "typing" and is_compiled(base):
                self.refuse(f"it uses {label}, a {kind.__name__}, which cannot be watched")
                return
            for name in PARTS.get(base, ()):
                self._add(getattr(value, name), label)
        self._examine_contents(value, label)
        if not is_compiled(kind):
            self._add(kind, label)
            self._guards.keep(label, kind, "type({})", value)
        elif kind is not types.SimpleNamespace and not namespace_of(value):
            return
        if (names := namespace_of(value)) is not None:
            if all("__getattribute__" not in vars(b) or b in PARTS for b in kind.__mro__):
                self._guards.keep(label, names, "{}.__dict__", value)
            else:
                self._guards.keep(label, names, "{}({})", namespace_of, value)
        self._hold(value)
        if has_library_base(kind):
            self._open(value)

    def _examine_contents(self, value: Any, label: str) -> None:
        """A subclass's own methods are passed over, since they could hide items."""
        kind = type(value)
        base: Any
        if self._tallies.get(id(value)):
            self.refuse(f"it changes {label}, which it also reads")
        if issubclass(kind, np.ndarray):
            if value.dtype.hasobject:
                self.refuse(f"it uses {label}, an array of objects, which cannot be watched")
            self._guards.keep_contents(label, value)
        for base in (collections.OrderedDict, dict, types.MappingProxyType):
            if issubclass(kind, base):
                for part in (base.keys(value), base.values(value)):
                    self._guards.keep_items(label, self._add_items(part, label), "{}", part)
                return
        for base in COLLECTIONS:
            if issubclass(kind, base):
                items = self._add_items(base.__iter__(value), label)
                if base is kind and base not in (tuple, frozenset):
                    self._guards.keep_items(label, items, "{}", value)
                elif base not in (tuple, frozenset):
                    self._guards.keep_items(label, items, "[*{}.__iter__({})]", base, value)

    def _add_items(self, items: Any, label: str) -> list[Any]:
        found = list(items)
        self._item_count += len(found)
        if self._item_count <= _MOST_ITEMS and not INERT.issuperset(map(type, found)):
            for item in found:
                self._add(item, label)
        return found

    def _hold(self, holder: Any) -> None:
        self._holders.append(holder)
        if issubclass(type(holder), types.SimpleNamespace):
            self._namespaces.append(holder)
        for read in self._attribute_reads:
            self._read_from(read, holder)
        if self._is_all_open:
            self._open(holder)

    def _open_namespaces(self, *, is_printing: bool) -> None:
        """Compiled code reads all of one to print it, or to compare it with another."""
        has_two = len(self._namespaces) + self.has_reached(types.SimpleNamespace) > 1
        if has_two or is_printing:
            for namespace in self._namespaces:
                self._open(namespace)

    def _open_all(self) -> None:
        if not self._is_all_open:
            self._is_all_open = True
            for holder in self._holders:
                self._open(holder)

    def _open(self, holder: Any) -> None:
        """Any of its attributes may be read."""
        kind = type(holder)
        if id(holder) in self._opened or issubclass(kind, Array):
            return
        self._opened[id(holder)] = holder
        if issubclass(kind, type):
            if not (is_library(holder.__module__) or is_compiled(holder)):
                self._open_class(holder)
        elif issubclass(kind, types.ModuleType) and is_library(holder.__name__):
            if holder.__name__ in ("numpy", "numpy.random", "pykernels"):
                self.refuse(f"it may take anything from {holder.__name__}, by a computed name")
        else:
            self._add(namespace_of(holder), f"an attribute of a {kind.__name__}")
            self._open(kind)
            for base in kind.__mro__:
                for name in vars(base) if "__slots__" in vars(base) else ():
                    if type(vars(base)[name]) is types.MemberDescriptorType:
                        self._read_from(Read("attribute", name), holder)

    def _open_class(self, kind: type) -> None:
        for name in vars(kind):
            if not name.endswith("__") and name != "_abc_impl":
                self._read_entry(Read("attribute", name), vars(kind))
        for base in kind.__bases__:
            self._open(base)
