"""Downloads a model's files, and reports their bytes as one count."""

from collections.abc import Mapping
from pathlib import Path

from ..downloads import cache
from ..downloads.files import Progress, UnavailableError, absolute, download

# A file this small may be only a graph, whose weights are still to be counted.
_LARGEST_GRAPH = 4 * 2**20


class ModelFiles:
    def __init__(self, url: str, progress: Progress | None) -> None:
        self.paths: dict[str, Path] = {}  # by location; the model's own is ""
        self._url, self._progress = absolute(url), progress
        self._fetched: list[str] = []
        self._done = self._current = self._ahead = 0  # bytes of earlier, this and later files
        self._fraction = 0.0
        self._last: tuple[int, int | None] = 0, None

    async def fetch_model(self) -> None:
        self._origin = await self._fetch("", self._url, self._report_model, "")

    async def fetch_data(self, sizes: Mapping[str, int]) -> None:
        """`sizes` has the least that each external file can hold."""
        self._ahead = sum(sizes.values())
        for location, size in sizes.items():
            self._current, self._ahead = size, self._ahead - size
            await self._fetch_beside(location)
        self._report(self._done, self._done)

    async def forget(self) -> None:
        for url in self._fetched:
            await cache.forget(url)

    def remove(self) -> None:
        for path in self.paths.values():
            path.unlink()

    async def _fetch_beside(self, location: str) -> None:
        from urllib.parse import quote, urljoin  # slow to import

        final, given = (urljoin(url, quote(location)) for url in (self._origin.url, self._url))
        try:
            await self._fetch(location, final, self._report_data, self._origin.version)
        except UnavailableError:
            if final == given:
                raise
            # Hugging Face redirects each file to a signed address, which has no neighbours.
            await self._fetch(location, given, self._report_data, self._origin.version)

    async def _fetch(self, location: str, url: str, report: Progress, owner: str) -> cache.Origin:
        self.paths[location], origin = await download(url, report, owner)
        self._fetched.append(url)
        self._done += self.paths[location].stat().st_size
        return origin

    def _report_model(self, received: int, total: int | None) -> None:
        if received != total and (total or received) > _LARGEST_GRAPH:
            self._report(received, total)

    def _report_data(self, received: int, total: int | None) -> None:
        whole = self._done + max(total or received, self._current) + self._ahead
        self._report(self._done + received, whole)

    def _report(self, received: int, total: int | None) -> None:
        """A total that would make the fraction fall is withheld."""
        if self._progress is not None and (received, total) != self._last:
            self._last = received, total
            if total and received / total >= self._fraction:
                self._fraction = received / total
            else:
                total = None
            self._progress(received, total)
