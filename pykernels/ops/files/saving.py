"""From the GPU to a file."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...dtypes import UINT8, HostArray
from ..array import Array
from ..conversion import host_data
from . import safetensors


def save(file: Any, arr: Any, allow_pickle: bool = True) -> None:
    """Read an array back, and write it as a .npy file that `load` can read."""
    np.save(file, _loadable("arr", arr), allow_pickle)


def savez(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """Read arrays back, and write them as a .npz file that `load` can read."""
    np.savez(file, allow_pickle=allow_pickle, **_by_name(args, kwds))


def savez_compressed(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """As `savez`, but the file is compressed."""
    np.savez_compressed(file, allow_pickle=allow_pickle, **_by_name(args, kwds))


def _by_name(args: tuple[Any, ...], kwds: dict[str, Any]) -> dict[str, HostArray]:
    unnamed = {f"arr_{place}": value for place, value in enumerate(args)}
    if clashes := unnamed.keys() & kwds.keys():
        raise ValueError(f"{min(clashes)} is the name of an array that was given by position")
    return {name: _loadable(name, value) for name, value in (kwds | unnamed).items()}


def save_safetensors(path: Any, arrays: Mapping[str, Any]) -> None:
    """Read a dict of arrays back, one at a time, and write it as a safetensors file.

    `path` may be a binary file. If the save fails, a file that was at the path is kept.
    """
    if not isinstance(arrays, Mapping):
        raise TypeError(
            f"save_safetensors takes a path and then a dict of arrays, not a "
            f"{type(arrays).__name__}; pk.tree.to_dict makes one from any nest"
        )
    # Other tasks run during a read, and may write to the arrays.
    waiting = {
        name: value.copy() if isinstance(value, Array) else host_data(_loadable(name, value))
        for name, value in arrays.items()
    }
    header, entries = safetensors.make_header(waiting)
    with contextlib.nullcontext(path) if hasattr(path, "write") else _replacing(path) as stream:
        stream.write(header)
        for entry in entries:
            stream.write(np.asarray(waiting.pop(entry.name)).reshape(-1).view(UINT8).data)


def _loadable(name: str, value: Any) -> HostArray:
    data: HostArray = np.asanyarray(value)
    if data.dtype.kind not in "biufc":
        raise TypeError(
            f"only arrays of numbers can be saved, but {name!r} is a {type(value).__name__} that "
            f"gives {data.dtype}; pass each array under its own name"
        )
    return data


@contextlib.contextmanager
def _replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file, which takes the place of the path's only once it is whole."""
    target = Path(path).resolve()
    partial = Path(f"{target}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("xb") as stream:
            yield stream
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
