"""Users' own kernels. Each says what its result is. Python kernels bring their own gradients."""

import math
from typing import Any, NamedTuple

from ..dtypes import DType, Shape
from ..graph.node import Node
from .batching import Call, along_new_axis, define_batching
from .core import Result, primitive, primitive_of, primitive_of_several
from .views import broadcast, narrow, reshape


@primitive("uniforms")
def run_program(*inputs: Node, kernel: Any, uniforms: tuple[float, ...]) -> Result:
    return kernel.shape, kernel.outputs[0][1]


@primitive_of_several("uniforms")
def run_program_for_several(
    *inputs: Node, kernel: Any, uniforms: tuple[float, ...]
) -> tuple[Shape, tuple[DType, ...]]:
    return kernel.shape, tuple([dtype for _, dtype in kernel.outputs])


@primitive()
def map_elements(*inputs: Node, kernel: Any, dtype: DType) -> Result:
    """The inputs have one shape."""
    return inputs[0].shape, dtype


class Examples(NamedTuple):
    """A program that runs for many examples, each of which sees only its own part of each array."""

    shape: Shape  # of one example's output
    inputs: tuple[Shape | None, ...]  # of one example's inputs; None for those that all share


def for_examples(kernel: Any, count: int, inputs: tuple[Shape | None, ...]) -> Any:
    """The program whose output has a row for each example. A packed one's rows are whole texels."""
    if kernel.workgroups or kernel.tiles > 1:
        raise NotImplementedError(
            f"pk.vmap cannot map {kernel.name}, which lays out its own threads"
        )
    size = math.prod(kernel.shape)
    shape = (count, size + -size % 4 if kernel.packed_output else size)
    return kernel._replace(shape=shape, examples=Examples(kernel.shape, inputs))


def _run_for_each(
    call: Call, *inputs: Node, kernel: Any, uniforms: tuple[float, ...]
) -> Node | list[Node]:
    if kernel.examples is None:
        own = [
            x.shape if is_mapped else None
            for x, is_mapped in zip(call.node.inputs, call.mapped, strict=True)
        ]
        whole = for_examples(kernel, call.size, tuple(own))
    else:  # it is under another vmap, whose examples join these
        whole, inputs = _with_more_examples(call, kernel, inputs)
    is_several = call.node.operation is primitive_of(run_program_for_several)
    if is_several:
        rows = run_program_for_several(*inputs, kernel=whole, uniforms=uniforms)
    else:
        rows = [run_program(*inputs, kernel=whole, uniforms=uniforms)]
    if kernel.examples is None:
        rows = [narrow(each, 1, 0, call.node.size) for each in rows]
    return rows if is_several else rows[0]


def _with_more_examples(
    call: Call, kernel: Any, inputs: tuple[Node, ...]
) -> tuple[Any, tuple[Node, ...]]:
    (count, row), shapes, joined = kernel.shape, [], []
    for k, (x, own) in enumerate(zip(inputs, kernel.examples.inputs, strict=True)):
        if own is not None:
            (x,) = call.stacked(x, first=k)
        elif call.mapped[k]:
            own = x.shape[1:]
            x = broadcast(reshape(x, shape=(call.size, 1, *own)), shape=(call.size, count, *own))
        shapes.append(own)
        joined.append(x)
    examples = kernel.examples._replace(inputs=tuple(shapes))
    return kernel._replace(shape=(call.size * count, row), examples=examples), tuple(joined)


define_batching(_run_for_each, run_program, run_program_for_several)
define_batching(along_new_axis, map_elements)
