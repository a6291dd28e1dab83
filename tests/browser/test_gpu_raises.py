"""Faults that only the GPU sees are raised by the reads that depend on them."""

import asyncio
import gc
import sys

import numpy as np
import pytest
from support import assert_identical, baseline_textures, counting, textures_in_use

import pykernels as pk
from pykernels.primitives.bounds import bounds_of

A, f4, i4 = pk.asarray, np.float32, np.int32


def computed(values, dtype=None):
    """Values that the host has never seen."""
    return A(values, dtype) * A(np.ones(np.shape(values), np.int32)).astype(A(values, dtype).dtype)


def test_an_index_out_of_range_names_the_operation_and_the_line():
    taken, line = A(f4([10, 20, 30]))[A(i4([1, 50])) + 0], sys._getframe().f_lineno
    wanted = rf'indexing: index 50 .* axis 0 with size 3 \(from ".*raises.py", line {line}\)'
    for _ in range(2):
        with pytest.raises(IndexError, match=wanted):
            (taken * 2).sum().item()
    with pytest.raises(IndexError, match=wanted):
        taken.numpy()


def test_an_awaited_read_raises_too():
    x = A(f4([10, 20, 30]))
    assert asyncio.run(x[computed([2, -3])].numpy_async()).tolist() == [30, 10]
    with pytest.raises(IndexError, match="index -4 "):
        asyncio.run(x[computed([2, -4])].numpy_async())


def test_unaffected_arrays_stay_usable():
    x, places = A(f4([10, 20, 30])), computed([1, 3])
    good, bad = x[places - 1], x[places]
    pk.eval(good, bad)
    with pytest.raises(IndexError, match="index 3 "):
        (good + bad).numpy()
    assert_identical(good, f4([10, 30]))
    assert_identical(places, i4([1, 3]))
    assert_identical(x[places % 3], f4([20, 10]))


@pytest.mark.parametrize("wrong", [None, 0, 150])
@pytest.mark.parametrize("evaluates", [False, True])
def test_a_loop_that_never_reads_keeps_its_faults_in_bounded_memory(wrong, evaluates):
    x, total, place = A(f4([1, 2, 3])), pk.zeros(1), A(i4([1]))
    gc.collect()
    before = baseline_textures()
    for step in range(300):
        total = total + x[place + (9 if step == wrong else 0)]
        if evaluates:
            pk.eval(total)
    assert textures_in_use() < before + 20
    if wrong is None:
        assert total.item() == 600
    else:
        with pytest.raises(IndexError, match="index 10 "):
            total.item()


def written(write):
    x = pk.zeros((3, 2))
    write(x)
    return x


def generator():
    return pk.random.default_rng(0)


X, NAN = f4([10, 20, 30]), np.nan
# A function of one array, an array that suits it, one that does not, and NumPy's error for that.
REFUSALS = {
    "take": (lambda i: pk.take(X, i), [2, -3], [0, 3], IndexError),
    "unsigned": (lambda i: A(X)[i.astype(pk.uint32)], [2], [-1], IndexError),
    "bytes": (lambda i: A(X)[i.astype(pk.uint8)], [2], [255], IndexError),
    "one index": (lambda i: A(X)[i], 2, -(2**31), IndexError),
    "second axis": (lambda i: pk.ones((5, 2))[[0, 4], i], [1, -2], [0, 2], IndexError),
    "along": (lambda i: pk.take_along_axis(X[None], i, 1), [[2]], [[-4]], IndexError),
    "assign": (lambda i: written(lambda x: x.__setitem__(i, 1)), [2], [3], IndexError),
    "put": (lambda i: written(lambda x: pk.put(x, i, 1)), [5], [6], IndexError),
    "add_at": (lambda i: written(lambda x: pk.add_at(x, (0, i), 1)), [1], [2], IndexError),
    "put along": (
        lambda i: written(lambda x: pk.put_along_axis(x, i, 1, 0)), [[2]], [[3]], IndexError
    ),
    "sorter": (lambda i: pk.searchsorted(X, 5, sorter=i), [0, 1, 2], [0, 1, 3], IndexError),
    "choose": (lambda i: pk.choose(i, [X, X]), [0, 1, 1], [0, -1, 1], ValueError),
    "unravel": (lambda i: pk.unravel_index(i, (2, 3))[0], [5], [-1], ValueError),
    "ravel": (lambda i: pk.ravel_multi_index((i, i), (3, 2)), [1], [2], ValueError),
    "labels": (lambda i: pk.nn.cross_entropy(X[None], i), [2], [-1], IndexError),
    "boxes": (
        lambda i: pk.image.crop_and_resize(
            pk.ones((2, 2, 2, 1)), [[0, 0, 1, 1]], (1, 1), box_indices=i
        ), [1], [2], IndexError
    ),
    "power": (lambda n: 2**n, [0, 3], [3, -1], ValueError),
    "quantile": (lambda q: pk.quantile(X, q), 1.0, 50.0, ValueError),
    "percentile": (lambda q: pk.nanpercentile(X, q), [50.0], [NAN], ValueError),
    "digitize": (lambda e: pk.digitize(X, e), [3.0, 3.0, 1.0], [1.0, 3.0, 2.0], ValueError),
    "edges": (lambda e: pk.histogram(X, e)[0], [1.0, 3.0], [3.0, 1.0], ValueError),
    "own range": (lambda x: pk.histogram(x)[0], [1.0, 3.0], [1.0, np.inf], ValueError),
    "nanargmax": (lambda x: pk.nanargmax(x, 1), [[NAN, 1.0]], [[NAN, NAN]], ValueError),
    "average": (lambda w: pk.average(X, weights=w), [1, -1, 1], [1, -1, 0], ZeroDivisionError),
    "aweights": (lambda w: pk.cov(X, aweights=w), [1, 0, 1], [1, -1, 3], ValueError),
    "fweights": (lambda w: pk.cov(X, fweights=w), [1.0, 0, 1], [1, 0.5, 3], TypeError),
    "geomspace": (lambda end: pk.geomspace(1, end, 3), 4.0, 0.0, ValueError),
    "sigma": (lambda s: pk.image.gaussian_blur(X[None], s, radius=1), 1.0, -1.0, ValueError),
    "scale": (lambda s: generator().normal(0, s), [0.0], [-1.0], ValueError),
    "trials": (lambda n: generator().binomial(n, 0.5), [3.0], [2.5], ValueError),
    "integers": (lambda n: generator().integers(2, n), [3], [2], ValueError),
    "too wide": (lambda n: generator().integers(n, dtype=pk.uint8), [256], [257], ValueError),
    "chances": (lambda p: generator().choice(2, p=p), [0.5, 0.5], [0.5, 0.6], ValueError),
    "too few": (lambda p: generator().choice(2, 2, False, p), [0.5, 0.5], [1.0, 0], ValueError),
}  # fmt: skip


