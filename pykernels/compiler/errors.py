"""How the compiler refuses a shader, and the limits past which it does."""

from collections.abc import Container

from ..errors import ShaderCompileError

# Pyodide's stack is small, and WGSL compilers have limits of their own.
MAX_BLOCK_NESTING = 60
MAX_EXPRESSION_NESTING = 100  # counting the blocks around the expression
MAX_CHAIN = 500  # terms in a + b + c + ...
MAX_STRUCT_NESTING = 8
MAX_SCALARS = 65_536  # in one array or struct
MAX_MACRO_NESTING = 64
MAX_MACRO_TOKENS = 200_000  # that all the macros of a shader take and give


class Mistake(Exception):
    """A fault in the source. Whoever knows the line turns it into a ShaderCompileError."""

    def __init__(self, token: str, complaint: str) -> None:
        self.token = token
        self.complaint = complaint

    def at(self, source: str, line: int) -> ShaderCompileError:
        return compile_error(source, f"ERROR: 0:{line}: '{self.token}' : {self.complaint}")


def complaints(log: str) -> dict[int, str]:
    """The first complaint about each line, from a log in ANGLE's form."""
    found: dict[int, str] = {}
    for entry in log.split("ERROR: ")[1:]:
        place = entry.partition("\n")[0].split(":", 2)
        if len(place) == 3 and place[1].isdecimal():
            found.setdefault(int(place[1]), place[2].strip())
    return found


def marked(source: str, faulty: Container[int]) -> str:
    return "\n".join(
        f"{'>>' if number in faulty else '  '}{number:4} | {line}".rstrip()
        for number, line in enumerate(source.split("\n"), 1)
    )


def compile_error(source: str, log: str) -> ShaderCompileError:
    """An error that lists the source, and marks the lines that the log names."""
    listing = marked(source, complaints(log))
    return ShaderCompileError(f"GLSL did not compile:\n{listing}\n\n{log}", source, log)
