"""Array, and the functions that users call: they check, promote and hand over to kernels."""

from . import array  # noqa: F401 (first, because it and the modules behind its methods form a cycle)
