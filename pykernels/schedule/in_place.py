"""Has a routine update its arguments in their own memory, where a kernel has a form for that."""

from collections.abc import Mapping

from ..backends.device import Device
from ..glsl.group import RESHAPE
from ..kernels.in_place import in_place_form
from .draws import Draw, Step, Value, plan_draw
from .routine import Routine


def updating(device: Device, routine: Routine, heirs: Mapping[Value, Value]) -> Routine | None:
    """`heirs` gives the result that replaces each of some arguments. None if nothing is gained."""
    last_use = {value: step for step in routine.steps for value in step.inputs}

    def writes_between(value: Value, heir: Value) -> list[tuple[Step, Value]]:
        """All of them in place, each with what it makes of the value, or none."""
        writes = []
        while value is not heir:
            step = None if value in routine.results else last_use.get(value)
            if step and value in step.updates():
                writes.append((step, value := step.updates()[value]))
            elif step and type(step.draw) is Draw and (twin := _in_place(device, step, value)):
                writes.append((twin, value := twin.outputs[0]))
            else:
                return []
        return writes

    twins, homes = {}, {}
    for argument, heir in heirs.items():
        for twin, result in writes_between(argument, heir):
            twins[twin.outputs], homes[result] = twin, argument
    if not twins:
        return None
    steps = [twins.get(step.outputs, step) for step in routine.steps]
    return Routine(device, steps, routine.arguments, routine.results, routine.constants, homes)


def _in_place(device: Device, step: Step, target: Value) -> Step | None:
    (*others, root), compiled, layout = step.draw.group, step.draw.compiled, step.draw.launch.layout
    if not (form := in_place_form(root.operation, root.dtype, root.settings, layout)):
        return None
    values, base = dict(zip(compiled.input_keys, step.inputs, strict=True)), root.inputs[0]
    while others[base].operation is RESHAPE:
        (base,) = others[base].inputs
    if values.get(base) is not target or others[base].operation != layout:
        return None
    operation, more = form
    twin = root._replace(operation=operation, inputs=root.inputs[1:])
    draw = plan_draw((*others, twin), device.info)
    inputs = tuple(values[key] for key in draw.compiled.input_keys)
    if draw.compiled.value_keys != compiled.value_keys or target in inputs:
        return None
    return Step(draw, step.outputs, inputs, (*step.numbers[:1], *more, *step.numbers[1:]))
