"""Prints the tree as GLSL ES."""

import functools
from collections.abc import Sequence

from . import tree
from .listing import Line, render
from .tree import Expression, Shader, Statement, Variable
from .types import Type

# Ranks continue those of tree.PRECEDENCE: a higher one binds more tightly.
_COMMA, _ASSIGNMENT, _CONDITIONAL, _PREFIX, _POSTFIX = -2, -1, 0, 20, 21
_STORAGE_WORDS = {"input": "in", "output": "out", "local": "", "global": "", "in": ""}


def print_glsl(shader: Shader) -> str:
    """The shader with its macros expanded, and without the functions that `main` never reaches."""
    parts, is_apart = [f"#version {shader.version} es", *shader.directives], False
    for node in shader.used_definitions():
        if not (is_apart or node.above or isinstance(node, tree.Function | tree.Prototype)):
            parts.append(_definition(node))
            continue
        parts += "", _definition(node)
        is_apart = isinstance(node, tree.Function)
    return "\n".join(parts) + "\n"


@functools.lru_cache(maxsize=1024)
def _definition(node: Statement) -> str:
    printer = _Printer()
    printer.body([node])
    return render(printer.lines)


def expression(node: Expression, least: int = _COMMA) -> str:
    """In parentheses, if it binds less tightly than `least`."""
    text, rank = _ranked(node)
    return text if rank >= least else f"({text})"


def operand(node: Expression) -> str:
    """In a form that any operator can take."""
    return expression(node, _POSTFIX)


def _ranked(node: Expression) -> tuple[str, int]:
    match node:
        case tree.Name():
            return node.variable.name, _POSTFIX
        case tree.Literal():
            return node.text, _POSTFIX
        case tree.Binary():
            return _chain(node.chain())
        case tree.Call():
            return _applied(node.signature.name, node.arguments), _POSTFIX
        case tree.Construct():
            return _applied(node.type.name, node.arguments), _POSTFIX
        case tree.Swizzle():
            letters = "".join(["xyzw"[lane] for lane in node.lanes])
            return f"{expression(node.base, _POSTFIX)}.{letters}", _POSTFIX
        case tree.Index():
            return f"{expression(node.base, _POSTFIX)}[{expression(node.index)}]", _POSTFIX
        case tree.Field():
            return f"{expression(node.base, _POSTFIX)}.{node.name}", _POSTFIX
        case tree.Length():
            return f"{expression(node.base, _POSTFIX)}.length()", _POSTFIX
        case tree.Unary():
            operand = expression(node.operand, _PREFIX)
            return node.operator + (f"({operand})" if operand[0] in "+-" else operand), _PREFIX
        case tree.Increment():
            target, sign = expression(node.target), node.operator * 2
            return (sign + target, _PREFIX) if node.is_prefix else (target + sign, _POSTFIX)
        case tree.Assignment():
            source = expression(node.source, _ASSIGNMENT)
            return f"{expression(node.target)} {node.operator}= {source}", _ASSIGNMENT
    assert isinstance(node, tree.Conditional)
    condition, then = expression(node.condition, 1), expression(node.then, _CONDITIONAL)
    return f"{condition} ? {then} : {expression(node.otherwise, _CONDITIONAL)}", _CONDITIONAL


def _chain(links: list[tree.Binary]) -> tuple[str, int]:
    text, rank = _ranked(links[0].left)
    for link in links:
        own = tree.PRECEDENCE.get(link.operator, _COMMA)
        operator = ", " if own == _COMMA else f" {link.operator} "
        text = (text if rank >= own else f"({text})") + operator + expression(link.right, own + 1)
        rank = own
    return text, rank


def _applied(name: str, arguments: list[Expression]) -> str:
    return f"{name}({', '.join([expression(part, _ASSIGNMENT) for part in arguments])})"


def _split(type: Type) -> tuple[str, str]:
    """What stands before a declared name, and what after."""
    name, bracket, length = type.name.partition("[")
    return name, bracket + length


