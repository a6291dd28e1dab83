"""Parses and checks a whole shader."""

from . import builtins, rules, tree
from .errors import Mistake
from .expressions import Symbol, fragment_only
from .preprocessor import END, Source, preprocess
from .statements import StatementParser
from .tree import Function, Shader, Signature, Statement, Variable
from .types import BOOL, TYPES, VOID, Type

_CACHED_DEFINITIONS = 2048
_STORAGE = {"const": "const", "uniform": "uniform", "in": "input", "out": "output"}
_PARAMETER_STORAGE = ("in", "out", "inout")
_AXES = ("local_size_x", "local_size_y", "local_size_z")
_MAIN = Signature("main", VOID, (), (), 0)

# Most definitions recur from shader to shader. One means the same wherever its tokens, and the
# things that they name, are the same. Least recently used first.
_definitions: dict[object, tuple[list[Statement], dict[str, Symbol]]] = {}


def parse(text: str, *, as_compute: bool = False) -> Shader:
    """The typed tree of a GLSL ES 3.00 fragment shader, or of a 3.10 compute shader."""
    source = preprocess(text)
    parser = _Parser(source, as_compute or source.version == 310)
    try:
        return parser.shader()
    except Mistake as mistake:
        raise mistake.at(text, parser.line_of(mistake.token)) from None


