"""ONNX's element types, and the tensors that a file holds or points to."""

import math
from collections.abc import Callable
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any, TypeAlias

import numpy as np

from ..dtypes import FLOAT16, FLOAT32, DType, HostArray, Shape, canonical
from ..ops.checks import MAX_RANK
from ..ops.facts import MAX_SIZE
from .deferred import Deferred, Source

# Opens an external data file, given its checked path from the model's folder; or "", the model.
Opener: TypeAlias = Callable[[str], Source]
_Reader: TypeAlias = Callable[[], bytes | memoryview]

_BFLOAT16 = 16
_EXTERNAL = 1
_NOT_DATA = {
    b"version https://git-lfs": "a Git LFS pointer; fetch it with `git lfs pull`",
    b"<!doctype html": "a web page; download the raw file",
    b"<html>": "a web page; download the raw file",
}
_TYPE_NAMES = {
    1: "float32",
    2: "uint8",
    3: "int8",
    4: "uint16",
    5: "int16",
    6: "int32",
    7: "int64",
    9: "bool",
    10: "float16",
    11: "float64",
    12: "uint32",
    13: "uint64",
    _BFLOAT16: "float32",
}
ELEMENT_TYPES: dict[int, DType] = {
    code: canonical(np.dtype(name)) for code, name in _TYPE_NAMES.items()
}
_LACKING_TYPES = {
    "string": [8],
    "complex": [14, 15],
    "float8": [17, 18, 19, 20, 24],
    "4-bit": [21, 22, 23],
}


def describe_lacking_type(code: int) -> str:
    name = next((name for name, codes in _LACKING_TYPES.items() if code in codes), None)
    return f"{name} tensors" if name else f"tensors of element type {code}"


def held_dtype(dtype: DType) -> DType:
    """Inside a model float16 is float32, or each product would take more draws to convert it."""
    return FLOAT32 if dtype == FLOAT16 else canonical(dtype)


def read_tensor(tensor: Any, open_file: Opener) -> Deferred | HostArray:
    """The values of a TensorProto. Nothing is allocated for sizes that its data does not back."""
    shape, is_bfloat = tuple(tensor.dims), tensor.data_type == _BFLOAT16
    if len(shape) > MAX_RANK or min(shape, default=0) < 0 or _extent(shape) > MAX_SIZE:
        raise ValueError(
            f"the tensor {tensor.name!r} claims the shape {shape[: 2 * MAX_RANK]}, but an array "
            f"has at most {MAX_RANK} axes and from 0 to {MAX_SIZE:,} elements"
        )
    dtype = np.dtype(np.uint16) if is_bfloat else ELEMENT_TYPES[tensor.data_type]
    find = _external_data if tensor.data_location == _EXTERNAL else _inline_data
    read_bytes = find(tensor, dtype, open_file)

    def read() -> HostArray:
        values = np.frombuffer(read_bytes(), np.uint8 if dtype.kind == "b" else dtype)
        return values.astype(dtype, copy=False).reshape(shape)

    return Deferred(shape, dtype, is_bfloat, read).unless_small()


def external_end(tensor: Any) -> int:
    """Where a tensor's data ends in its external file, as far as the model tells."""
    entries = _external_entries(tensor)
    numbers = entries.get("offset", ""), entries.get("length", "")
    return sum(int(number) for number in numbers if number.isdecimal())


def external_location(tensor: Any) -> str | None:
    """The file that holds a tensor's data, if any, as a path that stays in the model's folder."""
    if tensor.data_location != _EXTERNAL:
        return None
    location = _external_entries(tensor).get("location", "")
    path = PureWindowsPath(location)  # it knows both separators, and drives
    if path.anchor or ".." in path.parts or not path.parts or not location.isprintable():
        raise ValueError(
            f"the tensor {tensor.name!r} keeps its data in {location!r}, which is not a file "
            "inside the model's folder"
        )
    return str(PurePosixPath(*path.parts))


def _extent(shape: tuple[int, ...]) -> int:
    return math.prod(max(size, 1) for size in shape)


def _inline_data(tensor: Any, dtype: DType, open_file: Opener) -> _Reader:
    name, shape = tensor.name, tuple(tensor.dims)
    span = list(tensor.raw_span or tensor.listed_span)
    if not span:
        data = tensor.raw_data or _typed_data(tensor, dtype)
        _check_length(name, shape, dtype, len(data))
        return lambda: data
    file = open_file("")
    if len(span) != 2 or not span[0] <= span[1] <= file.size:
        raise ValueError(f"the tensor {name!r} is corrupt: its data is not in one piece")
    start, length = span[0], span[1] - span[0]
    if tensor.raw_span:
        _check_length(name, shape, dtype, length)
        return lambda: file.read(start, length)
    if math.prod(shape) > length:
        raise ValueError(
            f"the tensor {name!r} is corrupt: {length:,} bytes cannot list the shape {shape}"
        )

    def read_listed() -> bytes:
        from .decoding import decode_tensor  # which needs protobuf

        data = _typed_data(decode_tensor(bytes(file.read(start, length)), name), dtype)
        _check_length(name, shape, dtype, len(data))
        return data

    return read_listed


def _typed_data(tensor: Any, dtype: DType) -> bytes:
    if tensor.float_data or tensor.double_data:
        return b"".join(tensor.float_data or tensor.double_data)
    if tensor.uint64_data:
        numbers = np.fromiter(tensor.uint64_data, np.uint64)
    else:
        numbers = np.fromiter(tensor.int64_data or tensor.int32_data, np.int64)
    return numbers.astype(f"u{dtype.itemsize}").tobytes()  # 16-bit floats come as their bits


def _external_entries(tensor: Any) -> dict[str, str]:
    return {entry.key: entry.value for entry in tensor.external_data}


def _external_data(tensor: Any, dtype: DType, open_file: Opener) -> _Reader:
    entries, location = _external_entries(tensor), external_location(tensor) or ""
    needed = math.prod(tensor.dims) * dtype.itemsize
    offset, length = entries.get("offset", "0"), entries.get("length", str(needed))
    if not (offset.isdecimal() and length.isdecimal()):
        raise ValueError(
            f"the tensor {tensor.name!r} is corrupt: its offset is {offset!r} and its length "
            f"{length!r}"
        )
    _check_length(tensor.name, tuple(tensor.dims), dtype, int(length))
    file = open_file(location)
    start = bytes(file.read(0, 64)).lstrip().lower()
    for signature, kind in _NOT_DATA.items():
        if start.startswith(signature):
            raise ValueError(f"{location} is {kind}")
    if file.size < int(offset) + needed:
        raise ValueError(
            f"{location} is cut short: it has {file.size:,} bytes, but the tensor {tensor.name!r} "
            f"ends at byte {int(offset) + needed:,}"
        )
    return lambda: file.read(int(offset), needed)


def _check_length(name: str, shape: Shape, dtype: DType, length: int) -> None:
    if length != (needed := math.prod(shape) * dtype.itemsize):
        raise ValueError(
            f"the tensor {name!r} is corrupt: its shape {shape} needs {needed:,} bytes, but it "
            f"has {length:,}"
        )
