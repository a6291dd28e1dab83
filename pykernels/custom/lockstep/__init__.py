"""Runs a kernel for the four elements of a texel together.

Fetches bound the speed of most kernels, and neighbours along the last axis fetch the same
elements, or neighbouring ones. In lockstep, one or two fetches serve all four.
"""

from .program import in_lockstep

__all__ = ["in_lockstep"]
