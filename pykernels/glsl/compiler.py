"""Writes the fragment shader for a group of fused operations."""

from typing import NamedTuple

from ..dtypes import COMPLEX64, UINT8, DType
from ..webgl.draws import PASS_UNIFORM, ShaderSource
from ..webgl.layout import Layout, lanes_of
from . import addressing
from .accessors import OUTPUT_INDEX, offer_accessors, program_result
from .group import Term
from .program import ProgramSpec
from .readers import Readers, program_lanes
from .source import SourceBuilder, function, indent, lines, rename, tidy
from .types import SCALAR_TYPE, TEXEL_TYPE

_LAYER_TEXELS = "pk_layerTexels"


class CompiledGroup(NamedTuple):
    source: ShaderSource
    texture_keys: tuple[int, ...]  # the terms whose textures are bound, in order
    value_keys: tuple[int, ...]  # the terms whose values fill the varying uniforms, in order


def compile_group(root: Term, program: Term | None, layout: Layout) -> CompiledGroup:
    """`program` is the group's one Program, if it has one: `root`, or what `root` follows."""
    source = SourceBuilder()
    readers = Readers(source, root, layout)
    source.offer(PASS_UNIFORM, lambda: source.declare(f"uniform int {PASS_UNIFORM};"))
    source.offer_shape(_LAYER_TEXELS, layout.layer_texels, as_uniform=True)
    source.offer_shape(addressing.OUTPUT_WIDTH, layout.width, as_uniform=True)

    def write(target: int, value: str, dtype: DType) -> str:
        source.declare(f"layout(location = {target}) out uvec4 pk_target{target};")
        return f"pk_target{target} = {addressing.to_bits(value, dtype)};"

    def write_root(target: int, texel: str) -> str:
        return write(target, f"{readers.name(root)}Texel({texel})", root.dtype)

    tiles, body = 1, []
    if program is None:
        body.append(write_root(0, "texel"))
    else:
        spec = program.operation
        assert isinstance(spec, ProgramSpec)
        tiles = spec.tiles
        offer_accessors(source, readers, program, spec)
        for name, dtype in spec.outputs:
            lanes, vector = program_lanes(name), TEXEL_TYPE[dtype]
            source.offer(lanes, f"{vector} {lanes} = {vector}(0);")
        source.offer("pk_main", f"// {spec.name}\n{rename(tidy(spec.code), {'main': 'pk_main'})}")
        body.append(_run_packed(spec) if spec.packed_output else _run_each_lane(spec))
        if tiles > 1:
            name = spec.outputs[0][0]
            for tile in range(tiles):
                body.append(f"{program_lanes(name)} = {program_result(name)}[{tile}];")
                body.append(write_root(tile, f"texel + {tile} * {_LAYER_TEXELS}"))
        elif program is root:
            body += [write(k, program_lanes(name), t) for k, (name, t) in enumerate(spec.outputs)]
        else:
            body.append(write_root(0, "texel"))

    locate = f"int texel = {addressing.fragment_texel(layout, _LAYER_TEXELS, tiles)};"
    source.add(function("void main()", locate, *body))
    return CompiledGroup(source.finish(), tuple(readers.texture_keys), tuple(readers.value_keys))


def _result(name: str, dtype: DType) -> str:
    return program_result(name) + (" & 255u" if dtype == UINT8 else "")


def _run_packed(spec: ProgramSpec) -> str:
    # The guards keep a program's loops from running on coordinates that do not exist.
    if spec.tiles > 1:
        return f"{OUTPUT_INDEX} = texel * 4;\nif (texel < {_LAYER_TEXELS}) pk_main();"
    return lines(
        f"{OUTPUT_INDEX} = texel * 4;\nif ({OUTPUT_INDEX} < outSize) pk_main();",
        *(f"{program_lanes(name)} = {_result(name, dtype)};" for name, dtype in spec.outputs),
    )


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
