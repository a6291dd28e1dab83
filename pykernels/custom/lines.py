"""Comments that tie generated GLSL to Python lines. They last through fusion into any shader."""

from collections.abc import Iterable
from urllib.parse import quote, unquote

from ..compiler.lexer import read_lines


def function_mark(name: str, filename: str) -> str:
    return f"// def {quote(name)} in {quote(filename, safe='/<>:')}"


def line_mark(line: int) -> str:
    return f"  // line {line}"


def marked_file(comments: Iterable[str]) -> str:
    """From the comments above a function. It is empty unless the user wrote that."""
    return next((unquote(x.split()[-1]) for x in comments if x.startswith("// def ")), "")


def marked_line(comment: str) -> int:
    """From the comment beside a statement, or else 0."""
    return int(comment.split()[-1]) if comment.startswith("// line ") else 0


def line_map(shader: str) -> dict[int, tuple[str, int]]:
    """For each line of a shader that came from Python, its file and line. Lines count from 1."""
    found, filename = {}, None
    for number, line in read_lines(shader):
        match line.comment.split():
            case ["//", "def", _, "in", file]:
                filename = unquote(file)
            case ["//", "line", digits] if filename is not None:
                found[number] = (filename, int(digits))
    return found


class ShaderText(str):
    """The source of a shader."""

    @property
    def line_map(self) -> dict[int, tuple[str, int]]:
        """For each line that came from Python, its file and line there. Lines count from 1."""
        return line_map(self)
