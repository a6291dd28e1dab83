import linecache

import numpy as np
import pytest
from kernel_generator import Generator

import pykernels as pk

SEEDS = [*range(5), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(5, 40))]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_kernel_gives_what_python_gives(seed):
    source, filename, namespace = Generator(seed).source(), f"<seed {seed}>", {"__name__": "made"}
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), namespace)
    kernel, random = pk.kernel(namespace["generated"]), np.random.default_rng(seed)
    arguments = random.integers(-20, 20, (9, 7)), random.integers(-30, 30, (9, 7)) / 4, seed % 7 - 3
    for actual, expected in zip(kernel(*arguments), kernel.simulate(*arguments), strict=True):
        np.testing.assert_array_equal(actual.numpy(), expected, source, strict=True)
