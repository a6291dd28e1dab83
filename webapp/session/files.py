"""Puts the user's files where the script can open them."""

import io
from pathlib import Path

import numpy as np

_HOME = Path.cwd()


def add_file(name, content):
    """Return a message for the user, and whether the file was kept."""
    name, content = Path(name).name, bytes(content)
    try:
        usage = _describe_array(name, content) if name.lower().endswith(".npy") else None
        if not content:
            raise ValueError("it is empty")
        (_HOME / name).write_bytes(content)
    except (ValueError, EOFError, OSError, MemoryError) as error:
        return {"isKept": False, "message": f"{name} cannot be read: {error}"}
    usage = usage or f"{len(content):,} bytes. Scripts can open it as {name!r}."
    return {"isKept": True, "message": f"{name}: {usage}"}


def _describe_array(name, content):
    if not content.startswith(np.lib.format.MAGIC_PREFIX):
        raise ValueError("it does not start as a file from np.save does")
    array = np.load(io.BytesIO(content), allow_pickle=False)
    return f"{array.dtype} of shape {array.shape}. Read it with np.load({name!r})."
