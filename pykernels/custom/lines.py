"""Comments that tie generated GLSL to Python lines. They last through fusion into any shader."""

import re
from urllib.parse import quote, unquote

_MARK = re.compile(r"// (?:def \S+ in (?P<file>\S+)|line (?P<line>\d+))$")


def function_mark(name: str, filename: str) -> str:
    return f"// def {quote(name)} in {quote(filename, safe='/<>:')}"


def line_mark(line: int) -> str:
    return f"  // line {line}"


def line_map(glsl: str) -> dict[int, tuple[str, int]]:
    """For each line of a shader that came from Python, its file and line. Lines count from 1."""
    found, filename = {}, None
    for number, text in enumerate(glsl.split("\n"), 1):
        if mark := _MARK.search(text):
            if mark["file"]:
                filename = unquote(mark["file"])
            elif filename is not None:
                found[number] = (filename, int(mark["line"]))
    return found


class ShaderText(str):
    """The source of a shader."""

    @property
    def line_map(self) -> dict[int, tuple[str, int]]:
        """For each line that came from Python, its file and line there. Lines count from 1."""
        return line_map(self)
