"""Has a routine update its arguments in their own memory, where a program has a form for that."""

from collections.abc import Mapping

from ..backends.device import Device
from ..glsl.group import RESHAPE
from ..glsl.program import ProgramSpec
from .draws import Step, Value, plan_draw
from .routine import Routine


def updating(device: Device, routine: Routine, heirs: Mapping[Value, Value]) -> Routine | None:
    """`heirs` gives the result that replaces each of some arguments. None if nothing is gained."""
    last_use = {value: step for step in routine.steps for value in step.inputs}
    twins, homes = {}, {}
    for argument, heir in heirs.items():
        step = last_use.get(argument)
        is_last = step and step.outputs == (heir,) and argument not in routine.results
        if step and is_last and (twin := _in_place(device, step, argument)):
            twins[step.outputs], homes[heir] = twin, argument
    if not twins:
        return None
    steps = [twins.get(step.outputs, step) for step in routine.steps]
    return Routine(device, steps, routine.arguments, routine.results, routine.constants, homes)


def _in_place(device: Device, step: Step, argument: Value) -> Step | None:
    (*others, root), compiled = step.draw.group, step.draw.compiled
    if not (isinstance(root.operation, ProgramSpec) and root.operation.in_place):
        return None
    values, base = dict(zip(compiled.input_keys, step.inputs, strict=True)), root.inputs[0]
    while others[base].operation is RESHAPE:
        (base,) = others[base].inputs
    if values.get(base) is not argument or others[base].operation != step.draw.launch.layout:
        return None
    twin = root._replace(operation=root.operation.in_place, inputs=root.inputs[1:])
    draw = plan_draw((*others, twin), device.info)
    inputs = tuple(values[key] for key in draw.compiled.input_keys)
    is_alike = draw.compiled.value_keys == compiled.value_keys and argument not in inputs
    return Step(draw, step.outputs, inputs, step.numbers) if is_alike else None
