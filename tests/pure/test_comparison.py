"""How the playground's check against NumPy judges values, and where it is offered."""

import importlib
import importlib.util
import sys

import numpy as np
import pytest

from pykernels.host.cache import PROJECT_ROOT

# The package around it needs Pyodide.
_file = PROJECT_ROOT / "webapp/session/comparison/__init__.py"
_spec = importlib.util.spec_from_file_location("comparison", _file)
sys.modules["comparison"] = importlib.util.module_from_spec(_spec)
tallies, offer = (importlib.import_module(f"comparison.{name}") for name in ("tallies", "offer"))

X = np.linspace(0.1, 0.9, 5000, dtype=np.float32)
NEXT = np.nextafter(X, np.float32(1))


def judge(ours, function):
    tally = tallies.Tally([np.asarray(ours)], [function(X)])
    while tally.wants_rerun:
        tally.add_rerun([function(tallies.Jitter(tally.reruns)(X, X.dtype))])
    return tallies.summarize(tally)


def stripes(x):
    return np.floor(x * 314159.3) % 2


def chaos(x):
    for _ in range(80):
        x = 3.9 * x * (1 - x)
    return x


def with_first(value, x):
    return np.concatenate([np.array([value], x.dtype), x[1:]])


@pytest.mark.parametrize(
    ("ours", "function", "verdict"),
    [
        (np.sin(NEXT), np.sin, "matches"),
        (1.002 * np.sin(X), np.sin, "differs"),
        (with_first(np.nan, X), np.positive, "differs"),
        (with_first(np.nan, X), lambda x: with_first(np.nan, x), "matches"),
        (with_first(-np.inf, X), lambda x: with_first(np.inf, x), "differs"),
        (with_first(1e30, X + 1), lambda x: with_first(1e30, x), "differs"),
        (1e9 + np.zeros(5000), lambda x: 1e9 + x.astype(np.float64), "differs"),
        (np.int64([2**60 + 1]), lambda x: np.int64([2**60]), "differs"),
        (np.uint8([99]), lambda x: np.uint8([100]), "matches"),
        (np.uint8([0]), lambda x: np.uint8([1]), "differs"),
        (1 - stripes(X), stripes, "differs"),
        (chaos(NEXT), chaos, "unsure"),
    ],
)
def test_the_verdict(ours, function, verdict):
    assert judge(ours, function)[0] == verdict


def test_a_threshold_that_rounding_tips_is_no_fault():
    verdict, text = judge(stripes(NEXT), stripes)
    assert verdict == "matches"
    assert text.startswith(f"{np.count_nonzero(stripes(NEXT) != stripes(X))} of 5,000 values")


@pytest.mark.parametrize(
    ("code", "lacking"),
    [
        ("import pykernels as pk\npk.show(pk.fft.fft(pk.random.rand(4)).real)", ""),
        ("import pykernels as pk\npk.misspelt", ""),
        ("import pykernels as gpu\ngpu.image.resize", "image.resize"),
        ("import pykernels.signal", "signal"),
        ("import pykernels.nn\npykernels.grad", "grad"),
        ("from pykernels import nn as layers\nlayers.relu, layers.conv2d", "nn.conv2d"),
        ("from pykernels.nn import relu", ""),
        ("import pykernels as pk\npk.grad(", ""),
    ],
)
def test_the_check_is_not_offered_for_what_numpy_lacks(code, lacking):
    assert offer.find_obstacle(code, "") == (lacking and f"NumPy has nothing like pk.{lacking}.")
