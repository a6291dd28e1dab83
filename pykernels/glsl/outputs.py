"""Divides a program whose outputs one draw cannot write together."""

import functools
import itertools

from ..backends.layout import lanes_of
from ..dtypes import DType
from .program import ProgramSpec, capitalize
from .types import SCALAR_TYPE, TEXEL_TYPE


@functools.lru_cache(maxsize=256)
def split_outputs(program: ProgramSpec, most: int) -> tuple[ProgramSpec, ...]:
    """Programs that each write at most so many of its outputs, with equal lanes, in order."""
    outputs = program.outputs
    types = TEXEL_TYPE if program.packed_output else SCALAR_TYPE

    def keeping(kept: tuple[tuple[str, DType], ...]) -> ProgramSpec:
        ignored = (output for output in outputs if output not in kept)
        setters = [f"void set{capitalize(name)}({types[t]} value) {{}}" for name, t in ignored]
        return program._replace(outputs=kept, code="\n".join([*setters, program.code]))

    runs = [tuple(run) for _, run in itertools.groupby(outputs, lambda pair: lanes_of(pair[1]))]
    parts = [run[first : first + most] for run in runs for first in range(0, len(run), most)]
    return tuple(map(keeping, parts)) if len(parts) > 1 else (program,)
