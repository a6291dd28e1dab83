"""On WebGPU, a float32 gradient is added up where it lies, as the tuned scatter adds floats.

One run finds the largest deposit at each place, and a second adds them all as scaled integers. So
the result is the same each time.
"""

import functools
import math

from ...backends.current import get_device
from ...dtypes import FLOAT32, UINT32, Shape
from ...glsl.program import freeze_program
from ...glsl.source import function
from ...graph.node import Node
from ...kernels.tuned.scatter import ADD_SCALED, LARGEST, FromScaled
from ...primitives.core import MAX_SIZE
from ...primitives.reduction import SUM, reduce
from ...primitives.tape import has_stand_ins
from ...primitives.views import reshape
from ..launching import launch_program
from .flow import Flow
from .launch import Launch, make_program
from .modes import with_deposits
from .writing import element_function, flat_deposit, with_definitions

_THREADS = 64
_SPREAD = 2**18  # a smaller array has copies that take as many places, so that few threads meet

_FROM_SCALED = "\n\n".join(
    [
        function("float fromScaled(int index)", FromScaled.code),
        function("void main()", "setOutput(fromScaled(getOutputIndex()));"),
    ]
)


def can_add(type: str, shape: Shape) -> bool:
    """Not where a vmap may map it, since it lays out its own threads."""
    if not (device := get_device().info).max_shared_bytes:
        return False
    room = min(((device.max_buffer_bytes or 0) - 4096) // 4, MAX_SIZE)
    return type == "float" and 2 * math.prod(shape) <= room and not has_stand_ins()


def added(array: str, sites: frozenset[int], times: float, launch: Launch) -> Node:
    """`times` is the most deposits that one element makes."""
    like = launch.inputs[array]
    copies = max(min(_SPREAD // like.size, launch.elements), 1)
    size, line = like.size * copies, int(min(times * -(-launch.elements // copies), 2**31 - 1))
    ints = {"pk_shape": like.shape, "pk_copies": copies, "pk_count": launch.elements, "line": line}

    def run(update: str, words: int, **more: Node) -> Node:
        code, steps = _adding(launch.flow, sites, update), launch.passes * launch.elements
        program = make_program(code, (words * size,), {"Output": UINT32}, steps / (words * size))
        program._workgroups, program._is_atomic = (-(-launch.elements // _THREADS), _THREADS), True
        return launch.run(program, ints, **more)[0]

    largest = run(LARGEST, 1)
    sums = run(ADD_SCALED, 2, Largest=largest)
    program = make_program(_FROM_SCALED, (like.size, copies), {"Output": FLOAT32}, 1)
    program.variable_names, program.uniforms = FromScaled.variable_names, FromScaled.uniforms
    program.input_dtypes = dict.fromkeys(FromScaled.variable_names, UINT32)
    spec = freeze_program(program)._replace(name=FromScaled.name)
    (total,) = launch_program(spec, [sums, largest], {"line": line})
    return reshape(reduce(total, reducer=SUM, axes=(1,)), shape=like.shape)


@functools.lru_cache(maxsize=256)
def _adding(flow: Flow, sites: frozenset[int], update: str) -> str:
    add = function(
        "void pk_deposit(int index, float amount)",
        "int place = index * pk_copies + pk_copy;",
        function("if (!pk_isZero(amount))", update),
    )
    main = function(
        "void main()",
        f"int element = getGroupIndex() * {_THREADS} + int(gl_LocalInvocationID.x);",
        "pk_copy = element % pk_copies;",
        "if (element < pk_count) pk_run(element);",
    )
    declared = "#define words atomicOutput\n#define getUpdatesFlat(index) amount\nint pk_copy;"
    run = element_function(flow := with_deposits(flow, sites), flat_deposit)
    return with_definitions("\n\n".join([declared, add, run, main]), flow)
