import itertools

import numpy as np
import pytest
from support import (
    SPECIAL_FLOATS,
    assert_identical,
    assert_matches,
    counting,
    reference_lrn,
    sample,
)

import pykernels as pk

pytestmark = pytest.mark.usefixtures("each_flag_setting")

UNARY = {
    "Abs": np.abs,
    "Elu": lambda x: np.where(x < 0, np.expm1(x), x),
    "Exp": np.exp,
    "Identity": np.positive,
    "Log": np.log,
    "Neg": np.negative,
    "Relu": lambda x: np.maximum(x, 0),
    "Relu6": lambda x: np.clip(x, 0, 6),
    "Sqrt": np.sqrt,
    "Tanh": np.tanh,
}
BINARY = {
    "Add": np.add,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "Multiply": np.multiply,
    "Pow": np.power,
    "RealDiv": np.divide,
    "SquaredDifference": lambda a, b: (a - b) ** 2,
    "Sub": np.subtract,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", UNARY)
def test_unary_kernels(name):
    for x in (
        SPECIAL_FLOATS,
        np.float32([-500, -50, 7, 50, 500]),
        *map(sample, [(), (0, 3), (7, 9)]),
    ):
        with np.errstate(all="ignore"):
            assert_matches(pk.run_kernel(name, {"x": x}), UNARY[name](x))


@pytest.mark.slow
@pytest.mark.parametrize("name", BINARY)
def test_binary_kernels(name):
    pairs = [np.meshgrid(SPECIAL_FLOATS, SPECIAL_FLOATS), (sample((0, 3)), sample(3))]
    for a, b in [*pairs, (sample((3, 1, 5)), sample((7, 1), seed=1))]:
        with np.errstate(all="ignore"):
            assert_matches(pk.run_kernel(name, {"a": a, "b": b}), BINARY[name](a, b))


def test_broadcasting_along_every_kind_of_axis():
    for inner in (2, 3, 8):
        full = (2, 5, inner)
        for shape in itertools.product(*((1, size) for size in full)):
            a, b = sample(full, np.int32), sample(shape, np.int32, seed=1)
            assert_identical(pk.asarray(a) - pk.asarray(b), a - b)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["float32", "int32", "uint32", "uint8", "bool", "complex64"])
def test_cast(target):
    sources = [
        np.float32([0, 0.9, 1, 200.5, 255]),
        np.int32([0, -1, 300, 2**24 + 1]),
        [True, False],
    ]
    for x in map(np.asarray, sources):
        assert_identical(pk.run_kernel("Cast", {"x": x}, {"dtype": target}), x.astype(target))


def test_clip():
    attrs = {"clipValueMin": -1, "clipValueMax": 6}
    clipped = pk.run_kernel("ClipByValue", {"x": SPECIAL_FLOATS}, attrs)
    assert_identical(clipped, np.clip(SPECIAL_FLOATS, -1, 6))
    for x, low, high in [
        (sample((5, 7)), None, 1),
        (sample((5, 7)), 2, -2),
        (sample((5, 7)), np.nan, 1),
        (sample((5, 7)), sample(7), np.inf),
        (sample(9, np.int32), -(2**24) - 1, 2**24 + 1),
        (sample(9, np.uint8), -5, 300),
    ]:
        assert_identical(pk.clip(x, low, high), np.clip(x, low, high))


def test_new_clip_bounds_compile_nothing():
    x = pk.asarray(sample(10))
    pk.eval(pk.clip(x, 0, 1))
    with counting() as change:
        assert_identical(pk.clip(x, -0.5, 2), np.clip(sample(10), -0.5, 2))
    assert (change.compilations, change.draws) == (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("channels", "radius", "beta"),
    [(1, 2, 0.5), (3, 1, 0.75), (8, 0, 1), (8, 2, 0.75), (13, 5, 0.6), (32, 11, 0.5), (6, 99, 2)],
)
def test_lrn(channels, radius, beta):
    x = sample((2, 3, 5, channels))
    x[0, 1, 1, 0], x[1, 2, 2, -1] = np.nan, np.inf  # neither may reach the next pixel
    attrs = {"depthRadius": radius, "bias": 1.5, "alpha": 0.1, "beta": beta}
    assert_matches(pk.run_kernel("LRN", {"x": x}, attrs), reference_lrn(x, radius, 1.5, 0.1, beta))


def test_lrn_of_empty_arrays_and_of_a_negative_norm():
    for x in (sample((0, 2, 2, 4)), sample((1, 2, 2, 0)), sample((1, 2, 2, 5)) / 4):
        assert_matches(pk.nn.local_response_norm(x, 1, -9, 1, 1), reference_lrn(x, 1, -9, 1, 1))


@pytest.mark.parametrize("mode", ["reflect", "symmetric"])
def test_mirror_pad(mode):
    for shape, paddings, dtype in [
        ((5,), [(4, 3)], np.uint8),
        ((2, 3), [(1, 0), (2, 1)], np.bool_),
        ((9, 14), [(0, 0), (3, 2)], np.int32),
        ((2, 5, 6, 3), [(0, 0), (2, 2), (1, 2), (0, 0)], np.float32),
        ((2, 5, 6, 8), [(0, 0), (2, 2), (1, 2), (0, 0)], np.float32),
        ((3, 4), [(1, 1), (0, 0)], np.complex64),
        ((2,) * 8, [(1, 0), (0, 1)] * 4, np.uint32),
        ((0, 3), [(0, 0), (1, 1)], np.float32),
    ]:
        x = sample(shape, dtype)
        padded = pk.run_kernel("MirrorPad", {"x": x}, {"paddings": paddings, "mode": mode})
        assert_identical(padded, np.pad(x, paddings, mode))


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
def test_pad_follows_numpy_at_any_width(mode):
    for shape, width in [((3,), 10), ((1, 4), (2, 7)), ((3, 4), ((5, 1), (0, 0)))]:
        assert_identical(pk.pad(sample(shape), width, mode), np.pad(sample(shape), width, mode))


def test_pad_with_constants():
    for x, width, values in [
        (np.float32([5, 6]), 1, -np.inf),
        (np.zeros((0, 3), np.float32), ((0, 2), (0, 0)), 7),
        (sample((2, 3), np.int32), (1, 2), ((1, 2), (3, 4))),
    ]:
        expected = np.pad(x, width, constant_values=values)
        assert_identical(pk.pad(x, width, constant_values=values), expected)
