"""Obeys directives and expands macros, keeping each token's line and comments."""

import functools
from typing import NamedTuple

from .conditions import is_true
from .errors import MAX_MACRO_NESTING, MAX_MACRO_TOKENS, Mistake
from .lexer import NAME_STARTS, Line, integer_value, read_lines

END = ""  # the token after the last


class Source:
    """Tokens, and lists of the same length that say where each stood."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.lines: list[int] = []
        self.beside: list[str] = []  # the comment that ends the token's line
        self.above: list[tuple[str, ...]] = []  # the lines of comment just before the token
        self.version = 300
        self.directives: list[str] = []  # #extension and #pragma, which are for the driver


class _Macro(NamedTuple):
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]


class _Spent(str):
    """A macro's name that was met inside its own expansion, and so is never expanded."""


_LEAVE = "end of a macro"  # no token holds a space
_PREDEFINED = {
    "GL_ES": "1",
    "GL_FRAGMENT_PRECISION_HIGH": "1",
    "__FILE__": "0",
    "__LINE__": "0",
    # A user's code must take the same branches on every back end.
    "__VERSION__": "300",
}


# Code without these means the same wherever it stands.
_NEEDS_CONTEXT = ("#", "/*", "\\", "\r", *_PREDEFINED)
_VERSIONS = {"#version 300 es": 300, "#version 310 es": 310}


def preprocess(text: str) -> Source:
    first, _, rest = text.partition("\n")
    if first in _VERSIONS and not any(mark in rest for mark in _NEEDS_CONTEXT):
        source = _by_paragraphs(rest, first_line=2)
        source.version = _VERSIONS[first]
    else:
        preprocessor = _Preprocessor(text)
        try:
            source = preprocessor.run()
        except Mistake as mistake:
            raise mistake.at(text, preprocessor.number) from None
    # As far as the parser looks ahead.
    source.tokens += [END] * 4
    source.lines += (source.lines[-1:] or [1]) * 4
    source.beside += [""] * 4
    source.above += [()] * 4
    return source


def _by_paragraphs(text: str, first_line: int) -> Source:
    """Most paragraphs recur from shader to shader, and need no look at each line."""
    source = Source()
    above: tuple[str, ...] = ()
    for paragraph in text.split("\n\n"):
        part, below = _paragraph(paragraph, above)
        source.tokens += part.tokens
        source.lines += map((first_line - 1).__add__, part.lines)
        source.beside += part.beside
        source.above += part.above
        first_line, above = first_line + paragraph.count("\n") + 2, below
    return source


@functools.lru_cache(maxsize=1024)
def _paragraph(text: str, above: tuple[str, ...]) -> tuple[Source, tuple[str, ...]]:
    """It takes the comments that stand before it, and gives those that it ends with."""
    preprocessor = _Preprocessor(text)
    preprocessor.above += above
    return preprocessor.run(), tuple(preprocessor.above)