@pytest.mark.parametrize("name", REFUSALS)
def test_a_value_that_numpy_refuses_raises(name):
    function, good, bad, error = REFUSALS[name]
    assert np.isfinite(function(A(good)).numpy()).all()
    with counting() as change:
        result = function(A(bad))
    assert change.downloads == 0
    with pytest.raises(error, match=r"raises\.py"):
        result.numpy()


def test_the_message_gives_a_float_that_is_refused():
    with pytest.raises(ValueError, match=r"quantile: q must be from 0 to 1, but is -0\.25 "):
        pk.quantile(X, computed([0.5, -0.25])).numpy()


@pytest.mark.slow
def test_leniency_is_asked_for_by_name():
    places = computed([-1, 1, 7])
    assert_identical(pk.take(X, places, mode="clip"), X[[0, 1, 2]])
    assert_identical(pk.take_along_axis(X, places, mode="wrap"), X[[2, 1, 1]])
    for mode, wanted in {"drop": [0, 20, 10], "clip": [10, 20, 30], "wrap": [0, 30, 10]}.items():
        pk.put(put := pk.zeros(3), places, X, mode=mode)
        pk.put_along_axis(along := pk.zeros(3), places, X, 0, mode=mode)
        pk.add_at(sums := pk.zeros((1, 3)), ([0], places), X, mode=mode)
        assert put.tolist() == along.tolist() == wanted
        assert sums.tolist() == [[0, 50, 10] if mode == "wrap" else wanted]
    with pytest.raises(ValueError, match="take: the mode is one of"):
        pk.take(X, places, mode="drop")


@pytest.mark.parametrize("place", [np.asarray, A])
def test_an_ignored_label_counts_for_nothing(place):
    logits = f4([[1, 2, 3], [4, 0, 1], [0, 0, 5]])
    loss = pk.value_and_grad(pk.nn.cross_entropy)
    value, gradient = loss(A(logits), place(i4([2, -100, 0])))
    wanted, kept = loss(A(logits[::2]), i4([2, 0]))
    assert value.item() == pytest.approx(wanted.item())
    np.testing.assert_allclose(gradient.numpy(), np.insert(kept.numpy(), 1, 0, 0), rtol=1e-6)
    each = pk.nn.cross_entropy(logits, place(i4([2, 1, 0])), reduction="none", ignore_index=1)
    assert [bool(loss) for loss in each.tolist()] == [True, False, True]


def test_a_gradient_inherits_the_fault():
    with pytest.raises(IndexError, match="index 3 "):
        pk.grad(lambda x: x[computed([3])].sum())(A(X)).numpy()
    with pytest.raises(ZeroDivisionError):
        pk.grad(lambda x: pk.average(x, weights=A([1, -1, 0])))(A(X)).numpy()


