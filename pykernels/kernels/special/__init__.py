"""The GLSL of special functions. Each is written once, and takes the fits of its precision."""

from . import bessel, error, gamma, logarithms  # noqa: F401 (they define their snippets)
