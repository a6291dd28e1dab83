"""Kernels that draw samples."""

from ..dtypes import FLOAT32
from ..ops.array import Array
from ..ops.elementwise import exp
from ..ops.random.discrete import weighted_indices
from ..ops.random.shared import shared_generator
from ..ops.random.stream import Stream
from ..ops.reduction import max
from .registry import builtin, check_rank


@builtin("Multinomial")
def multinomial(
    logits: Array, *, num_samples: int, seed: float | None = None, normalized: bool = False
) -> Array:
    check_rank("Multinomial", "logits", logits, 2)
    if num_samples < 0 or not logits.shape[1]:
        raise ValueError(
            f"Multinomial: cannot draw {num_samples} samples from {logits.shape[1]} outcomes"
        )
    # TensorFlow.js's seeds are floats of either sign.
    stream = shared_generator._stream if seed is None else Stream(float(seed).hex().encode())
    logits = logits.astype(FLOAT32)
    weights = logits if normalized else exp(logits - max(logits, 1, keepdims=True))
    return weighted_indices(stream, weights, num_samples)
