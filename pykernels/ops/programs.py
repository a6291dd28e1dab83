"""Running a user's Program."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..dtypes import COMPLEX64
from ..glsl.group import CONSTANT
from ..glsl.program import Program, ProgramSpec, check_program, freeze_program
from ..graph.build import launch_all
from ..graph.evaluate import compile_alone
from ..graph.node import Node
from ..webgl.device import get_device
from .array import Array, ArrayLike
from .checks import to_shape
from .conversion import to_node


def run_program(
    program: Program, inputs: Sequence[ArrayLike] = (), uniforms: Mapping[str, Any] | None = None
) -> Any:
    """Run a GLSL kernel on one array for each of its `variable_names`.

    Returns an Array, or a list of them if the program has several outputs. The GLSL is compiled
    at the call, so that its errors are raised here; the draw waits until the result is needed.
    """
    check_program(program)
    spec = freeze_program(program)
    to_shape(f"{spec.name}.output_shape", spec.shape)
    if not isinstance(inputs, list | tuple):
        raise TypeError(f"run_program takes its inputs as a list, not {type(inputs).__name__}")
    nodes = [to_node(value) for value in inputs]
    _check_inputs(spec, nodes)
    results = [Array(node) for node in launch_all(spec, nodes, uniforms or {})]
    if results[0].size:
        compile_alone(spec, nodes)
    return results if isinstance(program.output_dtype, Mapping) else results[0]


def _check_inputs(spec: ProgramSpec, nodes: list[Node]) -> None:
    names = [name for name, _ in spec.inputs]
    if len(nodes) != len(names):
        raise TypeError(f"{spec.name} takes the inputs {names}, but was given {len(nodes)}")
    for (name, dtype), node in zip(spec.inputs, nodes, strict=True):
        if node.dtype == COMPLEX64 and dtype != COMPLEX64:
            raise TypeError(
                f"{spec.name}: the input {name} is complex64, but is read as {dtype}; declare it "
                "in input_dtypes"
            )
    check_device_limits(spec, nodes)


def check_device_limits(spec: ProgramSpec, nodes: list[Node]) -> None:
    device = get_device().info
    textures = sum(node.operation is not CONSTANT for node in nodes)
    if textures > device.max_samplers or len(spec.outputs) > device.max_render_targets:
        raise ValueError(
            f"{spec.name} has {textures} inputs and {len(spec.outputs)} outputs, but this device "
            f"allows {device.max_samplers} and {device.max_render_targets}"
        )
