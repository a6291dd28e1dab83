# For type checkers. lazy.py answers the import itself.
from .ops.random import *  # noqa: F403
