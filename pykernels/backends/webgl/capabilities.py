"""What the device allows, asked once."""

from ...browser import BoundMethods
from ..info import DeviceInfo
from . import constants as gl_enum


def probe_device(gl: BoundMethods, reason: str) -> DeviceInfo:
    unmasked = gl.getExtension("WEBGL_debug_renderer_info")
    renderer = gl.getParameter(gl_enum.UNMASKED_RENDERER_WEBGL if unmasked else gl_enum.RENDERER)
    return DeviceInfo(
        renderer=renderer or "",  # null if the context is lost
        max_texture_size=gl.getParameter(gl_enum.MAX_TEXTURE_SIZE),
        max_texture_layers=gl.getParameter(gl_enum.MAX_ARRAY_TEXTURE_LAYERS),
        max_samplers=gl.getParameter(gl_enum.MAX_TEXTURE_IMAGE_UNITS),
        max_uniform_vectors=gl.getParameter(gl_enum.MAX_FRAGMENT_UNIFORM_VECTORS),
        max_render_targets=_usable_render_targets(gl),
        parallel_compile=bool(gl.getExtension("KHR_parallel_shader_compile")),
        timer_queries=bool(gl.getExtension("EXT_disjoint_timer_query_webgl2")),
        reason=reason,
    )


def _usable_render_targets(gl: BoundMethods) -> int:
    """Apple's phones complete a framebuffer with fewer 128-bit targets than they advertise."""
    advertised: int = gl.getParameter(gl_enum.MAX_DRAW_BUFFERS) or 0  # null if it is lost
    target = gl_enum.READ_FRAMEBUFFER
    texture, framebuffer = gl.createTexture(), gl.createFramebuffer()
    gl.bindTexture(gl_enum.TEXTURE_2D_ARRAY, texture)
    gl.texStorage3D(gl_enum.TEXTURE_2D_ARRAY, 1, gl_enum.RGBA32UI, 1, 1, advertised)
    gl.bindFramebuffer(target, framebuffer)
    usable = 0
    while usable < advertised:
        gl.framebufferTextureLayer(target, gl_enum.COLOR_ATTACHMENT0 + usable, texture, 0, usable)
        if gl.checkFramebufferStatus(target) != gl_enum.FRAMEBUFFER_COMPLETE:
            break
        usable += 1
    gl.deleteFramebuffer(framebuffer)
    gl.deleteTexture(texture)
    return usable
