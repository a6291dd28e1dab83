"""Reads a translated function back as a tree. The translator puts one statement on each line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...glsl.source import mentions

_LINE = re.compile(r" *(.*?)(  //.*)?")
_DECLARATION = re.compile(r"((?:bool|u?int|float|vec\d)(?:\[\d+\])?) (\w+(?:, \w+)*)(?: = (.*))?;")


class Statement(NamedTuple):
    code: str
    mark: str  # the comment that names its Python line
    body: tuple["Statement", ...] = ()
    orelse: tuple["Statement", ...] = ()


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
