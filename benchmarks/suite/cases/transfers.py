"""Uploads and reads, beside the bare WebGL calls for the same bytes."""

import functools
from pathlib import Path

import numpy as np
from pyodide.code import run_js
from pyodide.ffi import to_js

import pykernels as pk

from ..case import IS_WEBGPU, Case, label, normal


@functools.cache
def bare_calls():
    return run_js(Path(__file__).with_name("transfers.js").read_text())


class Bare:
    def __init__(self, direction, data):
        calls = bare_calls()(to_js(data.ravel()))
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
            others={} if IS_WEBGPU else {"texSubImage2D": lambda _: Bare("upload", data)},
        ),
        Case(
            f"Read {label(shape)}",
            lambda: [data],
            read,
            others={} if IS_WEBGPU else {"readPixels": lambda _: Bare("read", data)},
        ),
    ]


CASES = [*cases((2048, 2048)), *cases((1000, 1023))]
