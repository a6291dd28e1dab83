import numpy as np
import pytest
from support import assert_matches, sample

import pykernels as pk

Q, K, V = sample((2, 3, 5, 8)), sample((2, 1, 7, 8), seed=1), sample((2, 1, 7, 4), seed=2)
MASK = sample((2, 1, 5, 7), bool)
MASK[0, 0, 1] = False
CAUSAL = np.tri(5, 7, dtype=bool)
BIAS = sample((3, 1, 7), seed=3)


def reference(visible=True, bias=0, scale=8**-0.5):
    weights = np.exp(Q.astype(float) @ K.mT * scale + bias) * visible
    return weights / np.maximum(weights.sum(-1, keepdims=True), 1e-300) @ V


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, reference()),
        ({"scale": 0.1}, reference(scale=0.1)),
        ({"is_causal": True}, reference(CAUSAL)),
        ({"mask": MASK}, reference(MASK)),
        ({"mask": MASK, "is_causal": True}, reference(MASK & CAUSAL)),
        ({"mask": np.where(MASK, BIAS, -np.inf)}, reference(MASK, BIAS)),
    ],
    ids=["plain", "scale", "causal", "mask", "mask and causal", "added mask"],
)
def test_against_the_formula(options, expected):
    assert_matches(pk.nn.attention(Q, K, V, **options), expected, atol=2e-5)


def test_under_jit():
    attend = pk.jit(lambda q, mask: pk.nn.attention(q, K, V, mask))
    attend(pk.asarray(-Q), pk.asarray(~MASK))
    assert_matches(attend(pk.asarray(Q), pk.asarray(MASK)), reference(MASK), atol=2e-5)


def test_no_keys():
    assert_matches(pk.nn.attention(Q, K[..., :0, :], V[..., :0, :]), np.zeros((2, 3, 5, 4)))


def test_bad_arguments():
    with pytest.raises(ValueError, match="the same features"):
        pk.nn.attention(Q, V, V)
    with pytest.raises(ValueError, match="do not broadcast"):
        pk.nn.attention(Q, K, V, MASK.mT)
    with pytest.raises(TypeError, match="pass mask != 0"):
        pk.nn.attention(Q, K, V, MASK.astype(int))
