"""Users' snippets of GLSL, as the bodies of functions on scalars."""

import functools
from collections.abc import Mapping

import numpy.typing as npt

from ..compiler.lexer import is_name, mentions, read_lines
from ..defaults import requested
from ..dtypes import COMPUTED_AS, FLOAT32, DType
from ..glsl.program import Program
from ..glsl.source import function, tidy
from ..glsl.types import SCALAR_TYPE
from .glsl_programs import run_program


def as_body(snippet: str) -> str:
    """A snippet is an expression, or statements that return."""
    code = tidy(snippet)
    if "return" in mentions(code):
        return code
    has_comment = any(line.comment for _, line in read_lines(code))
    return f"return {code}\n;" if has_comment else f"return {code.rstrip(';')};"


def computed_as(dtype: DType) -> DType:
    """GLSL has no narrow types, so such a result is wrapped or rounded afterwards."""
    return COMPUTED_AS.get(dtype, dtype)


def typed_parameters(parameters: str | Mapping[str, npt.DTypeLike]) -> dict[str, DType]:
    if isinstance(parameters, str):
        parameters = dict.fromkeys(parameters.replace(",", " ").split(), FLOAT32)
    for name in parameters:
        if not is_name(name) or name in (*SCALAR_TYPE.values(), "T"):
            raise ValueError(
                f'{name!r} cannot name a parameter; give names, as in "a b", or a dict from each '
                "name to its dtype"
            )
    return {name: requested(dtype) for name, dtype in parameters.items()}


@functools.lru_cache(maxsize=256)
def check_compiles(name: str, body: str, result: DType, *parameters: tuple[str, DType]) -> None:
    """Raise a snippet's errors now, and not from the middle of the shader that it fuses into."""
    declared = ", ".join(f"{SCALAR_TYPE[dtype]} {parameter}" for parameter, dtype in parameters)
    code = f"{function(f'{SCALAR_TYPE[result]} snippet({declared})', body)}\nvoid main() {{}}"
    run_program(type(name, (Program,), {"user_code": code, "output_shape": ()})())
