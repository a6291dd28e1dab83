"""The typed tree. Shaders share the definitions that they have in common, so never change a node.

A call names a Signature, not a Function. That keeps chains of references short, which Pyodide
needs in order to free them.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .errors import MAX_CHAIN, MAX_EXPRESSION_NESTING, Mistake
from .types import INT, Type

# A constant: the scalars of a scalar, vector or matrix, or the values of an array's or a struct's
# members. Infinities, NaN, -0.0 and undefined results have none, and are left to the GPU.
Value = tuple[Any, ...]

_LEVELS = ("||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {operator: n for n, level in enumerate(_LEVELS, 1) for operator in level.split()}

# What evaluating an expression may involve. One with no traits is a constant expression.
VARIES = 1
READS_GLOBAL = 2  # that a function could write
WRITES = 4
CALLS = 8  # a function of the shader's own, or a barrier
IS_COSTLY = 16  # a fetch from memory, or slow arithmetic
EFFECTS = WRITES | CALLS

# What a level of nesting adds to a depth. A link of a + b + c adds 1, since loops walk those.
LEVEL = MAX_CHAIN // MAX_EXPRESSION_NESTING


class Variable:
    """`storage` is "local", "const", "global", "uniform", "buffer", "shared", "input", "output" or
    "builtin"; for a parameter it is "in", "out" or "inout".
    """

    __slots__ = (
        "is_readonly",
        "is_written",
        "layout",
        "name",
        "precision",
        "storage",
        "type",
        "value",
    )

    def __init__(self, name: str, type: Type, storage: str, precision: str = "") -> None:
        self.name = name
        self.type = type
        self.storage = storage
        self.precision = precision
        self.is_readonly = storage in ("const", "uniform", "input", "builtin")
        self.is_written = False  # after its declaration; kept for locals and parameters only
        self.value: Value | None = None
        self.layout: dict[str, int | None] = {}


class Signature(NamedTuple):
    name: str
    result: Type
    types: tuple[Type, ...]
    directions: tuple[str, ...]  # "in", "out" or "inout"
    overload: int | None  # its place among the shader's functions of that name; None if built in


class Expression:
    __slots__ = ("depth", "traits", "type", "value")
    type: Type
    value: Value | None
    traits: int
    depth: int

    def _derive(self, type: Type, operands: Sequence["Expression"], traits: int = 0) -> None:
        depth = 0
        for operand in operands:
            traits |= operand.traits
            if operand.depth > depth:
                depth = operand.depth
        if depth >= MAX_CHAIN:
            raise too_deep()
        self.type, self.value, self.traits, self.depth = type, None, traits, depth + LEVEL


def too_deep() -> Mistake:
    limits = f"nested more than {MAX_EXPRESSION_NESTING} deep, or a chain of {MAX_CHAIN} terms"
    return Mistake("expression", f"too complex: {limits}")


class Literal(Expression):
    """A float that is too large to be finite has no value."""

    __slots__ = ("text",)

    def __init__(self, text: str, type: Type, value: Value | None) -> None:
        self.text, self.type, self.value, self.traits, self.depth = text, type, value, 0, 0


_TRAITS_OF_READING = {
    "const": 0,
    "global": VARIES | READS_GLOBAL,
    "output": VARIES | READS_GLOBAL,
    "shared": VARIES | READS_GLOBAL | IS_COSTLY,
    "buffer": VARIES | READS_GLOBAL | IS_COSTLY,
}


class Name(Expression):
    __slots__ = ("variable",)

    def __init__(self, variable: Variable) -> None:
        self.variable, self.type, self.value = variable, variable.type, variable.value
        self.traits, self.depth = _TRAITS_OF_READING.get(variable.storage, VARIES), 0


class Unary(Expression):
    __slots__ = ("operand", "operator")

    def __init__(self, operator: str, operand: Expression) -> None:
        self.operator, self.operand = operator, operand
        self._derive(operand.type, (operand,))


class Binary(Expression):
    """Any operator of PRECEDENCE, or the comma. Follow `left` with `chain`, not by recursion."""

    __slots__ = ("left", "operator", "right")

    def __init__(self, operator: str, left: Expression, right: Expression, type: Type) -> None:
        self.operator, self.left, self.right = operator, left, right
        self.type, self.value, self.traits = type, None, left.traits | right.traits
        link = 1 if left.__class__ is Binary else LEVEL
        self.depth = max(left.depth + link, right.depth + LEVEL)
        if self.depth > MAX_CHAIN + LEVEL:
            raise too_deep()

    def chain(self) -> list["Binary"]:
        """This node and the Binary nodes down its left side, in the order of evaluation."""
        links = [self]
        while isinstance(left := links[-1].left, Binary):
            links.append(left)
        links.reverse()
        return links


class Conditional(Expression):
    __slots__ = ("condition", "otherwise", "then")

    def __init__(self, condition: Expression, then: Expression, otherwise: Expression) -> None:
        self.condition, self.then, self.otherwise = condition, then, otherwise
        self._derive(then.type, (condition, then, otherwise))


class Assignment(Expression):
    """`operator` is "" for a plain assignment, "+" for +=, and so on."""

    __slots__ = ("operator", "source", "target")

    def __init__(self, operator: str, target: Expression, source: Expression) -> None:
        self.operator, self.target, self.source = operator, target, source
        self._derive(target.type, (target, source), VARIES | WRITES)


class Increment(Expression):
    """`operator` is "+" for ++, and "-" for --."""

    __slots__ = ("is_prefix", "operator", "target")

    def __init__(self, operator: str, target: Expression, is_prefix: bool) -> None:
        self.operator, self.target, self.is_prefix = operator, target, is_prefix
        self._derive(target.type, (target,), VARIES | WRITES)


class Call(Expression):
    __slots__ = ("arguments", "signature")

    def __init__(self, signature: Signature, arguments: list[Expression], traits: int) -> None:
        self.signature, self.arguments = signature, arguments
        self._derive(signature.result, arguments, traits)


class Construct(Expression):
    __slots__ = ("arguments",)

    def __init__(self, type: Type, arguments: list[Expression]) -> None:
        self.arguments = arguments
        self._derive(type, arguments)


class Index(Expression):
    __slots__ = ("base", "index")

    def __init__(self, base: Expression, index: Expression, type: Type) -> None:
        self.base, self.index = base, index
        self._derive(type, (base, index), VARIES | IS_COSTLY if index.traits else 0)


class Field(Expression):
    __slots__ = ("base", "name")

    def __init__(self, base: Expression, name: str) -> None:
        self.base, self.name = base, name
        self._derive(base.type.fields[name], (base,))


class Swizzle(Expression):
    __slots__ = ("base", "lanes")

    def __init__(self, base: Expression, lanes: tuple[int, ...], type: Type) -> None:
        self.base, self.lanes = base, lanes
        self._derive(type, (base,))


class Length(Expression):
    __slots__ = ("base",)

    def __init__(self, base: Expression) -> None:
        self.base = base
        self._derive(INT, (base,))
        if base.type.length and not base.traits & EFFECTS:
            self.value, self.traits = (base.type.length,), 0


class Statement:
    """`above` holds the lines of comment before it, and `beside` the one that ends its line."""

    above: tuple[str, ...] = ()
    beside = ""


class Declaration(Statement):
    def __init__(self, variable: Variable, initial: Expression | None) -> None:
        self.variable, self.initial = variable, initial


class StructDefinition(Statement):
    def __init__(self, type: Type) -> None:
        self.type = type


class Precision(Statement):
    def __init__(self, precision: str, type: Type) -> None:
        self.precision, self.type = precision, type


class Evaluate(Statement):
    def __init__(self, expression: Expression) -> None:
        self.expression = expression


class Block(Statement):
    def __init__(self, body: list[Statement]) -> None:
        self.body = body


class Branch(NamedTuple):
    condition: Expression | None  # None for the last `else`
    body: list[Statement]
    beside: str


class If(Statement):
    """A whole chain of `if`, `else if` and `else`."""

    def __init__(self, branches: list[Branch]) -> None:
        self.branches = branches


class Loop(Statement):
    """A `for`, or with neither start nor step a `while`."""

    def __init__(
        self,
        start: list[Statement],
        condition: Expression | None,
        step: Expression | None,
        body: list[Statement],
    ) -> None:
        self.start, self.condition, self.step, self.body = start, condition, step, body


class DoWhile(Statement):
    def __init__(self, body: list[Statement], condition: Expression) -> None:
        self.body, self.condition = body, condition


class Case(NamedTuple):
    labels: list[Expression | None]  # None is `default`
    body: list[Statement]


class Switch(Statement):
    def __init__(self, selector: Expression, cases: list[Case]) -> None:
        self.selector, self.cases = selector, cases


class Jump(Statement):
    """`keyword` is "break", "continue", "discard" or "return"."""

    def __init__(self, keyword: str, result: Expression | None = None) -> None:
        self.keyword, self.result = keyword, result


class WorkGroup(Statement):
    def __init__(self, size: tuple[int, ...]) -> None:
        self.size = size


class Prototype(Statement):
    def __init__(self, signature: Signature, parameters: list[Variable]) -> None:
        self.signature, self.parameters = signature, parameters


class Function(Statement):
    """`callees` and `globals` are what the body itself mentions, in order."""

    def __init__(
        self,
        signature: Signature,
        parameters: list[Variable],
        body: list[Statement],
        callees: tuple[Signature, ...],
        globals: tuple[Variable, ...],
    ) -> None:
        self.signature, self.parameters, self.body = signature, parameters, body
        self.callees, self.globals = callees, globals


class Shader(NamedTuple):
    version: int
    directives: list[str]
    definitions: list[Statement]  # all, in the source's order
    reached: dict[Signature, Function]  # main, last, and what it calls; callees come first

    def used_definitions(self) -> list[Statement]:
        """All but the functions that `main` never reaches."""
        return [
            node
            for node in self.definitions
            if not isinstance(node, Function | Prototype) or node.signature in self.reached
        ]

    def with_functions(self, change: Callable[[Function], Function]) -> "Shader":
        """The shader with another function in the place of each that it reaches."""
        made = {function: change(function) for function in self.reached.values()}
        definitions = [made.get(n, n) if isinstance(n, Function) else n for n in self.definitions]
        reached = {function.signature: function for function in made.values()}
        return self._replace(definitions=definitions, reached=reached)
