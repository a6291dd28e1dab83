"""Prints expressions as WGSL, after the statements that they need.

In WGSL an assignment is a statement, and there is no `?:`. So printing an expression may emit
lines. Whatever stood to the left of it is then saved first, to keep the order of evaluation.

A node that has a value is printed as a constant. No other node is, since WGSL refuses a constant
expression that overflows or is undefined.
"""

from collections.abc import Callable, Sequence
from typing import Any

from .. import rules, tree
from ..listing import Line
from ..tree import CALLS, EFFECTS, IS_COSTLY, READS_GLOBAL, WRITES, Expression, Signature, Variable
from ..types import FLOAT, UINT, VOID, Type
from . import operators, uniforms
from .helpers import Helpers
from .names import constant, function_name, safe_name
from .operators import PRIMARY, UNARY, Code, applied, swizzled, within

_CHEAP_DEPTH = 6 * tree.LEVEL
_LONGEST_CHAIN = 16  # WGSL counts each `else if` as a level of nesting
_POINTERS = ("out", "inout")

Place = tuple[Code, tuple[int, ...]]  # a reference, and its lanes if several are written
Arm = tuple[Expression | None, Callable[[], None], str]  # a condition, its body, and a comment


def _interferes(earlier: int, later: int) -> bool:
    """Whether it could matter which of two expressions, with these traits, is evaluated first."""
    if not earlier or not later:
        return False
    shared = CALLS | READS_GLOBAL
    both = earlier | later
    return bool(both & WRITES or (both & CALLS and earlier & shared and later & shared))


def _is_cheap(node: Expression) -> bool:
    return not node.traits & (EFFECTS | IS_COSTLY) and node.depth <= _CHEAP_DEPTH


def _is_select(node: tree.Conditional) -> bool:
    is_plain = node.type.is_scalar or node.type.is_vector
    if not (is_plain and _is_cheap(node.then) and _is_cheap(node.otherwise)):
        return False
    # select() takes its condition last.
    return not _interferes(node.condition.traits, node.then.traits | node.otherwise.traits)


