"""Decoding with the compiled protobuf, which Pyodide ships and the browser tests lack."""

import numpy as np
import onnx
import pytest
from google.protobuf.internal import api_implementation
from onnx.numpy_helper import from_array

import pykernels as pk
from pykernels.onnx.decoding import decode
from pykernels.onnx.deferred import Source
from pykernels.onnx.reader import read_model

WEIGHTS = {
    "small": np.float32([1, 2]),
    "raw": np.arange(2000, dtype=np.float32),
    "listed": np.arange(-2000, 0),
}


def model_file():
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["": 13]> g (float[n] x) => (float[n] y) { y = Relu(x) }'
    )
    model.graph.initializer.extend(from_array(WEIGHTS[name], name) for name in ("small", "raw"))
    model.graph.initializer.add(name="listed", data_type=7, dims=[2000], int64_data=range(-2000, 0))
    return model.SerializeToString()


def test_the_compiled_decoder_reads_weights():
    assert api_implementation.Type() == "upb"
    content = model_file()
    file = Source(len(content), lambda start, length: content[start : start + length])
    model = decode(file)
    assert model.ByteSize() < 200
    graph = read_model(model, lambda location: file)
    model.Clear()
    for name, expected in WEIGHTS.items():
        np.testing.assert_array_equal(np.asarray(graph.constants[name]), expected, strict=True)


def test_a_name_that_is_not_text_is_corrupt():
    with pytest.raises(ValueError, match="corrupt"):
        pk.onnx.load(model_file().replace(b"Relu", b"Rel\xff"))
