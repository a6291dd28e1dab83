"""What a benchmark case consists of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

import pykernels as pk

IS_SOFTWARE = any(name in pk.device_info().renderer for name in ("SwiftShader", "llvmpipe"))


@dataclass(frozen=True)
class Case:
    name: str
    inputs: Callable  # gives a list of NumPy arrays
    pykernels: Callable  # of Arrays
    tfjs: str | None = None  # a JavaScript function of tensors
    numpy: Callable | None = None  # of NumPy arrays
    # Further contenders by name. Each takes the NumPy inputs, and gives an object with `values()`
    # and `run(calls)`, like those in contenders.py.
    others: Mapping[str, Callable] = field(default_factory=dict)
    suspects: tuple = ()  # others known to go wrong, whose error the table gives
    tolerance: float = 1e-4  # relative to the largest expected value
    operations: int = 1  # times are divided by this
    flops: float = 0  # the arithmetic that the direct algorithm needs, where that is the limit
    jax: str | None = None  # a JavaScript function of jax-js arrays; it may use `jax` and `np`
    is_cold: bool = False  # runs before the others, so that its first call finds nothing compiled


def normal(*shapes):
    """Inputs: seeded float32 noise of each shape."""
    random = np.random.default_rng
    return lambda: [random(n).standard_normal(s, np.float32) for n, s in enumerate(shapes)]


def label(shape):
    return "x".join(map(str, shape))
