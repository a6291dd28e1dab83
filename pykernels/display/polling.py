"""A picture is never read, so the faults behind it are asked for in the background."""

import asyncio
import traceback

from ..graph.faults import NO_CHECKS, Check
from ..schedule.evaluate import fewest
from ..schedule.transfers import raise_faults
from ..schedule.verdicts import raise_failures


class FaultPoll:
    """Unless it `is_supervised`, nobody will ask what it found, so it prints that."""

    def __init__(self, *, is_supervised: bool) -> None:
        self._is_supervised = is_supervised
        self._checks = NO_CHECKS
        self._task: asyncio.Task[None] | None = None
        self._error: Exception | None = None

    def add(self, checks: frozenset[Check]) -> None:
        raise_failures(checks)
        self._checks = fewest(self._checks | checks)
        if self._checks and (self._task is None or self._task.done()):
            self._task = asyncio.ensure_future(self._poll())

    def raise_found(self) -> None:
        error, self._error = self._error, None
        if error:
            raise error

    async def finish(self) -> None:
        if self._task:
            await self._task
        self.raise_found()

    async def _poll(self) -> None:
        while checks := self._checks:
            self._checks = NO_CHECKS
            try:
                await raise_faults(checks)
            except Exception as error:
                self._error = self._error or error
                if not self._is_supervised:
                    traceback.print_exception(error)
