"""A kernel that supplies a whole `main`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy.typing as npt

from ..backends.source import ShaderSource
from ..compiler.lexer import is_name, mentions
from ..defaults import requested
from ..dtypes import FLOAT32, DType, Shape
from ..primitives.custom import Examples
from ..symbols.sizes import as_index


class Program:
    """A kernel written in GLSL. Subclass it, set the attributes, and pass it to `run_program`.

    Attributes:
        variable_names: A name for each input. Input "A" is read with `getA(i, j, ...)` or
            `getAAtOutCoords()`.
        output_shape: The shape of the result.
        user_code: GLSL with a `void main()` that calls `setOutput(value)`.
        uniforms: The GLSL type of each value that is given at the call, by name.
        packed_inputs: Whether `getA` gives four consecutive elements at once.
        packed_output: Whether `main` computes four consecutive elements at once.
        input_dtypes: The dtype in which an input is read, by name. The default is float32.
        output_dtype: The dtype of the result. A mapping from names to dtypes declares several
            results of one shape; result "Low" is written with `setLow(value)`.
        reads_per_element: About how often each input element is fetched. When it is small, the
            work that feeds the program is fused into its fetches instead of being stored.
        steps_per_element: About how many loop passes one element can take. A draw that could last
            long enough for the system to reset the GPU is made in several parts.
    """

    variable_names: Sequence[str] = ()
    output_shape: Sequence[int]
    user_code: str
    uniforms: Mapping[str, str] = {}
    packed_inputs: bool = False
    packed_output: bool = False
    input_dtypes: Mapping[str, npt.DTypeLike] = {}
    output_dtype: npt.DTypeLike | Mapping[str, npt.DTypeLike] = FLOAT32
    reads_per_element: float = float("inf")
    steps_per_element: float | None = None

    # A packed program may cut its output into this many equal parts, and write the same texel of
    # each part from one fragment, with `setOutput(tile, value)`.
    _tiles: int = 1
    # A GPU runs a patch of fragments until the slowest is done. A program whose loops vary over a
    # picture gives the lanes in one of its rows, so that a patch holds neighbouring pixels.
    _row_lanes: int = 0
    # On WebGPU, a program may run as so many workgroups of so many threads. Its `main` then asks
    # `getGroupIndex()`, and follows each `setOutput(value)` with `writeTexel(texel)`; or, if its
    # output is not packed and has 32 bits, with `writeElement(index)`.
    _workgroups: tuple[int, int] | None = None
    # Instead, such a program may work on the words of `atomicOutput`, which start as zeros.
    _is_atomic: bool = False
    # Where it differs from `reads_per_element`: a product with few rows reads its weights once.
    _reads_of_last_input: float | None = None
    # A program that takes the other inputs, and makes the first one's memory hold the result.
    _in_place: "Program | None" = None


@dataclass(frozen=True, eq=False)
class Threads:
    """A whole compute shader, whose threads write where they like. Nothing fuses with it.

    Its first `updated` outputs start as its first inputs. One more may follow: a word of zeros.
    """

    source: ShaderSource
    updated: int


class ProgramSpec(NamedTuple):
    """A Program as it was at the call: all that its source can depend on."""

    name: str
    inputs: tuple[tuple[str, DType], ...]
    outputs: tuple[tuple[str, DType], ...]
    shape: Shape
    code: str
    uniforms: tuple[tuple[str, str], ...]
    packed_inputs: bool
    packed_output: bool
    reads_per_element: float
    tiles: int
    steps_per_element: float | None
    row_lanes: int = 0
    workgroups: tuple[int, int] | None = None
    is_atomic: bool = False
    reads_of_last_input: float | None = None
    in_place: Any = None  # a ProgramSpec
    examples: Examples | None = None
    threads: Threads | None = None  # in the place of its code


def freeze_program(program: Program) -> ProgramSpec:
    declared: Any = program.output_dtype
    outputs = declared if isinstance(declared, Mapping) else {"Output": declared}
    return ProgramSpec(
        type(program).__name__,
        tuple(
            (name, _dtype(program.input_dtypes.get(name, FLOAT32)))
            for name in program.variable_names
        ),
        tuple((name, _dtype(dtype)) for name, dtype in outputs.items()),
        tuple(map(as_index, program.output_shape)),
        program.user_code,
        tuple(program.uniforms.items()),
        program.packed_inputs,
        program.packed_output,
        program.reads_per_element,
        program._tiles,
        program.steps_per_element,
        program._row_lanes,
        program._workgroups,
        program._is_atomic,
        program._reads_of_last_input,
        program._in_place and freeze_program(program._in_place),
    )


def check_program(program: Program) -> None:
    """Find the mistakes in a user's Program that GLSL's compiler would miss or misname."""
    if not isinstance(program, Program):
        raise TypeError(f"expected an instance of a pk.Program subclass, not {program!r}")
    title = type(program).__name__
    for required in ("output_shape", "user_code"):
        if not hasattr(program, required):
            raise TypeError(f"{title} must set {required}")
    if isinstance(program.variable_names, str):
        raise TypeError(f"{title}.variable_names must be a tuple, such as ('A',), not a string")
    if unknown := set(program.input_dtypes) - set(program.variable_names):
        raise ValueError(f"{title}.input_dtypes names {sorted(unknown)}, which are not inputs")
    spec = freeze_program(program)
    for name, _ in (*spec.inputs, *spec.outputs, *spec.uniforms):
        if not is_name(name) or name.startswith("pk_"):
            raise ValueError(f"{title}: {name!r} cannot be a name in GLSL")
    if len({capitalize(name) for name, _ in spec.inputs}) != len(spec.inputs):
        raise ValueError(f"{title}: the inputs {program.variable_names} would share a getter")
    if spec.steps_per_element is not None and not 0 <= spec.steps_per_element < 2**63:
        raise ValueError(f"{title}.steps_per_element must be a count, not {spec.steps_per_element}")
    if "main" not in mentions(spec.code):
        raise ValueError(f"{title}.user_code must define `void main()`")
    complex_outputs = [dtype.kind == "c" for _, dtype in spec.outputs]
    if (spec.packed_output and any(complex_outputs)) or (
        spec.packed_inputs and any(dtype.kind == "c" for _, dtype in spec.inputs)
    ):
        raise TypeError(f"{title}: a complex dtype needs an unpacked program, where it is a pair")
    if len(set(complex_outputs)) != 1:
        raise TypeError(f"{title} needs at least one output, and all or none must be complex")


def capitalize(name: str) -> str:
    """The name as it appears in a getter or setter: `x` is read by `getX`."""
    return name[:1].upper() + name[1:]


def _dtype(declared: npt.DTypeLike) -> DType:
    return FLOAT32 if declared is FLOAT32 else requested(declared)
