"""Other tasks run while one waits for a read, and must notice nothing of it."""

import asyncio

import numpy as np
from pyodide.ffi import run_sync

import pykernels as pk


def wait():
    """A read that lets other tasks run, on either back end."""
    run_sync(pk.asarray([0.0, 1.0]).numpy_async())
    run_sync(asyncio.sleep(0))


def together(*functions):
    async def run(function):
        return function()

    async def run_all():
        return await asyncio.gather(*map(run, functions))

    return run_sync(run_all())


def test_two_gradients():
    def gradient_of_power(count):
        def power(x):
            y = x
            for _ in range(count - 1):
                wait()
                y = y * x
            return y

        return lambda: pk.grad(power)(2.0).item()

    assert together(gradient_of_power(3), gradient_of_power(5)) == [12, 80]


def test_a_trace_beside_plain_work_and_another_trace():
    shared, gain = pk.asarray([1.0, 2.0]), pk.asarray([1.0])

    @pk.jit
    def slow(x):
        y = x * gain
        wait()
        wait()
        return y + 1

    def plain():
        wait()
        shared[0] = 10  # a trace could not write to this
        return (shared * gain + pk.random.rand() // 1).tolist()

    slow(shared)
    gain += 1  # from now on the trace has a stand-in for it
    jobs = (lambda: slow(pk.ones(2)).tolist(), plain, lambda: slow(pk.ones(3)).tolist())
    assert together(*jobs) == [[3, 3], [20, 4], [3, 3, 3]]


def test_a_trace_watches_only_its_own_task():
    settings, generator = {"gain": 2}, np.random.default_rng(0)

    def scale(x, is_noisy):
        pk.arange(3.0).sum().item()  # on WebGPU, the other tasks run here
        return x + 0 * generator.random() if is_noisy else x * settings["gain"]

    steady, noisy, x = pk.jit(scale), pk.jit(scale), pk.ones(1)
    together(lambda: steady(x, False), lambda: noisy(x, True), lambda: scale(x, True))
    assert (steady(x, False).item(), steady.why_not_replayed()) == (2, None)
    assert "generator" in noisy.why_not_replayed()
    settings["gain"] = 3
    assert steady(x, False).item() == 3


def test_overrides():
    def seen(**values):
        def job():
            with pk.flags.override(**values):
                wait()
                flags = pk.flags.FUSION, pk.flags.WEBGL_PACK
                wait()
                return flags

        return job

    found = together(seen(FUSION=False), seen(WEBGL_PACK=False), seen())
    assert found == [(False, True), (True, False), (True, True)]
    assert (pk.flags.FUSION, pk.flags.WEBGL_PACK) == (True, True)


def test_a_profile_has_only_its_own_tasks_draws():
    x = pk.asarray(np.ones(5))

    def profiled():
        with pk.profile() as profile:
            wait()
            pk.eval(pk.exp(x))
            wait()
        return [draw.operations for draw in profile.draws]

    def other():
        for _ in range(3):
            pk.eval(pk.log(x))
            wait()

    assert together(profiled, other)[0] == [("exp",)]


def test_a_task_that_began_in_a_trace_is_free_of_it_afterwards():
    x, tasks = pk.asarray([1.0]), []

    async def later():
        x[0] = 5
        return (x + pk.random.rand() // 1).item()

    def start(y):
        tasks.append(asyncio.ensure_future(later()))
        return y + 1

    pk.jit(start)(pk.ones(1))
    assert run_sync(tasks[0]) == 5
