"""One trace serves sizes that keep changing, and gives what a plain call would."""

import contextlib
import json

import numpy as np
import pytest
from support import assert_matches, counting, sample

import pykernels as pk

WARM_UP = (5, 6, 7)
# Every remainder of 4, the other axes' sizes, and both sides of the kernels' thresholds.
LENGTHS = (8, 9, 10, 11, 3, 12, 16, 17, 64, 65, 257, 600, 4)
WEIGHTS = sample((12, 16), seed=1) / 4
TABLE = sample((2000, 12), seed=2)


def softmax(xp, x):
    if xp is pk:
        return pk.nn.softmax(x)
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def attention(xp, q, k, is_causal):
    if xp is pk:
        return pk.nn.attention(q, k, k, is_causal=is_causal)
    scores = q @ k.mT / np.float32(np.sqrt(q.shape[-1]))
    return softmax(np, np.where(np.tri(*scores.shape[-2:]) + (not is_causal), scores, -np.inf)) @ k


def heads(x):
    return x.reshape(x.shape[0], 3, -1).transpose(1, 0, 2)


def written(xp, x):
    room = xp.zeros((1000, 12), x.dtype)
    room[: x.shape[0]] = x
    room[x.shape[0]] = 1
    return room


FUNCTIONS = {
    "elementwise": lambda xp, x: xp.tanh(x) * x[0] + x[:, :1],
    "sizes as numbers": lambda xp, x: (x / x.shape[0], x.sum() / x.size, xp.full(3, x.size - 1)),
    "transposed": lambda xp, x: x.T + 1,
    "slices": lambda xp, x: (x[1:] - x[:-1], x[-1] * 2, x[::-2] + 0),
    "views as results": lambda xp, x: (x[1:], (x * 2).T, x.reshape(-1)[2:]),
    "joined": lambda xp, x: (xp.concatenate([x, x[:1]]), xp.concatenate([x.T, x.T[:, -1:]], 1)),
    "ranges": lambda xp, x: (xp.arange(x.shape[0]) * 2, xp.arange(x.shape[0], dtype=xp.float32)),
    "a table's rows": lambda xp, x: x + xp.asarray(TABLE)[: x.shape[0]],
    "looked up": lambda xp, x: x[xp.arange(x.shape[0]) // 2],
    "masked": lambda xp, x: xp.tril(x @ x.T),
    "reduced": lambda xp, x: (x.sum(0), x.max(1), x.mean(), x[:, :3].argmax(0), x.T.min(0)),
    "times weights": lambda xp, x: x @ xp.asarray(WEIGHTS),
    "inner axis": lambda xp, x: (x.T @ x, x[:, 0] @ x, x[:, 0] @ x[:, 1]),
    "softmax": lambda xp, x: softmax(xp, x.T),
    "one query": lambda xp, x: attention(xp, heads(x[-1:]), heads(x), False),
    "causal": lambda xp, x: attention(xp, heads(x), heads(x), True),
    "padded": lambda xp, x: (xp.pad(x.T, (2, 1)), xp.pad(x[:, 0], (0, 999 - x.shape[0]))),
    "scanned": lambda xp, x: (xp.cumsum(x > 0, 0), xp.cumsum(x.T > 0, 1), x.var(0)),
    "written": written,
}
QUICK = {"sizes as numbers", "joined"}


def results_of(function, *arguments):
    results = function(*arguments)
    return results if isinstance(results, tuple) else (results,)


def check(fast, function, length):
    x = sample((length, 12), seed=length) / 2
    pairs = zip(results_of(fast, pk.asarray(x)), results_of(function, np, x), strict=True)
    for actual, expected in pairs:
        assert_matches(actual, expected, 1e-5, 1e-6 * max(np.abs(expected).max(), 10))


def warmed(function):
    fast = pk.jit(lambda x: function(pk, x))
    for length in WARM_UP:
        fast(pk.zeros((length, 12)) + pk.asarray(np.zeros(12, np.float32)))
    return fast


@pytest.mark.parametrize(
    "name", [pytest.param(k, marks=[pytest.mark.slow] * (k not in QUICK)) for k in FUNCTIONS]
)
def test_a_new_length_is_replayed(name):
    fast = warmed(FUNCTIONS[name])
    for length in LENGTHS:
        check(fast, FUNCTIONS[name], length)
        assert (length, fast.why_not_replayed()) == (length, None)


def sized_by(function):
    return lambda xp, x: x[0] * function(x.shape[0])


def caught(n):
    try:
        return len(json.dumps(n))
    except TypeError:
        return -1


TELLING = {
    "an error that is caught": sized_by(caught),
    "a branch": sized_by(lambda n: 2 if n < 10 else 3 if n % 2 else 4),
    "a range": sized_by(lambda n: sum(range(n))),
    "a dict": sized_by(lambda n: {9: 2, 11: 3}.get(n, 1)),
    "a dict of shapes": lambda xp, x: (x + 1)[0] * {(9, 12): 2}.get(x.shape, 1),
    "a set": sized_by(lambda n: 2 if n in {7, 10} else 1),
    "a long range": sized_by(lambda n: 2 if n in range(10, 10**9) else 1),
    "text": sized_by(lambda n: len(f"{n}")),
    "json": sized_by(lambda n: len(json.dumps(n))),
    "its type": sized_by(lambda n: n if type(n) is int else -1),
    "floats": sized_by(lambda n: n**-0.5 + 1 / n + float(np.sqrt(n))),
    "bits": sized_by(lambda n: (n & 3) + n.bit_length()),
    "len": lambda xp, x: x[0] * len(x),
}


@pytest.mark.parametrize("name", TELLING)
def test_whatever_is_learnt_of_a_size_holds_for_its_replays(name):
    fast = warmed(TELLING[name])
    for length in (8, 9, 10, 11, 12, 7, 9):
        check(fast, TELLING[name], length)


def test_a_new_length_compiles_nothing_and_seldom_allocates():
    fast, cache = pk.jit(lambda a, b: pk.concatenate([a, b])), pk.ones((4, 64))
    row = pk.asarray(np.ones((1, 64), np.float32))
    for _ in range(4):
        cache = fast(cache, row)
    with counting() as change:
        for _ in range(200):
            cache = fast(cache, row)
    assert change.compilations == 0
    assert change.allocations <= 12
    np.testing.assert_array_equal(cache, np.ones((208, 64)))


def test_an_int_may_change_and_come_back():
    fast = pk.jit(lambda x, n: (x[n : n + 2] * n, n + 1, x[:n].shape))
    x = pk.asarray(np.arange(400, dtype=np.float32).reshape(100, 4))
    for n in (2, 3, 4, 5, 6, 50, 98, 99, 100, 0, -3):
        rows, following, shape = fast(x, n)
        assert_matches(rows, x.numpy()[n : n + 2] * n)
        assert (following, shape) == (n + 1, x[:n].shape)
        if n in (5, 6, 50):
            assert (type(following), fast.why_not_replayed()) == (int, None)


def test_sizes_that_moved_together_may_part():
    fast = pk.jit(lambda a, b: pk.concatenate([a, b]) + b.shape[0])
    for first, second in [(4, 5), (8, 9), (12, 13), (16, 17), (16, 20), (5, 3)]:
        a, b = sample((first, 4)), sample((second, 4))
        assert_matches(fast(a, b), np.concatenate([a, b]) + second)


def test_bad_sizes_and_indices_still_raise():
    fast = pk.jit(lambda x, y, at: (x + y)[at])
    for n in (4, 8, 12, 16):
        assert fast(sample(n), sample(n), np.int32([n - 1])).numpy() == 2 * sample(n)[-1]
    with pytest.raises(IndexError, match="index 20 is out of bounds"):
        fast(sample(20), sample(20), np.int32([20])).numpy()
    with pytest.raises(ValueError, match=r"\(24,\) and \(28,\) do not broadcast"):
        fast(sample(24), sample(28), np.int32([0]))


@pytest.mark.parametrize("is_profiled", [False, True])
def test_sizes_that_settle_or_are_profiled_get_a_trace_of_their_own(is_profiled):
    fast, x, reasons = warmed(lambda xp, x: x * 2), pk.asarray(sample((40, 12))), []
    with pk.profile() if is_profiled else contextlib.nullcontext() as profile:
        for _ in range(40):
            assert_matches(fast(x), x.numpy() * 2)
            reasons.append(fast.why_not_replayed())
    assert sum(map(bool, reasons)) == 1
    if is_profiled:
        assert {draw.shape for draw in profile.draws} == {(40, 12)}


@pytest.mark.slow
def test_a_scan_shrinks_to_one_column():
    fast = pk.jit(lambda x: x.cumsum(1))
    for n in (9, 10, 11, 2, 1):
        assert_matches(fast(sample((5, n))), sample((5, n)).cumsum(1), atol=1e-5)


@pytest.mark.slow
def test_a_size_that_falls_as_an_int_rises_keeps_its_loops_short():
    fast, x = pk.jit(lambda x, n: x[n:].sum()), pk.asarray(np.full(2**18, 0.1, np.float32))
    for n in (2**18 - 5, 2**18 - 6, 2**18 - 7, 9):
        assert float(fast(x, n)) == pytest.approx(0.1 * (2**18 - n), rel=2e-6)


def test_a_huge_int_meets_floats():
    fast, x = pk.jit(lambda x, n: x * n), np.float32([1, 2])
    for n in range(2**60, 2**60 + 4):
        assert_matches(fast(x, n), x * np.float32(n))


def test_only_real_ints_outlive_a_trace():
    log = []
    fast = pk.jit(lambda x: log.append(x.shape) or {x.shape[0]: x})
    keys = [[*fast(sample(n))] for n in (4, 5, 6)]
    assert json.dumps([keys, log]) == json.dumps([[[4], [5], [6]]] * 2)
