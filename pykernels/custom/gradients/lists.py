"""Gathers a gradient where reads may fall anywhere: elements list their deposits for a scatter."""

import functools

from ...backends.current import get_device
from ...dtypes import INT32, UINT8
from ...glsl.source import function
from ...glsl.types import TEXEL_TYPE
from ...graph.node import Node
from ...ops.faults import raising
from ...primitives.comparison import less
from ...primitives.concat import concatenate
from ...primitives.core import constant
from ...primitives.scatter import scatter
from ...primitives.unary import cast
from ...primitives.views import reshape
from ..source import error_at
from ..translator.number_types import dtype_of
from .flow import Flow, Place
from .launch import LARGEST_SCRATCH, Launch, four, make_program, shallow
from .modes import with_deposits
from .writing import element_function, flat_deposit, with_definitions

_LARGEST_SCATTER = LARGEST_SCRATCH // 4  # a sort takes several times its memory


def longest_window() -> int:
    return 4 * max(get_device().info.max_render_targets // 2, 1)


def scattered(
    array: str, sites: frozenset[int], length: int, open_loop: Place | None, launch: Launch
) -> Node:
    """Each element's list has that length. If an open loop can overfill one, that is checked."""
    like, type = launch.inputs[array], launch.flow.inputs[array]
    width = min(length + -length % 4, longest_window())
    windows, dtype = -(-length // width), dtype_of(type)
    code = _listing(launch.flow, array, sites, width)
    outputs = {
        f"{name}{k}": each
        for name, each in (("Places", INT32), ("Amounts", dtype))
        for k in range(width // 4)
    }
    total = constant(0, (like.size, 1), dtype)
    batch = max(_LARGEST_SCATTER // (windows * width), 1)
    for first in range(0, launch.elements, batch):
        shape = (windows, min(batch, launch.elements - first), 4)
        program = make_program(code, shape, outputs, launch.passes / 4)
        program.packed_output = True
        parts = launch.run(
            program, {"pk_first": first, "pk_shape": like.shape, "pk_end": like.size}
        )
        places, amounts = (_joined(each) for each in (parts[: width // 4], parts[width // 4 :]))
        amounts = reshape(amounts, shape=(amounts.size, 1))
        total = shallow(scatter(total, places, amounts, combine="add"))
        if open_loop:
            codes = cast(less(like.size, parts[0]), UINT8)
            (total,) = raising([total], codes, _too_many, launch.flow.name, length, open_loop)
    return reshape(total, shape=like.shape)


def _joined(parts: list[Node]) -> Node:
    joined = concatenate(*parts, axis=0) if len(parts) > 1 else parts[0]
    return reshape(joined, shape=(joined.size,))


def _too_many(code: int, name: str, length: int, place: Place) -> Exception:
    return error_at(
        place,
        f"the gradient of {name} has room for {length:,} reads of a large array by one element, "
        "and this loop made more; bound it with range(...), or with the kernel's max_iterations",
    )


@functools.lru_cache(maxsize=256)
def _listing(flow: Flow, array: str, sites: frozenset[int], width: int) -> str:
    """An empty place is the array's end, which a scatter drops. One past it marks a full list."""

    type = flow.inputs[array]
    run = element_function(flow := with_deposits(flow, sites), flat_deposit)
    add = function(
        f"void pk_deposit(int place, {type} amount)",
        f"""
        if (uint(pk_slot) < {width}u) {{
          pk_places[pk_slot] = pk_isZero(amount) ? pk_end : place;
          pk_amounts[pk_slot] = amount;
        }}
        pk_slot += int(!pk_isZero(amount));
        """,
    )
    writes = (
        f"set{name}{k // 4}({four(vector, f'pk_{name.lower()}', k)});"
        for name, vector in (("Places", "ivec4"), ("Amounts", TEXEL_TYPE[dtype_of(type)]))
        for k in range(0, width, 4)
    )
    main = function(
        "void main()",
        "int window = getOutputIndex() >> 2, element = splitOff(window, outShape[1]);",
        f"pk_slot = -window * {width};",
        *(f"pk_places[{k}] = pk_end;\npk_amounts[{k}] = {type}(0);" for k in range(width)),
        "pk_run(pk_first + element);",
        f"if (pk_slot > (outShape[0] - window) * {width}) pk_places[0] = pk_end + 1;",
        *writes,
    )
    declared = f"int pk_slot, pk_places[{width}];\n{type} pk_amounts[{width}];"
    return with_definitions("\n\n".join([declared, add, run, main]), flow)
