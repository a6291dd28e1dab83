"""The parser's first layer: its place in the tokens, names in scope, types and expressions."""

from . import builtins, rules, tree
from .errors import MAX_EXPRESSION_NESTING, Mistake
from .lexer import NAME_STARTS
from .preprocessor import Source
from .tree import PRECEDENCE, Expression, Signature, Variable
from .types import TYPES, Type

Symbol = Variable | Type | tuple[Signature, ...]

_KEYWORDS = """
    const uniform layout centroid flat smooth break continue do for while switch case default if
    else in out inout true false invariant discard return lowp mediump highp precision struct
    attribute varying coherent volatile restrict readonly writeonly resource atomic_uint
    noperspective patch sample subroutine common partition active asm class union enum typedef
    template this goto inline noinline public static extern external interface long short
    half fixed unsigned superp input output filter sizeof cast namespace using
"""
KEYWORDS = frozenset([*_KEYWORDS.split(), *TYPES])
_ASSIGNMENTS = frozenset(["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="])
_PREFIXES = frozenset(["+", "-", "!", "~", "++", "--"])
_SUFFIXES = frozenset([".", "[", "++", "--"])
_LITERAL_STARTS = frozenset("0123456789.")


def fragment_only(token: str) -> Mistake:
    return Mistake(token, "exists only in fragment shaders, and WebGPU runs compute shaders")


