"""The fields of onnx.proto that inference needs, as protobuf message classes.

The onnx package has no build for Pyodide, and generated code is tied to one protobuf version.
"""

from typing import Any

try:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
    from google.protobuf.message import DecodeError as DecodeError
except ImportError as error:
    raise ImportError(
        "pk.onnx reads models with the protobuf package: await micropip.install('protobuf')"
    ) from error

# A field is (number, type), and a type in a list repeats. Packed floats are declared as bytes,
# which is what they are in the file, so that NumPy takes them whole.
_MESSAGES: dict[str, dict[str, tuple[int, Any]]] = {
    "Model": {
        "ir_version": (1, "int64"),
        "graph": (7, "Graph"),
        "opset_import": (8, ["Opset"]),
        "functions": (25, ["Function"]),
    },
    "Function": {
        "name": (1, "string"),
        "input": (4, ["string"]),
        "output": (5, ["string"]),
        "attribute": (6, ["string"]),
        "node": (7, ["Node"]),
        "opset_import": (9, ["Opset"]),
        "domain": (10, "string"),
        "attribute_proto": (11, ["Attribute"]),
        "overload": (13, "string"),
    },
    "Opset": {"domain": (1, "string"), "version": (2, "int64")},
    "Graph": {
        "node": (1, ["Node"]),
        "initializer": (5, ["Tensor"]),
        "input": (11, ["ValueInfo"]),
        "output": (12, ["ValueInfo"]),
        "sparse_initializer": (15, ["bytes"]),
    },
    "Node": {
        "input": (1, ["string"]),
        "output": (2, ["string"]),
        "name": (3, "string"),
        "op_type": (4, "string"),
        "attribute": (5, ["Attribute"]),
        "domain": (7, "string"),
        "overload": (8, "string"),
    },
    "Attribute": {
        "name": (1, "string"),
        "f": (2, "float"),
        "i": (3, "int64"),
        "s": (4, "bytes"),
        "t": (5, "Tensor"),
        "g": (6, "Graph"),
        "floats": (7, ["float"]),
        "ints": (8, ["int64"]),
        "strings": (9, ["bytes"]),
        "type": (20, "int32"),
        "ref_attr_name": (21, "string"),
    },
    "Tensor": {
        "dims": (1, ["int64"]),
        "data_type": (2, "int32"),
        "float_data": (4, ["bytes"]),
        "int32_data": (5, ["int32"]),
        "int64_data": (7, ["int64"]),
        "name": (8, "string"),
        "raw_data": (9, "bytes"),
        "double_data": (10, ["bytes"]),
        "uint64_data": (11, ["uint64"]),
        "external_data": (13, ["Entry"]),
        "data_location": (14, "int32"),
        # Not ONNX's: where data that was left in the file begins and ends.
        "raw_span": (2001, ["uint64"]),
        "listed_span": (2002, ["uint64"]),
    },
    "Entry": {"key": (1, "string"), "value": (2, "string")},
    "ValueInfo": {"name": (1, "string"), "type": (2, "Type")},
    "Type": {
        "tensor_type": (1, "TensorType"),
        "sequence": (4, "SequenceType"),
        "map": (5, "bytes"),
        "sparse": (8, "bytes"),
        "optional": (9, "bytes"),
    },
    "SequenceType": {"elem_type": (1, "Type")},
    "TensorType": {"elem_type": (1, "int32"), "shape": (2, "Shape")},
    "Shape": {"dim": (1, ["Dimension"])},
    "Dimension": {"dim_value": (1, "int64"), "dim_param": (2, "string")},
}


def _classes(*names: str) -> list[Any]:
    # In proto2, the compiled decoder would give a name that is not UTF-8 as bytes.
    file = descriptor_pb2.FileDescriptorProto(
        name="onnx.proto", syntax="editions", edition=descriptor_pb2.EDITION_2023
    )
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, kind) in fields.items():
            field = message.field.add(name=name, number=number)
            field.label = field.LABEL_REPEATED if isinstance(kind, list) else field.LABEL_OPTIONAL
            kind = kind[0] if isinstance(kind, list) else kind
            if kind in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(file.SerializeToString())
    return [message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in names]


Model, Tensor = _classes("Model", "Tensor")
