"""The one device: which back end it is, and a new one after it is lost."""

from ..browser import check_is_browser
from ..errors import WebGPUUnavailableError
from ..flags import fix_backend, fixed_backend, flags
from .device import Device

_device: Device | None = None
_reason = "nothing awaited pk.init(), which promises that a read may suspend Python"


async def init() -> None:
    """Take the fastest back end. Await it before any work, in a host whose reads can suspend.

    That is one that enters Python only through `runPythonAsync`, `callPromising` or tasks. WebGPU
    is taken if the adapter is real hardware and the browser has JSPI; `pk.device_info()` tells.
    """
    global _reason
    check_is_browser()
    if (fixed_backend() or flags.BACKEND) == "webgl" or (_device and not _device.is_retired):
        return
    is_needed = (fixed_backend() or flags.BACKEND) == "webgpu"
    try:
        from .webgpu.adapter import request_device

        device = await request_device(_reason_for_webgpu(), is_needed=is_needed)
    except WebGPUUnavailableError as error:
        if is_needed:
            raise
        _reason = str(error)
    else:
        _adopt(device)


def backend_name() -> str:
    """The back end that is in use, or else the one that work would take now."""
    return fixed_backend() or ("webgpu" if flags.BACKEND == "webgpu" else "webgl")


def get_device() -> Device:
    if _device is None or _device.is_retired:
        check_is_browser()
        if backend_name() == "webgpu":
            from .webgpu.adapter import request_device_now

            _adopt(request_device_now(_reason_for_webgpu()))
        else:
            from .webgl.device import WebGLDevice

            _adopt(WebGLDevice("it was asked for" if flags.BACKEND == "webgl" else _reason))
    assert _device is not None
    return _device


def get_live_device() -> Device:
    """For work that needs no earlier array, and so need not fail with a context that is lost."""
    if (device := get_device()).loop.isLost():
        device.retire()
        return get_device()
    return device


def _reason_for_webgpu() -> str:
    return "it was asked for" if flags.BACKEND == "webgpu" else "it is the fastest here"


def _adopt(device: Device) -> None:
    global _device
    if _device is None or (_device.is_retired and fixed_backend() == device.info.backend):
        _device = device
        fix_backend(device.info.backend)
    else:  # another task got one while this waited
        device.retire()
