"""The page's stage, with what the playground needs to judge and to inspect a run."""

import asyncio
import contextlib

from pykernels.display.stages.page import PageStage
from pykernels.graph.faults import NO_CHECKS
from pykernels.schedule.evaluate import fewest
from pykernels.schedule.recording import is_tracing
from pykernels.schedule.transfers import raise_faults
from pykernels.schedule.verdicts import open_checks

_MOST_UNREAD = 256


class PlaygroundStage(PageStage):
    def __init__(self, port):
        super().__init__(port)
        self.is_supervised = True
        self._polls = set()
        self._unread = NO_CHECKS
        self._watch = None
        self._ignores_pictures = False

    def begin_run(self):
        super().begin_run()
        self._polls, self._unread = set(), NO_CHECKS

    def forget_controls(self):
        """Another script's may have the same names. The webcam stays on if that one wants it."""
        self._declared = {
            n: each for n, each in self._declared.items() if each["kind"] == "picture"
        }
        self.sweep()

    def note_unread(self, checks):
        """For the faults behind what `pk.eval` computes."""
        if checks and not is_tracing():
            self._unread |= checks
            if len(self._unread) > _MOST_UNREAD:
                self._unread = fewest(frozenset(open_checks(self._unread)))

    async def verify_all(self):
        """Also raise the faults of animations that were cancelled, and of what was never shown."""
        await self.verify()
        while self._polls:
            await self._polls.pop().finish()
        if checks := frozenset(open_checks(self._unread)):  # the script may have caught the others
            await raise_faults(checks)

    def cancel_animations(self):
        for task in self.animations:
            task.cancel()
        self.animations.clear()
        self._stop_watching()

    def watch_next_frames(self, watcher):
        """Enter a context for the next frame of each animation. The future tells when that is."""
        self._stop_watching()
        self._watch = watcher, set(), asyncio.get_event_loop().create_future()
        return self._watch[-1]

    @contextlib.contextmanager
    def frame_of(self, animation, poll):
        self._polls.add(poll)
        watch = self._watch
        with super().frame_of(animation, poll):
            if watch is None or animation in watch[1]:
                yield
                return
            watcher, seen, done = watch
            seen.add(animation)
            with watcher:
                yield
        if len(seen) >= len(self.animations) and not done.done():
            self._watch = None
            done.set_result(None)

    @contextlib.contextmanager
    def ignoring_new_pictures(self):
        """Or each frame of the webcam would start the script again."""
        self._ignores_pictures = True
        try:
            yield
        finally:
            self._ignores_pictures = False

    def _note_change(self, name):
        if name or not self._ignores_pictures:
            super()._note_change(name)

    def _stop_watching(self):
        if self._watch:
            self._watch[-1].cancel()
        self._watch = None
