"""NumPy programs give NumPy's results with only their import changed."""

import numpy as np
import programs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk

CLUSTERED = sample((301, 3)) + np.float32(30 * np.eye(3))[np.arange(301) % 3]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("heat", (33, 40)),
        ("kmeans", (CLUSTERED, 3, 4)),
        ("pca", (sample((200, 5)) * np.float32([1, 2, 3, 5, 8]), 2)),
        ("spectrogram", (sample(1000), 100, 37)),
        ("nbody", (sample((37, 3)), 5)),
    ],
)
def test_program(name, arguments):
    expected = programs.load(name, "numpy")(*arguments)
    tolerance = 1e-5 * np.abs(expected).max()
    assert_matches(programs.load(name, "pykernels")(*arguments), expected, atol=tolerance)


def test_monte_carlo_finds_the_black_scholes_price():
    paths = 40_000
    price = programs.load("monte_carlo", "pykernels")(paths, 8)
    assert isinstance(price, pk.Array)
    assert abs(float(price) - 10.4506) < 4 * 14.72 / paths**0.5  # four standard errors


def test_a_thousand_unread_heat_steps_take_linear_work():
    programs.load("heat", "pykernels")(10, 200).numpy()
    with counting() as change:
        result = programs.load("heat", "pykernels")(10, 1000)
        assert_matches(result, programs.load("heat", "numpy")(10, 1000))
    assert 1000 <= change.draws <= 1100
    assert change.compilations == 0


def assigned(a, key, value):
    a = a.copy()
    a[key] = value
    return a


# Each keeps a matrix of int32, whose arithmetic is exact, so any difference is a fault.
STEPS = [
    lambda xp, a, b: a * 3 + b.max(),
    lambda xp, a, b: a - a.sum(axis=0, dtype=np.int32),
    lambda xp, a, b: a // 7 + a.min(axis=1, keepdims=True) % 5,
    lambda xp, a, b: xp.cumsum(a, axis=-1, dtype=np.int32),
    lambda xp, a, b: xp.sort(a, axis=0),
    lambda xp, a, b: xp.take_along_axis(a, xp.argsort(a % 5, axis=1, kind="stable"), 1),
    lambda xp, a, b: a @ a.T,
    lambda xp, a, b: xp.concatenate([a, a[::-2]])[:11],
    lambda xp, a, b: xp.roll(a, 3, axis=1) ^ a,
    lambda xp, a, b: xp.tile(a[:5, :4], (2, 3)),
    lambda xp, a, b: a[a.argmax(axis=0)],
    lambda xp, a, b: a.T[[0, -1, 0]],
    lambda xp, a, b: assigned(a, a > b[0, 0], 9),
    lambda xp, a, b: assigned(a, np.s_[::2, 1:], a[::2, :-1]),
    lambda xp, a, b: assigned(a, ([0, -1], [-1, 0]), b[0, 0]),
    lambda xp, a, b: xp.where(a % 2 == 0, a >> 1, 3 * a + 1),
    lambda xp, a, b: xp.pad(xp.diff(a, axis=1, prepend=a[:, -1:] // 2), ((1, 0), (0, 0)), "edge"),
    lambda xp, a, b: xp.outer(a[:, 0], b[-1]),
    lambda xp, a, b: a.reshape(a.shape[::-1]),
]


@pytest.mark.slow
@settings(max_examples=25)
@given(
    st.tuples(st.integers(2, 9), st.integers(2, 9)),
    st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 20)), min_size=5, max_size=20),
    st.booleans(),
)
def test_random_programs_agree_with_numpy(shape, steps, use_jit):
    def run(xp, first):
        values = [first]
        for step, other in steps:
            values.append(step(xp, values[-1], values[other % len(values)]))
        return values[-1], values[len(values) // 2]

    data, ours = sample(shape, np.int32), lambda x: run(pk, x)
    results = (pk.jit(ours) if use_jit else ours)(pk.asarray(data))
    for actual, expected in zip(results, run(np, data), strict=True):
        assert_identical(actual, expected)
