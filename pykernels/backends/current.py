"""The one device: which back end it is, and a new one after it is lost."""

from ..browser import check_is_browser
from ..errors import WebGPUUnavailableError
from ..flags import fix_backend, fixed_backend, flags
from .device import Device

_ASKED = "it was asked for"

_device: Device | None = None
_offered: Device | None = None  # by `init`, until work takes it or the flag turns it down
_reason_for_webgl = "nothing awaited pk.init(), which promises that a read may suspend Python"


async def init() -> None:
    """Take the fastest back end. Await it before any work, in a host whose reads can suspend.

    That is one that enters Python only through `runPythonAsync`, `callPromising` or tasks. WebGPU
    is taken if the adapter is real hardware and the browser has JSPI; `pk.device_info()` tells.
    """
    global _offered, _reason_for_webgl
    check_is_browser()
    wanted = fixed_backend() or flags.BACKEND
    if wanted == "webgl" or any(d and not d.loop.isLost() for d in (_device, _offered)):
        return
    from .webgpu.adapter import request_device

    try:
        _offered = await request_device(_reason_for_webgpu(), is_needed=wanted == "webgpu")
    except WebGPUUnavailableError as error:
        if wanted == "webgpu":
            raise
        _reason_for_webgl = str(error)


def backend_name() -> str:
    """The back end that is in use, or else the one that work would take now."""
    automatic = "webgpu" if _offered else "webgl"
    return fixed_backend() or (automatic if flags.BACKEND == "auto" else str(flags.BACKEND))


def get_device() -> Device:
    global _device
    while _device is None or _device.is_retired:
        device = _new_device()
        if _device is None or _device.is_retired:
            _device = device
            fix_backend(device.info.backend)
        else:  # another task got one while this waited
            device.retire()
    return _device


def get_live_device() -> Device:
    """For work that needs no earlier array, and so need not fail with a context that is lost."""
    if (device := get_device()).loop.isLost():
        device.retire()
        return get_device()
    return device


def _new_device() -> Device:
    global _offered
    check_is_browser()
    name, offered, _offered = backend_name(), _offered, None
    if name == "webgpu":
        from .webgpu.adapter import request_device_now

        return offered or request_device_now(_reason_for_webgpu())
    from .webgl.device import WebGLDevice

    if offered:
        offered.retire()
    return WebGLDevice(_ASKED if flags.BACKEND == "webgl" else _reason_for_webgl)


def _reason_for_webgpu() -> str:
    return _ASKED if flags.BACKEND == "webgpu" else "it is the fastest here"
