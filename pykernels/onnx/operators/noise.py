"""Random numbers, which are new at each run. Without a seed they follow `pk.random.seed`."""

from typing import Literal

import pykernels as pk

from ...dtypes import FLOAT32, DType
from ...ops.random.shared import shared_generator
from ..tensors import ELEMENT_TYPES, held_dtype
from .registry import Folding, Seed, Value, operator

FloatCode = Literal[1, 10, 11, 16]


@operator("RandomNormal", varies=True)
def normal(
    *,
    shape: list[int],
    dtype: FloatCode = 1,
    mean: float = 0.0,
    scale: float = 1.0,
    seed: Seed = shared_generator,
) -> Value:
    return mean + scale * seed.standard_normal(shape, _dtype(dtype))


@operator("RandomNormalLike", folds=Folding.ANYWHERE, varies=True)
def normal_like(
    x: Value,
    *,
    dtype: Literal[0, FloatCode] = 0,
    mean: float = 0.0,
    scale: float = 1.0,
    seed: Seed = shared_generator,
) -> Value:
    return mean + scale * seed.standard_normal(x.shape, _dtype(dtype, x.dtype))


@operator("RandomUniform", varies=True)
def uniform(
    *,
    shape: list[int],
    dtype: FloatCode = 1,
    high: float = 1.0,
    low: float = 0.0,
    seed: Seed = shared_generator,
) -> Value:
    return low + (high - low) * seed.random(shape, _dtype(dtype))


@operator("RandomUniformLike", folds=Folding.ANYWHERE, varies=True)
def uniform_like(
    x: Value,
    *,
    dtype: Literal[0, FloatCode] = 0,
    high: float = 1.0,
    low: float = 0.0,
    seed: Seed = shared_generator,
) -> Value:
    return low + (high - low) * seed.random(x.shape, _dtype(dtype, x.dtype))


@operator("Bernoulli", varies=True)
def bernoulli(chances: Value, *, dtype: int = 0, seed: Seed = shared_generator) -> Value:
    return (seed.random(chances.shape) < chances).astype(_dtype(dtype, chances.dtype))


@operator("Multinomial", varies=True)
def multinomial(
    logits: Value, *, dtype: Literal[6, 7] = 6, sample_size: int = 1, seed: Seed = shared_generator
) -> Value:
    """The largest logit, once each has Gumbel noise added, is a sample of their softmax."""
    batch, classes = logits.shape
    noise = -pk.log(seed.standard_exponential((batch, sample_size, classes)))
    return pk.argmax(logits[:, None] + noise, -1).astype(_dtype(dtype))


def _dtype(code: int, otherwise: DType = FLOAT32) -> DType:
    return held_dtype(ELEMENT_TYPES[code] if code else otherwise)
