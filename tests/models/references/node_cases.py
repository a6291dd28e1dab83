"""The onnx package's node tests, as plain data that Pyodide can unpickle."""

import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

TYPE_ATTRIBUTES = ("to", "dtype", "output_dtype")


def graphs_in(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_in(attribute.g)


def element_type(value):
    is_sequence = value.type.HasField("sequence_type")
    return value.type.sequence_type.elem_type if is_sequence else value.type


def types_in(graph):
    """The names of its element types, and of what is neither a tensor nor a sequence of them."""
    for value in (*graph.input, *graph.output):
        kind = element_type(value).WhichOneof("value")
        if kind not in ("tensor_type", None):
            yield kind
    codes = [element_type(value).tensor_type.elem_type for value in (*graph.input, *graph.output)]
    codes += [tensor.data_type for tensor in graph.initializer]
    for node in graph.node:
        codes += [a.i if a.name in TYPE_ATTRIBUTES else a.t.data_type for a in node.attribute]
    yield from (onnx.TensorProto.DataType.Name(code) for code in codes if code)


def plain(value):
    """An array of one of NumPy's own numeric dtypes, a list of them, or None."""
    if isinstance(value, list):
        return list(map(plain, value))
    if isinstance(value, onnx.TensorProto):
        value = onnx.numpy_helper.to_array(value)
    if not isinstance(value, np.ndarray | np.generic):
        return None
    value = np.asarray(value, np.float32 if value.dtype.name == "bfloat16" else None)
    return value if value.dtype.isbuiltin == 1 and value.dtype.kind in "biuf" else None


def describe(case):
    graphs = list(graphs_in(case.model.graph))
    return {
        "name": case.name.removeprefix("test_"),
        "model": case.model.SerializeToString(),
        "operators": {f"{n.domain}.{n.op_type}".lstrip(".") for g in graphs for n in g.node},
        "types": {name for graph in graphs for name in types_in(graph)},
        "data": [[list(map(plain, values)) for values in pair] for pair in case.data_sets],
        "rtol": case.rtol,
        "atol": case.atol,
    }


with warnings.catch_warnings(action="ignore"):
    cases = [describe(case) for case in collect_testcases(None)]
(Path(sys.argv[1]) / "node_cases.pickle").write_bytes(pickle.dumps(cases))
