"""Makes nodes, and keeps the pending graph bounded."""

import functools
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, overload

from ..dtypes import COMPLEX64, INTEGER_RANGES, DType, HostArray, Scalar, Shape, check_fits
from ..errors import OutOfMemoryError
from ..flags import current_settings
from ..glsl.group import CONSTANT, RESHAPE, Alias, Operation
from ..glsl.movement import Movement, MovementSpec, freeze_movement
from ..glsl.outputs import split_outputs
from ..glsl.program import Program, ProgramSpec, freeze_program
from ..glsl.types import uniform_numbers
from ..webgl.device import get_device, get_live_device
from ..webgl.layout import choose_layout
from ..webgl.transfers import upload
from . import residuals, tape
from .evaluate import evaluate
from .node import Node

MAX_SIZE = 2**30  # shaders index with 32-bit ints, and look a little past the end

# Freeing a chain about ten times as long overflows a worker's stack.
_MAX_PENDING_DEPTH = 96
# Pending work holds its inputs' textures, so it may not outwait this many bytes of uploads.
_MAX_PENDING_UPLOADS = 256 * 2**20

_uploaded_bytes = 0


def check_size(shape: Shape) -> None:
    if math.prod(shape) > MAX_SIZE:
        raise OutOfMemoryError(
            f"an array of shape {shape} has {math.prod(shape):,} elements, and the limit is "
            f"{MAX_SIZE:,}"
        )


def lazy(
    operation: Operation,
    inputs: tuple[Node, ...],
    shape: Shape,
    dtype: DType,
    values: tuple[float, ...] = (),
) -> Node:
    node = Node(operation, inputs, shape, dtype, values)
    if node.size == 0:
        return constant(0, shape, dtype)
    if node.size > MAX_SIZE:
        check_size(shape)
    depth, since = 0, _uploaded_bytes
    for source in inputs:
        if source.inputs:
            if source.depth > depth:
                depth = source.depth
            if source.pending_since < since:
                since = source.pending_since
    is_overdue = depth >= _MAX_PENDING_DEPTH or _uploaded_bytes - since > _MAX_PENDING_UPLOADS
    if is_overdue and not residuals.is_rehearsing:
        evaluate(_without_views(inputs) + residuals.pending_residuals())
        depth, since = 1, _uploaded_bytes
    node.depth = depth + 1
    node.pending_since = since
    if tape.active:
        _record_missing_rule(node)
    return node


def _record_missing_rule(node: Node) -> None:
    """Tapes are paused inside a primitive that has a rule, so this node was made outside one."""
    operation = node.operation
    has_several = isinstance(operation, ProgramSpec) and len(operation.outputs) > 1
    if has_several or tape.is_differentiable(node):
        for each in tape.tracking(node.inputs):
            name = getattr(operation, "name", "a kernel with several outputs")
            each.add(tape.Record(name, node.inputs, [node], None))
            each.tracked.add(node)


def renew(node: Node) -> Node:
    """The same value as a node of its own, which costs no draw and is on no tape."""
    with tape.listening(()):
        return lazy(RESHAPE, (node,), node.shape, node.dtype)


def _without_views(nodes: Sequence[Node]) -> list[Node]:
    """Storing a broadcast would waste memory, so the value beneath it is stored instead."""
    sources = [
        n.inputs[0] if len(n.inputs) == 1 and n.inputs[0].size < n.size else n for n in nodes
    ]
    return [source for source in sources if source.inputs]


def constant(value: Scalar, shape: Shape, dtype: DType) -> Node:
    """An array of one value, which costs a uniform and no texture."""
    values: tuple[Any, ...]
    if dtype.kind == "f":
        values = (float(value),)  # type: ignore[arg-type]
    elif dtype == COMPLEX64:
        values = (float(value.real), float(value.imag))
    elif dtype in INTEGER_RANGES:
        values = (int(value),)  # type: ignore[arg-type]
        check_fits(values[0], dtype)
    else:
        values = (int(bool(value)),)
    if shape:
        check_size(shape)
    return Node(CONSTANT, (), shape, dtype, values)


def from_host(data: HostArray) -> Node:
    """Upload data that is C-contiguous, aligned and of a GPU dtype."""
    global _uploaded_bytes
    if data.size == 0:
        return constant(0, data.shape, data.dtype)
    device = get_live_device()
    limit = current_settings().WEBGL_MAX_TEXTURE_SIZE
    layout = choose_layout(data.size, data.dtype, device.info, limit)
    node = Node(layout, (), data.shape, data.dtype)
    node.store((upload(device, data, layout),))
    _uploaded_bytes += data.nbytes
    return node


@overload
def specialize(kind: Callable[..., Program], *arguments: Hashable) -> ProgramSpec: ...
@overload
def specialize(kind: Callable[..., Movement], *arguments: Hashable) -> MovementSpec: ...
@functools.lru_cache(maxsize=2048)
def specialize(kind: Callable[..., Program | Movement], *arguments: Hashable) -> Operation:
    """`kind(*arguments)`, made once: writing GLSL takes longer than most draws.

    So a constructor may depend on its arguments alone, and not on flags or the device.
    """
    kernel = kind(*arguments)
    return freeze_program(kernel) if isinstance(kernel, Program) else freeze_movement(kernel)


def move(
    spec: MovementSpec,
    inputs: Sequence[Node],
    uniforms: Mapping[str, Any] = {},
    dtype: DType | None = None,
) -> Node:
    """The result has the first input's dtype, unless one is given."""
    values = uniform_numbers(spec.name, spec.uniforms, uniforms)
    return lazy(
        spec, tuple(inputs), spec.shape, inputs[0].dtype if dtype is None else dtype, values
    )


def launch(spec: ProgramSpec, inputs: Sequence[Node], uniforms: Mapping[str, Any] = {}) -> Node:
    """The result of a program with one output."""
    (result,) = launch_all(spec, inputs, uniforms)
    return result


def launch_all(
    spec: ProgramSpec, inputs: Sequence[Node], uniforms: Mapping[str, Any] = {}
) -> list[Node]:
    """The results of a program, in the order of its outputs. One draw computes all that it can."""
    if len(spec.outputs) > 2 and len(spec.outputs) > (most := get_device().info.max_render_targets):
        parts = split_outputs(spec, most)
        return [node for part in parts for node in launch_all(part, inputs, uniforms)]
    values = uniform_numbers(spec.name, spec.uniforms, uniforms)
    node = lazy(spec, tuple(inputs), spec.shape, spec.outputs[0][1], values)
    if len(spec.outputs) == 1:
        return [node]
    return [lazy(Alias(k), (node,), spec.shape, dtype) for k, (_, dtype) in enumerate(spec.outputs)]
