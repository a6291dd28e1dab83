"""Which of pykernels' names a run in NumPy has. Each run asks, so it imports little."""

import types

import numpy as np

from . import functions

# These compute nothing, so they serve both sides.
SHARED = (
    *("slider", "toggle", "menu", "flags", "init", "device_info", "stats", "tree", "fetch"),
    *("index", "output_shape", "sample", "rand", "randn", "vec2", "vec3", "vec4"),
)
LOOPS = ("scan", "fori_loop", "while_loop")
NAMESPACES = {
    "fft": lambda: vars(np.fft),
    "linalg": lambda: vars(np.linalg),
    "nn": lambda: functions.ACTIVATIONS,
    "image": lambda: {"gaussian_blur": functions.gaussian_blur},
}
_OF_THE_CHECK = ("Array", "eval", "jit", "kernel", "vmap", "random")
_OF_A_TRIAL = ("display", "show", "animate", "picture")


def counterpart(*path):
    """NumPy's version of `pk.NAME` or `pk.NAMESPACE.NAME`. It raises KeyError if there is none."""
    if len(path) > 1:
        return NAMESPACES[path[0]]()[path[1]]
    found = functions.add_at if path[0] == "add_at" else vars(np)[path[0]]
    if isinstance(found, types.ModuleType):
        raise KeyError(path[0])
    return found


def missing(path):
    """A sentence about the first part of a dotted name that NumPy lacks, or ""."""
    if not path or path[0] in (*SHARED, *LOOPS, *_OF_THE_CHECK, *_OF_A_TRIAL):
        return ""
    path = path[: 1 + (path[0] in NAMESPACES)]
    if path[-1] in (*NAMESPACES, "*") or path[-1].endswith(("Error", "__")):
        return ""
    try:
        counterpart(*path)
    except KeyError:
        return f"NumPy has nothing like pk.{'.'.join(path)}."
    return ""
