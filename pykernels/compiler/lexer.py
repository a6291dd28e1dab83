"""Splits GLSL into tokens, which are plain strings."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_COMMENT = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_TOKEN = re.compile(
    rf"[A-Za-z_]\w*|{_COMMENT}|0[xX]\w*|\.?\d(?:[eE][-+]|[\w.])*"
    r"|<<=?|>>=?|\+\+|--|&&|\|\||\^\^|[-+*/%&|^<>=!]=|\S",
    re.ASCII,
)
# A comment is matched whole, so that the words in it are not taken for names.
_NAME = re.compile(rf"({_COMMENT}|(?<![\w.])[A-Za-z_]\w*)")
_FLOAT = re.compile(
    rf"{_COMMENT}|(?<![\w.])(?:(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)(?![\w.])"
)
NAME_STARTS = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_")


class Line(NamedTuple):
    tokens: tuple[str, ...]
    comment: str = ""  # in the form "// text", however it was written
    is_open: bool = False  # whether it ends inside a block comment
    takes_arguments: bool = False  # whether it is a #define with "(" right after the name


def mentions(code: str) -> list[str]:
    """The identifiers in some code, apart from fields and swizzles."""
    return [name for name in _NAME.findall(code) if name[0] != "/"]


@functools.lru_cache(maxsize=2048)
def names_in(code: str) -> tuple[str, ...]:
    """The same, each once. It is for definitions, which recur."""
    return tuple([name for name in dict.fromkeys(_NAME.findall(code)) if name[0] != "/"])


def has_loop(code: str) -> bool:
    return not {"for", "while"}.isdisjoint(_NAME.findall(code))


def is_name(text: str) -> bool:
    """Whether it is an identifier that begins with a letter."""
    return text.isascii() and text.isidentifier() and text[0] != "_"


def rename(code: str, names: Mapping[str, str]) -> str:
    """Replace whole identifiers, leaving fields and swizzles alone."""
    pieces = _split_at_names(code)
    return "".join(map(names.get, pieces, pieces))


_split_at_names = functools.lru_cache(maxsize=256)(_NAME.split)


def with_double_literals(code: str) -> str:
    return _FLOAT.sub(lambda match: match[0] if match[0][0] == "/" else f"{match[0]}lf", code)


def read_lines(text: str) -> Iterator[tuple[int, Line]]:
    """Each line with its number. One that a backslash continues is joined to the next."""
    continued: list[str] = []
    is_open = False
    for number, row in enumerate((text.replace("\r\n", "\n") + "\n").split("\n"), 1):
        if row.endswith("\\"):
            continued.append(row[:-1])
            continue
        if continued:
            number, row, continued = number - len(continued), "".join(continued) + row, []
        line = _read_line("/* " + row if is_open else row)
        is_open = line.is_open
        yield number, line


@functools.lru_cache(maxsize=4096)
def _read_line(row: str) -> Line:
    tokens: list[str] = _TOKEN.findall(row)
    if "#" not in row and "//" not in row and "/*" not in row:
        return Line(tuple(tokens))
    code, words, is_open = [], [], False
    for token in tokens:
        if token.startswith("//"):
            words += token[2:].split()
        elif token.startswith("/*"):
            is_open = len(token) < 4 or not token.endswith("*/")
            words += token[2 : None if is_open else -2].split()
        else:
            code.append(token)
    comment = " ".join(["//", *words]).replace("\0", "").rstrip("\\ ") if words else ""
    takes_arguments = False
    if code[:2] == ["#", "define"] and code[3:4] == ["("]:
        matches = [match for match in _TOKEN.finditer(row) if match[0][0] != "/"]
        takes_arguments = matches[2].end() == matches[3].start()
    return Line(tuple(code), comment, is_open, takes_arguments)


def integer_value(token: str) -> int | None:
    """The value of a decimal, octal or hexadecimal literal, if that is what the token is."""
    digits = token[:-1] if token.endswith(("u", "U")) else token
    if not (digits.isascii() and digits.isalnum() and digits[0].isdigit()):
        return None
    base = 16 if digits[:2] in ("0x", "0X") else 8 if digits[0] == "0" else 10
    try:
        return int(digits, base) if base == 16 or digits.isdigit() else None
    except ValueError:
        return None
