"""Makes a small write to a large array in that array's own memory, if nothing else holds it.

The value is stored first. So if this is interrupted, making the write again does no harm.
"""

from operator import itemgetter
from typing import Any

from ..backends.current import get_device
from ..backends.device import Device
from ..backends.layout import USUAL_WIDTH, lanes_of
from ..dtypes import UINT32
from ..flags import DEFAULT_SETTINGS
from ..graph.node import Node
from ..kernels.tuned.writing import write_through_view
from ..primitives import tape
from ..primitives.core import primitive_of
from ..primitives.unary import beneath_widening
from ..primitives.views import strided_read, strided_write
from .draws import plan_draw
from .evaluate import evaluate
from .fusion import Kernel
from .holders import is_sole_holder
from .observing import draw_observed
from .recording import is_tracing
from .routine import compile_together

_LARGEST_SHARE = 1 / 8
_MOST_PENDING_WRITES = 8  # a few, such as a stencil's borders, fuse into the work before them
_WRITE = primitive_of(strided_write)


def write_in_place(changed: Node, *, stores_base: bool = False) -> None:
    """Store the result of a write, or leave it pending. `stores_base` is for when more follow."""
    write = beneath_widening(changed)
    if not write.inputs or write.operation is not _WRITE or is_tracing() or tape.unfinished.get():
        return
    if write.inputs[1].size > _LARGEST_SHARE * write.size:
        return
    if stores_base or (write.depth > _MOST_PENDING_WRITES and write.inputs[0].operation is _WRITE):
        evaluate(write.inputs[:1])
    layout = write.inputs[0].buffer and write.inputs[0].buffer.layout
    if not layout or layout.width % USUAL_WIDTH:
        return
    device, span, lanes = get_device(), _span(write), lanes_of(write.dtype)
    by_element = device.info.max_shared_bytes and write.dtype.itemsize == 4 and layout.layers == 1
    layers = {end // lanes // layout.layer_texels for end in (span[0], span[-1])}
    is_in_one_layer = layout.layers == 1 or len(layers) == 1
    if not (by_element or (len(span) <= write.size / 4 and is_in_one_layer)):
        return
    evaluate(write.inputs[1:])
    if not is_sole_holder(write.inputs, itemgetter(0)):
        return
    buffer = write.inputs[0].buffer
    buffer.check_usable(device.pool)
    if by_element:
        _write_elements(device, write)
    else:
        rows = strided_read(write, shape=(len(span),), strides=(1,), offset=span.start)
        evaluate([rows])
        if write.buffer is not None or rows.buffer.layout.width not in (0, USUAL_WIDTH):
            return
        device.paste(buffer, rows.buffer, *divmod(span.start // lanes, layout.layer_texels))
    write.store(buffer)


def _span(write: Node) -> range:
    """The elements in the whole rows of texels that the write touches."""
    row, (offset,) = USUAL_WIDTH * lanes_of(write.dtype), write.values
    reaches = [(n - 1) * s for n, s in zip(write.inputs[1].shape, _strides(write), strict=True)]
    first, last = (offset + sum(end(reach, 0) for reach in reaches) for end in (min, max))
    return range(first - first % row, last - last % row + row)


def _strides(write: Node) -> Any:
    return dict(write.attributes)["strides"]


def _write_elements(device: Device, write: Node) -> None:
    base, value = write.inputs
    source = Kernel(value.buffer.layout, (), value.shape, UINT32, DEFAULT_SETTINGS)
    program, numbers = write_through_view(base.shape, value.shape, _strides(write), UINT32)
    writer = Kernel(program, (0,), base.shape, UINT32, write.settings)
    draw = plan_draw((source, writer), device.info)
    record, _ = compile_together(device, [draw])[draw]
    operands = [base.buffer.handle, value.buffer.handle, *write.values, *numbers]
    draw_observed(device, draw, record, operands)
    device.stats.draws += 1
