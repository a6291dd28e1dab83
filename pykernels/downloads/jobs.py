"""Downloads that outlast the script that began them, so that its next run finds them."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from . import cache
from .files import absolute, fetch


class Job:
    """Some files, each of at most its stated size."""

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self.received = 0
        self.task: asyncio.Task[list[Path]] | None = None
        self._sizes = sizes

    async def is_at_hand(self) -> bool:
        """Whether it is under way, or over, or needs nothing but the browser's cache."""
        if self.task and _is_lost(self.task):
            self.task = None
        return bool(self.task) or all([await cache.find(url) for url in self._sizes])

    def start(self) -> "asyncio.Task[list[Path]]":
        self.task = self.task or asyncio.ensure_future(self._fetch_all())
        return self.task

    async def _fetch_all(self) -> list[Path]:
        self.received = 0
        return [await self._fetch(url, size) for url, size in self._sizes.items()]

    async def _fetch(self, url: str, size: int) -> Path:
        before = self.received

        def count(received: int, total: int | None) -> None:
            if max(received, total or 0) > size:
                raise OSError(f"{url} is larger than the {size:,} bytes that were offered")
            self.received = before + received

        try:
            return await fetch(url, progress=count)
        except OSError:
            await cache.forget(url)  # or each run would try again, unasked
            raise


def _is_lost(task: "asyncio.Task[list[Path]]") -> bool:
    is_fetched = task.done() and not task.cancelled() and not task.exception()
    return task.cancelled() or (is_fetched and not all(path.exists() for path in task.result()))


_jobs: dict[tuple[tuple[str, int], ...], Job] = {}


def job_for(sizes: Mapping[str, int]) -> Job:
    sizes = {absolute(url): size for url, size in sizes.items()}
    return _jobs.setdefault(tuple(sizes.items()), Job(sizes))
