"""Makes the nodes of a launch, and gives each array that it writes its new value."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from ..backends.current import backend_name, get_device
from ..custom.checking import explain, for_call
from ..custom.source import error_at
from ..custom.translator.translation import Translation
from ..dtypes import UINT32
from ..errors import KernelError, OutOfMemoryError, TracedValueError, WebGPUUnavailableError
from ..glsl.program import ProgramSpec
from ..glsl.types import uniform_numbers
from ..graph.faults import Check
from ..graph.node import DATA, Node
from ..ops.array import Array
from ..ops.faults import users_site
from ..primitives import tape
from ..primitives.core import constant
from ..primitives.stand_ins import batches_of
from ..primitives.threads import cuda_launch, cuda_output
from ..primitives.unary import cast
from ..schedule.evaluate import evaluate
from ..schedule.recording import is_tracing
from ..schedule.transfers import read
from .dialect import dialect_of
from .host import unfinished
from .operands import Operand, spoken
from .shader import Limits, Shader, write_shader
from .threads import WARP, Configuration


class Call(NamedTuple):
    """A launch whose function has been translated, with no checks as yet."""

    configuration: Configuration
    translation: Translation
    arguments: dict[str, Any]
    operands: dict[str, Operand]  # for each of the translation's inputs
    uniforms: dict[str, Any]

    def checked(self, contents: dict[str, Any]) -> Translation:
        """With the checks that it needs. What the kernel writes to may hold anything."""
        dialect, known = dialect_of(self.translation), dict(self.uniforms)
        for name, operand in self.operands.items():
            home = dialect.memory_of(name)
            known[name] = Node(DATA, (), (1,), operand.dtype) if home.is_written else contents[name]
        shapes = tuple([operand.view.shape for operand in self.operands.values()])
        return for_call(self.translation, known, tuple(self.configuration.blocks), shapes)


def refusal_at_launch(message: str) -> KernelError:
    _, _, filename, line = users_site(KernelError)
    return error_at((filename, line), message)


def check_threads(name: str, configuration: Configuration, limits: Limits) -> None:
    if (count := configuration.threads.volume) > limits.threads:
        raise refusal_at_launch(
            f"{name} is launched with {count:,} threads in a block, and the limit here is "
            f"{limits.threads:,}; use fewer threads in more blocks"
        )


def device_limits(name: str) -> Limits:
    if backend_name() != "webgpu":
        raise WebGPUUnavailableError(
            f"{name} is a cuda kernel, which needs WebGPU, and this is not running on it. "
            f"{name}.simulate[blocks, threads](...) runs it anywhere, as plain Python."
        )
    info = get_device().info
    buffers = info.max_samplers + info.max_render_targets
    return Limits(info.max_threads, info.max_shared_bytes, buffers, info.subgroup_size == WARP)


def launch(call: Call, limits: Limits) -> None:
    title, operands, dialect = call.translation.name, call.operands, dialect_of(call.translation)
    homes = {name: dialect.memory_of(name).name for name in operands}
    nodes = {home: operands[home].read() for home in dict.fromkeys(homes.values())}
    if any(map(batches_of, nodes.values())):
        raise NotImplementedError(
            f"{title} is a cuda kernel, which cannot run under pk.vmap; give its grid an axis for "
            "the batch"
        )
    if tape.tracking(list(nodes.values())):
        raise NotImplementedError(
            f"{title} is a cuda kernel, which has no gradient; give it one with pk.custom_vjp, or "
            "pass it pk.stop_gradient(x)"
        )
    translation = call.checked({name: nodes[home] for name, home in homes.items()})
    shader = write_shader(translation, limits)
    written = [memory for memory in shader.memories if memory.is_written]
    if not written:
        return
    on_host = [m.name for m in written if isinstance(operands[m.name].owner, np.ndarray)]
    if on_host and is_tracing():
        raise TracedValueError(
            f"in a traced function, {title} cannot write to {spoken(on_host[0])}, a NumPy array; "
            "pass an Array"
        )
    outputs = _outputs(call, translation, shader, _inputs(shader, nodes, limits))
    results = {m.name: cast(x, m.dtype) for m, x in zip(written, outputs, strict=True) if x}
    del nodes, outputs  # or an old value would seem to have another holder
    evaluate([results[name] for name in on_host if name in results])
    for name, result in results.items():
        if isinstance(owner := operands[name].owner, Array):
            operands[name].write(result)
            unfinished[id(owner)] = owner
    for name in on_host:
        if name in results:
            operands[name].owner[...] = read(results[name])


def _inputs(shader: Shader, nodes: dict[str, Node], limits: Limits) -> list[Node]:
    spec, most_bytes = shader.spec, get_device().info.max_buffer_bytes or 0
    assert spec.threads
    if (count := sum(spec.threads.source.bindings)) > limits.buffers:
        raise refusal_at_launch(
            f"{spec.name} needs {count} buffers, and this device binds {limits.buffers}; pass "
            "views of one array, which share a buffer"
        )
    inputs = []
    for memory in shader.memories:
        node = nodes[memory.name]
        if (nbytes := node.size * memory.held.itemsize) > most_bytes - 4096:
            raise OutOfMemoryError(
                f"{spec.name}: the array of {spoken(memory.name)} takes {nbytes:,} bytes, and a "
                f"kernel here reaches {most_bytes - 4096:,} of each; work in smaller arrays"
            )
        inputs.append(cast(node, memory.held) if node.size else constant(0, (), memory.held))
    return inputs


def _outputs(
    call: Call, translation: Translation, shader: Shader, inputs: list[Node]
) -> list[Node | None]:
    """The new value of each array that is written to, unless it is empty."""
    numbers = uniform_numbers(translation.name, translation.uniform_types, call.uniforms)
    for name, part in shader.geometry:
        numbers += call.operands[name].geometry(part)
    blocks, threads = call.configuration[:2]
    spec = _sized(shader.spec, blocks.volume, threads.volume, _passes(call, translation))
    whole = cuda_launch(*inputs, kernel=spec, uniforms=numbers + blocks)
    assert spec.threads
    count = spec.threads.updated
    if translation.reports:
        verdict = cuda_output(whole, index=count, shape=(), dtype=UINT32)
        whole.checks |= {Check((users_site(explain, translation),), verdict)}
    return [
        cuda_output(whole, index=k, shape=old.shape, dtype=old.dtype)
        if call.operands[memory.name].owner.size
        else None
        for k, (memory, old) in enumerate(zip(shader.memories[:count], inputs, strict=False))
    ]


@functools.lru_cache(maxsize=512)
def _sized(spec: ProgramSpec, blocks: int, threads: int, passes: int) -> ProgramSpec:
    return spec._replace(workgroups=(blocks, threads), steps_per_element=passes)


def _passes(call: Call, translation: Translation) -> int:
    """Of one thread's loops, as far as their lengths are known. A long launch is made in parts."""
    if not translation.loops:
        return 1
    sizes = {
        f"{name}Shape[{axis}]": size
        for name, operand in call.operands.items()
        for axis, size in enumerate(operand.view.shape)
    }
    lengths = (
        [sizes.get(n, 1) if isinstance(n, str) else n for n in nest] for nest in translation.loops
    )
    return int(max(math.prod(n for n in nest if n < math.inf) for nest in lengths))
