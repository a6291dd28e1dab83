"""The editor's hints, which need no browser."""

import runpy

import pytest

from pykernels.host.cache import PROJECT_ROOT

HINTS = runpy.run_path(str(PROJECT_ROOT / "webapp" / "session" / "hints.py"))
members, describe = HINTS["members"], HINTS["describe"]


@pytest.mark.parametrize(
    ("statement", "path", "name"),
    [
        ("", "pk.ndimage", "gaussian_filter"),
        ("import pykernels as gpu", "gpu.linalg", "solve"),
        ("import pykernels.nn", "pykernels.fft", "rfft"),
        ("import os, pykernels.nn as layers", "layers", "relu"),
        ("from pykernels import (\n  jit,\n  cuda,\n)", "cuda.threadIdx", "x"),
        ("from pykernels import add as plus", "plus", "reduceat"),
        ("from pykernels.nn import *", "", "softmax"),
        ("from pykernels import *", "cuda.atomic", "add"),
        ("from pykernels import", "np.linalg", "norm"),
    ],
)
def test_names_follow_the_scripts_imports(statement, path, name):
    assert name in members(path, [statement])


@pytest.mark.parametrize(
    ("statement", "path"),
    [("", "x"), ("", "pk.nothing"), ("import this", "this"), ("import pickle as pk", "pk")],
)
def test_other_names_have_no_hints(statement, path):
    assert members(path, [statement]) == []
    assert describe(path, [statement]) is None


@pytest.mark.parametrize(
    ("path", "start", "keywords"),
    [
        ("pk.add", "x1, x2, /, out=None, *, where=True", "out where dtype casting"),
        ("pk.add.at", "a, indices, b=None, /", ""),
        ("pk.eval", "*arrays", ""),
        ("pk.cuda.shared.array", "shape, dtype", "shape dtype"),
    ],
)
def test_signatures_are_the_real_ones(path, start, keywords):
    parameters = describe(path, [])["parameters"]
    assert ", ".join(each["text"] for each in parameters).startswith(start)
    assert [each["keyword"] for each in parameters if each.get("keyword")] == keywords.split()
    assert describe(path, [])["summary"]


def test_a_constant_shows_its_value():
    assert describe("pk.pi", [])["name"] == "pk.pi = 3.141592653589793"
