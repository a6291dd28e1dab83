"""Asks the browser for a WebGPU device, with the adapter's own limits."""

from typing import Any

from ...browser import BoundMethods, load_script, to_javascript
from ...errors import WebGPUUnavailableError
from ..device import load_plans
from ..info import DeviceInfo
from .device import WebGPUDevice
from .waiting import can_wait, wait_for

_RAISED_LIMITS = (
    "maxBufferSize",
    "maxComputeInvocationsPerWorkgroup",
    "maxComputeWorkgroupSizeX",
    "maxComputeWorkgroupStorageSize",
    "maxStorageBufferBindingSize",
    "maxStorageBuffersPerShaderStage",
    "maxTextureDimension2D",
)
_SCRIPTS = ("encoder", "health", "memory", "order", "pictures", "stopwatch")  # parts of loop.js
_FEATURES = ("subgroups", "timestamp-query")
_MOST_BINDINGS = 32
_UNIFORM_VECTORS = 1024  # a quarter of the least that a binding holds


async def request_device(reason: str, *, is_needed: bool) -> WebGPUDevice:
    """Unless WebGPU `is_needed`, it is refused where WebGL2 would serve better."""
    import js
    from pyodide.ffi import JsException

    if not hasattr(js.navigator, "gpu"):
        raise WebGPUUnavailableError("this browser has no WebGPU, or the page is not on HTTPS")
    if not (is_needed or can_wait()):
        raise WebGPUUnavailableError("this browser has no JSPI, which a read on WebGPU needs")
    options = to_javascript({"powerPreference": "high-performance"})
    if not (adapter := await js.navigator.gpu.requestAdapter(options)):
        raise WebGPUUnavailableError("this browser gave no WebGPU adapter")
    is_software = bool(getattr(adapter.info, "isFallbackAdapter", False))
    if is_software and not is_needed:
        raise WebGPUUnavailableError("this browser's WebGPU adapter is a software one")
    wanted = {
        "requiredLimits": {name: getattr(adapter.limits, name) for name in _RAISED_LIMITS},
        "requiredFeatures": [name for name in _FEATURES if adapter.features.has(name)],
    }
    try:
        device = await adapter.requestDevice(to_javascript(wanted))
    except JsException as error:
        raise WebGPUUnavailableError(f"this browser gave no WebGPU device: {error}") from None
    scripts = {name: load_script(__package__, f"{name}.js") for name in _SCRIPTS}
    make = to_javascript(scripts | {"plans": load_plans()})
    loop = BoundMethods(load_script(__package__, "loop.js")(device, is_software, make))
    return WebGPUDevice(loop, _describe(adapter.info, device, reason), is_software=is_software)


def request_device_now(reason: str) -> WebGPUDevice:
    return wait_for("getting a device", lambda: request_device(reason, is_needed=True))  # type: ignore[no-any-return]


def _describe(adapter: Any, device: Any, reason: str) -> DeviceInfo:
    limits = device.limits
    bindings = min(limits.maxStorageBuffersPerShaderStage, _MOST_BINDINGS)
    outputs = bindings // 4
    name = adapter.description or f"{adapter.vendor} {adapter.architecture}".strip()
    lanes = {getattr(adapter, f"subgroup{end}Size", 0) for end in ("Min", "Max")}
    return DeviceInfo(
        renderer=name.replace("swiftshader", "SwiftShader") or "an unnamed GPU",
        max_texture_size=limits.maxTextureDimension2D,
        max_texture_layers=bindings - 1,
        max_samplers=bindings - outputs,
        max_uniform_vectors=_UNIFORM_VECTORS,
        max_render_targets=outputs,
        parallel_compile=True,
        timer_queries=device.features.has("timestamp-query"),
        backend="webgpu",
        reason=reason,
        max_buffer_bytes=int(min(limits.maxStorageBufferBindingSize, limits.maxBufferSize)),
        max_shared_bytes=limits.maxComputeWorkgroupStorageSize,
        max_threads=min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
        subgroup_size=lanes.pop() if device.features.has("subgroups") and len(lanes) == 1 else 0,
    )
