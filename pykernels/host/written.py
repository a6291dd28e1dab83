"""The host's copy of the files that a script writes, kept up to date while it runs."""

import contextlib
import itertools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePath

from .cache import HostError, announce


class WrittenFiles:
    """They wait in `staging`, so that a script's deletions never reach the user's folders."""

    def __init__(self, staging: Path) -> None:
        self.figures: list[str] = []
        self._files: dict[str, Path] = {}
        self._unused = (staging / str(number) for number in itertools.count())

    def write(self, name: str, size: int, start: int, content: bytes) -> None:
        if name not in self._files:
            self._files[name] = next(self._unused)
            self._files[name].touch()
        with self._files[name].open("r+b") as file:
            file.seek(start)
            file.write(content)
            file.truncate(size)

    def remove(self, name: str) -> None:
        if file := self._files.pop(name, None):
            file.unlink()

    def save(self, output: Path | None) -> None:
        """Save all into `output`, or with none, the figures into the current folder."""
        problems = []
        for name, file in self._files.items():
            if output is not None or name in self.figures:
                try:
                    target = _copy(file, output or Path(), name)
                except OSError as error:  # which must not cost the other files
                    problems.append(f"{name} ({error})")
                    continue
                if name in self.figures:
                    announce(f"wrote {target}")
        if output is None and (others := [n for n in self._files if n not in self.figures]):
            announce(f"not saved, as there is no --output folder: {', '.join(others)}")
        if problems:
            raise HostError(f"could not save {', '.join(problems)}")


@contextlib.contextmanager
def saving_into(output: Path | None) -> Iterator[WrittenFiles]:
    """Save the files however the block ends."""
    if output is not None and any(path.is_file() for path in (output, *output.parents)):
        raise HostError(f"the output folder {output} is a file, or inside one")
    with tempfile.TemporaryDirectory(prefix="pykernels-") as staging:
        written = WrittenFiles(Path(staging))
        try:
            yield written
        finally:
            written.save(output)


def _copy(file: Path, folder: Path, name: str) -> Path:
    if PurePath(name).anchor or ".." in PurePath(name).parts:  # as C:x or ..\x is on Windows
        raise OSError("that name leads out of the folder")
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(file, folder / name)