class ExpressionPrinter:
    def __init__(self, builtins_of: dict[Signature, tuple[str, ...]]) -> None:
        self.helpers = Helpers()
        self.lines: list[Line] = []
        self.comment = ""
        self.renamed: dict[Variable, str] = {}
        self._builtins_of = builtins_of
        self._temporaries = 0

    def emit(self, code: str) -> None:
        self.lines.append((code, "" if code == "}" else self.comment))

    def take_lines(self, start: int) -> list[Line]:
        taken = self.lines[start:]
        del self.lines[start:]
        return taken

    def fresh(self, stem: str) -> str:
        self._temporaries += 1
        return f"{stem}__{self._temporaries}"

    def saved(self, code: Code, at: int | None = None) -> Code:
        """The value as it is now, or as it was before line `at`."""
        name = self.fresh("value")
        line = (f"let {name} = {code[0]};", self.comment)
        self.lines.insert(len(self.lines) if at is None else at, line)
        return name, PRIMARY

    def code(self, node: Expression) -> Code:
        if node.value is not None and node.type.scalar and not self._is_named(node):
            text = constant(node.value, node.type)
            return text, UNARY if text[0] == "-" else PRIMARY
        return _PRINTERS[node.__class__](self, node)

    def _is_named(self, node: Expression) -> bool:
        return isinstance(node, tree.Name) and node.variable.name != "gl_WorkGroupSize"

    def effect(self, node: Expression) -> None:
        """Evaluate an expression whose value is not used."""
        if not node.traits & EFFECTS:
            return
        if isinstance(node, tree.Assignment):
            self._assign(node.operator, node.target, node.source, is_read=False)
        elif isinstance(node, tree.Increment):
            self._increment(node, is_read=False)
        elif isinstance(node, tree.Binary) and node.operator == ",":
            links = [link for link in node.chain() if link.operator == ","]
            for part in (links[0].left, *(link.right for link in links)):
                self.effect(part)
        elif text := self.code(node)[0]:
            is_call = isinstance(node, tree.Call) and node.signature.overload is not None
            self.emit(f"{text};" if is_call and text[-1] == ")" else f"_ = {text};")

    def _in_order(self, nodes: Sequence[Expression]) -> list[Code]:
        lines, codes, ends = self.lines, [], []
        for node in nodes:
            codes.append(self.code(node))
            ends.append(len(lines))
        if ends and ends[0] != ends[-1]:
            later = 0
            for n in reversed(range(len(nodes))):
                if ends[n] != ends[-1] and _interferes(nodes[n].traits, later):
                    codes[n] = self.saved(codes[n], ends[n])
                later |= nodes[n].traits
        return codes

    def _operands(self, nodes: Sequence[Expression]) -> list[Code]:
        """Operands of an operation that has no value, even if each of them has."""
        codes = self._in_order(nodes)
        for node in nodes:
            if node.value is None:
                return codes
        return [self._at_run_time(code, node.type) for code, node in zip(codes, nodes, strict=True)]

    def _at_run_time(self, code: Code, type: Type) -> Code:
        return applied(self.helpers.at_run_time(type), [code])

    def _infinity(self, node: tree.Literal) -> Code:
        return applied("bitcast<f32>", [self._at_run_time(("0x7f800000u", PRIMARY), UINT)])

    def name_of(self, variable: Variable) -> str:
        return self.renamed.get(variable) or safe_name(variable.name)

    def _name(self, node: tree.Name) -> Code:
        variable = node.variable
        if variable.storage == "uniform":
            if variable.type.is_array:
                return f"{self.helpers.whole_uniform(variable)}()", PRIMARY
            return uniforms.read(variable), PRIMARY
        name = self.name_of(variable)
        return (f"*{name}", UNARY) if variable.storage in _POINTERS else (name, PRIMARY)

    def _unary(self, node: tree.Unary) -> Code:
        return operators.unary(node.operator, self._operands([node.operand])[0], node.type)

    def _binary(self, node: tree.Binary) -> Code:
        if node.operator == ",":
            self.effect(node.left)
            code = self.code(node.right)
            return code if node.right.value is None else self.saved(code)
        links = [node]
        while isinstance(first := links[-1].left, tree.Binary):
            if first.value is not None or first.operator == ",":
                break
            links.append(first)
        left = self.code(first)
        for link in reversed(links):
            start = len(self.lines)
            right = self.code(link.right)
            if len(self.lines) > start:
                if link.operator in ("&&", "||"):
                    left = self._short_circuit(link.operator, left, self.take_lines(start), right)
                    continue
                if _interferes(link.left.traits, link.right.traits):
                    left = self.saved(left, start)
            elif link.left.value is not None and link.right.value is not None:
                left = self._at_run_time(left, link.left.type)
            left = operators.binary(
                self.helpers, link.operator, left, link.left.type, right, link.right
            )
        return left

    def _short_circuit(self, operator: str, left: Code, lines: list[Line], right: Code) -> Code:
        name = self.fresh("holds")
        self.emit(f"var {name} = {left[0]};")
        self.emit(f"if {name} {{" if operator == "&&" else f"if !{name} {{")
        self.lines += lines
        self.emit(f"{name} = {right[0]};")
        self.emit("}")
        return name, PRIMARY

    def _conditional(self, node: tree.Conditional) -> Code:
        if node.value is not None and node.condition.value is not None:
            return self.code(node.then if node.condition.value[0] else node.otherwise)
        if _is_select(node):
            condition, then, otherwise = self._operands([node.condition, node.then, node.otherwise])
            return applied("select", [otherwise, then, condition])
        if node.type is VOID:
            self.choose_value(node, self.effect)
            return "", PRIMARY
        name = self.fresh("chosen")
        self.emit(f"var {name}: {self.helpers.type(node.type)};")
        self.choose_value(node, lambda side: self.emit(f"{name} = {self.code(side)[0]};"))
        return name, PRIMARY

    def choose_value(self, node: Expression, use: Callable[[Expression], None]) -> None:
        def arm(condition: Expression | None, side: Expression) -> Arm:
            return condition, lambda: use(side), self.comment

        arms = []
        while isinstance(node, tree.Conditional) and not _is_select(node):
            arms.append(arm(node.condition, node.then))
            node = node.otherwise
        if arms:
            self.choose([*arms, arm(None, node)])
        else:
            use(node)

    def choose(self, arms: list[Arm]) -> None:
        """Run the body of the first arm whose condition holds."""
        tests: list[tuple[str, list[Line]]] = []
        for condition, _, self.comment in arms:
            start = len(self.lines)
            test = self.code(condition)[0] if condition else ""
            tests.append((test, self.take_lines(start) if tests else []))
        is_chain = len(arms) <= _LONGEST_CHAIN and not any(lines for _, lines in tests)
        if is_chain:
            for n, ((test, _), (_, body, self.comment)) in enumerate(zip(tests, arms, strict=True)):
                self.emit("} else " * (n > 0) + (f"if {test} {{" if test else "{"))
                body()
            self.emit("}")
            return
        is_open = self.fresh("undecided")
        self.emit(f"var {is_open} = true;")
        for (test, lines), (_, body, self.comment) in zip(tests, arms, strict=True):
            self.emit(f"if {is_open} {{")
            self.lines += lines
            self.emit(f"if {test or 'true'} {{")
            self.emit(f"{is_open} = false;")
            body()
            self.emit("}")
            self.emit("}")

    def _index(self, node: tree.Index) -> Code:
        base = node.base
        if isinstance(base, tree.Name):
            index = self.code(node.index)[0]
            if base.variable.storage == "uniform" and base.type.is_array:
                return uniforms.read(base.variable, index), PRIMARY
            return f"{within(self.code(base), PRIMARY)}[{index}]", PRIMARY
        whole, part = self._in_order([base, node.index])
        return f"{within(whole, PRIMARY)}[{part[0]}]", PRIMARY

    def _field(self, node: tree.Field) -> Code:
        return f"{within(self.code(node.base), PRIMARY)}.{safe_name(node.name)}", PRIMARY

    def _swizzle(self, node: tree.Swizzle) -> Code:
        return swizzled(self.code(node.base), node.lanes)

    def _length(self, node: tree.Length) -> Code:
        if not node.base.type.length:
            return f"i32(arrayLength(&{self.code(node.base)[0]}))", PRIMARY
        self.effect(node.base)
        return self.saved((str(node.base.type.length), PRIMARY))

    def _construct(self, node: tree.Construct) -> Code:
        if node.type.scalar is None:
            return applied(self.helpers.type(node.type), self._in_order(node.arguments))
        codes, given = self._operands(node.arguments), [part.type for part in node.arguments]
        if not operators.is_direct(node.type, given):
            codes = [self.saved(code) for code in codes]
        return operators.construct(node.type, codes, given)

    def _call(self, node: tree.Call) -> Code:
        signature, copies = node.signature, list[tuple[Place, Code]]()
        if node.traits & WRITES and set(signature.directions) != {"in"}:
            codes = self._arguments_by_reference(node, copies)
        elif signature.overload is None:
            codes = self._operands(node.arguments)
        else:
            codes = self._in_order(node.arguments)
        if signature.overload is None:
            code = operators.builtin(self.helpers, signature, codes, node.arguments)
            if signature.name == "atomicCompareExchangeWeak":  # WGSL gives a struct
                outcome, word = self.saved(code)[0], self.helpers.type(signature.types[0])
                code = f"vec2({outcome}.old_value, {word}({outcome}.exchanged))", PRIMARY
        else:
            codes += [(name, PRIMARY) for name in self._builtins_of[signature]]
            code = applied(function_name(signature), codes)
        if node.type is VOID:
            self.emit(f"{code[0]};")
            code = "", PRIMARY
        elif copies:
            code = self.saved(code)
        for place, copy in copies:
            self._store(place, copy)
        return code

    def _arguments_by_reference(
        self, node: tree.Call, copies: list[tuple[Place, Code]]
    ) -> list[Code]:
        """A local is passed by its address if nothing could tell that from a copy in and out."""
        pairs = list(zip(node.signature.directions, node.arguments, strict=True))
        written = [part for direction, part in pairs if direction != "in"]
        locals_ = {
            part.variable
            for part in written
            if isinstance(part, tree.Name) and part.variable.storage in ("local", "in", *_POINTERS)
        }
        if len(locals_) == len(written) and not any(part.traits & WRITES for _, part in pairs):
            values = iter(self._in_order([part for direction, part in pairs if direction == "in"]))
            return [next(values) if way == "in" else self._address(part) for way, part in pairs]
        codes = []
        for direction, part in pairs:
            if direction == "in":
                codes.append(self.saved(self.code(part)))
                continue
            place, name = self._place(part, node.traits, is_reused=True), self.fresh("argument")
            initial = f" = {_read(place)[0]}" if direction == "inout" else ""
            self.emit(f"var {name}: {self.helpers.type(part.type)}{initial};")
            copies.append((place, (name, PRIMARY)))
            codes.append((f"&{name}", UNARY))
        return codes

    def _address(self, node: Expression) -> Code:
        text = self.code(node)[0]
        return (text[1:], PRIMARY) if text[0] == "*" else (f"&{text}", UNARY)

    def _place(self, node: Expression, later: int, is_reused: bool) -> Place:
        """A reference that stays the same while code with the traits `later` runs."""
        if isinstance(node, tree.Swizzle):
            base, outer = self._place(node.base, later, is_reused)
            lanes = tuple(outer[lane] for lane in node.lanes) if outer else node.lanes
            return (base, lanes) if lanes[1:] else (swizzled(base, lanes), ())
        if isinstance(node, tree.Field):
            base, _ = self._place(node.base, later, is_reused)
            return (f"{within(base, PRIMARY)}.{safe_name(node.name)}", PRIMARY), ()
        if not isinstance(node, tree.Index):
            return self.code(node), ()
        base, lanes = self._place(node.base, later | node.index.traits, is_reused)
        index = self.code(node.index)
        is_simple = isinstance(node.index, tree.Name) or node.index.value is not None
        if _interferes(node.index.traits, later) or (is_reused and not is_simple):
            index = self.saved(index)
        subscript = f"array{lanes}[{index[0]}]" if lanes else index[0]
        return (f"{within(base, PRIMARY)}[{subscript}]", PRIMARY), ()

    def _store(self, place: Place, code: Code) -> None:
        reference, lanes = place
        if not lanes:
            self.emit(f"{reference[0]} = {code[0]};")
            return
        code = self.saved(code)
        for n, lane in enumerate(lanes):
            self.emit(f"{swizzled(reference, (lane,))[0]} = {swizzled(code, (n,))[0]};")

    def _assign(self, operator: str, target: Expression, source: Expression, is_read: bool) -> Code:
        type = target.type
        is_spelled_out = type.is_matrix or (isinstance(target, tree.Swizzle) and type.is_vector)
        place = self._place(target, source.traits, is_read or is_spelled_out)
        code = self.code(source)
        # As on WebGL, `x += f()` reads x after f has run.
        if operator and source.traits & EFFECTS and _interferes(target.traits, source.traits):
            code = self.saved(code)
        if operator and not is_spelled_out:
            code = operators.right_operand(self.helpers, operator, code, source, type)
            self.emit(f"{place[0][0]} {operator}= {code[0]};")
        else:
            if operator:
                code = operators.binary(self.helpers, operator, _read(place), type, code, source)
            self._store(place, code)
        return _read(place)

    def _assignment(self, node: tree.Assignment) -> Code:
        return self._assign(node.operator, node.target, node.source, is_read=True)

    def _increment(self, node: tree.Increment, is_read: bool = True) -> Code:
        type = node.type
        is_counter = type.is_scalar and type is not FLOAT
        place = self._place(node.target, 0, is_read or not is_counter)
        before = _read(place)
        if is_read and not node.is_prefix:
            before = self.saved(before)
        if is_counter:
            self.emit(f"{within(place[0], PRIMARY)}{node.operator * 2};")
        else:
            one = rules.literal({FLOAT: "1.0", UINT: "1u"}.get(type.scalar or type, "1"))
            after = operators.binary(self.helpers, node.operator, before, type, self.code(one), one)
            self._store(place, after)
        return before


def _read(place: Place) -> Code:
    return swizzled(*place) if place[1] else place[0]


_PRINTERS: dict[type, Callable[[ExpressionPrinter, Any], Code]] = {
    tree.Literal: ExpressionPrinter._infinity,
    tree.Name: ExpressionPrinter._name,
    tree.Unary: ExpressionPrinter._unary,
    tree.Binary: ExpressionPrinter._binary,
    tree.Conditional: ExpressionPrinter._conditional,
    tree.Assignment: ExpressionPrinter._assignment,
    tree.Increment: ExpressionPrinter._increment,
    tree.Call: ExpressionPrinter._call,
    tree.Construct: ExpressionPrinter._construct,
    tree.Index: ExpressionPrinter._index,
    tree.Field: ExpressionPrinter._field,
    tree.Swizzle: ExpressionPrinter._swizzle,
    tree.Length: ExpressionPrinter._length,
}
