"""Where 64-bit work is reported, and that `run_kernel` does none."""

import numpy as np
import pytest

import pykernels as pk

INTEGERS, FLOATS = np.int64([[3, 1, 2], [0, 2, 1]]), np.float64([[0.5, 1, 2], [3, 4, 5]])
IMAGE = INTEGERS.reshape(1, 2, 3, 1)
POOL = {"filterSize": 2, "strides": 1, "pad": "valid"}
SPARSE = {"indices": [[2, 0], [0, 1]], "values": [1.0, 2], "denseShape": [4, 2], "defaultValue": 0}


def test_explain_and_profile_mark_float64():
    x = pk.asarray(FLOATS)
    (draw,) = (explanation := pk.explain(x + x)).draws
    assert draw.emulated == "float64"
    assert "[float64 in software]" in repr(explanation)
    assert "double" in draw.glsl
    assert "pk64_" not in draw.glsl
    with pk.profile() as profile:
        pk.eval(x + x)
        pk.eval(-pk.asarray(FLOATS, pk.float32))
    assert [draw.emulated for draw in profile.draws] == ["float64", None]
    assert "dtype=pk.float32" in repr(profile)


@pytest.mark.parametrize(
    ("name", "inputs", "attrs", "dtypes"),
    [
        ("Add", {"a": INTEGERS, "b": FLOATS}, {}, "float32"),
        ("Less", {"a": INTEGERS, "b": FLOATS}, {}, "bool"),
        ("FloorDiv", {"a": FLOATS, "b": INTEGERS}, {}, "int32"),
        ("RealDiv", {"a": INTEGERS, "b": INTEGERS}, {}, "float32"),
        ("Exp", {"x": INTEGERS}, {}, "float32"),
        ("ClipByValue", {"x": INTEGERS}, {"clipValueMin": 0.5, "clipValueMax": np.inf}, "int32"),
        ("Sum", {"x": INTEGERS}, {}, "int32"),
        ("Prod", {"x": INTEGERS > 0}, {}, "int32"),
        ("Mean", {"x": INTEGERS}, {}, "float32"),
        ("Cumsum", {"x": INTEGERS}, {}, "int32"),
        ("ArgMax", {"x": FLOATS}, {}, "int32"),
        ("TopK", {"x": FLOATS}, {"k": 2}, "float32 int32"),
        ("SearchSorted", {"sortedSequence": FLOATS, "values": INTEGERS}, {}, "int32"),
        ("Unique", {"x": [2, 1, 2]}, {}, "int32 int32"),
        ("DenseBincount", {"x": INTEGERS, "weights": []}, {"size": 4}, "float32"),
        ("Multinomial", {"logits": FLOATS}, {"numSamples": 2}, "int32"),
        ("LinSpace", {}, {"start": 0, "stop": 1, "num": 3}, "float32"),
        ("FFT", {"input": FLOATS + 1j}, {}, "complex64"),
        ("MaxPoolWithArgmax", {"x": IMAGE}, POOL, "int32 int32"),
        ("RaggedRange", {"starts": [0, 2], "limits": [3, 5], "deltas": 1}, {}, "int32 int32"),
        ("SparseFillEmptyRows", SPARSE, {}, "int32 float32 bool int32"),
        (
            "SparseReshape",
            {"inputIndices": INTEGERS, "inputShape": [4, 4, 4], "newShape": [8, 8]},
            {},
            "int32 int32",
        ),
    ],
)
def test_run_kernel_stays_in_32_bits(name, inputs, attrs, dtypes):
    with pk.flags.override(DEFAULT_FLOAT=pk.float64):
        results = pk.run_kernel(name, inputs, attrs)
    results = results if isinstance(results, list) else [results]
    assert [result.dtype.name for result in results] == dtypes.split()
    assert not any(draw.emulated for draw in pk.explain(results).draws)


def test_run_kernel_wraps_a_sum_and_refuses_an_input_that_does_not_fit():
    assert pk.run_kernel("Sum", {"x": pk.asarray([2**31 - 1, 1])}).item() == -(2**31)
    for x in ([2**40], np.int64([2**40]), pk.asarray([2**40])):
        with pytest.raises(OverflowError, match="does not fit in int32"):
            pk.run_kernel("Identity", {"x": x}).numpy()
