"""Records the draws of a run: their source, their time and a thumbnail of their output."""

import contextlib
import math

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.compiler.wgsl import to_wgsl
from pykernels.custom import line_map
from pykernels.display.palettes import palette_bytes
from pykernels.display.shading import Raster, shade
from pykernels.schedule.observing import observing

from . import script

MAX_ROWS = 120
_THUMBNAIL_SIDE = 96


class Inspector:
    """A draw that repeats, as in a loop, is one row with a count."""

    def __init__(self):
        self._device = get_device()
        self._timer = self._device.timer(may_wait=True)
        self._rows = {}
        self._left_out = 0
        self._running = contextlib.ExitStack()

    def __enter__(self):
        self._running.enter_context(observing(self._observe))

    def __exit__(self, *error):
        self._running.close()

    async def report(self):
        await self._timer.finish()
        rows = list(self._rows.values())
        for row, milliseconds in zip(rows, self._timer.milliseconds, strict=False):
            row["milliseconds"] = milliseconds
        stats = pk.stats()
        return {
            "draws": rows,
            "leftOut": self._left_out,
            "method": self._timer.method,
            "heldBytes": stats.texture_bytes - stats.idle_texture_bytes,
        }

    @contextlib.contextmanager
    def _observe(self, action, record, operands):
        yield
        key = (action.compiled.source.text, action.shape, action.inputs)
        if key in self._rows:
            self._rows[key]["count"] += 1
        elif len(self._rows) == MAX_ROWS or get_device() is not self._device:
            self._left_out += 1
        else:
            self._time(action, record, operands)
            # Listed first, to stay in step with the times: a thumbnail may suspend this task.
            self._rows[key] = row = _describe(action, self._device.info.backend)
            row["thumbnail"] = _thumbnail(action, operands[0])

    def _time(self, action, record, operands):
        """Times a second draw, into spare textures: drivers finish compiling during the first."""
        device = self._device
        spares = list(map(device.pool.take, action.layouts, action.dtypes))
        rebound = [*(spare.handle for spare in spares), *operands[len(spares) :]]
        device.loop.draw(record, *rebound)  # a new texture is cleared at its first use
        with self._timer.timing():
            device.loop.draw(record, *rebound)


def _describe(action, backend):
    source = action.compiled.source
    texts = {"glsl": source.readable_text}
    if backend == "webgpu":
        texts["wgsl"] = to_wgsl(source.text).text
    return {
        "operations": action.operations,
        "emulated": source.emulated or "",
        "inputs": [f"{shape} {dtype}" for shape, dtype in action.inputs],
        "output": f"{action.shape} {', '.join(map(str, action.dtypes))}",
        "bytesRead": sum(math.prod(shape) * dtype.itemsize for shape, dtype in action.inputs),
        "bytesWritten": math.prod(action.shape) * sum(dtype.itemsize for dtype in action.dtypes),
        "count": 1,
        "milliseconds": math.nan,
        "sources": {name: {"text": text, "links": _links(text)} for name, text in texts.items()},
    }


def _links(text):
    places = line_map(text).items()
    return [(number, line) for number, (file, line) in places if file == script.filename()]


def _thumbnail(action, texture):
    """The first image of a batch, in colour if it has 3 or 4 channels, or else its first plane."""
    shape = [size for size in action.shape if size > 1]
    has_channels = len(shape) > 2 and (shape[-1] <= 4 or action.shape[0] == 1 or len(shape) > 3)
    stride = shape.pop() if has_channels else 1
    rows, columns = [1, 1, *shape][-2:]
    channels = 3 if stride in (3, 4) else 1
    raster = Raster(texture, action.layouts[0], action.dtypes[0], rows, columns, channels, stride)
    return shade(raster, _THUMBNAIL_SIDE, _THUMBNAIL_SIDE, None, palette_bytes("viridis"))
