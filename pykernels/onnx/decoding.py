"""Decodes a file, but leaves its large tensors' data where it is."""

from typing import Any

from .deferred import LARGE, Source
from .schema import DecodeError, Model, Tensor

_NOT_MODELS = {
    b"version https://git-lfs": "a Git LFS pointer; fetch the real file with `git lfs pull`",
    b"<": "a web page or XML; download the raw file",
    b"{": "JSON",
    b"PK\x03\x04": "a zip archive, as PyTorch's checkpoints are; export the model to ONNX",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
}
_RAW_FIELDS = ("raw_data", "float_data", "double_data")
_LISTED_FIELDS = ("int32_data", "int64_data", "uint64_data")

_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5  # protobuf's wire types
_LONGEST_HEADER = 20  # bytes
_DEEPEST = 100  # as in protobuf


def decode(file: Source) -> Any:
    """The file's ModelProto, which has a graph and an opset."""
    if not file.size:
        raise ValueError("this is not an ONNX model: the file is empty")
    start = bytes(file.read(0, 256)).lstrip()
    for signature, kind in _NOT_MODELS.items():
        if start.startswith(signature):
            raise ValueError(f"this is not an ONNX model: it is {kind}")
    try:
        model = Model.FromString(_outline(file, Model.DESCRIPTOR, 0, file.size, 0))
    except (DecodeError, UnicodeDecodeError) as error:
        cause = str(error)
    else:
        if model.HasField("graph") and model.opset_import:
            return model
        cause = "it names no opset" if model.HasField("graph") else "it has no graph"
    raise ValueError(
        f"this file of {file.size:,} bytes is cut short, corrupt or not an ONNX model: {cause}"
    )


def decode_tensor(data: bytes, name: str) -> Any:
    try:
        return Tensor.FromString(data)
    except DecodeError as error:
        raise ValueError(f"the tensor {name!r} is corrupt: {error}") from None


def _outline(file: Source, message: Any, start: int, end: int, depth: int) -> bytes:
    """A message without the fields that are not needed, and with spans in place of large data."""
    if depth > _DEEPEST:
        raise DecodeError("its graphs are nested too deeply")
    fields = dict(message.fields_by_number)
    parts: list[bytes | memoryview] = []
    kept = start  # from here to `start`, the fields stay as they are
    while start < end:
        key, body, stop = _field_at(file, start, end)
        field = fields.get(key >> 3)
        if key & 7 == _DELIMITED and (field is None or stop - body > LARGE):
            if kept < start:
                parts.append(file.read(kept, start - kept))
            kept = stop
            if field is None:
                pass
            elif field.message_type is not None:
                inner = _outline(file, field.message_type, body, stop, depth + 1)
                parts += _encoded(key), _encoded(len(inner)), inner
            elif field.name in _RAW_FIELDS:
                parts.append(Tensor(raw_span=[body, stop]).SerializeToString())
            elif field.name in _LISTED_FIELDS:
                parts.append(Tensor(listed_span=[start, stop]).SerializeToString())
            else:
                kept = start
        start = stop
    return b"".join([*parts, file.read(kept, end - kept)])


def _field_at(file: Source, start: int, end: int) -> tuple[int, int, int]:
    """A field's key, where its value begins, and where it ends."""
    header = file.read(start, min(_LONGEST_HEADER, end - start))
    key, used = _decoded(header, 0)
    wire_type = key & 7
    if key < 8 or wire_type not in (_VARINT, _FIXED64, _DELIMITED, _FIXED32):
        raise DecodeError(f"no field begins at byte {start:,}")
    if wire_type == _DELIMITED:
        length, used = _decoded(header, used)
    elif wire_type == _VARINT:
        length = _decoded(header, used)[1] - used
    else:
        length = 8 if wire_type == _FIXED64 else 4
    if (stop := start + used + length) > end:
        raise DecodeError(f"the field at byte {start:,} runs on to byte {stop:,}")
    return key, start + used, stop


def _decoded(data: bytes | memoryview, at: int) -> tuple[int, int]:
    """A varint, and where it ends."""
    number = shift = 0
    for byte in data[at : at + 10]:
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return number, at + shift // 7
    raise DecodeError("a number has no end")


def _encoded(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _encoded(number >> 7)
