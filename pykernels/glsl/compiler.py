"""Writes the shader for a group of fused operations."""

from typing import NamedTuple

from ..backends.layout import Layout, lanes_of
from ..backends.source import ShaderSource
from ..compiler.lexer import rename
from ..dtypes import COMPLEX64, UINT8, DType
from .accessors import OUTPUT_INDEX, offer_accessors, program_result
from .frames import TILE_TEXELS, Frame, frame_for
from .group import Term
from .program import ProgramSpec
from .readers import Readers, program_lanes
from .source import function, indent, lines, tidy
from .types import SCALAR_TYPE, TEXEL_TYPE


class CompiledGroup(NamedTuple):
    source: ShaderSource
    input_keys: tuple[int, ...]  # the terms whose buffers are bound, in order
    value_keys: tuple[int, ...]  # the terms whose values fill the varying uniforms, in order
    groups: int


def compile_group(root: Term, program: Term | None, layout: Layout) -> CompiledGroup:
    """`program` is the group's one Program, if it has one: `root`, or what `root` follows."""
    if program is None:
        frame = frame_for(layout)
        readers = Readers(frame, root)
        body = [frame.locate(), frame.write(0, 0, f"{readers.name(root)}Texel(texel)", root.dtype)]
    else:
        spec = program.operation
        assert isinstance(spec, ProgramSpec)
        frame = frame_for(layout, len(spec.outputs), spec.tiles, spec.workgroups)
        readers = Readers(frame, root)
        body = _run_program(frame, readers, root, program, spec)
    frame.source.add(function("void main()", *body))
    keys = tuple(readers.input_keys), tuple(readers.value_keys)
    return CompiledGroup(frame.finish(), *keys, frame.groups)


def _run_program(
    frame: Frame, readers: Readers, root: Term, program: Term, spec: ProgramSpec
) -> list[str]:
    source = frame.source
    offer_accessors(source, readers, program, spec)
    for name, dtype in spec.outputs:
        lanes, vector = program_lanes(name), TEXEL_TYPE[dtype]
        source.offer(lanes, f"{vector} {lanes} = {vector}(0);")
    source.offer("pk_main", f"// {spec.name}\n{rename(tidy(spec.code), {'main': 'pk_main'})}")

    def write_root(tile: int, texel: str) -> str:
        return frame.write(0, tile, f"{readers.name(root)}Texel({texel})", root.dtype)

    writes = []
    if spec.tiles > 1:
        name = spec.outputs[0][0]
        for tile in range(spec.tiles):
            writes.append(f"{program_lanes(name)} = {program_result(name)}[{tile}];")
            writes.append(write_root(tile, f"texel + {tile} * {TILE_TEXELS}"))
    elif program is root:
        writes += [frame.write(k, 0, program_lanes(n), t) for k, (n, t) in enumerate(spec.outputs)]
    else:
        writes.append(write_root(0, "texel"))
    if spec.workgroups:
        source.offer("writeTexel", function("void writeTexel(int texel)", _take(spec), *writes))
        return ["pk_main();"]
    return [
        frame.locate(),
        _run_packed(spec) if spec.packed_output else _run_each_lane(spec),
        *writes,
    ]


def _take(spec: ProgramSpec) -> str:
    """Statements that pass a packed program's results on to the work after it."""
    return lines(*(f"{program_lanes(name)} = {_result(name, t)};" for name, t in spec.outputs))


def _result(name: str, dtype: DType) -> str:
    return program_result(name) + (" & 255u" if dtype == UINT8 else "")


def _run_packed(spec: ProgramSpec) -> str:
    # The guards keep a program's loops from running on coordinates that do not exist.
    if spec.tiles > 1:
        return f"{OUTPUT_INDEX} = texel * 4;\nif (texel < {TILE_TEXELS}) pk_main();"
    run = f"{OUTPUT_INDEX} = texel * 4;\nif ({OUTPUT_INDEX} < outSize) pk_main();"
    return lines(run, _take(spec))


def _run_each_lane(spec: ProgramSpec) -> str:
    """Results are shifted in from the right, since writing to a computed lane is slow."""
    lanes = lanes_of(spec.outputs[0][1])
    step = [f"{OUTPUT_INDEX} = texel * {lanes} + lane;"]
    step += [f"{program_result(name)} = {SCALAR_TYPE[t]}(0);" for name, t in spec.outputs]
    step.append(f"if ({OUTPUT_INDEX} < outSize) pk_main();")
    for name, dtype in spec.outputs:
        kept = f"{program_lanes(name)}.{'zw' if dtype == COMPLEX64 else 'yzw'}"
        step.append(f"{program_lanes(name)} = {TEXEL_TYPE[dtype]}({kept}, {_result(name, dtype)});")
    return f"for (int lane = 0; lane < {lanes}; lane++) {{\n{indent(lines(*step))}\n}}"
