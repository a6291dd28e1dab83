"""The header of a safetensors file: its length in 8 bytes, then JSON that places each tensor."""

import itertools
import json
import math
import os
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, BinaryIO, NamedTuple

from ...dtypes import BOOL, COMPLEX64, FLOATS, SIGNED, UINT16, UNSIGNED, DType, Shape
from ...primitives.core import MAX_SIZE
from ..checks import MAX_RANK

_LENGTH_BYTES = 8
_MAX_HEADER_BYTES = 100_000_000  # the format's own limit
_MAX_NESTING = 16  # a sound header has 3 levels
_ALL_BUT_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[^][{}"]++')
_METADATA = "__metadata__"
_CODES = {
    BOOL: "BOOL",
    **{t: f"{t.kind.upper()}{8 * t.itemsize}" for t in (*SIGNED, *UNSIGNED, *FLOATS, COMPLEX64)},
}
_DTYPES = {code: dtype for dtype, code in _CODES.items()} | {"BF16": UINT16}
_IMPOSTORS = {b"version ": "a Git LFS pointer", b"<!doctyp": "a web page", b"<html": "a web page"}


class Entry(NamedTuple):
    name: str
    code: str
    shape: Shape
    start: int  # in bytes, from the header's end

    @property
    def dtype(self) -> DType:
        """For BF16, that of its bits."""
        return _DTYPES[self.code]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


def is_format_of(stream: BinaryIO) -> bool:
    """By its first bytes, or else by its name, so that a damaged file gets the right error."""
    first = stream.read(_LENGTH_BYTES + 1)
    stream.seek(-len(first), os.SEEK_CUR)
    return first[_LENGTH_BYTES:] == b"{" or _name_of(stream).endswith(".safetensors")


def read_header(stream: BinaryIO) -> list[Entry]:
    """The entries, if they account for each byte of the rest of the file exactly once."""
    start = stream.tell()
    size = stream.seek(0, os.SEEK_END) - start
    stream.seek(start)
    try:
        header = _read_json(stream, size)
        entries = [_entry(name, fields) for name, fields in header.items() if name != _METADATA]
        _check_coverage(entries, start + size - stream.tell())
    except ValueError as error:
        raise ValueError(f"load: cannot read {_name_of(stream)} as safetensors: {error}") from None
    return entries


def make_header(arrays: Mapping[str, Any]) -> tuple[bytes, list[Entry]]:
    """The entries come in the order of their data: widest first, which aligns them all."""
    entries, header, end = [], dict.fromkeys(arrays), 0
    for name, array in sorted(arrays.items(), key=lambda item: -item[1].itemsize):
        if not isinstance(name, str):
            raise TypeError(f"save_safetensors: names are strings, not {name!r}")
        if name == _METADATA:
            raise ValueError(f"save_safetensors: the format reserves the name {name!r}")
        if (code := _CODES.get(array.dtype)) is None:
            raise TypeError(
                f"save_safetensors: the format has no {array.dtype}, which {name!r} is; save its "
                f".view(pk.float64)"
            )
        entries.append(entry := Entry(name, code, array.shape, end))
        end += entry.nbytes
        header[name] = {"dtype": code, "shape": entry.shape, "data_offsets": (entry.start, end)}
    text = json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(_LENGTH_BYTES, "little") + text, entries


def _name_of(stream: BinaryIO) -> str:
    return str(getattr(stream, "name", "the file"))


def _read_json(stream: BinaryIO, size: int) -> dict[str, Any]:
    if size < _LENGTH_BYTES:
        raise ValueError(f"it is cut short, at {size} bytes")
    first = stream.read(_LENGTH_BYTES)
    for beginning, impostor in _IMPOSTORS.items():
        if first.lower().startswith(beginning):
            raise ValueError(f"it is {impostor}; download the file itself")
    if (length := int.from_bytes(first, "little")) > _MAX_HEADER_BYTES:
        raise ValueError(f"it is of another format, or damaged: its header claims {length:,} bytes")
    if length > size - _LENGTH_BYTES:
        raise ValueError(f"it is cut short, at {size:,} bytes, inside a header of {length:,}")
    text = stream.read(length)
    # The parser recurses, and a browser's stack overflows before Python can raise.
    steps = (1 if bracket in b"[{" else -1 for bracket in _ALL_BUT_BRACKETS.sub(b"", text))
    if any(depth > _MAX_NESTING for depth in itertools.accumulate(steps)):
        raise ValueError(f"its header is nested more than {_MAX_NESTING} deep")
    try:
        header = json.loads(text.decode(), object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"its header is not JSON ({error})") from None
    if not isinstance(header, dict):
        raise ValueError("its header is not a JSON object")
    return header


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"its header has {name!r} more than once")
    return found


def _entry(name: str, fields: Any) -> Entry:
    match fields:
        case {"dtype": str(code), "shape": list(shape), "data_offsets": [start, end]} if all(
            type(number) is int and number >= 0 for number in (*shape, start, end)
        ):
            entry = Entry(name, code, tuple(shape), start)
        case _:
            raise ValueError(f"{name!r} needs a dtype, and a shape and two offsets from 0 up")
    if code not in _DTYPES:
        raise ValueError(f"{name!r} is {code}, and the dtypes that load are {', '.join(_DTYPES)}")
    if len(shape) > MAX_RANK or math.prod(filter(None, shape)) > MAX_SIZE:
        raise ValueError(
            f"{name!r} has shape {entry.shape}, and the limits are {MAX_RANK} axes and "
            f"{MAX_SIZE:,} elements"
        )
    if end - start != entry.nbytes:
        raise ValueError(
            f"{name!r} is {code} of shape {entry.shape}, which takes {entry.nbytes:,} bytes, but "
            f"its offsets give it {end - start:,}"
        )
    return entry


def _check_coverage(entries: list[Entry], size: int) -> None:
    end = 0
    for entry in sorted(entries, key=lambda entry: (entry.start, entry.nbytes)):
        if entry.start != end:
            fault = "overlaps another tensor" if entry.start < end else "comes after a gap"
            raise ValueError(f"{entry.name!r} {fault}: it starts at {entry.start:,}, not {end:,}")
        end += entry.nbytes
    if end != size:
        fault = "it is cut short" if size < end else "it is too long"
        raise ValueError(f"{fault}: its header describes {end:,} bytes of data, not {size:,}")
