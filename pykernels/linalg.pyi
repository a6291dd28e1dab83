# For type checkers. lazy.py answers the import itself.
from .ops.linalg import *  # noqa: F403
