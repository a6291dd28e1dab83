"""From a file to the GPU."""

import functools
import math
import os
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np

from ...backends.current import get_device
from ...dtypes import BOOL, UINT8, Shape
from ...schedule.transfers import from_host
from ..array import Array, writable
from ..compact import from_halves
from ..conversion import asarray
from . import safetensors

Bits: TypeAlias = int | Callable[[str], int | None] | None

_TEXT: dict[str, Any] = {"encoding": "utf-8-sig"}  # spreadsheets begin with a byte order mark


def load(file: Any, *, bits: Bits = None) -> Any:
    """Upload a .npy file's array, or a dict of those in a .npz or safetensors file.

    `file` is a path or a binary file. Safetensors' BF16 loads as float32, stored in 16 bits.

    With `bits`, each float matrix of a safetensors file becomes `pk.nn.quantize(w, bits, axis=-1)`
    as it arrives, a few rows at a time. `bits` is 4, 8, or a function from a matrix's name to one
    of those, or to None to leave it as it is.
    """
    is_open = hasattr(file, "read")
    with nullcontext(file) if is_open else Path(os.fsdecode(file)).open("rb") as stream:
        if safetensors.is_format_of(stream):
            return _load_safetensors(stream, bits)
        if bits is not None:
            raise ValueError("load: bits needs a safetensors file; for others, use pk.nn.quantize")
        data = np.load(stream)
        if isinstance(data, np.ndarray):
            return asarray(data)
        with data:
            return {name: asarray(array) for name, array in data.items()}


def loadtxt(fname: Any, **options: Any) -> Array:
    """Upload a table of text. The options are those of `numpy.loadtxt`."""
    return asarray(np.loadtxt(fname, **_TEXT | options))


def genfromtxt(fname: Any, **options: Any) -> Array:
    """Upload a table of text that may have gaps. The options are those of `numpy.genfromtxt`."""
    return asarray(np.genfromtxt(fname, **_TEXT | options))


def fromfile(
    file: Any, dtype: Any = float, count: int = -1, sep: str = "", offset: int = 0
) -> Array:
    """Upload a file's raw numbers, or with `sep` its text. Here `float` is float64, as in NumPy."""
    return asarray(np.fromfile(file, dtype, count, sep, offset))


def frombuffer(buffer: Any, dtype: Any = float, count: int = -1, offset: int = 0) -> Array:
    """Upload a copy of the numbers in some bytes. Here `float` is float64, as in NumPy."""
    return asarray(np.frombuffer(buffer, dtype, count, offset))


def fromstring(string: str | bytes, dtype: Any = float, count: int = -1, *, sep: str) -> Array:
    """Upload the numbers in some text. Here `float` is float64, as in NumPy."""
    return asarray(np.fromstring(string, dtype, count, sep=sep))


def _load_safetensors(stream: BinaryIO, bits: Bits) -> dict[str, Array]:
    entries = safetensors.read_header(stream)
    chosen = {} if bits is None else _bits_by_name(entries, bits)
    whole = (entry.nbytes for entry in entries if entry.name not in chosen)
    reader, arrays = _Reader(stream, max(whole, default=0)), {}
    for entry in entries:
        if entry.name in chosen:
            from ..nn.quantization import quantize_rows

            rows = functools.partial(reader.rows, entry)
            arrays[entry.name] = quantize_rows(rows, entry.shape, chosen[entry.name])
        else:
            arrays[entry.name] = reader.read(entry, 0, entry.shape)
    if chosen:
        get_device().pool.trim(0, 0)  # the model will have no use for what quantizing took
    return arrays


def _bits_by_name(entries: list[safetensors.Entry], bits: Bits) -> dict[str, int]:
    from ..nn.quantization import check_bits

    if not callable(bits):
        check_bits("load", bits)
    chosen = {}
    for entry in entries:
        is_matrix = len(entry.shape) == 2 and (entry.code == "BF16" or entry.dtype.kind == "f")
        if is_matrix and (own := bits(entry.name) if callable(bits) else bits) is not None:
            check_bits("load", own)
            chosen[entry.name] = own
    return chosen


class _Reader:
    """All passes through one buffer, since WebAssembly's heap never shrinks."""

    def __init__(self, stream: BinaryIO, room: int) -> None:
        self._stream, self._first_byte = stream, stream.tell()
        self._room = np.empty(room, UINT8)

    def rows(self, entry: safetensors.Entry, start: int, stop: int) -> Array:
        return self.read(entry, start * entry.shape[1], (stop - start, entry.shape[1]))

    def read(self, entry: safetensors.Entry, first: int, shape: Shape) -> Array:
        """Elements from the `first` on."""
        if (nbytes := math.prod(shape) * entry.dtype.itemsize) > self._room.size:
            self._room = np.empty(nbytes, UINT8)
        data = self._room[:nbytes]
        self._stream.seek(self._first_byte + entry.start + first * entry.dtype.itemsize)
        if self._stream.readinto(data) != nbytes:  # type: ignore[attr-defined]
            raise OSError(f"load: the file ended while {entry.name!r} was being read")
        if entry.dtype is BOOL:
            np.minimum(data, 1, out=data)  # shaders take a true byte to be 1
        array = writable(from_host(data.view(entry.dtype).reshape(shape)))
        return asarray(from_halves(array)) if entry.code == "BF16" else array
