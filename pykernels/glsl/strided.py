"""The movement behind every view: slices, transposes, flips and broadcasts."""

import functools
import math

from ..dtypes import Shape
from ..primitives.strides import broadcast_strides, contiguous_strides, merge_axes
from ..symbols.sizes import is_multiple, typical
from .addressing import unravel
from .movement import Movement, MovementSpec, freeze_movement
from .source import lines

_LEAST_TRANSPOSED_SIDE = 16


def choose_lanes(condition: str, chosen: str, other: str) -> str:
    """An expression for a `T4` that takes each lane from one of two; `mix` takes only floats."""
    lanes = (f"{condition}.{lane} ? {chosen}.{lane} : {other}.{lane}" for lane in "xyzw")
    return f"T4({', '.join(lanes)})"


class StridedRead(Movement):
    """Element (c0, c1, ...) is the input's element `offset + c0 * strides[0] + ...`."""

    name = "view"
    is_view = True
    cost = 4

    def __init__(self, shape: Shape, strides: Shape, *, has_offset: bool, is_aligned: bool) -> None:
        self.output_shape = shape
        sizes, steps = merge_axes(shape, strides)
        rank = len(sizes)
        self.shape_uniforms = {"sizes": sizes, "strides": steps}
        self.uniforms = {"offset": "int"} if has_offset else {}
        if 1 in steps[:-1] and abs(steps[-1]) > 1:
            axis = steps.index(1)
            length = math.prod(sizes[axis + 1 :])
            side = min(typical(sizes[axis]), typical(length))
            self.row_length = length if side >= _LEAST_TRANSPOSED_SIDE else 0
        locate = self._locate("source", "index", rank, "c")
        self.code = lines(locate, "return getXFlat(source);")

        step = f"strides[{rank - 1}]"
        if rank == 1 or is_multiple(sizes[-1], 4):
            is_aligned = is_aligned and all(is_multiple(stride, 4) for stride in steps[:-1])
            self.packed_code = lines(locate, self._read_within_row(steps[-1], step, is_aligned))
        elif sizes[-1] > 2:
            # A texel can straddle one row's end, so its first and last lanes locate all four.
            left = f"int left = sizes[{rank - 1}] - c{rank - 1};"
            locate_last = self._locate("last", "index + 3", rank, "d")
            self.packed_code = lines(
                locate, left, self._read_across_rows(steps[-1], step, locate_last)
            )

    def _locate(self, result: str, index: str, rank: int, prefix: str) -> str:
        terms = [*self.uniforms, *(f"{prefix}{axis} * strides[{axis}]" for axis in range(rank))]
        return lines(unravel(index, "sizes", rank, prefix), f"int {result} = {' + '.join(terms)};")

    def _read_within_row(self, stride: int, step: str, is_aligned: bool) -> str:
        if stride == 0:
            return "return T4(getXFlat(source));"
        if stride == 1 and is_aligned:
            return "return getXTexel(source >> 2);"
        if stride in (1, -1):
            self.overlap = 2
            return "return getXRun(source);" if stride == 1 else "return getXRun(source - 3).wzyx;"
        return f"""
            return T4(getXFlat(source), getXFlat(source + {step}),
                      getXFlat(source + 2 * {step}), getXFlat(source + 3 * {step}));
        """

    def _read_across_rows(self, stride: int, step: str, locate_last: str) -> str:
        if stride == 0:
            return lines(
                "T head = getXFlat(source);\nif (left > 3) return T4(head);",
                locate_last,
                "T tail = getXFlat(last);",
                "return T4(head, left > 1 ? head : tail, left > 2 ? head : tail, tail);",
            )
        self.overlap = 4
        if stride == 1:
            return lines(
                "T4 head = getXRun(source);\nif (left > 3) return head;",
                locate_last,
                "T4 tail = getXRun(last - 3);",
                "T second = left > 1 ? head.y : tail.y, third = left > 2 ? head.z : tail.z;",
                "return T4(head.x, second, third, tail.w);",
            )
        return lines(
            locate_last,
            f"""
            return T4(getXFlat(source),
                      getXFlat(left > 1 ? source + {step} : last - 2 * {step}),
                      getXFlat(left > 2 ? source + 2 * {step} : last - {step}),
                      getXFlat(last));
            """,
        )


@functools.lru_cache(maxsize=1024)
def view_spec(shape: Shape, strides: Shape, is_aligned: bool) -> MovementSpec:
    """A view whose offset is given at the call; `is_aligned` says that it is a multiple of 4."""
    return freeze_movement(StridedRead(shape, strides, has_offset=True, is_aligned=is_aligned))


@functools.lru_cache(maxsize=1024)
def broadcast_spec(shape: Shape, target: Shape) -> MovementSpec:
    strides = broadcast_strides(shape, contiguous_strides(shape), target)
    movement = StridedRead(target, strides, has_offset=False, is_aligned=True)
    movement.name = "broadcast"
    return freeze_movement(movement)
