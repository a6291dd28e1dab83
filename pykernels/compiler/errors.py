"""How the compiler refuses a shader, and the limits past which it does."""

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


def compile_error(source: str, log: str) -> ShaderCompileError:
    """An error that lists the source, and marks the lines that a log in ANGLE's form names."""
    places = (entry.split(":", 2) for entry in log.split("ERROR: ")[1:])
    faulty = {place[1] for place in places if len(place) == 3}
    listing = "\n".join(
        f"{'>>' if str(number) in faulty else '  '}{number:4} | {line}".rstrip()
        for number, line in enumerate(source.split("\n"), 1)
    )
    return ShaderCompileError(f"GLSL did not compile:\n{listing}\n\n{log}", source, log)