class ExpressionParser:
    def __init__(self, source: Source, is_compute: bool) -> None:
        self.source = source
        self.tokens = source.tokens
        self.at = 0
        self.is_compute = is_compute
        stage = builtins.COMPUTE_VARIABLES if is_compute else builtins.FRAGMENT_VARIABLES
        self.names: dict[str, Symbol] = {**TYPES, **stage}
        self.scopes: list[dict[str, Symbol | None]] = [{}]  # each name, and what it hides
        self.callees: dict[Signature, None] = {}
        self.globals: dict[Variable, None] = {}
        self._nesting = 0

    def accept(self, token: str) -> bool:
        if self.tokens[self.at] == token:
            self.at += 1
            return True
        return False

    def expect(self, token: str) -> None:
        if self.tokens[self.at] != token:
            raise Mistake(self.tokens[self.at], f"syntax error, expected '{token}'")
        self.at += 1

    def new_name(self) -> str:
        name = self.tokens[self.at]
        if name[:1] not in NAME_STARTS:
            raise Mistake(name, "syntax error, expected a name")
        if name in KEYWORDS:
            raise Mistake(name, "syntax error, illegal use of a reserved word")
        if "__" in name or name.startswith("gl_"):
            raise Mistake(name, "names that hold __ or begin with gl_ are reserved")
        self.at += 1
        return name

    def declare(self, name: str, symbol: Symbol) -> None:
        if name in self.scopes[-1]:
            raise Mistake(name, "redefinition")
        self.scopes[-1][name] = self.names.get(name)
        self.names[name] = symbol

    def close_scope(self) -> None:
        for name, hidden in self.scopes.pop().items():
            if hidden is None:
                del self.names[name]
            else:
                self.names[name] = hidden

    def array_suffix(self, type: Type) -> Type:
        while self.accept("["):
            length = 0
            if self.tokens[self.at] != "]":
                length = rules.constant_integer("[", self.assignment())
                if length <= 0:
                    raise Mistake("[", "array size must be greater than zero")
            self.expect("]")
            type = rules.array_of(type, length)
        return type

    def expression(self) -> Expression:
        node = self.assignment()
        while self.tokens[self.at] == ",":
            self.at += 1
            node = rules.comma(node, self.assignment())
        return node

    def assignment(self) -> Expression:
        self._nesting += 1
        if self._nesting + len(self.scopes) > MAX_EXPRESSION_NESTING:
            raise tree.too_deep()
        node = self._operand()
        token = self.tokens[self.at]
        if token in PRECEDENCE:
            node = self._operations(node)
            token = self.tokens[self.at]
        if token == "?":
            self.at += 1
            then = self.expression()
            self.expect(":")
            node = rules.conditional(node, then, self.assignment())
        elif token in _ASSIGNMENTS:
            self.at += 1
            node = rules.assignment(token, node, self.assignment())
        self._nesting -= 1
        return node

    def _operations(self, node: Expression) -> Expression:
        """Binary operators, by precedence. Those that wait for a right side are on a stack."""
        waiting: list[tuple[int, str, Expression]] = []
        while True:
            token = self.tokens[self.at]
            precedence = PRECEDENCE.get(token, 0)
            while waiting and waiting[-1][0] >= precedence:
                _, operator, left = waiting.pop()
                node = rules.binary(operator, left, node)
            if not precedence:
                return node
            waiting.append((precedence, token, node))
            self.at += 1
            node = self._operand()

    def _operand(self) -> Expression:
        tokens = self.tokens
        token = tokens[self.at]
        self.at += 1
        symbol = self.names.get(token)
        node: Expression
        if isinstance(symbol, Variable):
            node = tree.Name(symbol)
            if symbol.storage != "local":
                self.globals[symbol] = None
        elif token[:1] in _LITERAL_STARTS or token in ("true", "false"):
            node = rules.literal(token)
        elif token == "(":
            node = self.expression()
            self.expect(")")
        elif isinstance(symbol, Type):
            node = rules.construct(self.array_suffix(symbol), self._arguments())
        elif token in _PREFIXES:
            return self._prefixed()
        elif token[:1] not in NAME_STARTS or token in KEYWORDS:
            raise Mistake(token, "syntax error")
        elif tokens[self.at] == "(":
            node = self._call(token, symbol or ())
        elif token in builtins.FRAGMENT_VARIABLES:
            raise fragment_only(token)
        else:
            raise Mistake(token, "variable expected" if symbol else "undeclared identifier")
        while tokens[self.at] in _SUFFIXES:
            node = self._suffixed(node)
        return node

    def _prefixed(self) -> Expression:
        first = self.at - 1
        while self.tokens[self.at] in _PREFIXES:
            self.at += 1
        prefixes = self.tokens[first : self.at]
        node = self._operand()
        for token in reversed(prefixes):
            node = rules.increment(token, node, True) if token[1:] else rules.unary(token, node)
        return node

    def _suffixed(self, node: Expression) -> Expression:
        token = self.tokens[self.at]
        self.at += 1
        if token == "[":
            subscript = self.expression()
            self.expect("]")
            return rules.index(node, subscript)
        if token != ".":
            return rules.increment(token, node, False)
        name = self.tokens[self.at]
        self.at += 1
        if name == "length" and self.accept("("):
            self.expect(")")
            return rules.length(node)
        return rules.member(node, name)

    def _arguments(self) -> list[Expression]:
        self.expect("(")
        if self.tokens[self.at] == "void" and self.tokens[self.at + 1] == ")":
            self.at += 1
        if self.accept(")"):
            return []
        arguments = [self.assignment()]
        while self.accept(","):
            arguments.append(self.assignment())
        self.expect(")")
        return arguments

    def _call(self, name: str, declared: tuple[Signature, ...]) -> Expression:
        arguments = self._arguments()
        types = tuple([argument.type for argument in arguments])
        for signature in declared:
            if signature.types == types:
                self.callees[signature] = None
                return rules.call(signature, arguments)
        if self.is_compute and name in builtins.FRAGMENT_FUNCTIONS:
            raise fragment_only(name)
        is_offered = self.is_compute or name not in builtins.COMPUTE_FUNCTIONS
        if is_offered and name in builtins.FUNCTIONS and types in builtins.overloads(name):
            return rules.call(builtins.overloads(name)[types], arguments)
        is_wide = name in builtins.FUNCTIONS and any(type.is_wide for type in types)
        for signature in (*declared, *(builtins.overloads(name).values() if is_wide else ())):
            if fitted := rules.widened_to(signature, arguments):
                if signature.overload is not None:
                    self.callees[signature] = None
                return rules.call(signature, fitted)
        given = ", ".join(type.name for type in types)
        raise Mistake(name, f"no matching overloaded function found for ({given})")
