"""Puts the user's files where the script can open them."""

from pathlib import Path

import numpy as np

import pykernels as pk

_HOME = Path.cwd()


def add_file(name, content):
    """Return a message for the user, and whether the file was kept."""
    file, arriving = _HOME / Path(name).name, _HOME / ".arriving"
    describe = {".npy": _describe_array, ".onnx": _describe_model}.get(file.suffix.lower())
    try:
        if not arriving.write_bytes(content):
            raise ValueError("it is empty")
        usage = (describe or _describe_bytes)(arriving, file.name)
        arriving.replace(file)  # only now, so that a bad file leaves a good namesake alone
    except (ValueError, EOFError, OSError, MemoryError) as error:
        arriving.unlink(missing_ok=True)
        return {"isKept": False, "message": f"{file.name} cannot be read: {error}"}
    return {"isKept": True, "message": f"{file.name}: {usage}"}


def _describe_array(file, name):
    with file.open("rb") as stream:
        array = np.lib.format.read_array(stream, allow_pickle=False)
    return f"{array.dtype} of shape {array.shape}. Read it with np.load({name!r})."


def _describe_model(file, name):
    inputs = ", ".join(map(repr, pk.onnx.load(file).inputs))
    return f"a model of {inputs}. Read it with pk.onnx.load({name!r})."


def _describe_bytes(file, name):
    return f"{file.stat().st_size:,} bytes. Scripts can open it as {name!r}."
