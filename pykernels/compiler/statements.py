"""The parser's second layer: declarations and statements."""

from . import rules, tree
from .errors import MAX_BLOCK_NESTING, MAX_SCALARS, MAX_STRUCT_NESTING, Mistake
from .expressions import ExpressionParser, fragment_only
from .preprocessor import Source
from .tree import Expression, Signature, Statement, Variable
from .types import INT, SAMPLERS, UINT, VOID, Type, struct

PRECISIONS = ("highp", "mediump", "lowp")
_DECLARATION_STARTS = frozenset(["const", "struct", "precision", *PRECISIONS])


class StatementParser(ExpressionParser):
    def __init__(self, source: Source, is_compute: bool) -> None:
        super().__init__(source, is_compute)
        self.function: Signature | None = None
        self.has_returned = False
        self.local_structs = 0
        self._enclosing: list[str] = []  # "loop" or "switch"
        self._compounds = {
            "{": self._block,
            "if": self._if,
            "for": self._for,
            "while": self._while,
            "do": self._do,
            "switch": self._switch,
            **dict.fromkeys(("break", "continue", "discard", "return"), self._jump),
        }

    def precision(self) -> str:
        token = self.tokens[self.at]
        return token if token in PRECISIONS and self.accept(token) else ""

    def default_precision(self) -> Statement:
        precision, type = self.precision(), self.type(None)
        if not precision or not (type.name in ("float", "int") or type.name in SAMPLERS):
            raise Mistake("precision", "illegal default precision")
        self.expect(";")
        return tree.Precision(precision, type)

    def type(self, into: list[Statement] | None) -> Type:
        """A struct may be defined here if there is a list for its definition to go into."""
        token = self.tokens[self.at]
        self.at += 1
        type = self.names.get(token)
        if token == "struct" and into is not None:
            type = self._struct()
            into.append(tree.StructDefinition(type))
        elif not isinstance(type, Type):
            raise Mistake(token, "syntax error, expected a type")
        elif self.is_compute and token in SAMPLERS:
            raise fragment_only(token)
        return self.array_suffix(type)

    def _struct(self) -> Type:
        name = "" if self.tokens[self.at] == "{" else self.new_name()
        self.expect("{")
        fields: dict[str, Type] = {}
        while not fields or not self.accept("}"):
            self.precision()
            shared = self.type(None)
            while True:
                field = self.new_name()
                if field in fields:
                    raise Mistake(field, "duplicate field name in structure")
                fields[field] = self.array_suffix(shared)
                if not rules.is_value(fields[field]):
                    raise Mistake(field, f"a field cannot be of type '{fields[field]}'")
                if not self.accept(","):
                    break
            self.expect(";")
        label = name = name or f"pk_typeOf{self._name_ahead()}"
        if self.function is not None:
            self.local_structs += 1
            label = f"{name}__{self.function.name}_{self.function.overload}_{self.local_structs}"
        type = struct(name, label, fields)
        if type.depth > MAX_STRUCT_NESTING or type.size > MAX_SCALARS:
            limits = f"nest {MAX_STRUCT_NESTING} deep, and hold {MAX_SCALARS} scalars"
            raise Mistake(name, f"a struct may at most {limits}")
        self.declare(name, type)
        return type

    def _name_ahead(self) -> str:
        name = self.new_name()
        self.at -= 1
        return name.strip("_")

    def variables(self, shared: Type, storage: str, precision: str) -> list[tree.Declaration]:
        """The names and initial values after a type, up to the semicolon."""
        declarations: list[tree.Declaration] = []
        while not self.accept(";"):
            if declarations and not self.accept(","):
                self.expect(";")
            declarations.append(self._variable(shared, storage, precision))
        return declarations

    def _variable(self, shared: Type, storage: str, precision: str) -> tree.Declaration:
        name, initial = self.new_name(), None
        type = self.array_suffix(shared)
        if self.accept("="):
            if storage not in ("local", "const", "global"):
                raise Mistake(name, f"cannot initialize a variable that is {storage}")
            initial = self.assignment()
            if type.size == 0 and initial.type.is_array and initial.type.element is type.element:
                type = initial.type
            initial = rules.fitted("=", initial, type)
            if initial.traits and storage != "local":
                raise Mistake("=", f"a {storage} variable's initializer must be constant")
        elif storage == "const":
            raise Mistake(name, "variables with qualifier 'const' must be initialized")
        if not rules.is_value(type) and not (storage == "uniform" and type.name in SAMPLERS):
            raise Mistake(name, f"a variable cannot be of type '{type}'")
        variable = Variable(name, type, storage, precision)
        if initial is not None and storage == "const":
            variable.value = initial.value
        self.declare(name, variable)
        return tree.Declaration(variable, initial)

    def annotate(self, statements: list[Statement], start: int) -> None:
        """Give statements the comments around the tokens that they were made from."""
        if above := self.source.above[start]:
            statements[0].above = above
        beside = self.source.beside[start]
        if not beside and self.tokens[self.at - 1] == ";":
            beside = self.source.beside[self.at - 1]
        if beside:
            for statement in statements:
                statement.beside = beside

    def statements_to_brace(self) -> list[Statement]:
        body: list[Statement] = []
        while self.tokens[self.at] != "}":
            body += self._statement()
        self.at += 1
        return body

    def _statement(self) -> list[Statement]:
        start = self.at
        if compound := self._compounds.get(self.tokens[start]):
            self.at += 1
            made = [compound()]
        else:
            made = self._simple_statement()
        if made:
            self.annotate(made, start)
        return made

    def _simple_statement(self) -> list[Statement]:
        if self.accept(";"):
            return []
        if not self._is_at_declaration():
            expression = self.expression()
            self.expect(";")
            return [tree.Evaluate(expression)]
        if self.accept("precision"):
            return [self.default_precision()]
        made: list[Statement] = []
        storage = "const" if self.accept("const") else "local"
        precision = self.precision()
        declarations = self.variables(self.type(made), storage, precision)
        return [*made, *declarations]

    def _is_at_declaration(self) -> bool:
        tokens, at = self.tokens, self.at + 1
        if not isinstance(self.names.get(tokens[self.at]), Type):
            if tokens[at].isidentifier() and tokens[self.at].isidentifier():
                return True  # so that the complaint is of an unknown type
            return tokens[self.at] in _DECLARATION_STARTS
        depth = 0
        while tokens[at] and (depth or tokens[at] == "["):
            depth += (tokens[at] == "[") - (tokens[at] == "]")
            at += 1
        return tokens[at] != "("

    def _open_scope(self) -> None:
        if len(self.scopes) > MAX_BLOCK_NESTING + 1:
            complaint = f"statements are nested more than {MAX_BLOCK_NESTING} deep"
            raise Mistake(self.tokens[self.at - 1], complaint)
        self.scopes.append({})

    def _body(self) -> list[Statement]:
        return self.statements_to_brace() if self.accept("{") else self._statement()

    def _scoped_body(self) -> list[Statement]:
        self._open_scope()
        body = self._body()
        self.close_scope()
        return body

    def _block(self) -> Statement:
        self.at -= 1
        return tree.Block(self._scoped_body())

    def _bracketed(self) -> Expression:
        self.expect("(")
        expression = self.expression()
        self.expect(")")
        return expression

    def _if(self) -> Statement:
        branches = []
        while True:
            beside = self.source.beside[self.at - 1]
            condition = rules.condition("if", self._bracketed())
            branches.append(tree.Branch(condition, self._scoped_body(), beside))
            if not self.accept("else"):
                return tree.If(branches)
            if not self.accept("if"):
                beside = self.source.beside[self.at - 1]
                return tree.If([*branches, tree.Branch(None, self._scoped_body(), beside)])

    def _for(self) -> Statement:
        self._open_scope()
        self.expect("(")
        start = self._simple_statement()
        if not all(isinstance(s, tree.Declaration | tree.Evaluate) for s in start):
            raise Mistake("for", "a loop must start with variables or an expression")
        condition, first = (None, []) if self.tokens[self.at] == ";" else self._test("for")
        self.expect(";")
        step = None if self.tokens[self.at] == ")" else self.expression()
        return tree.Loop(start, condition, step, first + self._loop_body())

    def _while(self) -> Statement:
        self._open_scope()
        self.expect("(")
        condition, first = self._test("while")
        return tree.Loop([], condition, None, first + self._loop_body())

    def _test(self, keyword: str) -> tuple[Expression | None, list[Statement]]:
        """A loop's condition. One that declares a variable becomes the start of the body."""
        if not self._is_at_declaration():
            return rules.condition(keyword, self.expression()), []
        declaration = self._variable(self.type(None), "local", "")
        if declaration.initial is None:
            self.expect("=")
        is_over = rules.unary("!", rules.condition(keyword, tree.Name(declaration.variable)))
        return None, [declaration, tree.If([tree.Branch(is_over, [tree.Jump("break")], "")])]

    def _loop_body(self) -> list[Statement]:
        self.expect(")")
        self._enclosing.append("loop")
        body = self._body()
        self._enclosing.pop()
        self.close_scope()
        return body

    def _do(self) -> Statement:
        self._enclosing.append("loop")
        body = self._scoped_body()
        self._enclosing.pop()
        self.expect("while")
        condition = rules.condition("while", self._bracketed())
        self.expect(";")
        return tree.DoWhile(body, condition)

    def _switch(self) -> Statement:
        selector = self._bracketed()
        if selector.type not in (INT, UINT):
            raise Mistake("switch", "init-expression in a switch statement must be an integer")
        self.expect("{")
        self._open_scope()
        self._enclosing.append("switch")
        cases: list[tree.Case] = []
        seen: set[int | None] = set()
        while not self.accept("}"):
            token = self.tokens[self.at]
            if token in ("case", "default"):
                if not cases or cases[-1].body:
                    cases.append(tree.Case([], []))
                cases[-1].labels.append(self._label(selector.type, seen))
            elif cases:
                cases[-1].body.extend(self._statement())
            else:
                raise Mistake(token, "statement before the first label of a switch")
        if cases and self.tokens[self.at - 2] == ":":
            raise Mistake("}", "no statement between the last label and the end of the switch")
        self._enclosing.pop()
        self.close_scope()
        return tree.Switch(selector, cases)

    def _label(self, type: Type, seen: set[int | None]) -> Expression | None:
        token, label, number = self.tokens[self.at], None, None
        self.at += 1
        if token == "case":
            label = self.expression()
            number = rules.constant_integer(token, label)
            rules.check_same(token, label.type, type)
        if number in seen:
            raise Mistake(token, "duplicate label")
        seen.add(number)
        self.expect(":")
        return label

    def _jump(self) -> Statement:
        keyword, result = self.tokens[self.at - 1], None
        if keyword == "return" and self.function is not None:
            self.has_returned = True
            result = None if self.tokens[self.at] == ";" else self.expression()
            if result is not None and self.function.result is VOID:
                raise Mistake(keyword, "void function cannot return a value")
            if result is None:
                rules.check_same(keyword, VOID, self.function.result)
            else:
                result = rules.fitted(keyword, result, self.function.result)
        elif keyword == "discard":
            if self.is_compute:
                raise fragment_only(keyword)
        elif not ("loop" in self._enclosing if keyword == "continue" else self._enclosing):
            raise Mistake(
                keyword, "is allowed only in a loop" + " or a switch" * (keyword == "break")
            )
        self.expect(";")
        return tree.Jump(keyword, result)
