"""From a file to the GPU."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...dtypes import BOOL, UINT8
from ...schedule.transfers import from_host
from ..array import Array, writable
from ..compact import from_halves
from ..conversion import asarray
from . import safetensors


def load(file: Any) -> Any:
    """Upload a .npy file's array, or a dict of those in a .npz or safetensors file.

    `file` is a path or a binary file. Safetensors' BF16 loads as float32, stored in 16 bits.
    """
    is_open = hasattr(file, "read")
    with nullcontext(file) if is_open else Path(os.fsdecode(file)).open("rb") as stream:
        if safetensors.is_format_of(stream):
            return _load_safetensors(stream)
        data = np.load(stream)
        if isinstance(data, np.ndarray):
            return asarray(data)
        with data:
            return {name: asarray(array) for name, array in data.items()}


def loadtxt(fname: Any, **options: Any) -> Array:
    """Upload a table of text. The options are those of `numpy.loadtxt`."""
    return asarray(np.loadtxt(fname, **options))


def _load_safetensors(stream: BinaryIO) -> dict[str, Array]:
    """All pass through one buffer, since WebAssembly's heap never shrinks."""
    entries, arrays = safetensors.read_header(stream), {}
    first_byte = stream.tell()
    room = np.empty(max((entry.nbytes for entry in entries), default=0), UINT8)
    for entry in entries:
        data = room[: entry.nbytes]
        stream.seek(first_byte + entry.start)
        if stream.readinto(data) != entry.nbytes:  # type: ignore[attr-defined]
            raise OSError(f"load: the file ended while {entry.name!r} was being read")
        if entry.dtype is BOOL:
            np.minimum(data, 1, out=data)  # shaders take a true byte to be 1
        array = writable(from_host(data.view(entry.dtype).reshape(entry.shape)))
        arrays[entry.name] = asarray(from_halves(array)) if entry.code == "BF16" else array
    return arrays
