"""Which of tests/browser run again on imitated modest devices and in Firefox."""

from . import browser_suite, environment, firefox

_QUICK = ["-m", "not slow"]
# These assert that a kernel with eight render targets was chosen.
_NEEDS_MORE = ["--deselect", "browser/test_matmul.py::test_quads"]


def _files(*names):
    return [f"browser/test_{name}.py" for name in names]


# Those whose shaders or draws depend on the limits on targets, samplers, uniforms and textures.
_SHAPED_BY_LIMITS = _files("matmul", "convolution", "programs", "kernel_language", "fusion")
_SHAPED_BY_LIMITS += _files("transfers", "reduction_passes", "order_statistics", "manipulation")
_SHAPED_BY_LIMITS += _files("kernel_order")

# The added ones lean hardest on how a compiler treats rounding and special values.
_FOR_A_SECOND_COMPILER = _SHAPED_BY_LIMITS + _files("accuracy", "elementwise", "known_faults")
_FOR_A_SECOND_COMPILER += _files("specials")


def on_modest_devices(pytest_arguments, jobs, backend):
    arguments = pytest_arguments or _SHAPED_BY_LIMITS + _QUICK + _NEEDS_MORE
    devices = ("4-targets", "2-targets") if backend == "webgl" else ("default-limits",)
    shares = max(jobs // len(devices), 1)
    return browser_suite.run(arguments, shares, backend, "modest", devices=devices)


def in_firefox(pytest_arguments, jobs):
    environment.install_runtime()  # first, since both may need apt
    firefox.find_or_install()
    arguments = pytest_arguments or _FOR_A_SECOND_COMPILER + _files("pixels") + _QUICK
    return browser_suite.run(arguments, jobs, "webgl", "firefox", run_script=firefox.run_script)
