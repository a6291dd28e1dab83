# For type checkers. lazy.py answers the import itself.
from .ops.fft import *  # noqa: F403
