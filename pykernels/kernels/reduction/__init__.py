"""Reductions and scans."""

from . import reduce, scan  # noqa: F401 (they lower the primitives)
