"""Adds the expressions of a translation's GLSL to a flow. Vectors and lists become scalars."""

import abc
import functools
from collections.abc import Sequence
from typing import TypeAlias

from ...compiler import tree
from ...compiler.tree import Expression, Variable
from ...compiler.types import Type
from .flow import PAIRS, Flow

Scalars: TypeAlias = tuple[int, ...]
Variables: TypeAlias = dict[Variable, Scalars]

_OF_EACH_LANE = frozenset(["abs", "opaque"])


def scalar_type(type: Type) -> str:
    return str(type.scalar or (type.element and type.element.scalar))


class ExpressionReader(abc.ABC):
    """`is_alive` is the condition under which the present statement runs."""

    def __init__(self, flow: Flow, getters: dict[str, tuple[list[str], int, int]]) -> None:
        """Each getter has its real inputs, their rank, and the size of a last axis of vectors."""
        self.flow = flow
        self.variables: Variables = {}
        self.true, self.false = (flow.constant(truth, "bool") for truth in (True, False))
        self.is_alive = self.true
        self._getters = getters

    @abc.abstractmethod
    def outside(self, variable: Variable) -> Scalars:
        """The value of a global."""

    @abc.abstractmethod
    def call(self, node: tree.Call) -> Scalars | None:
        """None unless the function has statements that must be followed."""

    def both(self, a: int, b: int) -> int:
        return self.flow.add("&&", "bool", a, b)

    def negated(self, condition: int) -> int:
        return self.flow.add("!", "bool", condition)

    def zeros(self, type: Type) -> Scalars:
        return (self.flow.constant(0, scalar_type(type)),) * type.size

    def value_if(self, condition: int, node: Expression) -> Scalars:
        """A loop in a helper must not run where Python would not call it."""
        outer, self.is_alive = self.is_alive, self.both(self.is_alive, condition)
        value = self.value(node)
        self.is_alive = outer
        return value

    def value(self, node: Expression) -> Scalars:
        flow, type = self.flow, scalar_type(node.type)
        if node.value is not None:
            rows = node.value if node.type.is_array else [node.value]
            return tuple(flow.constant(number, type) for row in rows for number in row)
        match node:
            case tree.Name():
                return self.variables.get(node.variable) or self.outside(node.variable)
            case tree.Unary():
                return tuple(flow.add(node.operator, type, x) for x in self.value(node.operand))
            case tree.Binary():
                return self._binary(node)
            case tree.Conditional():
                (test,) = self.value(node.condition)
                then = self.value_if(test, node.then)
                otherwise = self.value_if(self.negated(test), node.otherwise)
                return tuple(map(functools.partial(flow.select, test), then, otherwise))
            case tree.Construct():
                given = [x for argument in node.arguments for x in self.value(argument)]
                size = node.type.size
                given = given * size if len(given) == 1 else given[:size]
                return tuple(flow.convert(x, type) for x in given)
            case tree.Swizzle():
                base = self.value(node.base)
                return tuple(base[lane] for lane in node.lanes)
            case tree.Index():
                return self._item(node)
            case tree.Call():
                followed = self.call(node)
                return self._applied(node) if followed is None else followed
            case tree.Increment():
                step = (flow.constant(1, type),)
                return self.assign(node.target, self._each(node.operator, type, node.target, step))
        assert isinstance(node, tree.Assignment)
        source = self.value(node.source)
        if node.operator:
            source = self._each(node.operator, type, node.target, source)
        return self.assign(node.target, source)

    def assign(self, target: Expression, value: Scalars) -> Scalars:
        if isinstance(target, tree.Name):
            self.variables[target.variable] = value
            return value
        assert isinstance(target, tree.Index)
        held, (index,) = self.value(target.base), self.value(target.index)
        chosen = [self._is_at(index, k // len(value)) for k in range(len(held))]
        items = value * target.base.type.length
        self.assign(target.base, tuple(map(self.flow.select, chosen, items, held)))
        return value

    def _is_at(self, index: int, position: int) -> int:
        if (known := self.flow.number(index)) is not None:
            return self.true if known == position else self.false
        return self.flow.add("==", "bool", index, self.flow.constant(position, "int"))

    def _each(self, operator: str, type: str, left: Expression, right: Scalars) -> Scalars:
        first = self.value(left)
        size = max(len(first), len(right))
        pairs = zip(first * (size // len(first)), right * (size // len(right)), strict=True)
        return tuple(self.flow.add(operator, type, a, b) for a, b in pairs)

    def _binary(self, node: tree.Binary) -> Scalars:
        if node.operator in ("&&", "||"):
            (left,) = self.value(node.left)
            (right,) = self.value_if(
                left if node.operator == "&&" else self.negated(left), node.right
            )
            return (self.flow.add(node.operator, "bool", left, right),)
        lanes = self._each(node.operator, scalar_type(node.type), node.left, self.value(node.right))
        if joint := {"==": "&&", "!=": "||"}.get(node.operator):
            return (functools.reduce(functools.partial(self.flow.add, joint, "bool"), lanes),)
        return lanes

    def _item(self, node: tree.Index) -> Scalars:
        flow, size, (index,) = self.flow, node.type.size, self.value(node.index)
        name = node.base.variable.name if isinstance(node.base, tree.Name) else ""
        if name.endswith("Shape"):
            array = name.removesuffix("Shape")
            return (self._size("" if array == "out" else array, flow.number(index)),)
        if name and node.base.value is not None:
            lanes = [f".{letter}" for letter in "xyzw"[:size]] if size > 1 else [""]
            type = scalar_type(node.type)
            ends = min(node.base.value)[0], max(node.base.value)[0]
            return tuple(flow.add("item", type, index, detail=(name, x, *ends)) for x in lanes)
        held = self.value(node.base)
        item = held[:size]
        for position in range(1, node.base.type.length):
            choose = functools.partial(flow.select, self._is_at(index, position))
            item = tuple(map(choose, held[position * size :][:size], item))
        return item

    def _size(self, array: str, axis: int) -> int:
        return self.flow.add("size", "int", detail=(array, axis))

    def _applied(self, node: tree.Call) -> Scalars:
        flow, name, type = self.flow, node.signature.name, scalar_type(node.type)
        arguments = list(map(self.value, node.arguments))
        for form in ("Flat", "Run", "Texel"):
            if name.endswith(form) and (getter := self._getters.get(name.removesuffix(form))):
                return self._read(*getter, form, arguments[0][0], type)
        if name in _OF_EACH_LANE:
            return tuple(flow.add(name, type, x) for x in arguments[0])
        if name == "dot":
            products = map(functools.partial(flow.add, "*", type), *arguments)
            return (functools.reduce(functools.partial(flow.add, "+", type), products),)
        if name in ("pk_areEqual", "pk_isZero"):
            test = functools.partial(flow.add, name.replace("are", "is"), "bool")
            return (functools.reduce(self.both, map(test, *arguments)),)
        result = flow.add(name, node.type.name, *(x for argument in arguments for x in argument))
        if node.type.name in PAIRS:
            return tuple(flow.add("part", type, result, detail=lane) for lane in (0, 1))
        return (result,)

    def _read(
        self, arrays: Sequence[str], rank: int, width: int, form: str, flat: int, type: str
    ) -> Scalars:
        flow, places = self.flow, [flat]
        if form != "Flat":
            first = flat if form == "Run" else flow.add("*", "int", flat, flow.constant(4, "int"))
            places = [flow.add("+", "int", first, flow.constant(k, "int")) for k in range(4)]
        return tuple(
            flow.add("read", type, *self._indices(arrays[0], rank, width, place), detail=array)
            for place in places
            for array in arrays
        )

    def _indices(self, array: str, rank: int, width: int, flat: int) -> list[int]:
        """Those that the translator made a flat index from, which show what a read can reach."""
        flow, indices = self.flow, []
        for axis in reversed(range(1, rank)):
            size, total = self._size(array, axis), flow.operations[flat]
            strides = (size, flow.constant(width, "int") if axis == rank - 1 and width else size)
            rows = flow.operations[total.operands[0]] if total.name == "+" else total
            if total.name == "+" and rows.name == "*" and rows.operands[1] in strides:
                flat, index = rows.operands[0], total.operands[1]
            else:
                flat, index = (
                    flow.add(name, "int", flat, size) for name in ("floorDivide", "floorMod")
                )
            indices.append(index)
        return [flat, *reversed(indices)][:rank]
