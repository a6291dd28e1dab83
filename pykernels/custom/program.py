"""Wraps a translation in the `main` that runs it for each element."""

import functools
import math
from collections.abc import Iterable
from typing import Any

from ..dtypes import Shape
from ..glsl import addressing
from ..glsl.program import Program, ProgramSpec, freeze_program
from ..glsl.source import function, indent, lines
from ..glsl.types import TEXEL_TYPE
from ..symbols.sizes import is_multiple, largest, span_of
from .checking import code_dtype
from .translator.number_types import dtype_of, element_type
from .translator.translation import Translation

# One texel from the two vectors that it overlaps, when it skips `skipped` floats of the first.
_TEXEL_FROM = {
    2: "{T}({0}, {1})",
    3: "skipped == 0 ? {T}({0}, {1}.x) : skipped == 1 ? {T}({0}.yz, {1}.xy) : {T}({0}.z, {1})",
}
# In lockstep, a texel that spans two rows is computed twice, and holds up those around it.
_LEAST_UNEVEN_ROW = 100
_LONG_LOOP = 32  # passes
_NO_FAULT = "pk_fault = 0u;"


def capped_run(translation: Translation) -> str:
    """Statements that compute one element's results."""
    return lines(_allowance(translation), translation.statements)


def checked_run(translation: Translation) -> str:
    """The same, leaving in pk_fault only what this element did."""
    return lines(_NO_FAULT * bool(translation.reports), capped_run(translation))


def _allowance(translation: Translation) -> str:
    counts = "pk_passesLeft" in translation.definitions
    return f"pk_passesLeft = {translation.options.max_iterations};" * counts


def stored_width(translation: Translation) -> int:
    """How many lanes each element's results take. Any that are spare are sliced away afterwards.

    Unpadded, a texel of vec3s overlaps two of them, so each is computed one and a half times.
    That is cheaper than the slice, unless the kernel has long loops.
    """
    widths = {result.width for result in translation.results}
    if len(widths) > 1 or (widths == {3} and translation.counted_loops):
        return 4
    return widths.pop()


def write_program(
    translation: Translation,
    grid: Shape,
    reads_per_element: float,
    passes: float,
) -> ProgramSpec:
    """If any check is left, a last output has a code for each element."""
    width = stored_width(translation)
    program = _declare(translation, grid if width == 1 else (*grid, width))
    outputs = {f"Result{k}": dtype_of(r.type) for k, r in enumerate(translation.results)}
    program.reads_per_element = reads_per_element
    program.steps_per_element = min(passes, translation.options.max_iterations) / width
    lockstep = _lockstep(translation) if _suits_lockstep(translation, grid) else None
    program.packed_output = width > 1 or lockstep is not None

    if translation.uneven_passes >= _LONG_LOOP and len(grid) > 1:
        program._row_lanes = grid[-1] * width

    run = lines(_locate(translation), capped_run(translation))
    write = _two_for_each_texel if width in _TEXEL_FROM else _one_for_each_call
    definitions, main = lockstep or (
        _definitions(translation),
        write(translation, run, width),
    )
    if translation.reports:  # only the greatest code is wanted, so a texel's elements share one
        outputs["Fault"] = code_dtype(translation)
        code = "uvec4(pk_fault)" if program.packed_output else "pk_fault"
        main = lines(_NO_FAULT, main, f"setFault({code});")
    program.output_dtype = outputs
    program.user_code = "\n\n".join([*definitions, function("void main()", main)])
    return freeze_program(program)._replace(name=translation.name)


def _declare(translation: Translation, shape: Shape) -> Program:
    program = Program()
    program.variable_names = tuple(translation.inputs)
    program.input_dtypes = {
        name: dtype_of(element_type(array.dtype)) for name, (array, _) in translation.inputs.items()
    }
    program.uniforms = dict(translation.uniform_types)
    program.output_shape = shape
    return program


def _definitions(translation: Translation) -> tuple[str, ...]:
    coordinates = "\n".join(f"int pk_c{axis};" for axis in range(translation.rank or 0))
    return tuple(filter(None, (coordinates, *translation.definitions.values())))


