# For type checkers. lazy.py answers the import itself.
from .ops.nn import *  # noqa: F403
