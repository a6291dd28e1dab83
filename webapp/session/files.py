"""Tells whether a file that the user gives can be read, and what it holds."""

from pathlib import Path

import numpy as np

import pykernels as pk

from .modules import HOME

_ARRIVING = ".pykernels-arriving"  # disk/mirror.js does not report it


def describe_file(path, name, content):
    """`name` is its path from the open script.

    The file is not kept, so a bad one leaves a good namesake alone.
    """
    arriving = (HOME / path).with_name(_ARRIVING)  # a model may need the files beside it
    describe = {".npy": _describe_array, ".onnx": _describe_model}[Path(path).suffix.lower()]
    arriving.parent.mkdir(parents=True, exist_ok=True)
    try:
        arriving.write_bytes(content)
        return {"usage": describe(arriving, name)}
    except (ValueError, EOFError, OSError, MemoryError) as error:
        return {"fault": str(error) or type(error).__name__}
    finally:
        arriving.unlink(missing_ok=True)


def _describe_array(file, name):
    with file.open("rb") as stream:
        array = np.lib.format.read_array(stream, allow_pickle=False)
    return f"{array.dtype} of shape {array.shape}. Read it with np.load({name!r})."


def _describe_model(file, name):
    inputs = ", ".join(map(repr, pk.onnx.load(file).inputs))
    return f"a model of {inputs}. Read it with pk.onnx.load({name!r})."
