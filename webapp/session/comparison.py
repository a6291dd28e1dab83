"""Runs a script on the GPU and again in NumPy, and compares what it shows and how long it takes."""

import builtins
import functools
import time
import warnings
from collections.abc import Mapping

import numpy as np

import pykernels as pk
from pykernels.display.stages.base import FRAME_SECONDS

from . import script
from .counterparts import NoCounterpartError, Overlay, numpy_as_pykernels

TOLERANCE = 1e-3  # of the largest finite value
_LEAST_SPREAD = 1e-10  # of the largest float64
_TIMING_SECONDS = 0.3


async def compare(code):
    picture = functools.cache(lambda **options: pk.picture(**options).numpy())
    on_gpu = _Trial(code, pk)
    in_numpy = _Trial(code, numpy_as_pykernels(), picture=lambda **kw: picture(**kw).copy())
    try:
        with warnings.catch_warnings(action="ignore"):
            expected, numpy_seconds = await in_numpy.measure()
    except NoCounterpartError as obstacle:
        return {"obstacle": str(obstacle)}
    except AttributeError as error:
        if isinstance(error.obj, np.ndarray | np.generic) and hasattr(pk.Array, error.name):
            return {"obstacle": f"NumPy's arrays have nothing like .{error.name}."}
        raise
    if not expected:
        return {"obstacle": "it passes nothing to pk.show."}
    actual, gpu_seconds = await on_gpu.measure()
    return {
        **_judge(actual, expected),
        "timed": "a frame" if on_gpu.animations else "the whole script",
        "gpu": 1e3 * gpu_seconds,
        "numpy": 1e3 * numpy_seconds,
    }


class _Trial:
    """The script, importing `library` as pykernels. What it shows is collected, and not drawn."""

    def __init__(self, code, library, **replacements):
        self._code = code
        self._library = Overlay(library, show=self._show, animate=self._animate, **replacements)
        self._shown = []
        self.animations = []
        self._frames = 0

    async def measure(self):
        """What the script shows up to its first frame, and the seconds that a repeat takes."""
        seconds = await self._time(self._run, 1)
        values = [np.asarray(array) for array in self._shown]
        repeat = self._next_frame if self.animations else self._run
        repeats = 1
        if self.animations or seconds < _TIMING_SECONDS or self._library.Array is pk.Array:
            await self._time(repeat, 1)  # pk.jit may trace once more
            while (seconds := await self._time(repeat, repeats)) < _TIMING_SECONDS:
                repeats *= 2
        return values, seconds / repeats

    async def _time(self, work, repeats):
        start = time.perf_counter()
        for _ in range(repeats):
            self._shown.clear()
            await work()
        for array in self._shown[-1:]:
            np.asarray(array[(0,) * array.ndim])  # waits for the GPU
        return time.perf_counter() - start

    async def _run(self):
        def import_module(name, *more):
            return self._library if name == "pykernels" else builtins.__import__(name, *more)

        self.animations.clear()
        namespace = {"__builtins__": vars(builtins) | {"__import__": import_module}}
        await script.execute(self._code, namespace)

    async def _next_frame(self):
        self._frames += 1
        for draw in self.animations:
            self._draw(draw)

    def _draw(self, draw):
        index, pointer = self._frames, pk.display.Pointer()
        frame = pk.display.Frame(index, index * FRAME_SECONDS, FRAME_SECONDS, 60.0, pointer)
        if (result := draw(frame)) is not None:
            self._show(result)

    def _animate(self, draw, **options):
        self.animations.append(draw)
        self._draw(draw)

    def _show(self, x, *canvas, **options):
        for each in x.values() if isinstance(x, Mapping) else [x]:
            array = each.copy() if isinstance(each, pk.Array) else np.array(each)
            if isinstance(array, pk.Array):
                pk.eval(array)
            self._shown.append(array)


def _compare_floats(ours, theirs):
    is_double = ours.dtype == np.float64
    ours, theirs = ours.astype(np.float64), theirs.astype(np.float64)
    finite = theirs[np.isfinite(theirs)]
    scale = np.abs(finite).max(initial=0)
    if is_double and finite.size:  # what they show may lie in their last digits
        scale = np.clip(np.ptp(finite), _LEAST_SPREAD * scale, scale)
    both = np.isfinite(ours) & np.isfinite(theirs)
    is_close = np.isclose(ours, theirs, 0, TOLERANCE * scale, equal_nan=True)
    return ~is_close, np.abs(ours[both] - theirs[both])


def _compare_integers(ours, theirs):
    differs = ours != theirs
    differences = np.abs(ours[differs].astype(object) - theirs[differs].astype(object))
    # A byte is most often a rounded colour, which the last bit of a float can tip.
    return differences > int(theirs.dtype == np.uint8 and theirs.max(initial=0) > 1), differences


def _judge(actual, expected):
    shapes = [[array.shape for array in arrays] for arrays in (actual, expected)]
    if shapes[0] != shapes[1]:
        return {"agrees": False, "difference": "the shapes are {}, not {}".format(*shapes)}
    wrong, largest = 0, 0.0
    for ours, theirs in zip(actual, expected, strict=True):
        are_floats = "f" in (ours.dtype.kind, theirs.dtype.kind)
        is_wrong, differences = (_compare_floats if are_floats else _compare_integers)(ours, theirs)
        wrong += np.count_nonzero(is_wrong)
        largest = max(largest, float(differences.max(initial=0)))
    count = sum(array.size for array in expected)
    found = f"{wrong:,} of {count:,} values differ, and " if wrong else ""
    return {"agrees": not wrong, "difference": f"{found}the largest difference is {largest:.2g}"}
