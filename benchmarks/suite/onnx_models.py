"""ONNX models of a few nodes, written straight in protobuf's wire format."""

from dataclasses import dataclass, field

import numpy as np

_FLOAT, _INT64 = 1, 7
_INT_ATTRIBUTE, _STRING_ATTRIBUTE, _INTS_ATTRIBUTE = 2, 3, 7


@dataclass
class Model:
    file: bytes
    feeds: list  # NumPy arrays, in the order of its inputs
    sizes: dict = field(default_factory=dict)  # of its named axes


def chain(feeds, *steps):
    """Each step is an operator, its constant inputs, and a dict of attributes if it has any.

    The first step takes the feeds, and each other one the result of the step before.
    """
    names = [f"input{k}" for k in range(len(feeds))]
    graph = [(11, _value(name, x.shape)) for name, x in zip(names, feeds, strict=True)]
    for number, (operator, *constants) in enumerate(steps):
        attributes = constants.pop() if constants and isinstance(constants[-1], dict) else {}
        for k, constant in enumerate(constants):
            names.append(f"constant{number}_{k}")
            graph.append((5, _tensor(names[-1], np.asarray(constant))))
        domain, _, operator = operator.rpartition(".")
        node = [*((1, name) for name in names), (2, f"step{number}"), (4, operator), (7, domain)]
        node += [(5, _attribute(*item)) for item in attributes.items()]
        graph.append((1, node))
        names = [f"step{number}"]
    graph += [(2, "case"), (12, _value(names[0], None))]
    opsets = (8, [(2, 17)]), (8, [(1, "com.microsoft"), (2, 1)])
    return Model(_encode([(1, 8), (7, graph), *opsets]), list(feeds))


def operator(name, *constants):
    """A case's `onnx` for one operator, which takes all of the case's inputs."""
    return lambda *feeds: chain(feeds, (name, *constants))


def _value(name, shape):
    axes = [] if shape is None else [(2, [(1, [(1, size)]) for size in shape])]
    return [(1, name), (2, [(1, [(1, _FLOAT), *axes])])]


def _tensor(name, array):
    kind = {"float32": _FLOAT, "int64": _INT64}[array.dtype.name]
    return [*((1, size) for size in array.shape), (2, kind), (8, name), (9, array.tobytes())]


def _attribute(name, value):
    if isinstance(value, list):
        return [(1, name), *((8, item) for item in value), (20, _INTS_ATTRIBUTE)]
    if isinstance(value, str):
        return [(1, name), (4, value), (20, _STRING_ATTRIBUTE)]
    return [(1, name), (3, value), (20, _INT_ATTRIBUTE)]


def _encode(message):
    """A message is a list of field numbers with values: ints, text, bytes or messages."""
    parts = []
    for number, value in message:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
            continue
        data = _encode(value) if isinstance(value, list) else value
        data = data.encode() if isinstance(data, str) else data
        parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
