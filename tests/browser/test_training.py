"""examples/train_digits.py."""

import gc
import re
import runpy

import numpy as np
import pytest

import pykernels as pk

pytestmark = pytest.mark.slow


def test_the_example_reaches_97_percent(capsys):
    runpy.run_path("train_digits.py", run_name="__main__")
    assert float(re.findall(r"accuracy (.*)%", capsys.readouterr().out)[-1]) >= 97


def test_memory_is_flat_over_a_thousand_steps():
    example, random = runpy.run_path("train_digits.py"), np.random.default_rng(1)
    example["train"].__globals__["BATCH"] = 4  # a step's size has no bearing on what it leaves
    training, _ = example["load_digits"](random)
    usage = []
    for number, (_, error) in enumerate(example["train"](*training, random, steps=1000), 1):
        if number % 100 == 0:
            assert np.isfinite(error.item())
            gc.collect()
            stats = pk.stats()
            usage.append((stats.allocations, stats.compilations, len(gc.get_objects())))
    allocations, compilations, objects = np.ptp(usage, axis=0)
    assert (allocations, compilations) == (0, 0)
    assert objects < 200  # a leak of one a step would be 900


def test_clipping_passes_over_none():
    clipped, norm = pk.optim.clip_by_global_norm({"a": None, "b": pk.asarray([3.0, 4])}, 1.0)
    assert clipped["a"] is None
    np.testing.assert_allclose([*clipped["b"].tolist(), float(norm)], [0.6, 0.8, 5], rtol=1e-6)
    assert pk.optim.clip_by_value({"a": None}, 1.0) == {"a": None}
