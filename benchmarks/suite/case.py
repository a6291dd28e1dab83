"""What a benchmark case consists of."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

import pykernels as pk

from .report import is_software

IS_SOFTWARE = is_software(pk.device_info().renderer)
IS_WEBGPU = pk.device_info().backend == "webgpu"
_NOISE = 2**20 + 7  # a prime, so that rows do not repeat


@dataclass(frozen=True)
class Case:
    name: str
    inputs: Callable  # gives a list of NumPy arrays
    pykernels: Callable  # of Arrays
    tfjs: str | None = None  # a JavaScript function of tensors
    numpy: Callable | None = None  # of NumPy arrays
    jax: str | None = None  # a JavaScript function of jax-js arrays, as jax.js describes
    onnx: Callable | None = None  # of the NumPy inputs; gives an `onnx_models.Model`
    # Further contenders by name. Each takes the NumPy inputs, and gives an object with `values()`
    # and `run(calls)`, like those in contenders.py.
    others: Mapping[str, Callable] = field(default_factory=dict)
    tolerance: float = 1e-4  # relative to the largest expected value
    operations: int = 1  # times are divided by this
    flops: float = 0  # the arithmetic that the direct algorithm needs, where that is the limit
    load: Callable | None = None  # gives a first argument for `pykernels`, such as a model
    has_transfers: bool = False  # each call goes from host data to host data
    is_cold: bool = False  # its time is that of the first call, and it runs before the others

    is_headline: bool = False
    target: float = 1  # times faster than the fastest peer, on WebGPU
    enough_of_limit: float | None = None  # this share of the limit meets the target too
    least_of_limit: float | None = None  # and this share is needed besides
    yardstick: "Case | None" = None  # other work of pykernels', of which this is a multiple
    most_multiple: float | None = None


def aiming(target, *cases, **goals):
    """These cases with a target. They are large, so NumPy is left out where a peer can check."""
    return [
        replace(
            case, is_headline=True, target=target, numpy=None if case.tfjs else case.numpy, **goals
        )
        for case in cases
    ]


def sized(on_gpu, in_software):
    return in_software if IS_SOFTWARE else on_gpu


def normal(*shapes):
    """Inputs: seeded float32 noise of each shape."""
    return lambda: [_noise(seed, shape) for seed, shape in enumerate(shapes)]


def _noise(seed, shape):
    """Drawing is slow in Pyodide, so a large array is one sample at several scales."""
    if (size := int(np.prod(shape))) < _NOISE // 4:
        return np.random.default_rng(seed).standard_normal(shape, np.float32)
    scales = np.linspace(1, 0.9, -(-size // _NOISE), dtype=np.float32)
    return (scales[:, None] * _sample(seed)).ravel()[:size].reshape(shape)


@functools.lru_cache(8)
def _sample(seed):
    return np.random.default_rng(seed).standard_normal(_NOISE, np.float32)


def label(shape):
    return "x".join(map(str, shape))
