"""Wraps a translation in the compute shader that runs it for each thread."""

import functools
from typing import NamedTuple

from ..backends.layout import Layout
from ..backends.source import ShaderSource
from ..compiler.lexer import mentions
from ..custom.translator.support import SUPPORT
from ..custom.translator.translation import Translation
from ..dtypes import UINT32, WIDE
from ..glsl.frames import ComputeFrame
from ..glsl.program import ProgramSpec, Threads
from ..glsl.source import SourceBuilder, function, tidy
from .dialect import ThreadDialect, dialect_of
from .masking import has_divergence, with_masks
from .memory import Memory
from .threads import WARP

_MOST_LOCAL_BYTES = 8192  # all that WGSL promises
_VOTING_BYTES = 32


class Limits(NamedTuple):
    """The defaults are CUDA's own, for work that has no device."""

    threads: int = 1024
    shared_bytes: int = 48 * 1024
    buffers: int = 32
    has_warps: bool = True


class Shader(NamedTuple):
    spec: ProgramSpec
    memories: tuple[Memory, ...]  # the global ones, of which those that it writes come first
    geometry: tuple[tuple[str, str], ...]  # the input and the part of each uniform after the user's


@functools.lru_cache(maxsize=256)
def write_shader(translation: Translation, limits: Limits) -> Shader:
    dialect = dialect_of(translation)
    for name, (array, _) in translation.inputs.items():
        if not array.rank:
            dialect.memory_of(name)
    arrays = [memory for memory in dialect.memories.values() if memory.space == "global"]
    memories = tuple(sorted(arrays, key=lambda memory: not memory.is_written))
    used = set(mentions("\n".join(translation.definitions.values())))
    parts = ((name, part) for name in translation.inputs for part in ("Shape", "Strides", "Offset"))
    geometry = tuple(pair for pair in parts if "".join(pair) in used)

    assemble = functools.partial(_assemble, translation, memories, geometry, limits)
    source = assemble()
    if dialect.meetings and has_divergence(source.readable_text):
        source = _masked(assemble(has_masks=True), translation)
    _check_room(translation, source, limits)
    written = [(memory.name, memory.held) for memory in memories if memory.is_written]
    outputs = (*written, *[("Fault", UINT32)] * bool(translation.reports))
    spec = ProgramSpec(translation.name, (), outputs, (), "", (), False, False, 1, 1, None)
    spec = spec._replace(is_atomic=True, threads=Threads(source, len(written)))
    return Shader(spec, memories, geometry)


def _assemble(
    translation: Translation,
    memories: tuple[Memory, ...],
    geometry: tuple[tuple[str, str], ...],
    limits: Limits,
    *,
    has_masks: bool = False,
    is_wide: bool = False,
) -> ShaderSource:
    dialect = dialect_of(translation)
    source = ComputeFrame(Layout(0, 1, 1), 0, 1, (1, dialect.setting.threads.volume), 0).source
    if is_wide:
        source.offer_wide_prelude()
    outputs = _declare_buffers(source, memories, bool(translation.reports))
    for name, (type, _) in translation.uniforms.items():
        source.declare_varying(name, type)
    for name, part in geometry:
        rank = translation.inputs[name][0].rank
        source.declare_varying(name + part, "int" if part == "Offset" else f"int[{rank}]")
    source.declare_varying("outShape", "ivec3")

    definitions = SUPPORT | translation.definitions | _of_threads(dialect, limits.has_warps)
    for memory in dialect.memories.values():
        definitions |= memory.definitions()
        if memory.space != "global":
            definitions[memory.name] = memory.declaration()
    for name, text in definitions.items():
        source.offer(name, text)
    source.offer("pk_isLive", f"{'const ' * (not has_masks)}bool pk_isLive = true;")
    if has_masks:
        source.add(function("void pk_mayVote()", "pk_countVotes(true);"))
    number = f"getGroupIndex() * {dialect.setting.threads.volume} + int(gl_LocalInvocationIndex)"
    main = function(
        "void main()",
        f"pk_element = {number};" * ("pk_rand" in translation.definitions),
        translation.statements,
        "if (pk_fault != 0u) atomicMax(pk_faults[0], pk_fault);" * bool(translation.reports),
    )
    source.add(main)
    if not is_wide and source.wide_types:
        return _assemble(translation, memories, geometry, limits, has_masks=has_masks, is_wide=True)
    made = source.finish()
    return made._replace(bindings=(outputs, len(made.samplers)))


def _declare_buffers(source: SourceBuilder, memories: tuple[Memory, ...], may_fail: bool) -> int:
    """It gives the number of outputs."""
    written = [memory for memory in memories if memory.is_written]
    written += [Memory("pk_faults", "global", UINT32, is_written=True, atomics={"max"})] * may_fail
    read = [memory for memory in memories if not memory.is_written]
    for binding, memory in enumerate(written + read, 1):
        if memory.held in WIDE:
            source.wide_types.add(memory.held.name)
        if memory.is_written:
            source.declare(memory.declaration(binding))
        else:
            source.declare_input(memory.name, memory.declaration(binding))
    return len(written)


