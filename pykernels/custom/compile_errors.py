"""Restates a shader's compile error in terms of the lines that the user wrote."""

import linecache
import sys
import traceback

from ..compiler.errors import complaints, marked
from ..errors import ShaderCompileError
from ..glsl.program import Program
from ..glsl.source import tidy


def in_users_terms(error: ShaderCompileError, program: Program, code: str) -> ShaderCompileError:
    """`code` is what the compiler was given, which ends with the program's own lines."""
    own = tidy(program.user_code).split("\n")
    before, found, _ = error.source.partition(f"\n// {type(program).__name__}\n")
    skipped = (before + found + code).count("\n") + 1 - len(own)
    shifted = {line - skipped: complaint for line, complaint in complaints(error.log).items()}
    faults = {line: complaint for line, complaint in shifted.items() if 0 < line <= len(own)}
    if not (found and faults):
        return error
    report = [f"the GLSL of {type(program).__name__} did not compile:"]
    report.append(marked("\n".join(own), faults))
    for number, complaint in faults.items():
        place = _find_in_python(own[number - 1], type(program)) or f"line {number}"
        report.append(f"{place}: {complaint}")
    return ShaderCompileError("\n".join(report), error.source, error.log)


def _find_in_python(line: str, kind: type) -> str | None:
    """Where a line of GLSL is written: in the class's file, or in one that led to this call."""
    files = [getattr(sys.modules.get(kind.__module__), "__file__", "")]
    files += [frame.f_code.co_filename for frame, _ in traceback.walk_stack(None)]
    start = getattr(kind, "__firstlineno__", 0)
    for file in files:
        if file and "/pykernels/" not in file:
            numbered = enumerate(linecache.getlines(file), 1)
            if matches := [number for number, text in numbered if line.strip() in text]:
                return f'File "{file}", line {min(matches, key=lambda n: (n < start, n))}'
    return None
