"""Takes the back end that the visitor chose, or else one that this browser has."""

from pyodide.ffi import can_run_sync

import pykernels as pk

_UNAVAILABLE = (pk.WebGLUnavailableError, pk.WebGPUUnavailableError)


async def take(choice):
    """Describe the device. `choice` is a value of the flag BACKEND."""
    obstacle = None
    try:
        info = await _device_for(choice)
    except _UNAVAILABLE as error:
        is_webgl = isinstance(error, pk.WebGLUnavailableError)
        obstacle = "this browser gave no WebGL2 context" if is_webgl else str(error)
        try:
            info = await _device_for("webgpu" if is_webgl else "webgl")
        except _UNAVAILABLE as other:
            raise (error if is_webgl else other) from None
    return {"backend": info.backend, "reason": obstacle or info.reason, "renderer": info.renderer}


async def _device_for(name):
    if name == "webgpu" and not can_run_sync():
        raise pk.WebGPUUnavailableError("this browser has no JSPI, which a read on WebGPU needs")
    pk.flags.BACKEND = name
    await pk.init()
    return pk.device_info()
