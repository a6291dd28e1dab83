"""Loading a model from a file, from bytes or from a URL."""

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from .download import Downloads
from .model import Model
from .operators import OPERATORS
from .plan import Plan
from .reader import external_files, read_model


def load(source: str | os.PathLike[str] | bytes | bytearray | memoryview, /) -> Model:
    """Read an ONNX model from a path or from its bytes, and put its weights on the GPU.

    External data is read from the file's folder.

    Raises:
        UnsupportedModelError: It lists every operator and type that pykernels lacks.
        ValueError: The file is cut short, corrupt or not a model.
    """
    if isinstance(source, bytes | bytearray | memoryview):
        return _build(_decode(bytes(source)), _refuse_external)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"onnx.load takes a path or bytes, not {type(source).__name__}")
    if str(source).startswith(("http://", "https://")):
        raise ValueError(f"onnx.load reads files; use `await pk.onnx.load_url({source!r})`")
    path = Path(source)
    return _build(_decode(path.read_bytes()), lambda location: _open_beside(path, location))


async def load_url(
    url: str, /, *, progress: Callable[[int, int | None], object] | None = None
) -> Model:
    """Download an ONNX model, with any external data beside it, and load it.

    `progress(received, total)` is called with counts of bytes as they arrive. The total grows
    with each file that is begun, and is None if the server does not tell. A failed download
    raises OSError.
    """
    from urllib.parse import quote, urljoin  # slow to import, and files do without

    downloads = Downloads(progress)
    model = _decode(await downloads.fetch(url))
    files = {
        name: await downloads.fetch(urljoin(url, quote(name))) for name in external_files(model)
    }
    return _build(model, lambda location: io.BytesIO(files[location]))


def operator_names() -> list[str]:
    """The ONNX operators that a model may use."""
    return sorted(OPERATORS)


def _decode(data: bytes) -> Any:
    from .schema import decode  # protobuf is needed from here on

    return decode(data)


def _build(model: Any, open_external: Callable[[str], BinaryIO]) -> Model:
    graph, opset = read_model(model, open_external)
    model.Clear()  # messages hold cycles, so their bytes would wait for the collector
    return Model(Plan(graph, opset))


def _refuse_external(location: str) -> BinaryIO:
    raise ValueError(
        f"this model keeps weights in the file {location!r}; load it by its path, with that file "
        "beside it"
    )


def _open_beside(model: Path, location: str) -> BinaryIO:
    folder = model.parent.resolve()
    file = (folder / location).resolve()
    if not file.is_relative_to(folder):
        raise ValueError(f"the external data {location!r} links outside the model's folder")
    if not file.is_file():
        raise ValueError(f"the model's external data {location!r} is missing from {folder}")
    return file.open("rb")
