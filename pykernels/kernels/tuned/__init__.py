"""Compute kernels, whose threads cooperate. On WebGPU, each takes over from a portable kernel for
the shapes at which it is faster."""

from ..build import device_info

THREADS = 256  # the most that every device allows in a workgroup


def can_cooperate(result_size: int) -> bool:
    """Whether a tuned kernel can write so many elements: it needs them in one buffer."""
    most_bytes = device_info().max_buffer_bytes
    return most_bytes is not None and 4 * result_size <= most_bytes - 4096
