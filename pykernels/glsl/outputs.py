"""Divides a program that has more outputs than the device has render targets."""

import functools

from ..dtypes import DType
from .program import ProgramSpec, capitalize
from .types import SCALAR_TYPE, TEXEL_TYPE


@functools.lru_cache(maxsize=256)
def split_outputs(program: ProgramSpec, most: int) -> tuple[ProgramSpec, ...]:
    """Programs that each write at most so many of its outputs, in order."""
    outputs = program.outputs
    types = TEXEL_TYPE if program.packed_output else SCALAR_TYPE

    def keeping(kept: tuple[tuple[str, DType], ...]) -> ProgramSpec:
        ignored = (output for output in outputs if output not in kept)
        setters = [f"void set{capitalize(name)}({types[t]} value) {{}}" for name, t in ignored]
        return program._replace(outputs=kept, code="\n".join([*setters, program.code]))

    return tuple(keeping(outputs[first : first + most]) for first in range(0, len(outputs), most))