class _Parser(StatementParser):
    def __init__(self, source: Source, is_compute: bool) -> None:
        super().__init__(source, is_compute)
        self._functions: dict[Signature, Function] = {}
        self._ends: dict[Signature, int] = {}
        self._bound: list[str] = []  # the global names that the latest definition gave a meaning

    def line_of(self, token: str) -> int:
        """Where the statement being read has that token, or else how far reading has come."""
        last = min(self.at, len(self.tokens) - 1)
        for at in range(last, -1, -1):
            if self.tokens[at] == token:
                return self.source.lines[at]
            if at < last - 1 and self.tokens[at] in (";", "{", "}"):
                break
        return self.source.lines[max(last - 1, 0)]

    def declare(self, name: str, symbol: Symbol) -> None:
        super().declare(name, symbol)
        if len(self.scopes) == 1:
            self._bound.append(name)

    def shader(self) -> Shader:
        definitions: list[Statement] = []
        while self.tokens[self.at] != END:
            start = self.at
            definitions += (made := self._cached_definition())
            if made and isinstance(function := made[-1], Function):
                if function.signature in self._functions:
                    self.at = self.tokens.index("(", start)
                    raise Mistake(function.signature.name, "function already has a body")
                self._functions[function.signature] = function
                self._ends[function.signature] = self.at
        if _MAIN not in self._functions:
            raise Mistake("main", "missing 'void main()'")
        reached = self._callees_first([_MAIN])
        if any(isinstance(definition, tree.Prototype) for definition in definitions):
            self._callees_first(list(self._functions))
        return Shader(self.source.version, self.source.directives, definitions, reached)

    def _callees_first(self, roots: list[Signature]) -> dict[Signature, Function]:
        done: dict[Signature, Function] = {}
        path = {Signature("", VOID, (), (), None): iter(roots)}
        while path:
            caller = next(reversed(path))
            callee = next(path[caller], None)
            if callee is None:
                del path[caller]
                if path:
                    done[caller] = self._functions[caller]
            elif callee in path or callee not in self._functions:
                self.at = self._ends[caller] - 1
                while self.tokens[self.at] != callee.name:
                    self.at -= 1
                fault = "recursive function call" if callee in path else "function has no body"
                raise Mistake(callee.name, fault)
            elif callee not in done:
                path[callee] = iter(self._functions[callee].callees)
        return done

    def _cached_definition(self) -> list[Statement]:
        source, start, end = self.source, self.at, self._end_of_definition()
        tokens = tuple(self.tokens[start:end])
        comments = tuple(source.above[start:end]), tuple(source.beside[start:end])
        key = (tokens, tuple(map(self.names.get, tokens)), comments, self.is_compute)
        if entry := _definitions.pop(key, None):
            self.at = end
            self.names.update(entry[1])
            self.scopes[0].update(dict.fromkeys(entry[1]))
        else:
            self._bound = []
            if made := self._definition():
                self.annotate(made, start)
            entry = made, {name: self.names[name] for name in self._bound}
        if self.at == end:
            _definitions[key] = entry
            if len(_definitions) > _CACHED_DEFINITIONS:
                del _definitions[next(iter(_definitions))]
        return entry[0]

    def _end_of_definition(self) -> int:
        """Found without a look at each token, so that a cached definition costs little."""
        tokens, at = self.tokens, self.at
        try:
            while tokens[at] not in (";", "{", END):
                at += 1
            if tokens[at] != "{":
                return at + 1
            is_function, depth, at = tokens[at - 1] == ")", 1, at + 1
            while depth:
                closing = tokens.index("}", at)
                depth, at = depth + tokens[at:closing].count("{") - 1, closing + 1
            return at if is_function else tokens.index(";", at) + 1
        except ValueError:
            return self.at

    def _definition(self) -> list[Statement]:
        if self.accept(";"):
            return []
        if self.accept("precision"):
            return [self.default_precision()]
        layout = self._layout()
        is_readonly = self.accept("readonly")
        token, storage = self.tokens[self.at], "global"
        # GLSL ES 3.00 leaves these two words free for a user's own names.
        if token in _STORAGE or (self.is_compute and token in ("buffer", "shared")):
            is_type = isinstance(self.names.get(token), Type) and not layout
            storage = storage if is_type else _STORAGE.get(token, token)
            self.at += not is_type
        if storage == "buffer":
            return [self._buffer(layout, is_readonly)]
        if is_readonly:
            raise Mistake("readonly", "only a buffer can be readonly")
        if self.is_compute and storage == "input" and self.accept(";"):
            return [self._work_group(layout)]
        if self.is_compute and storage in ("input", "output"):
            raise fragment_only(token)
        made: list[Statement] = []
        precision = self.precision()
        type = self.type(made)
        if self.tokens[self.at + 1] == "(" and storage == "global":
            return [*made, self._function(type)]
        for declaration in self.variables(type, storage, precision):
            declaration.variable.layout = layout
            if self.is_compute and storage == "uniform":
                _check_uniform(declaration.variable)
            made.append(declaration)
        return made

    def _layout(self) -> dict[str, int | None]:
        layout: dict[str, int | None] = {}
        if self.accept("layout"):
            self.expect("(")
            while not layout or self.accept(","):
                name = self.new_name()
                has_value = self.accept("=")
                layout[name] = (
                    rules.constant_integer(name, self.assignment()) if has_value else None
                )
            self.expect(")")
        return layout

    def _work_group(self, layout: dict[str, int | None]) -> Statement:
        size = tuple(layout.get(axis, 1) or 0 for axis in _AXES)
        if min(size) < 1 or not layout or not set(layout) <= set(_AXES):
            raise Mistake("layout", "expected a positive local_size_x, _y or _z")
        variable = Variable("gl_WorkGroupSize", TYPES["uvec3"], "const")
        variable.value = size
        self.declare(variable.name, variable)
        return tree.WorkGroup(size)

    def _buffer(self, layout: dict[str, int | None], is_readonly: bool) -> Statement:
        self.new_name()
        self.expect("{")
        precision, type = self.precision(), self.type(None)
        name = self.new_name()
        type = self.array_suffix(type)
        if not type.is_array or type.element is None or type.element.scalar in (None, BOOL):
            raise Mistake(name, "a buffer must hold one array of numbers or vectors")
        if (layout.get("binding") or 0) < 1:
            raise Mistake(name, "a buffer needs a binding above 0, which is the uniforms'")
        for token in ";};":
            self.expect(token)
        variable = Variable(name, type, "buffer", precision)
        variable.layout, variable.is_readonly = layout, is_readonly
        self.declare(name, variable)
        return tree.Declaration(variable, None)

    def _function(self, result: Type) -> Statement:
        name = self.new_name()
        if result is not VOID and not rules.is_value(result):
            raise Mistake(name, f"a function cannot return '{result}'")
        parameters = self._parameters()
        signature = self._declare_function(name, result, parameters)
        if self.accept(";"):
            return tree.Prototype(signature, parameters)
        self.function, self.has_returned, self.local_structs = signature, False, 0
        self.callees, self.globals = {}, {}
        self.scopes.append({})
        for parameter in parameters:
            if parameter.name:
                self.declare(parameter.name, parameter)
        self.expect("{")
        body = self.statements_to_brace()
        self.close_scope()
        self.function = None
        if result is not VOID and not self.has_returned:
            raise Mistake(name, "function does not return a value")
        used = tuple(v for v in self.globals if self.names.get(v.name) is v)
        return Function(signature, parameters, body, tuple(self.callees), used)

    def _parameters(self) -> list[Variable]:
        self.expect("(")
        if self.tokens[self.at] == "void" and self.tokens[self.at + 1] == ")":
            self.at += 1
        parameters: list[Variable] = []
        while not self.accept(")"):
            if parameters:
                self.expect(",")
            is_const = self.accept("const")
            direction = next((word for word in _PARAMETER_STORAGE if self.accept(word)), "in")
            precision, type = self.precision(), self.type(None)
            name = "" if self.tokens[self.at] in (",", ")") else self.new_name()
            type = self.array_suffix(type)
            if type is VOID or type.size == 0 or (is_const and direction != "in"):
                raise Mistake(name or type.name, "illegal type or qualifier for a parameter")
            parameters.append(Variable(name, type, direction, precision))
            parameters[-1].is_readonly = is_const
        return parameters

    def _declare_function(self, name: str, result: Type, parameters: list[Variable]) -> Signature:
        if name in builtins.FUNCTIONS and name not in builtins.COMPUTE_FUNCTIONS:
            raise Mistake(name, "built-in functions cannot be redefined")
        others = self.names.get(name, ())
        if not isinstance(others, tuple):
            raise Mistake(name, "redefinition")
        types = tuple(parameter.type for parameter in parameters)
        directions = tuple(parameter.storage for parameter in parameters)
        signature = Signature(name, result, types, directions, len(others))
        for other in others:
            if other.types == types:
                if other != signature._replace(overload=other.overload):
                    raise Mistake(name, "must have the same result and qualifiers as before")
                return other
        if name == "main" and signature != _MAIN:
            raise Mistake(name, "must be 'void main()'")
        self.scopes[0].pop(name, None)
        self.declare(name, (*others, signature))
        return signature


def _check_uniform(variable: Variable) -> None:
    item = variable.type.item
    if item.scalar is None or (item.is_matrix and item.rows != item.columns):
        complaint = "a uniform must be a scalar, a vector, a square matrix or an array of those"
        raise Mistake(variable.name, complaint)
