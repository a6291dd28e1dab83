"""Writes the shader for a group of fused operations."""

from typing import NamedTuple

from ..backends.layout import Layout, lanes_of
from ..backends.source import ShaderSource
from ..compiler.lexer import rename
from ..dtypes import DType
from .accessors import OUTPUT_INDEX, offer_accessors, program_result
from .examples import offer_example
from .frames import TILE_TEXELS, ComputeFrame, Frame, frame_for
from .group import RESHAPE, Snippet, Term
from .movement import MovementSpec
from .program import ProgramSpec
from .readers import Readers, program_lanes
from .source import function, lines, tidy
from .storage import wrapped
from .types import SCALAR_TYPE, TEXEL_TYPE, is_paired, lanes_in_code


class CompiledGroup(NamedTuple):
    source: ShaderSource
    input_keys: tuple[int, ...]  # the terms whose buffers are bound, in order
    value_keys: tuple[int, ...]  # the terms whose values fill the varying uniforms, in order
    groups: int


def compile_group(root: Term, program: Term | None, layout: Layout) -> CompiledGroup:
    """`program` is the group's one Program, if it has one: `root`, or what `root` follows."""
    frame, readers = _written(root, program, layout, is_wide=False)
    if frame.source.wide_types:
        frame, readers = _written(root, program, layout, is_wide=True)
    keys = tuple(readers.input_keys), tuple(readers.value_keys)
    return CompiledGroup(frame.finish(), *keys, frame.groups)


