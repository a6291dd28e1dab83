import types

import numpy as np
import pytest
from pyodide.ffi import run_sync
from support import (
    assert_identical,
    assert_matches,
    baseline_textures,
    counting,
    sample,
    textures_in_use,
)

import pykernels as pk
from pykernels.backends.current import get_device

GAIN = 2


def counted(function):
    """Jit a function; `.traces` counts how often its Python ran."""
    log = types.SimpleNamespace(count=0)

    def logged(*args, **kwargs):
        log.count += 1
        return function(*args, **kwargs)

    jitted = pk.jit(logged)
    jitted.log = log
    return jitted


def diffuse(u, rate):
    u = u.copy()
    for _ in range(3):
        u[1:-1] += rate * (u[2:] + u[:-2] - 2 * u[1:-1])
    return u


@pytest.mark.usefixtures("each_flag_setting")
def test_results_feed_back_and_earlier_ones_stay_intact():
    step, expected = counted(diffuse), [sample((9, 7))]
    states = [pk.asarray(expected[0])]
    for rate in (0.1, 0.2, 0.05, 0.3):
        states.append(step(states[-1], rate))
        expected.append(diffuse(expected[-1], rate))
    for actual, wanted in zip(states, expected, strict=True):
        assert_matches(actual, wanted)
    assert step.log.count == 1


def test_a_replay_is_one_bridge_call_and_holds_no_scratch(monkeypatch, fresh_plans):
    step, u = pk.jit(diffuse), pk.asarray(sample((9, 7)))
    calls, run = [], get_device().loop.run
    monkeypatch.setattr(get_device().loop, "run", lambda *given: calls.append(run(*given)))
    u = step(u, 0.1)
    before = baseline_textures()
    calls.clear()
    with counting() as change:
        for _ in range(50):
            u = step(u, 0.1)
    assert (change.draws, change.allocations, change.uploads) == (150, 0, 0)
    assert (len(calls), textures_in_use()) == (50, before)


def test_nesting_and_what_belongs_to_the_signature():
    f = counted(lambda p, n, *, mode: {"y": [p["x"] * n * p["gain"]], "mode": mode, "same": p["x"]})
    x = np.float32([1, 2])
    for n, gain, mode, traces in [
        (2, 0.5, "a", 1),
        (2, 4.0, "a", 1),
        (3, 4.0, "a", 2),
        (3, 4.0, "b", 3),
    ]:
        result = f({"x": x, "gain": gain}, n, mode=mode)
        assert_identical(result["y"][0], x * n * gain)
        assert_identical(result["same"], x)
        assert (result["mode"], f.log.count) == (mode, traces)
    assert f({"x": x[:0], "gain": 1.0}, 1, mode="")["y"][0].shape == (0,)


def test_a_captured_array_that_is_written_to_is_seen_without_retracing_each_time():
    weights = pk.asarray([1.0, 2.0, 3.0])
    tail = weights[1:]
    f = counted(lambda x: x * (tail + 1))
    for step in range(4):
        assert f(pk.asarray([1.0, 1.0])).tolist() == [3 + step, 4 + step]
        weights += 1
    assert f.log.count == 2


def test_whatever_else_was_captured_is_seen_to_change(monkeypatch):
    class Model:
        def scale(self, x):
            return x * self.weight

    old, model, table, host = pk.asarray([1.0]), Model(), {"b": 0}, np.float32([0])
    model.weight = offset = old
    f = pk.jit(lambda x: model.scale(x) * GAIN + offset + table["b"] + host)
    x = pk.asarray([1.0])
    assert f(x).item() == 3
    model.weight = pk.asarray([2.0])
    assert f(x).item() == 5
    offset = pk.asarray([10.0])
    assert f(x).item() == 14
    monkeypatch.setitem(globals(), "GAIN", 3)
    assert f(x).item() == 16
    table["b"] = 100
    assert f(x).item() == 116
    host[0] = 1000
    assert f(x).item() == 1116


def test_a_write_to_an_argument_reaches_the_caller():
    @pk.jit
    def bump(row, other):
        row[1:] += other[0]

    grid, other = pk.asarray(np.zeros((2, 3), np.int32)), pk.asarray([5])
    bump(grid[1], other)
    bump(grid[1], other)
    assert grid.tolist() == [[0, 0, 0], [0, 10, 10]]
    with pytest.raises(pk.TracedValueError, match="shares its elements"):
        bump(grid[1], grid[0, :1])
    with pytest.raises(pk.TracedValueError, match="NumPy argument"):
        bump(np.zeros(3, np.int32), other)


def test_what_a_replay_could_not_repeat_raises():
    captured, leaked = pk.asarray([1.0]), []
    for function, message in [
        (lambda x, rate: x if x[0] > 0 else -x, "branch"),
        (lambda x, rate: x.numpy(), "no contents"),
        (lambda x, rate: float(x[0] * rate), "no contents"),
        (lambda x, rate: float(pk.exp(rate)), "no contents"),
        (lambda x, rate: captured.__iadd__(x), "captured"),
    ]:
        with pytest.raises(pk.TracedValueError, match=message):
            pk.jit(function)(pk.asarray([1.0]), 0.5)
    with pytest.raises(pk.TracedValueError, match="list or dict"):
        pk.jit(lambda state: state.update(x=state["x"] + 1))({"x": captured})
    with pytest.raises(TypeError, match="hashable"):
        pk.jit(lambda x: x)({1, 2})
    pk.jit(lambda x, rate: leaked.append(x + rate))(captured, 0.5)
    with pytest.raises(pk.TracedValueError):
        leaked[0].numpy()
    assert captured.tolist() == [1]


def test_a_long_loop_and_nested_jit():
    increment = pk.jit(lambda x: x[::-1] + 1)

    @pk.jit
    def many(x):
        for _ in range(2000):
            x = increment(x)
        return x

    assert many(many(pk.asarray([0, 1]))).tolist() == [4000, 4001]


def test_a_jitted_function_is_traced_again_on_a_fresh_context():
    double = pk.jit(lambda x: x * 2)
    old = double(pk.asarray([1]))
    get_device().loop.lose()
    for attempt in (old.numpy, lambda: double(old)):
        with pytest.raises(pk.ContextLostError):
            attempt()
    assert double(pk.asarray([4])).tolist() == [8]


def test_a_profile_lists_plain_and_replayed_draws():
    x, step = pk.asarray(sample((64, 32))), pk.jit(diffuse)

    def work():
        pk.eval(pk.exp(x) + 1)
        return step(x, 0.1)

    async def with_queries():
        async with pk.profile() as profile:
            work()
        return profile

    with pk.profile() as waited:
        assert_matches(work(), diffuse(sample((64, 32)), 0.1))
    for profile in (waited, run_sync(with_queries())):
        first = profile.draws[0]
        assert (len(profile.draws), first.operations) == (4, ("exp", "add"))
        assert (first.input_shapes, first.input_bytes, first.output_bytes) == (
            ((64, 32),),
            8192,
            8192,
        )
        assert profile.milliseconds > 0
        assert "exp, add" in str(profile)
