"""The order of a check: the GPU, NumPy, reruns if they differ, and NumPy's time."""

import asyncio
import contextlib
import time
import traceback
import warnings

import numpy as np

import pykernels as pk
from pykernels.display import picture as picture_of_user

from .. import script
from . import limits
from .arrays import Referee
from .library import Library
from .limits import Obstacle
from .samples import Sampler
from .tallies import Jitter, Tally, summarize
from .trial import Trial


class Check:
    """`reset` clears up after a run of the script."""

    def __init__(self, code, reset):
        self._code, self._reset = code, reset
        self._pictures = {}

    async def outcome(self):
        try:
            return await self._outcome()
        except Obstacle as obstacle:
            return {"obstacle": str(obstacle)}

    async def _outcome(self):
        on_gpu = Trial(self._code, pk, lambda **options: self._picture(**options)[0].copy())
        draws = pk.stats().draws
        with _excusing("on the GPU"):  # the run that follows will show the error in full
            async with self._running("on the GPU"):
                actual = await on_gpu.record()
        if not actual:
            raise Obstacle("it passes nothing to pk.show.")
        if pk.stats().draws == draws:
            raise Obstacle("it computes nothing on the GPU.")
        timed = "a frame" if on_gpu.animations else "the whole script"
        with _excusing("on the GPU"):
            times = {"timed": timed, "gpu": 1e3 * await on_gpu.time(self._reset)}
        del on_gpu

        expected, sampler = await self._record_in_numpy()
        verdict, difference = await self._judge(actual, expected, sampler.tallies)
        samples = [
            {"name": name, "compared": each.compared, "total": each.total}
            for name, each in sampler.coverage.items()
        ]
        if not samples and verdict != "differs":
            with contextlib.suppress(Obstacle):  # its other random numbers may lead elsewhere
                times["numpy"] = 1e3 * await self._time_numpy()
        return {"verdict": verdict, "difference": difference, "samples": samples, **times}

    async def _judge(self, actual, expected, tallies):
        end = time.monotonic() + limits.RUN_SECONDS
        if (shapes := _shapes(actual)) != _shapes(expected):
            reruns = [(await self._record_in_numpy(Jitter(k)))[0] for k in range(2)]
            is_steady = all(_shapes(each) == _shapes(expected) for each in reruns)
            found = f"the shapes are {shapes[:8]}, and NumPy's are {_shapes(expected)[:8]}"
            return "differs" if is_steady else "unsure", found
        tally = Tally(actual, expected)
        with contextlib.suppress(Obstacle):
            while tally.wants_rerun and time.monotonic() < end:
                tally.add_rerun((await self._record_in_numpy(Jitter(tally.reruns)))[0])
        return summarize(tally, tallies)

    async def _record_in_numpy(self, jitter=None):
        async with self._running("in NumPy") as check_time:
            library = Library(referee := Referee(check_time, jitter))
            sampler, draws = Sampler(library, referee), pk.stats().draws
            with _excusing("in NumPy"):
                shown = await self._trial(library, sampler).record()
        if pk.stats().draws - draws > library.borrowed_draws:
            raise Obstacle("it reaches the GPU by a way in which NumPy cannot stand in.")
        return shown, sampler

    async def _time_numpy(self):
        trial = self._trial(Library())
        with _excusing("in NumPy"):
            async with self._running("in NumPy"):
                await trial.run()
            return await trial.time(self._reset)

    def _trial(self, library, sampler=None):
        def picture(**options):
            return library.adopt(self._picture(**options)[1].copy())

        return Trial(self._code, library.as_module(sampler), picture)

    def _picture(self, *, alpha=False, max_side=None):
        """On the GPU and in NumPy. It is kept, since the webcam's would change."""
        if (key := (alpha, max_side)) not in self._pictures:
            picture = picture_of_user(alpha=alpha, max_side=max_side)
            self._pictures[key] = picture, picture.numpy()
        return self._pictures[key]

    @contextlib.asynccontextmanager
    async def _running(self, place):
        await asyncio.sleep(0)  # lets Stop through
        self._reset()
        waits = asyncio.timeout(limits.RUN_SECONDS)
        try:
            async with waits:
                with limits.deadline(place, script.is_own) as check_time:
                    yield check_time
        except TimeoutError:
            if not waits.expired():
                raise
            raise Obstacle(f"it takes over {limits.RUN_SECONDS} seconds {place}.") from None


@contextlib.contextmanager
def _excusing(side):
    """Turns an error into the reason why there is no verdict."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if script.is_own(frame.filename)]
        where = f"line {own[-1].lineno} of {own[-1].filename}" if own else "it"
        message = f"{type(error).__name__}: {error}"[:300].rstrip(".")
        raise Obstacle(f"{where} fails {side}. {message}.") from None


def _shapes(arrays):
    return [array.shape for array in arrays]
