"""One run of a script with a library standing in for pykernels. It draws no figure."""

import asyncio
import builtins
import contextlib
import functools
import io
import os
import random
import statistics
import time
import types
from collections.abc import Mapping
from pathlib import Path

import numpy as np

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.display.stages.base import FRAME_SECONDS

from .. import script
from .limits import Obstacle

MAX_SHOWN = 2**23

_MOVES = (os.rename, os.replace)
_BATCH_SECONDS = 0.04
_BATCHES = 3
_SECONDS = (0.4, 0.1)  # of timing, before there are that many batches and after
_LONG_SECONDS = 1  # so long that what a first run spends on warming up is lost in it


class Trial:
    def __init__(self, code, library, picture):
        self._code = code
        own = {"show": self._show, "animate": self._animate, "picture": picture}
        self._library, self._display = library, own
        if library is not pk:
            vars(library).update(own, display=types.SimpleNamespace(**vars(pk.display) | own))
        self._shown, self._room = None, MAX_SHOWN
        self._frames = 0
        self._gpu_is_used = library is pk
        self.animations = []

    async def record(self):
        """What the script shows, up to a second frame, which is the first that pk.jit replays."""
        self._shown = shown = []
        with self._displaying(), _same_random_numbers(), _sparing_files():
            await self.run()
            await self._next_frame()
        self._shown = None
        return shown

    async def run(self):
        self.animations.clear()
        imports = {"__builtins__": vars(builtins) | {"__import__": self._import}}
        try:
            await script.execute(self._code, {} if self._gpu_is_used else imports)
        except SystemExit as request:
            if request.code:
                raise
            self.animations.clear()

    async def time(self, reset):
        """The seconds of a frame, or else of the script, once it is warm. It must have run."""
        repeats, batches, start = 1, [], None
        while not batches or time.monotonic() - start < _SECONDS[len(batches) >= _BATCHES]:
            await asyncio.sleep(0)  # lets Stop through
            if not self.animations:
                reset()
            seconds = await self._time_batch(repeats)
            if start or seconds > _LONG_SECONDS:
                batches.append(seconds / repeats)
            start = start or time.monotonic() - (seconds if batches else 0)
            if self.animations:  # frames overlap on the GPU, so one wait serves many
                repeats = int(repeats * min(_BATCH_SECONDS / (seconds or 1e-9), 16)) + 1
        # A late compilation can still spoil one batch.
        return min(batches[-2:]) if self.animations else statistics.median(batches)

    async def _time_batch(self, repeats):
        with self._displaying(), _sparing_files():
            start = time.perf_counter()
            for _ in range(repeats):
                await (self._next_frame() if self.animations else self.run())
            if self._gpu_is_used:
                await get_device().work_done()
            return time.perf_counter() - start

    def _displaying(self):
        """The GPU gets pykernels itself, as a stand-in could keep pk.jit from replaying."""
        owners = (pk, pk.display) if self._gpu_is_used else ()
        return _patched(*((owner, *each) for owner in owners for each in self._display.items()))

    def _import(self, name, globals=None, locals=None, fromlist=(), level=0):
        root, *path = name.split(".")
        if level or root != "pykernels":
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = functools.reduce(getattr, path, self._library)
        return module if fromlist else self._library

    async def _next_frame(self):
        self._frames += 1
        for draw in self.animations:
            self._draw(draw, self._frames)

    def _draw(self, draw, index):
        pointer = pk.display.Pointer()
        frame = pk.display.Frame(index, index * FRAME_SECONDS, FRAME_SECONDS, 60.0, pointer)
        if (result := draw(frame)) is not None:
            self._show(result)

    def _animate(self, draw, *, frames=None):
        if frames is None or frames > 1:
            self.animations.append(draw)
        self._draw(draw, 0)
        (ended := asyncio.get_event_loop().create_future()).set_result(None)
        return ended

    def _show(self, x, *canvas, **options):
        for each in x.values() if isinstance(x, Mapping) else [x]:
            if self._shown is None:
                if isinstance(each, pk.Array):
                    pk.eval(each)
                continue
            self._room -= max(each.size if isinstance(each, pk.Array) else np.size(each), 1024)
            if self._room < 0:
                raise Obstacle(f"it shows too much. The limit is {MAX_SHOWN:,} values.")
            self._shown.append(np.array(each))


def _sparing_files():
    """Refuse the writes that would pile up, such as those of a log or a checkpoint."""

    def guarded(file, mode="r", *args, **kwargs):
        if "a" in mode:
            raise Obstacle("it adds to a file, and the check would run it many times.")
        if isinstance(file, str | os.PathLike):
            note(file, mode)
        return plain(file, mode, *args, **kwargs)

    def moving(move, source, target, **options):
        note(target, "w")
        return move(source, target, **options)

    def note(file, mode):
        path = Path(file).absolute()
        if "r" in first_modes.get(path, mode) and set(mode) & set("w+"):
            raise Obstacle(f"it rewrites {file}, and the check would run it many times.")
        if "r" not in mode or path.exists():
            first_modes.setdefault(path, mode)

    plain, first_modes = io.open, {}
    moves = [(os, move.__name__, functools.partial(moving, move)) for move in _MOVES]
    return _patched((io, "open", guarded), (builtins, "open", guarded), *moves)


def _same_random_numbers():
    """Generators that are given no seed get the same ones in each trial."""
    entropy, plain_seed = random.Random(0), random.Random.seed

    def seed(generator, a=None, version=2):
        plain_seed(generator, entropy.getrandbits(128) if a is None else a, version)

    for module in (random, np.random, pk.random):
        module.seed(0)
    return _patched(
        (os, "urandom", entropy.randbytes),
        (random, "_urandom", entropy.randbytes),  # NumPy's seeds come from here
        (random, "seed", functools.partial(seed, random.seed.__self__)),
        (random.Random, "seed", seed),
    )


@contextlib.contextmanager
def _patched(*patches):
    with contextlib.ExitStack() as stack:
        for owner, name, value in patches:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield
