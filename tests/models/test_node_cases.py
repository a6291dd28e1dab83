"""The onnx package's own node tests, with their own tolerances, for every operator claimed."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import pykernels as pk

TYPES = {"FLOAT", "DOUBLE", "FLOAT16", "BFLOAT16", "BOOL"}
TYPES |= {f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)}
# The GPU has 32-bit numbers, which serve all the other cases in these dtypes.
NEED_OTHER_WIDTHS = (
    "attention_4d_gqa_with_past_and_present_fp16.*",  # it expects the errors of float16 sums
    "log1p_near_negative_one_float64.*",  # its input is -1 as a float32
    # These spell an operator out in others, whose intermediate values need 64 bits.
    "logsoftmax_small_log_probability_float(32|64)_.*_expanded.*",  # Log(1 + 3e-8)
    "unpack_uint32_axis_expanded",  # it divides by the int64 2**31
)
CLAIMED = set(pk.onnx.operator_names())
ALL_CASES = pickle.loads(Path("node_cases.pickle").read_bytes())


def is_loadable(case):
    return case["operators"] <= CLAIMED and case["types"] <= TYPES


CASES = [
    case
    for case in ALL_CASES
    if is_loadable(case) and not re.fullmatch("|".join(NEED_OTHER_WIDTHS), case["name"])
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_node(case):
    model = pk.onnx.load(case["model"])
    rtol = max(case["rtol"], 2**-6 if "BFLOAT16" in case["types"] else 0)  # as onnx's runner does
    for inputs, outputs in case["data"]:
        results = model(*inputs)
        for actual, expected in zip(results.values(), outputs, strict=True):
            assert actual.shape == expected.shape
            assert actual.dtype == pk.asarray(np.zeros(0, expected.dtype)).dtype
            np.testing.assert_allclose(actual.numpy(), expected, rtol, case["atol"])


def test_every_operator_has_a_case():
    assert len(CLAIMED) >= 120
    assert set().union(*(case["operators"] for case in CASES)) == CLAIMED


def test_the_other_cases_are_refused_at_load():
    for case in ALL_CASES:
        if not is_loadable(case):
            with pytest.raises(pk.onnx.UnsupportedModelError):
                pk.onnx.load(case["model"])
