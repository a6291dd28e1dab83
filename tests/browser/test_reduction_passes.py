"""The programs behind reductions and scans, at each alignment and number of passes."""

import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk

# (outer, length, inner): rows and columns, aligned or not, in one pass and in several.
GEOMETRIES = [
    *[(5, length, 1) for length in (1, 2, 3, 5, 16, 23, 255, 1023, 1028)],
    *[(1, length, inner) for length in (7, 1101) for inner in (1, 2, 3, 8, 13)],
    *[(3, length, inner) for length in (7, 601, 604) for inner in (2, 3, 8, 13)],
    (1, 280_001, 1),
]


@pytest.mark.parametrize("dtype", [np.int32, pytest.param(np.int64, marks=pytest.mark.slow)])
def test_sums_take_each_element_once(dtype):
    for shape in GEOMETRIES:
        x = sample(shape, np.int32)
        assert_identical(pk.sum(x, 1, dtype), x.sum(1, dtype))


@pytest.mark.parametrize("dtype", [np.float32, pytest.param(np.int32, marks=pytest.mark.slow)])
def test_the_first_of_equal_extremes_wins(dtype):
    for shape in GEOMETRIES:
        x = np.random.default_rng(0).integers(0, shape[1] // 4 + 2, shape).astype(dtype)
        assert_identical(pk.argmax(x, 1), x.argmax(1))
        lowest = np.full(shape, -np.inf if dtype == np.float32 else -(2**31), dtype)
        assert_identical(pk.argmax(lowest, 1), lowest.argmax(1))


@pytest.mark.slow
def test_a_nan_reaches_its_own_result_and_no_other():
    for shape in GEOMETRIES:
        x = sample(shape)
        x[::2, [shape[1] // 2, -1], ::2] = np.nan
        x[-1, 0, -1] = np.nan
        for name in ("max", "min", "argmax", "argmin"):
            assert_identical(getattr(pk, name)(x, 1), getattr(np, name)(x, 1))
        assert_matches(pk.sum(x, 1), x.sum(1, np.float64), atol=1e-3)
        assert_matches(pk.cumsum(x, 1), x.cumsum(1, np.float64), atol=1e-3)


@pytest.mark.parametrize("dtype", [np.int32, pytest.param(np.int64, marks=pytest.mark.slow)])
def test_running_sums_take_each_element_once(dtype):
    for shape in GEOMETRIES:
        x = sample(shape, np.int32)
        assert_identical(pk.cumsum(x, 1, dtype), x.cumsum(1, dtype))


def assert_steps_follow(totals, x, neutral):
    """Each total lies on the side of the one before it to which its element pushes."""
    steps, pushes = np.sign(np.diff(totals, axis=1)), np.sign(x[:, 1:] - neutral)
    assert ((steps == pushes) | (steps == 0)).all()


def mostly(neutral, values):
    """Runs of the neutral element, of every length, and some values that rounding will lose."""
    random = np.random.default_rng(1)
    runs = np.sin(np.arange(values.shape[1]) ** 0.5)[:, None] > random.uniform(
        -2, 0.5, values.shape
    )
    values = values * random.choice([1, 1e-6], values.shape)
    return np.float32(neutral + np.where(runs, 0, values))


@pytest.mark.parametrize("sign", [np.abs, pytest.param(np.positive, marks=pytest.mark.slow)])
def test_running_sums_never_move_against_an_element(sign):
    for shape in GEOMETRIES:
        x = mostly(0, sign(sample(shape)))
        totals = pk.cumsum(x, 1)
        assert_matches(totals, x.cumsum(1, np.float64), atol=1e-3)
        assert_steps_follow(totals.numpy(), x, 0)


@pytest.mark.slow
def test_running_products_never_move_against_an_element():
    for shape in GEOMETRIES:
        x = mostly(1, sample(shape) / 100)
        x[:, 0] = np.sign(sample(shape)[:, 0])
        assert_steps_follow(abs(pk.cumprod(x, 1).numpy()), x, 1)


@pytest.mark.slow
def test_steps_hold_for_complex_sums_and_through_many_levels_of_blocks():
    x = mostly(0, sample((3, 700_001, 1)))
    assert_steps_follow(pk.cumsum(x, 1).numpy(), x, 0)
    totals = pk.cumsum(x[0, :9000] + 1j * x[1, :9000], 0).numpy()
    assert_steps_follow(np.stack([totals.real, totals.imag]), x[:2, :9000], 0)


def test_each_flag_setting(each_flag_setting):
    for shape in [(17, 1023), (3, 604, 12)]:
        x = sample(shape, np.int32)
        assert_identical(pk.sum(x, 1), x.sum(1, np.int64))
        assert_identical(pk.cumsum(x, 1, pk.int32), x.cumsum(1, np.int32))


@pytest.mark.parametrize("axes", [(0, 2), (1, 3), (3, 0), (0, 1, 3), (-1, 1, 2), ()])
def test_any_set_of_axes(axes):
    x = sample((3, 301, 2, 5), np.int32)
    assert_identical(pk.sum(x, axes), x.sum(axes, np.int64))
    assert_identical(pk.max(x, axes, keepdims=True), x.max(axes, keepdims=True))


def test_work_before_and_after_is_fused():
    x = pk.asarray(data := sample((40, 50)))
    with counting() as change:
        assert_matches(pk.sqrt(pk.sum((x - 1) ** 2, 1)), np.sqrt(((data - 1) ** 2).sum(1)))
    assert change.draws == 1


def test_work_with_many_branches_compiles_inside_the_loop():
    x = pk.asarray(data := np.abs(sample((3, 50))))
    assert_matches(pk.sum(pk.sin(x) * pk.log(x), 1), (np.sin(data) * np.log(data)).sum(1))


@pytest.mark.parametrize(
    "name", ["sum", *(pytest.param(name, marks=pytest.mark.slow) for name in ("argmin", "cumsum"))]
)
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_two_hundred_shapes_compile_at_most_five_programs(name, axis):
    sources = set()
    for n in range(1, 201):
        result = getattr(pk, name)(np.ones((n, n + n % 7), np.float32), axis)
        sources |= {draw.glsl for draw in pk.explain(result).draws}
    assert len(sources) <= 5


@pytest.mark.parametrize("rows", [1, 2, 3, 5, 6])
def test_wide_results_fill_a_last_texel_and_no_more(rows):
    x = sample((rows, 300), np.int32) >> 20
    assert_identical(pk.sum(x << 20, 1), (x << 20).sum(1, np.int64))
    for dtype in (np.float64, np.complex64, np.complex128):
        assert_identical(pk.sum(np.float32(x), 1).astype(dtype), x.sum(1).astype(dtype))