def _written(
    root: Term, program: Term | None, layout: Layout, *, is_wide: bool
) -> tuple[Frame, Readers]:
    spec = program and program.operation
    if isinstance(spec, ProgramSpec):
        frame = frame_for(layout, len(spec.outputs), spec.tiles, spec.workgroups)
    else:
        frame = frame_for(layout, row_lanes=_transposed_row(root) * 4 // lanes_of(root.dtype))
    if is_wide:
        frame.source.offer_wide_prelude()
    readers = Readers(frame, root)
    if program and isinstance(spec, ProgramSpec):
        body = _run_program(frame, readers, root, program, spec)
    else:
        body = [frame.locate(), frame.write(0, 0, _texel_of(readers, root, "texel"), root.dtype)]
    frame.source.add(function("void main()", *body))
    return frame, readers


def _transposed_row(root: Term) -> int:
    """The `row_length` of a movement that is read at the root's own index, if any has one."""
    terms = [root]
    for term in terms:
        if isinstance(term.operation, MovementSpec) and term.operation.row_length:
            return term.operation.row_length
        if term.operation is RESHAPE or isinstance(term.operation, Snippet):
            terms += [source for source in term.inputs if source not in terms]
    return 0


def _texel_of(readers: Readers, term: Term, texel: str) -> str:
    """An expression for what one texel of memory holds."""
    name = readers.name(term)
    if is_paired(term.dtype):
        pair = f"{TEXEL_TYPE[term.dtype][:-1]}2"
        return f"{pair}({name}Flat(2 * {texel}), {name}Flat(2 * {texel} + 1))"
    return f"{name}Texel({texel})"


def _own_texel(output: str, dtype: DType) -> str:
    lanes = program_lanes(output)
    return f"(texel & 1) == 0 ? {lanes}.xy : {lanes}.zw" if is_paired(dtype) else lanes


def _run_program(
    frame: Frame, readers: Readers, root: Term, program: Term, spec: ProgramSpec
) -> list[str]:
    source = frame.source
    if spec.examples:
        spec = spec._replace(code=offer_example(source, readers, program, spec, spec.examples))
    else:
        offer_accessors(source, readers, program, spec)
    for name, dtype in spec.outputs:
        lanes, vector = program_lanes(name), TEXEL_TYPE[dtype]
        source.offer(lanes, f"{vector} {lanes} = {vector}(0);")
    source.offer("pk_main", f"// {spec.name}\n{rename(tidy(spec.code), {'main': 'pk_main'})}")

    if isinstance(frame, ComputeFrame) and spec.workgroups and not spec.packed_output:
        ((name, dtype),) = spec.outputs
        if spec.is_atomic:
            frame.declare_atomic_output()
        else:
            take = f"{program_lanes(name)} = {TEXEL_TYPE[dtype]}({program_result(name)});"
            write = frame.write_element(f"{readers.name(root)}Flat(index)", root.dtype)
            source.offer("writeElement", function("void writeElement(int index)", take, write))
        return ["pk_main();"]

    def write_root(tile: int, texel: str) -> str:
        return frame.write(0, tile, _texel_of(readers, root, texel), root.dtype)

    writes = []
    if spec.tiles > 1:
        name = spec.outputs[0][0]
        for tile in range(spec.tiles):
            writes.append(f"{program_lanes(name)} = {program_result(name)}[{tile}];")
            writes.append(write_root(tile, f"texel + {tile} * {TILE_TEXELS}"))
    elif program is root:
        writes += [frame.write(k, 0, _own_texel(n, t), t) for k, (n, t) in enumerate(spec.outputs)]
    else:
        writes.append(write_root(0, "texel"))
    if spec.workgroups:
        if is_paired(root.dtype):
            # A write past the end of a buffer may land on its last texel.
            end = "min(2 * quad + 2, (outSize + 1) >> 1)"
            halves = f"for (int quad = texel, texel = 2 * quad; texel < {end}; texel++)"
            writes = [function(halves, *writes)]
        source.offer("writeTexel", function("void writeTexel(int texel)", _take(spec), *writes))
        return ["pk_main();"]
    if spec.packed_output:
        return [frame.locate(), _run_packed(spec, root.dtype), *writes]
    # SwiftShader takes minutes over a loop around a double's sine or logarithm.
    is_unrolled = source.brings_in("pk_main", "pk_extended")
    return [frame.locate(), _run_each_lane(spec, root.dtype, is_unrolled), *writes]


def _take(spec: ProgramSpec) -> str:
    """Statements that pass a packed program's results on to the work after it."""
    return lines(*(f"{program_lanes(name)} = {_result(name, t)};" for name, t in spec.outputs))


def _result(name: str, dtype: DType) -> str:
    return wrapped(program_result(name), dtype)


def _run_packed(spec: ProgramSpec, root: DType) -> str:
    # The guards keep a program's loops from running on coordinates that do not exist.
    if spec.tiles > 1:
        return f"{OUTPUT_INDEX} = texel * 4;\nif (texel < {TILE_TEXELS}) pk_main();"
    first = "(texel >> 1) * 4" if is_paired(root) else "texel * 4"  # and half of it is kept
    run = f"{OUTPUT_INDEX} = {first};\nif ({OUTPUT_INDEX} < outSize) pk_main();"
    return lines(run, _take(spec))


def _run_each_lane(spec: ProgramSpec, root: DType, is_unrolled: bool) -> str:
    """Results are shifted in from the right, since writing to a computed lane is slow."""
    lanes = lanes_of(root)
    step = [f"{OUTPUT_INDEX} = texel * {lanes} + lane;"]
    step += [f"{program_result(name)} = {SCALAR_TYPE[t]}(0);" for name, t in spec.outputs]
    step.append(f"if ({OUTPUT_INDEX} < outSize) pk_main();")
    after = []
    for name, dtype in spec.outputs:
        vector, room = program_lanes(name), lanes_in_code(dtype)
        kept = {4: f"{vector}.yzw, ", 2: f"{vector}.zw, ", 1: ""}[room]
        step.append(f"{vector} = {TEXEL_TYPE[dtype]}({kept}{_result(name, dtype)});")
        after += [f"{vector} = {vector}.zwzw;"] * (lanes < room)
    if is_unrolled:
        return lines(*(rename(lines(*step), {"lane": str(k)}) for k in range(lanes)), *after)
    return lines(function(f"for (int lane = 0; lane < {lanes}; lane++)", *step), *after)
