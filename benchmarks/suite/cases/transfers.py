"""Uploads and reads, beside the bare WebGL calls for the same bytes."""

from pathlib import Path

import numpy as np
from pyodide.code import run_js
from pyodide.ffi import to_js

import pykernels as pk

from ..case import Case, label, normal

BARE = run_js(Path(__file__).with_name("transfers.js").read_text())


class Bare:
    def __init__(self, direction, data):
        calls = BARE(to_js(data.ravel()))
        self.run = getattr(calls, direction)
        self.values = lambda: np.asarray(calls.read(1).to_memoryview())[: data.size]


def read(x):
    x.numpy()
    return x


def cases(shape):
    (data,) = normal(shape)()
    return [
        Case(
            f"Upload {label(shape)}",
            list,
            lambda: pk.asarray(data),
            others={"texSubImage2D": lambda _: Bare("upload", data)},
        ),
        Case(
            f"Read {label(shape)}",
            lambda: [data],
            read,
            others={"readPixels": lambda _: Bare("read", data)},
        ),
    ]


CASES = [*cases((2048, 2048)), *cases((1000, 1023))]
