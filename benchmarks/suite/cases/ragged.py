"""Ragged and sparse reshaping. TensorFlow.js runs these on the CPU, where its inputs still are."""

import numpy as np

import pykernels as pk

from ..case import Case
from .movement import first_of
from .ordering import MILLION, integers, kernel_case, noise

ROWS = 10_000


def splits():
    return np.concatenate([[0], np.sort(integers(MILLION, ROWS - 1)), [MILLION]]).astype(np.int32)


def coordinates():
    return np.stack([np.sort(integers(MILLION, MILLION)), integers(1000, MILLION, seed=1)], 1)


def ragged_gather(row_splits, values, indices):
    inputs = {"paramsNestedSplits": [row_splits], "paramsDenseValues": values, "indices": indices}
    return first_of(pk.run_kernel("RaggedGather", inputs)[::-1])


def ragged_to_dense(shape, values, default, row_splits):
    inputs = {"shape": shape, "values": values, "defaultValue": default}
    inputs["rowPartitionTensors"] = [row_splits]
    return pk.run_kernel("RaggedTensorToTensor", inputs, {"rowPartitionTypes": ["ROW_SPLITS"]})


def ragged_range(starts, limits, deltas):
    inputs = {"starts": starts, "limits": limits, "deltas": deltas}
    return first_of(pk.run_kernel("RaggedRange", inputs)[::-1])


CASES = [
    Case(
        f"RaggedGather {MILLION} in {ROWS} rows",
        lambda: [splits(), noise((MILLION,)), integers(ROWS, ROWS)],
        ragged_gather,
        "(splits, values, i) => tf.raggedGather([splits], values, i, 1).outputDenseValues",
    ),
    Case(
        f"RaggedRange {MILLION} in {ROWS} rows",
        lambda: [splits()[:-1], splits()[1:], np.ones(ROWS, np.int32)],
        ragged_range,
        "(starts, limits, deltas) => tf.raggedRange(starts, limits, deltas).rtDenseValues",
    ),
    Case(
        f"RaggedTensorToTensor {MILLION} in {ROWS} rows",
        lambda: [np.int32([ROWS, 128]), noise((MILLION,)), np.zeros((), np.float32), splits()],
        ragged_to_dense,
        "(shape, x, fill, s) => tf.raggedTensorToTensor(shape, x, fill, [s], ['ROW_SPLITS'])",
    ),
    kernel_case(
        f"{MILLION} entries",
        "SparseFillEmptyRows",
        ("indices", "values", "denseShape", "defaultValue"),
        lambda: [coordinates(), noise(MILLION), np.int32([MILLION, 1000]), np.zeros((), "f4")],
        {},
        "tf.sparse.sparseFillEmptyRows(indices, values, denseShape, defaultValue).outputIndices",
    ),
    kernel_case(
        f"{MILLION} entries",
        "SparseReshape",
        ("inputIndices", "inputShape", "newShape"),
        lambda: [coordinates(), np.int32([MILLION, 1000]), np.int32([-1, 50, 8])],
        {},
        "tf.sparse.sparseReshape(inputIndices, inputShape, newShape).outputIndices",
    ),
]
