"""ONNX decoders whose cache grows with each token, against onnxruntime."""

import numpy as np
import pytest

import pykernels as pk

TRACED_STEPS = 3


def named(arrays, group):
    return {k.partition("/")[2]: arrays[k] for k in arrays if k.startswith(f"{group}/")}


@pytest.mark.parametrize("name", ["gpt2", "grouped"])
def test_a_new_length_is_replayed_and_compiles_nothing(name):
    model, arrays = pk.onnx.load(f"{name}.onnx"), dict(np.load(f"{name}.npz"))
    past = named(arrays, "past")
    for step, expected in enumerate(named(arrays, "result").values()):
        before = pk.stats().compilations
        result, *cache = model(**named(arrays, step), **past).values()
        past = dict(zip(past, cache, strict=True))
        np.testing.assert_allclose(result.numpy(), expected, 0, 1e-4 * abs(expected).max())
        if step >= TRACED_STEPS:
            assert (model._run.fast.why_not_replayed(), pk.stats().compilations) == (None, before)
