import math
import random

import numpy as np
import pytest
from support import assert_matches, counting, sample
from table import Row, check, each_row

import pykernels as pk

slow = pytest.mark.slow
CUBE = {"shapes": [(3, 4, 5)], "dtypes": [np.float32], "special": False, "atol": 1e-5}


def ramp(x, low=0.5):
    if x < low:
        return 0.0
    return math.sqrt(x)


def along_axes(xp, a):
    return [
        xp.apply_along_axis(lambda v, k: v[0] * k + v.sum(), 1, a, 2),
        xp.apply_along_axis(lambda v: xp.outer(v, v[:2]), 0, a),
        xp.apply_along_axis(lambda v: (v.min(), v[1]), -1, a),
        xp.apply_over_axes(xp.sum, a, [0, -1]),
    ]


def with_signatures(xp, a):
    product = xp.vectorize(lambda m, v: (m @ v, v[0]), signature="(m,n),(n)->(m),()")
    curve = xp.vectorize(lambda p, x: p[0] * x + p[1], excluded=["p"], otypes=[np.float32])
    return [*product(a, a[:2, :1]), curve(p=[2, 3], x=a)]


def branching(xp, a):
    functions = [xp.vectorize(f, [np.float32]) for f in (ramp, math.erf)]
    return [functions[0](a), functions[0](a, low=abs(a[0])), functions[1](a)]


@each_row([Row("arithmetic", lambda xp, a: xp.vectorize(lambda x, y: x * y + 1)(a, a[0]), **CUBE)])
def test_arithmetic(row):
    check(row)


@slow
@each_row([Row(f.__name__, f, **CUBE) for f in (along_axes, with_signatures, branching)])
def test_nothing_is_read_back(row):
    with counting() as change:
        row.run(pk, [pk.asarray(sample((3, 4, 5)))])
    assert change.downloads == 0
    check(row)


@slow
def test_a_function_that_reads_back_is_called_for_each_line():
    def flipped_if_negative(line):
        return line[::-1] if line[0] < 0 else line

    data = sample((6, 2))
    expected = np.apply_along_axis(flipped_if_negative, 1, data)
    assert_matches(pk.apply_along_axis(flipped_if_negative, 1, pk.asarray(data)), expected)
    with pytest.raises(ValueError, match="the limit is 4096"):
        pk.apply_along_axis(flipped_if_negative, 1, pk.ones((5000, 2)))


@slow
def test_integers_do_not_wrap_as_pythons_do_not():
    pixels = pk.asarray([200, 100], pk.uint8)
    assert pk.frompyfunc(lambda a, b: (a + b) // 2, 2, 1)(pixels, pixels).tolist() == [200, 100]


@slow
def test_under_jit_and_grad():
    settings = {"scale": 2.0}
    scaled = pk.vectorize(lambda x: x * x * settings["scale"])
    slope, x = pk.jit(pk.grad(lambda x: scaled(x).sum())), pk.asarray([1.0, 2.0])
    assert slope(x).tolist() == slope(x).tolist() == [4, 8]
    assert slope.why_not_replayed() is None
    settings["scale"] = 3.0
    assert slope(x).tolist() == [6, 12]


def test_a_function_that_would_differ_between_calls_is_refused():
    seen = []

    def numbered(x):
        seen.append(0)
        return x + len(seen)

    for function in (lambda x: x + random.random(), lambda x: x + np.random.rand(), numbered):
        with pytest.raises(ValueError, match="runs its function once"):
            pk.vectorize(function)(pk.ones(3))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.vectorize(abs, signature="n->n"), ValueError, "a signature is like"),
        (
            lambda x: pk.vectorize(pk.dot, signature="(n),(n)->()")(x, x.T),
            ValueError,
            r"gives \(3,\)",
        ),
        (lambda x: pk.vectorize(lambda v: [v, v])(x), ValueError, r"a result has shape \(2,\)"),
        (lambda x: pk.vectorize(abs, "ff")(x), ValueError, "gives 1 results"),
        (lambda x: pk.vectorize(ramp, excluded=[1])(x, x[0, :1]), TypeError, "no excluded array"),
        (
            lambda x: pk.vectorize(lambda v: len(f"{float(v)}"))(x),
            pk.KernelError,
            "numpy.vectorize",
        ),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.ones((2, 3)))


@slow
def test_elements_are_pythons_numbers_or_it_raises():
    def logarithm(v):
        try:
            return math.log(v)
        except (TypeError, ValueError):
            return -1.0

    def doubled(v):
        return 2 * v if isinstance(v, float) else 0.0

    def rank(v):
        return (v > 1) + (v > 2)

    x = pk.asarray([1.0, 2, 3])
    assert pk.vectorize(rank)(x).tolist() == pk.jit(pk.vectorize(rank))(x).tolist() == [0, 1, 2]
    for function in (logarithm, doubled):
        with pytest.raises(pk.KernelError, match=r"numpy\.vectorize"):
            pk.vectorize(function)(x)


@slow
def test_a_write_to_a_line_reaches_the_array():
    def cleared(line):
        line[0] = 0
        return line[1]

    x = pk.asarray(data := sample((2, 3, 2)))
    assert_matches(pk.apply_along_axis(cleared, 1, x), np.apply_along_axis(cleared, 1, data))
    assert_matches(x, data)


def test_a_function_that_changes_state_before_it_reads_back_is_refused():
    counter = iter(range(9))
    with pytest.raises(ValueError, match="runs its function once"):
        pk.apply_along_axis(lambda line: next(counter) + float(line[0]), 1, pk.ones((3, 2)))
