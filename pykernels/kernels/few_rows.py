"""Replaces a few rows in one draw, as a cache of keys and values needs at every token."""

from ..dtypes import FLOAT32, UINT32, Shape
from ..glsl.program import Program
from ..glsl.source import function
from ..graph.node import Node
from .build import device_info, launch, specialize
from .tuned import THREADS, can_cooperate

_MOST_ROWS = 128
_MOST_COMPARISONS = 2**24
_FIND_ROW = """
    int texel = getOutputIndex() >> 2, width = outShape[1] >> 2;
    int row = texel, column = splitOff(row, width), last = -1;
    for (int i = 0; i < KeysSize; i++) last = getKeysFlat(i) == uint(row) ? i : last;
"""


class _OnRows(Program):
    variable_names: tuple[str, ...] = ("Keys", "Updates")
    input_dtypes = {"Keys": UINT32}
    packed_inputs = True
    packed_output = True


class SetRows(_OnRows):
    """Each texel looks for its row among the keys. The last one wins."""

    variable_names = ("Base", "Keys", "Updates")
    user_code = function(
        "void main()",
        _FIND_ROW,
        "setOutput(last < 0 ? getBaseTexel(texel) : getUpdatesTexel(last * width + column));",
    )

    def __init__(self, shape: Shape, count: int, backend: str, is_one_buffer: bool) -> None:
        self.output_shape, self.steps_per_element = shape, count
        if backend == "webgl":
            self._in_place = DrawRowsInPlace(shape, count)
        elif is_one_buffer:
            self._in_place = SetRowsInPlace(shape, count)


class DrawRowsInPlace(_OnRows):
    """For WebGL, where a fragment cannot choose its place, but can leave it as it is."""

    user_code = function(
        "void main()",
        _FIND_ROW,
        "if (last < 0) discard;",
        "setOutput(getUpdatesTexel(last * width + column));",
    )

    def __init__(self, shape: Shape, count: int) -> None:
        self.output_shape, self.steps_per_element = shape, count


class SetRowsInPlace(_OnRows):
    steps_per_element = 1
    user_code = function(
        "void main()",
        f"""
        int texel = getGroupIndex() * {THREADS} + int(gl_LocalInvocationID.x);
        int width = outShape[1] >> 2, own = texel, column = splitOff(own, width);
        uint key = getKeysFlat(min(own, KeysSize - 1));
        bool wins = own < KeysSize && key < uint(outShape[0]);
        for (int i = own + 1; i < KeysSize; i++) wins = wins && getKeysFlat(i) != key;
        if (!wins) return;
        setOutput(getUpdatesTexel(texel));
        writeTexel(int(key) * width + column);
        """,
    )

    def __init__(self, shape: Shape, count: int) -> None:
        self.output_shape = shape
        self._workgroups = -(-count * shape[1] // (4 * THREADS)), THREADS


def are_few(base: Node, count: int) -> bool:
    is_cheap = count == 1 or (count <= _MOST_ROWS and count * base.size <= _MOST_COMPARISONS)
    return is_cheap and base.dtype is FLOAT32 and base.shape[1] % 4 == 0


def set_few_rows(base: Node, keys: Node, updates: Node) -> Node:
    device = device_info().backend, can_cooperate(base.size)
    return launch(specialize(SetRows, base.shape, keys.size, *device), [base, keys, updates])
