"""The onnx package's node tests, with their own tolerances, and more cases from onnxruntime."""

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
# Scans around long bodies, which pass but take most of a minute to compile. A few of each stay.
TOO_SLOW = (
    r"logcumsumexp_(axis_.*|b?float16)_expanded",
    r"linear_attention_(?!state_trajectory_linear).*_expanded",
)
CLAIMED = set(pk.onnx.operator_names())
ALL_CASES = pickle.loads(Path("node_cases.pickle").read_bytes())
RUNTIME_CASES = pickle.loads(Path("operator_cases.pickle").read_bytes())
RANDOM = {f"Random{kind}{like}" for kind in ("Normal", "Uniform") for like in ("", "Like")}
RANDOM |= {"Bernoulli", "Multinomial"}


def is_loadable(case):
    return case["operators"] <= CLAIMED and case["types"] <= TYPES


CASES = [
    case
    for case in ALL_CASES
    if is_loadable(case)
    and case["operators"].isdisjoint(RANDOM)
    and not re.fullmatch("|".join(KNOWN_FAILURES + TOO_SLOW), case["name"])
]


def assert_close(actual, expected, rtol, atol):
    if isinstance(expected, list):
        assert isinstance(actual, list)
        for pair in zip(actual, expected, strict=True):
            assert_close(*pair, rtol, atol)
    elif expected.dtype.kind == "f":
        np.testing.assert_allclose(actual.numpy(), expected, rtol, atol, strict=True)
    else:
        np.testing.assert_array_equal(actual.numpy(), expected, strict=True)


def check(case, rtol, atol):
    model = pk.onnx.load(case["model"])
    for inputs, outputs in case["data"]:
        assert_close(list(model(*inputs).values()), outputs, rtol, atol)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_node(case):
    rtol = max(case["rtol"], 2**-6 if "BFLOAT16" in case["types"] else 0)  # as onnx's runner does
    atol = case["atol"]
    if case["operators"] == {"DFT"}:  # what it expects of a zero is the noise of NumPy's own FFT
        atol += 2**-23 * max(abs(outputs[0]).max() for _, outputs in case["data"])
    check(case, rtol, atol)


@pytest.mark.parametrize("case", RUNTIME_CASES, ids=lambda case: case["name"])
def test_against_onnxruntime(case):
    check(case, rtol=1e-4, atol=1e-5)


def test_every_standard_operator_has_a_case():
    """The random ones have no results to compare, and are in tests/browser/test_onnx_random.py."""
    standard = {name for name in CLAIMED if "." not in name}
    assert len(standard) >= 120
    tested = set().union(*(case["operators"] for case in CASES + RUNTIME_CASES))
    assert standard - tested == RANDOM


def test_the_other_cases_are_refused_at_load():
    for case in ALL_CASES:
        if not is_loadable(case):
            with pytest.raises(pk.onnx.UnsupportedModelError):
                pk.onnx.load(case["model"])
