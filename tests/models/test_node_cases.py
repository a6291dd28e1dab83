"""The onnx package's own node tests, with their own tolerances, for every operator claimed."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import pykernels as pk

TYPES = {"FLOAT", "DOUBLE", "FLOAT16", "BFLOAT16", "BOOL"}
TYPES |= {f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)}
# These spell an operator out in others, and expect what those others do not give.
KNOWN_FAILURES = (
    # The errors of rounding each step to float16: 8.7e-4 from the exact result, against our 6.9e-4.
    "attention_4d_causal_fp16_expanded",
    r"logsoftmax_small_log_probability_.*_expanded(_ver18)?",  # Log(1 + x), where 1 + x is 1
)
CLAIMED = set(pk.onnx.operator_names())
ALL_CASES = pickle.loads(Path("node_cases.pickle").read_bytes())


def is_loadable(case):
    return case["operators"] <= CLAIMED and case["types"] <= TYPES


CASES = [
    case
    for case in ALL_CASES
    if is_loadable(case) and not re.fullmatch("|".join(KNOWN_FAILURES), case["name"])
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_node(case):
    model = pk.onnx.load(case["model"])
    rtol = max(case["rtol"], 2**-6 if "BFLOAT16" in case["types"] else 0)  # as onnx's runner does
    for inputs, outputs in case["data"]:
        results = model(*inputs)
        for actual, expected in zip(results.values(), outputs, strict=True):
            assert actual.shape == expected.shape
            assert actual.dtype == expected.dtype
            if expected.dtype.kind == "f":
                np.testing.assert_allclose(actual.numpy(), expected, rtol, case["atol"])
            else:
                np.testing.assert_array_equal(actual.numpy(), expected)


def test_every_standard_operator_has_a_case():
    standard = {name for name in CLAIMED if "." not in name}
    assert len(standard) >= 120
    assert set().union(*(case["operators"] for case in CASES)) == standard


def test_the_other_cases_are_refused_at_load():
    for case in ALL_CASES:
        if not is_loadable(case):
            with pytest.raises(pk.onnx.UnsupportedModelError):
                pk.onnx.load(case["model"])
