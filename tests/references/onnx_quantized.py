"""Small ONNX files with quantized weights, and onnxruntime's results for them."""

import pickle
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper
from onnx.numpy_helper import from_array

random = np.random.default_rng(0)
DEPTH, COLUMNS = 264, 256  # an odd number of blocks, of which the last is not full


def codes(*shape, dtype=np.uint8):
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, True)


def scales(*shape):
    return random.uniform(0.001, 0.002, shape).astype(np.float32)


def few_bits(bits, **others):
    weights = {"codes": codes(COLUMNS, 9, 4 * bits), "scales": scales(COLUMNS * 9), **others}
    sizes = {"K": DEPTH, "N": COLUMNS, "bits": bits, "block_size": 32}
    product = helper.make_node(
        "MatMulNBits", ["x", *weights], ["y"], domain="com.microsoft", **sizes
    )
    return [product], weights


def dequantized(groups, **layout):
    weights = {"codes": codes(DEPTH, COLUMNS, dtype=np.int8), "scales": scales(*groups)}
    weights["zeros"] = codes(*groups, dtype=np.int8)
    unpack = helper.make_node("DequantizeLinear", [*weights], ["w"], **layout)
    return [unpack, helper.make_node("MatMul", ["x", "w"], ["y"])], weights


def with_results(nodes, weights):
    x, y = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["n", size])
        for name, size in [("x", DEPTH), ("y", COLUMNS)]
    )
    graph = helper.make_graph(nodes, "g", [x], [y], [from_array(v, k) for k, v in weights.items()])
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    file = helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()
    options = onnxruntime.SessionOptions()
    # Its rewrites would round the activations too.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(file, options)
    inputs = [random.normal(size=(n, DEPTH)).astype(np.float32) for n in (1, 40)]
    return file, [(x.tolist(), session.run(None, {"x": x})[0].tolist()) for x in inputs]


MODELS = {
    "4 bits": few_bits(4),
    "4 bits with zero points": few_bits(4, zeros=codes(COLUMNS * 5)),
    "8 bits with zero points": few_bits(8, zeros=codes(COLUMNS * 9)),
    "one scale": dequantized(()),
    "a scale for each row": dequantized((DEPTH,), axis=0),
    "a scale for each column": dequantized((COLUMNS,), axis=1),
    "blocks": dequantized((9, COLUMNS), axis=0, block_size=32),
}
results = {name: with_results(*model) for name, model in MODELS.items()}
Path(sys.argv[1], "onnx_quantized.pickle").write_bytes(pickle.dumps(results))
