"""Loading a model from a file, from bytes or from a URL."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .deferred import Source
from .graph import UnsupportedModelError
from .model import Model
from .operators import OPERATORS
from .plan import Plan
from .reader import external_files, read_model
from .tensors import Opener


def load(
    source: str | os.PathLike[str] | bytes | bytearray | memoryview, /, *, trainable: bool = False
) -> Model:
    """Read an ONNX model from a path or from its bytes, and put its weights on the GPU.

    External data is read from the file's folder. With `trainable`, weights are not folded into
    each other, so that `model.weights` can list them and `model.with_weights` replace them.

    Raises:
        UnsupportedModelError: It lists every operator and type that pykernels lacks.
        ValueError: The file is cut short, corrupt or not a model.
    """
    from .decoding import decode  # protobuf is needed from here on

    if isinstance(source, bytes | bytearray | memoryview):
        open_file = functools.partial(_open_memory, memoryview(source))
        return _build(decode(open_file("")), open_file, trainable)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"onnx.load takes a path or bytes, not {type(source).__name__}")
    if str(source).startswith(("http://", "https://")):
        raise ValueError(f"onnx.load reads files; use `await pk.onnx.load_url({source!r})`")
    with _opening(functools.partial(_beside, Path(source))) as open_path:
        return _build(decode(open_path("")), open_path, trainable)


async def load_url(
    url: str,
    /,
    *,
    progress: Callable[[int, int | None], object] | None = None,
    trainable: bool = False,
) -> Model:
    """Download an ONNX model, with any external data beside it, and load it.

    The files are kept in the browser's cache, as by `pk.fetch`. `progress(received, total)` is
    called with counts of bytes, and a total of None while that is unknown. Neither the count nor
    the fraction ever falls. A failed download raises OSError.
    """
    from .decoding import decode  # so that a lack of protobuf wastes no download
    from .download import ModelFiles

    files = ModelFiles(url, progress)
    try:
        await files.fetch_model()
        with _opening(files.paths.__getitem__) as open_file:
            model = decode(open_file(""))
            await files.fetch_data(external_files(model))
            return _build(model, open_file, trainable)
    except ValueError as error:
        if not isinstance(error, UnsupportedModelError):
            await files.forget()
        raise
    finally:
        files.remove()


def operator_names() -> list[str]:
    """The ONNX operators that a model may use."""
    return sorted(OPERATORS)


def _build(model: Any, open_file: Opener, trainable: bool) -> Model:
    graph = read_model(model, open_file)
    model.Clear()  # messages hold cycles, so their bytes would wait for the collector
    return Model(Plan(graph, trainable=trainable))


def _open_memory(data: memoryview, location: str) -> Source:
    if location:
        raise ValueError(
            f"this model keeps weights in the file {location!r}; load it by its path, with that "
            "file beside it"
        )
    flat = data.cast("B") if data.c_contiguous and data.nbytes else memoryview(bytes(data))
    return Source(len(flat), lambda start, length: flat[start : start + length])


@contextlib.contextmanager
def _opening(find: Callable[[str], Path]) -> Iterator[Opener]:
    """Each file is opened once, and stays open for the block."""

    @functools.cache
    def open_file(location: str) -> Source:
        file = files.enter_context(find(location).open("rb", buffering=0))
        size = file.seek(0, os.SEEK_END)
        return Source(size, lambda start, length: os.pread(file.fileno(), length, start))

    with contextlib.ExitStack() as files:
        yield open_file


def _beside(model: Path, location: str) -> Path:
    if not location:
        return model
    folder = model.parent.resolve()
    file = (folder / location).resolve()
    if not file.is_relative_to(folder):
        raise ValueError(f"the external data {location!r} links outside the model's folder")
    if not file.is_file():
        raise ValueError(f"the model's external data {location!r} is missing from {folder}")
    return file