def _suits_lockstep(translation: Translation, grid: Shape) -> bool:
    if not grid or not translation.inputs or stored_width(translation) > 1 or translation.is_wide:
        return False
    if translation.has_complex_numbers:
        return False
    return len(grid) == 1 or is_multiple(grid[-1], 4) or grid[-1] >= _LEAST_UNEVEN_ROW


@functools.lru_cache(maxsize=128)
def _lockstep(translation: Translation) -> tuple[tuple[str, ...], str] | None:
    from .lockstep import in_lockstep  # which loads the parser

    return in_lockstep(translation, _allowance(translation))


def fetches_per_element(translation: Translation, grid: Shape, shapes: list[Shape]) -> float:
    """How often the most used input's elements are read, which decides what is fused into it."""
    ratios = (
        translation.reads.get(name, 0)
        * largest(math.prod(grid))
        / max(largest(math.prod(shape)), 1)
        for name, shape in zip(translation.inputs, shapes, strict=True)
    )
    most = max([1.0, *ratios])
    return 2 ** math.ceil(math.log2(most)) if most <= 64 else math.inf


def passes_per_element(
    translation: Translation, grid: Shape, shapes: list[Shape], numbers: Iterable[Any]
) -> float:
    """About how long one element's loops run, which decides whether the draw is made in parts.

    A `range` of unknown length is taken to span the largest int argument, on both sides of 0.
    """
    if not translation.counted_loops:
        return 1
    lengths: dict[str, float] = {
        f"{name}Shape[{axis}]": span_of(size)[1]
        for name, shape in zip(("out", *translation.inputs), (grid, *shapes), strict=True)
        for axis, size in enumerate(shape)
    }
    ends = (end for n in numbers if n.__class__ is int for end in span_of(n))
    lengths[""] = max((2 * abs(end) + 1 for end in ends), default=math.inf)
    passes = sum(
        math.prod(lengths[n] if isinstance(n, str) else n for n in nest)
        for nest in translation.loops
    )
    return 2 ** math.ceil(math.log2(passes + 1)) if passes < 2**31 else math.inf


def _locate(translation: Translation) -> str:
    rank = translation.rank or 0
    statements = [addressing.unravel("element", "outShape", rank)]
    statements += [f"pk_c{axis} = c{axis};" for axis in range(rank)]
    if "pk_rand" in translation.definitions:
        statements.append("pk_element = element;\npk_wordsDrawn = 0;")
    return lines(*statements)


def _one_for_each_call(translation: Translation, run: str, width: int) -> str:
    results = translation.results
    writes = []
    for k, result in enumerate(results):
        value = result.code
        if result.width < width:
            value = f"{TEXEL_TYPE[dtype_of(result.type)]}({value}{', 0' * (width - result.width)})"
        writes.append(f"setResult{k}({value});")
    return lines(f"int element = getOutputIndex(){' >> 2' * (width == 4)};", run, *writes)


def _two_for_each_texel(translation: Translation, run: str, width: int) -> str:
    results = translation.results
    names = [(f"earlier{k}", f"later{k}") for k in range(len(results))]
    shifts = [f"{a} = {b};\n{b} = {r.code};" for (a, b), r in zip(names, results, strict=True)]
    body = lines(f"int element = next * {width} < outSize ? next : first;", run, *shifts)
    both = f"for (int next = first; next < first + 2; next++) {{\n{indent(body)}\n}}"
    if translation.is_wide:  # SwiftShader takes minutes over a loop around a double's logarithm
        both = lines(*(f"{{\n  int next = first + {k};\n{indent(body)}\n}}" for k in range(2)))
    return lines(
        f"int first = getOutputIndex(), skipped = splitOff(first, {width});",
        *(f"{r.type} {a}, {b} = {r.type}(0);" for (a, b), r in zip(names, results, strict=True)),
        both,
        *(
            f"setResult{k}({_TEXEL_FROM[width].format(*names[k], T=TEXEL_TYPE[dtype_of(r.type)])});"
            for k, r in enumerate(results)
        ),
    )
