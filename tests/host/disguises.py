"""JavaScript that makes this browser look like another, when run before Python starts."""

from static_host import ONLY_LOOPBACK

from pykernels.host.browser import launch

NO_JSPI = "delete WebAssembly.Suspending; delete WebAssembly.promising;"
NO_WEBGPU = "delete Object.getPrototypeOf(navigator).gpu;"
NO_WEBGL = """{
  const { getContext } = OffscreenCanvas.prototype;
  OffscreenCanvas.prototype.getContext = function (kind, options) {
    return kind === "webgl2" ? null : getContext.call(this, kind, options);
  };
}"""
_FALLBACK = "Object.defineProperty(GPUAdapterInfo.prototype, 'isFallbackAdapter', {{value: {}}});"
SOFTWARE_ADAPTER = _FALLBACK.format("true")
HARDWARE_ADAPTER = _FALLBACK.format("false")

_ALL_ON_SWIFTSHADER = (
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
)


def launch_with_canvases(browser, *arguments):
    """A second browser, for HARDWARE_ADAPTER: in others, a canvas ends a software device."""
    return launch(browser.browser_type, ONLY_LOOPBACK, *_ALL_ON_SWIFTSHADER, *arguments)