def _masked(source: ShaderSource, translation: Translation) -> ShaderSource:
    text = with_masks(source.readable_text, translation)
    if not source.wide_text:
        return source._replace(text=text)
    from ..compiler.wide import narrowed

    return source._replace(text=narrowed(text), wide_text=text)


def _of_threads(dialect: ThreadDialect, has_warps: bool) -> dict[str, str]:
    """Blocks and threads are numbered along one axis, which every device allows in full."""
    threads, axes = dialect.setting.threads, dialect.setting.grid_axes
    own, block = "gl_LocalInvocationIndex", "uint(getGroupIndex())"
    across, down = "uint(outShape[0])", "uint(outShape[1])"
    coordinates = {  # a needless % shows a driver the range, so that it drops WGSL's clamps
        "pk_laneid": f"{own} % {WARP}u",
        "pk_threadIdxX": f"{own} % {threads.x}u",
        "pk_threadIdxY": f"{own} / {threads.x}u % {threads.y}u",
        "pk_threadIdxZ": f"{own} / {threads.x * threads.y}u % {threads.z}u",
        "pk_blockIdxX": block + f" % {across}" * (axes > 1),
        "pk_blockIdxY": f"{block} / {across}" + f" % {down}" * (axes > 2),
        "pk_blockIdxZ": f"{block} / ({across} * {down})",
    }
    fence = "storageBarrier();" * dialect.needs_fence()
    warps = _IN_SUBGROUPS if has_warps else _THROUGH_SHARED_MEMORY
    return {
        **{name: function(f"int {name}()", f"return int({x});") for name, x in coordinates.items()},
        **{name: tidy(code) for name, code in (_OF_ANY_DEVICE | warps).items()},
        "pk_threads": f"const int pk_threads = {threads.volume};",
        "pk_syncthreads": function("void pk_syncthreads()", fence, "barrier();"),
    }


_OF_ANY_DEVICE = {
    "pk_check": """
        void pk_check(bool isBad, uint code) {
          if (isBad && pk_isLive && pk_fault == 0u) pk_fault = code;
        }
    """,
    "pk_countVotes": """
        layout(atomic) shared uint pk_votes[1];
        shared uint pk_tally;

        int pk_countVotes(bool vote) {
          if (vote && pk_isLive) atomicAdd(pk_votes[0], 1u);
          pk_syncthreads();
          if (gl_LocalInvocationIndex == 0u) pk_tally = atomicExchange(pk_votes[0], 0u);
          return int(workgroupUniformLoad(pk_tally));
        }
    """,
    "pk_laneOrOwn": """
        int pk_laneOrOwn(int lane) {
          return uint(lane) < 32u ? lane : pk_laneid();
        }
    """,
}
_IN_SUBGROUPS = {
    "pk_shuffle": """
        uint pk_shuffle(uint word, int lane) {
          return subgroupShuffle(word, uint(lane));
        }
    """,
    "pk_ballot": """
        uint pk_ballot(bool vote) {
          return subgroupBallot(vote && pk_isLive).x;
        }
    """,
}
_THROUGH_SHARED_MEMORY = {
    "pk_lanes": "shared uint pk_lanes[pk_threads];",
    "pk_shuffle": """
        uint pk_shuffle(uint word, int lane) {
          int own = int(gl_LocalInvocationIndex);
          pk_lanes[own] = word;
          barrier();
          word = pk_lanes[min(own - pk_laneid() + lane, pk_threads - 1)];
          barrier();
          return word;
        }
    """,
    "pk_ballot": """
        uint pk_ballot(bool vote) {
          int own = int(gl_LocalInvocationIndex), first = own - pk_laneid();
          pk_lanes[own] = uint(vote && pk_isLive) << uint(pk_laneid());
          barrier();
          uint votes = 0u;
          for (int k = first; k < min(first + 32, pk_threads); k++) votes |= pk_lanes[k];
          barrier();
          return votes;
        }
    """,
}


def _check_room(translation: Translation, source: ShaderSource, limits: Limits) -> None:
    dialect, names = dialect_of(translation), set(mentions(source.readable_text))
    scratch = _VOTING_BYTES * ("pk_countVotes" in names)
    scratch += -(-dialect.setting.threads.volume // 4) * 16 * ("pk_lanes" in names)
    rooms = {"shared": (scratch, limits.shared_bytes), "local": (0, _MOST_LOCAL_BYTES)}
    for space, (used, most) in rooms.items():
        arrays = [memory for memory in dialect.memories.values() if memory.space == space]
        if (total := used + sum(memory.nbytes for memory in arrays)) > most:
            place = max(reversed(arrays), key=lambda memory: memory.nbytes).made_at
            assert place
            raise place[0].error(
                place[1],
                f"this kernel needs {total:,} bytes of {space} memory, and the limit is {most:,}; "
                "use smaller arrays, or go through the data in tiles",
            )