PROVED = {
    "arange": lambda x, n: pk.arange(len(x))[::-1],
    "sorted": lambda x, n: pk.argsort(x),
    "largest": lambda x, n: pk.argmax(x),
    "remainder": lambda x, n: n % len(x),
    "clipped": lambda x, n: pk.clip(n, 0, 1) * 2 - 3,
    "masked": lambda x, n: pk.where(n > 0, n & 1, (n > 1).astype(int) + 1),
    "drawn": lambda x, n: generator().integers(len(x), size=4),
}


@pytest.mark.parametrize("name", PROVED)
def test_a_needless_check_is_left_out(name):
    x = A(X)
    taken = x[PROVED[name](x, computed([-7, 50]))]
    with counting() as change:
        taken.numpy()
    assert change.downloads == 1


@pytest.mark.parametrize("seed", range(3))
def test_bounds_hold_every_value(seed):
    random, data = np.random.default_rng(seed), A(i4([-(2**31), -9, -1, 0, 3, 2**31 - 1]))
    steps = [
        pk.add, pk.subtract, pk.multiply, pk.maximum, pk.minimum, pk.floor_divide, pk.remainder,
        pk.bitwise_and, lambda a, b: pk.clip(data, a, b), lambda a, b: pk.where(data > 0, a, b),
        lambda a, b: a.astype(pk.uint8).astype(int), lambda a, b: a.astype(pk.uint32).astype(int),
    ]  # fmt: skip
    values = [data, pk.arange(6), pk.arange(3, -9, -2), *(pk.full(6, n) for n in (-2, 5, 2**30))]
    for _ in range(14):
        first, second = random.integers(len(values), size=2)
        values.append(steps[random.integers(len(steps))](values[first], values[second]))
    bounds = [bounds_of(x._node) for x in values]
    for (low, high), row in zip(bounds, pk.stack(values).tolist(), strict=True):
        assert low <= min(row) <= max(row) <= high


def test_indices_in_memory_are_checked_once():
    x, places = A(X), A(i4([2, 0]))
    x[places].numpy()
    with counting() as change:
        x[places.reshape(2, 1)].numpy()
    assert (change.draws, change.downloads) == (1, 1)
    with pytest.raises(IndexError, match="index 2 "):
        x[:2][places].numpy()


def test_a_replay_raises_for_its_own_data_only():
    first = pk.jit(lambda x, i, q: (x[i], pk.quantile(x, q)))
    outcomes = [first(A(X), A([i]), A(q)) for i, q in [(0, 0.0), (3, 0.0), (2, 2.0), (1, 1.0)]]
    assert first.why_not_replayed() is None
    with pytest.raises(IndexError, match=r"index 3 .*raises\.py"):
        outcomes[1][0].numpy()
    with pytest.raises(ValueError, match="q must be"):
        outcomes[2][1].numpy()
    assert [[each.item() for each in outcomes[k]] for k in (0, 3)] == [[10, 10], [20, 30]]


@pytest.mark.parametrize("wrong", [None, 0, 40])
def test_a_fault_outlasts_later_replays(wrong):
    step, x, total = pk.jit(lambda total, x, i: total + x[i]), A(X), pk.zeros(1)
    gc.collect()
    before = baseline_textures()
    for count in range(100):
        total = step(total, x, A([5 if count == wrong else 0]))
    assert textures_in_use() < before + 20
    if wrong is None:
        assert total.item() == 1000
    else:
        with pytest.raises(IndexError, match="index 5 "):
            total.item()


@pytest.mark.slow
@pytest.mark.parametrize(("steps", "most_draws"), [(20, 6), (130, 130)])
def test_a_replay_merges_checks_in_few_draws(steps, most_draws):
    @pk.jit
    def sums(x, places):
        totals = [pk.zeros(1)]
        for step in range(steps):
            totals.append(totals[-1] + x[places[step]])
        return totals[-6:]

    x, places = A(X), np.zeros((steps, 1), i4)
    good = [A(each) for each in places]
    assert sums(x, good)[-1].item() == 10 * steps
    with pk.profile() as profile:
        pk.eval(sums(x, good))
    assert sum("maximum" in draw.operations for draw in profile.draws) <= most_draws
    with pytest.raises(IndexError, match="index 7 "):
        sums(x, [good[0], A(i4([7])), *good[2:]])[0].item()


def test_a_fault_in_what_a_trace_captured_reaches_each_replay():
    bad = A(X)[computed([7])]
    shifted = pk.jit(lambda x: x + bad)
    for _ in range(3):
        with pytest.raises(IndexError, match="index 7 "):
            shifted(pk.ones(1)).numpy()


@pytest.mark.parametrize("function", ["inv", "cholesky"])
def test_a_matrix_that_fails_under_jit_raises(function):
    jitted = pk.jit(getattr(pk.linalg, function))
    assert_identical(jitted(pk.eye(2)), np.eye(2))
    with pytest.raises(np.linalg.LinAlgError, match=r"Singular|not positive definite"):
        jitted(pk.ones((2, 2))).numpy()
