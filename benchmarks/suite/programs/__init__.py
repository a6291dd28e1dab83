"""Whole programs in plain NumPy. Each has a `run`, which `load` can move to the GPU."""

import types
from pathlib import Path


def load(name, library):
    """The program's `run`, with only its import changed."""
    source = (Path(__file__).parent / f"{name}.py").read_text()
    module = types.ModuleType(name)
    exec(source.replace("import numpy as np", f"import {library} as np"), vars(module))
    return module.run