class _Preprocessor:
    def __init__(self, text: str) -> None:
        self.number = 1
        self._lines = read_lines(text)
        self._source = Source()
        self._macros = {name: _Macro(None, (value,)) for name, value in _PREDEFINED.items()}
        self._expanding: list[str] = []
        self._budget = MAX_MACRO_TOKENS
        self._line_shift = 0  # what #line adds to __LINE__; errors count the text's own lines
        self._beside = ""
        self.above: list[str] = []  # comments that wait for a token
        # For each open #if: "taking" a branch, "seeking" one, or "done"; and whether #else is past.
        self._conditions: list[tuple[str, bool]] = []

    def run(self) -> Source:
        tokens, macro_names = self._source.tokens, self._macros.keys()
        while line := self._next_code():
            if macro_names.isdisjoint(line):
                tokens += line
            else:
                self._expand(line, tokens, 0, may_read_on=True)
            self._place_new_tokens()
        if self._conditions:
            raise Mistake("#if", "unexpected end of file found in conditional block")
        return self._source

    def _place_new_tokens(self) -> None:
        source = self._source
        if count := len(source.tokens) - len(source.lines):
            source.lines += [self.number] * count
            source.beside += [self._beside] * count
            source.above += [()] * count
            if self.above:
                source.above[-count] = tuple(self.above)
                self.above = []

    def _next_code(self) -> tuple[str, ...]:
        """The tokens of the next line that is compiled, or none at the end."""
        line = None
        for number, line in self._lines:
            tokens = line.tokens
            if tokens and tokens[0] == "#":
                self.number, self.above = number, []
                self._obey(line)
            elif self._conditions and self._conditions[-1][0] != "taking":
                continue
            elif tokens:
                self.number, self._beside = number, line.comment
                return tokens
            elif line.comment:
                self.above.append(line.comment)
        if line and line.is_open:
            raise Mistake("/*", "unexpected end of file found in comment")
        return ()

    def _obey(self, line: Line) -> None:
        words, last = list(line.tokens[1:]), line
        while last.is_open:  # a comment's line breaks do not end a directive
            _, last = next(self._lines, (0, Line(())))
            words += last.tokens
        if not words:
            return
        name = words.pop(0)
        if name in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
            self._branch(name, words)
        elif self._conditions and self._conditions[-1][0] != "taking":
            return
        elif name == "define":
            self._define(words, line.takes_arguments)
        elif name == "undef":
            self._macros.pop(_changeable(_only_name(name, words)), None)
        elif name == "error":
            raise Mistake("#error", " ".join(words))
        elif name == "line":
            numbers = [integer_value(word) for word in self._expanded(words, 0)]
            if len(numbers) not in (1, 2) or numbers[0] is None or numbers[0] >> 31:
                raise Mistake("#line", "invalid line number")
            self._line_shift = numbers[0] - self.number - 1
        elif name == "version":
            if words not in (["300", "es"], ["310", "es"]) or self._source.tokens:
                raise Mistake("#version", "must come first, and be 300 es or 310 es")
            self._source.version = int(words[0])
        elif name == "extension" and (len(words) != 3 or words[1] != ":"):
            raise Mistake("#extension", "invalid extension directive")
        elif name in ("extension", "pragma"):
            self._source.directives.append(" ".join([f"#{name}", *words]))
        else:
            raise Mistake(name, "invalid directive name")

    def _branch(self, name: str, words: list[str]) -> None:
        conditions = self._conditions
        if name.startswith("if"):
            state = "done" if conditions and conditions[-1][0] != "taking" else "seeking"
        elif not conditions:
            raise Mistake(f"#{name}", "found without a matching #if")
        else:
            state, is_past_else = conditions.pop()
            if name == "endif":
                return
            if is_past_else:
                raise Mistake(f"#{name}", "found after #else")
        if state != "seeking":
            state = "done"
        elif name == "else" or self._holds(name, words):
            state = "taking"
        conditions.append((state, name == "else"))

    def _holds(self, name: str, words: list[str]) -> bool:
        if name in ("ifdef", "ifndef"):
            return (_only_name(name, words) in self._macros) == (name == "ifdef")
        settled, at = [], 0
        while at < len(words):
            word, at = words[at], at + 1
            if word == "defined":
                is_bracketed = words[at : at + 3 : 2] == ["(", ")"]
                subject = words[at + is_bracketed : at + is_bracketed + 1]
                word = str(int(_only_name("defined", subject) in self._macros))
                at += 3 if is_bracketed else 1
            settled.append(word)
        return is_true(self._expanded(settled, 0))

    def _define(self, words: list[str], takes_arguments: bool) -> None:
        name = _changeable(_only_name("define", words[:1]))
        macro = _Macro(None, tuple(words[1:]))
        if takes_arguments:
            end = words.index(")") if ")" in words else 0
            names = tuple(_only_name("define", [word]) for word in words[2:end:2])
            is_list = end > 0 and " ".join(words[2:end]) == " , ".join(names)
            if not is_list or len(set(names)) < len(names):
                raise Mistake(name, "invalid macro parameters")
            macro = _Macro(names, tuple(words[end + 1 :]))
        if self._macros.setdefault(name, macro) != macro:
            raise Mistake(name, "macro redefined")

    def _expanded(self, tokens: list[str], depth: int) -> list[str]:
        if self._macros.keys().isdisjoint(tokens):
            return tokens
        result: list[str] = []
        self._expand(tuple(tokens), result, depth, may_read_on=False)
        return result

    def _expand(
        self, tokens: tuple[str, ...], result: list[str], depth: int, *, may_read_on: bool
    ) -> None:
        macros, expanding = self._macros, self._expanding
        pending = list(reversed(tokens))
        while pending:
            token = pending.pop()
            if token is _LEAVE:
                expanding.pop()
            elif token not in macros or type(token) is _Spent:
                result.append(token)
            elif token in expanding:
                result.append(_Spent(token))
            elif token == "__LINE__":
                result.append(str(self.number + self._line_shift))
            elif macros[token].parameters is not None and self._peek(pending, may_read_on) != "(":
                result.append(token)
            else:
                if depth + len(expanding) >= MAX_MACRO_NESTING:
                    raise Mistake(token, f"macros are nested more than {MAX_MACRO_NESTING} deep")
                body = self._substitute(token, pending, depth, may_read_on)
                expanding.append(token)
                pending.append(_LEAVE)
                pending += reversed(body)

    def _peek(self, pending: list[str], may_read_on: bool) -> str:
        while pending and pending[-1] is _LEAVE:
            pending.pop()
            self._expanding.pop()
        if not pending and may_read_on:
            self._place_new_tokens()
            pending += reversed(self._next_code())
        return pending[-1] if pending else END

    def _substitute(
        self, name: str, pending: list[str], depth: int, may_read_on: bool
    ) -> list[str]:
        parameters, body = self._macros.get(name) or _Macro(None, (name,))
        values = {}
        if parameters is not None:
            arguments = self._take_arguments(name, pending, may_read_on)
            if len(arguments) != len(parameters) and (parameters or arguments != [[]]):
                raise Mistake(
                    name, f"macro takes {len(parameters)} arguments, not {len(arguments)}"
                )
            for parameter, argument in zip(parameters, arguments, strict=False):
                self._spend(name, len(argument))
                values[parameter] = self._expanded(argument, depth + 1)
        pieces = [values.get(token, [token]) for token in body]
        self._spend(name, len(pieces) + sum(map(len, pieces)) + 1)
        return [token for piece in pieces for token in piece]

    def _take_arguments(self, name: str, pending: list[str], may_read_on: bool) -> list[list[str]]:
        pending.pop()
        arguments: list[list[str]] = [[]]
        depth = 0
        while self._peek(pending, may_read_on):
            token = pending.pop()
            if depth == 0 and token == ")":
                return arguments
            if depth == 0 and token == ",":
                arguments.append([])
            else:
                depth += (token == "(") - (token == ")")
                arguments[-1].append(token)
        raise Mistake(name, "unterminated macro invocation")

    def _spend(self, name: str, tokens: int) -> None:
        self._budget -= tokens
        if self._budget < 0:
            raise Mistake(name, f"macros expand to more than {MAX_MACRO_TOKENS} tokens")


def _only_name(directive: str, words: list[str]) -> str:
    if len(words) != 1 or words[0][0] not in NAME_STARTS:
        raise Mistake(words[-1] if words else directive, f"{directive} needs one name")
    return words[0]


def _changeable(name: str) -> str:
    if name in _PREDEFINED or name == "defined" or name.startswith("GL_"):
        raise Mistake(name, "macro name is reserved")
    return name
