"""GPU computing for Python in the browser: NumPy's API on WebGPU and WebGL2."""

from .flags import flags  # noqa: F401 (or its module would take this name)
from .lazy import names_from_stub as _names_from_stub

# The public names are in __init__.pyi.
__getattr__, __dir__ = _names_from_stub(__name__, __file__)
