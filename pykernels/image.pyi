# For type checkers. lazy.py answers the import itself.
from .ops.image import *  # noqa: F403
