"""What a device allows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DeviceInfo:
    """The GPU's name and limits, the back end ("webgl" or "webgpu"), and the reason for it.

    On WebGPU, samplers and render targets are a shader's input and output buffers, and an array
    past `max_buffer_bytes` lies in several. A workgroup's threads share `max_shared_bytes`, and
    number at most `max_threads`. `subgroup_size` is 0 unless there are subgroups of one size.
    """

    renderer: str
    max_texture_size: int
    max_texture_layers: int
    max_samplers: int
    max_uniform_vectors: int
    max_render_targets: int
    parallel_compile: bool
    timer_queries: bool = False
    backend: str = "webgl"
    reason: str = ""
    max_buffer_bytes: int | None = None
    max_shared_bytes: int = 0
    max_threads: int = 0
    subgroup_size: int = 0
