"""Reads a translated function back as a tree. The translator puts one statement on each line."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...compiler.lexer import mentions

_LINE = re.compile(r" *(.*?)(  //.*)?")
_ASSIGNMENT = re.compile(r"(\w+)(?:\[.*?\])? = ")
_DECLARATION = re.compile(r"((?:bool|u?int|float|vec\d)(?:\[\d+\])?) (\w+(?:, \w+)*)(?: = (.*))?;")


class Statement(NamedTuple):
    code: str
    mark: str  # the comment that names its Python line
    body: tuple["Statement", ...] = ()
    orelse: tuple["Statement", ...] = ()

    @property
    def keyword(self) -> str:
        return mentions(self.code)[0]

    @property
    def is_branch(self) -> bool:
        return self.keyword == "if" and self.code.endswith("{")


class Declaration(NamedTuple):
    type: str
    names: list[str]
    value: str | None


def parse_function(text: str) -> Statement:
    """The header, with the rest as its body."""
    matches = (_LINE.fullmatch(line) for line in text.split("\n") if not line.startswith("//"))
    (function,), _ = _parse_block(Statement(match[1], match[2] or "") for match in matches if match)
    return function


def _parse_block(lines: Iterator[Statement]) -> tuple[tuple[Statement, ...], str]:
    """The statements, and the line that closed them."""
    block: list[Statement] = []
    for line in lines:
        if line.code.startswith("}"):
            return tuple(block), line.code
        if line.code.endswith("{"):
            body, closing = _parse_block(lines)
            line = line._replace(body=body, orelse=_parse_block(lines)[0] if closing != "}" else ())
        block.append(line)
    return tuple(block), ""


def parse_declaration(code: str) -> Declaration | None:
    match = _DECLARATION.fullmatch(code)
    return Declaration(match[1], match[2].split(", "), match[3]) if match else None


def assigned_name(code: str) -> str | None:
    return match[1] if (match := _ASSIGNMENT.match(code)) else None


def take_overtaking(
    branch: Statement, following: deque[Statement], helpers: Iterable[str]
) -> list[Statement]:
    """Remove the statements that may run between the test and the body of `if ...: return`.

    The GPU then has arithmetic to do while it decides on the jump.
    """
    body = branch.body
    is_flat = not any(statement.code.endswith("{") for statement in body)
    if branch.orelse or not (body and is_flat and body[-1].keyword == "return"):
        return []
    used = {name for statement in body for name in mentions(statement.code)}
    overtaking = []
    while following:
        code = following[0].code
        is_plain = parse_declaration(code) or assigned_name(code) not in (None, *used)
        if not is_plain or not {"pk_loopEnd", *helpers}.isdisjoint(mentions(code)):
            break
        overtaking.append(following.popleft())
    return overtaking


def last_arguments(call: str, count: int) -> list[str]:
    """The variables that end a call, which are where a helper leaves its results."""
    return mentions(call)[-count:] if count else []


def closing_parenthesis(code: str, start: int) -> int:
    """Where the parenthesis that opens just before `start` closes."""
    depth = 1
    for position in range(start, len(code)):
        depth += (code[position] == "(") - (code[position] == ")")
        if depth == 0:
            break
    return position