def _declarator(node: tree.Declaration) -> str:
    initial = f" = {expression(node.initial, _ASSIGNMENT)}" if node.initial else ""
    return node.variable.name + _split(node.variable.type)[1] + initial


def _specifiers(variable: Variable) -> str:
    pairs = (key if value is None else f"{key} = {value}" for key, value in variable.layout.items())
    layout = f"layout({', '.join(pairs)})" if variable.layout else ""
    storage = _STORAGE_WORDS.get(variable.storage, variable.storage)
    if variable.storage == "buffer":
        storage = f"{'readonly ' * variable.is_readonly}buffer {variable.name}Block {{"
    elif variable.storage == "in" and variable.is_readonly:
        storage = "const"
    return " ".join(filter(None, (layout, storage, variable.precision, _split(variable.type)[0])))


def _header(node: tree.Function | tree.Prototype) -> str:
    parameters = [
        f"{_specifiers(p)} {p.name}".rstrip() + _split(p.type)[1] for p in node.parameters
    ]
    return f"{node.signature.result} {node.signature.name}({', '.join(parameters)})"


def simple_statement(node: Statement) -> str:
    """A statement that takes one line, without its semicolon."""
    match node:
        case tree.Evaluate():
            return expression(node.expression)
        case tree.Declaration():
            closing = "; }" if node.variable.storage == "buffer" else ""
            return f"{_specifiers(node.variable)} {_declarator(node)}{closing}"
        case tree.Jump():
            return f"return {expression(node.result)}" if node.result else node.keyword
        case tree.StructDefinition():
            fields = "".join(f"{type} {name}; " for name, type in node.type.fields.items())
            return f"struct {node.type} {{ {fields}}}"
        case tree.Precision():
            return f"precision {node.precision} {node.type}"
        case tree.WorkGroup():
            sizes = (f"local_size_{axis} = {n}" for axis, n in zip("xyz", node.size, strict=True))
            return f"layout({', '.join(sizes)}) in"
    assert isinstance(node, tree.Prototype)
    return _header(node)


def loop_header(node: tree.Loop) -> str:
    if node.condition and not node.start and not node.step:
        return f"while ({expression(node.condition)})"
    start = [simple_statement(statement) for statement in node.start[:1]]
    start += [_declarator(more) for more in node.start[1:] if isinstance(more, tree.Declaration)]
    rest = "".join(f"; {expression(part)}" if part else ";" for part in (node.condition, node.step))
    return f"for ({', '.join(start)}{rest})"


class _Printer:
    def __init__(self) -> None:
        self.lines: list[Line] = []

    def body(self, statements: Sequence[Statement]) -> None:
        for node in statements:
            self.lines += [("", comment) for comment in node.above]
            self._statement(node)

    def _braced(self, opening: str, beside: str, body: list[Statement], closing: str = "}") -> None:
        self.lines.append((f"{opening} {{".lstrip(), beside))
        self.body(body)
        if closing:
            self.lines.append((closing, ""))

    def _statement(self, node: Statement) -> None:
        match node:
            case tree.If():
                for n, (condition, body, beside) in enumerate(node.branches):
                    test = f" if ({expression(condition)})" if condition else ""
                    self._braced("} else" * (n > 0) + test, beside, body, "")
                self.lines.append(("}", ""))
            case tree.Block():
                self._braced("", node.beside, node.body)
            case tree.Loop():
                self._braced(loop_header(node), node.beside, node.body)
            case tree.DoWhile():
                self._braced(
                    "do", node.beside, node.body, f"}} while ({expression(node.condition)});"
                )
            case tree.Switch():
                self.lines.append((f"switch ({expression(node.selector)}) {{", node.beside))
                for labels, body in node.cases:
                    for label in labels:
                        self.lines.append(
                            (f"case {expression(label)}:" if label else "default:", "")
                        )
                    self.body(body or [tree.Jump("break")])
                self.lines.append(("}", ""))
            case tree.Function():
                self._braced(_header(node), node.beside, node.body)
            case _:
                self.lines.append((f"{simple_statement(node)};", node.beside))
