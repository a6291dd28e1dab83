"""Whatever fails, the outcome is the right answer or a clear exception."""

import asyncio
import contextlib
import gc
import inspect
import itertools
import math
import pickle
import random
import sys
import traceback
from pathlib import Path

import devices
import js
import numpy as np
import pyodide_js
import pytest
from pyodide.ffi import run_sync
from support import assert_identical, sample

import pykernels as pk
from pykernels.backends import source
from pykernels.backends.current import get_device
from pykernels.backends.webgl.transfers import _UNWRITTEN
from pykernels.backends.webgpu import device as webgpu_device

DATA = np.arange(24, dtype=np.float32).reshape(4, 6)
MEGABYTE = np.ones(2**18, np.float32)


@pytest.fixture
def each_allocation_is_checked(monkeypatch):
    """As those of large arrays are. WebGL checks them all."""
    monkeypatch.setattr(webgpu_device, "_CHECKED_BYTES", 0)


def lose_context():
    get_device().loop.lose()


@pk.kernel
def mirror(a):
    y, x = pk.index()
    return a[y, -1 - x]


@pk.jit
def jitted(x, gain):
    return (x * gain).sum(1) + DATA[:, 0]


def from_an_image():
    pixels = js.ImageData.new(3, 2)
    pixels.data.fill(255)
    return pk.image.from_pixels(pixels)


def profiled():
    with pk.profile():
        return (pk.asarray(DATA) * 2 + 1).numpy()


# Each job, with its right answer.
JOBS = [
    (lambda: pk.asarray(DATA) * 2 + 1, DATA * 2 + 1),
    (lambda: run_sync((pk.asarray(DATA) > 5).numpy_async()), DATA > 5),
    (lambda: [jitted(DATA, gain) for gain in (1.0, 2.0)][1], DATA.sum(1) * 2 + DATA[:, 0]),
    (lambda: mirror(DATA), DATA[:, ::-1]),
    (lambda: pk.run_program(pk.UnaryOpProgram((4, 6), "return -x;"), [DATA]), -DATA),
    (lambda: pk.arange(1, 6), np.arange(1, 6)),
    (lambda: pk.grad(lambda x: (x * x).sum())(pk.asarray(DATA)), 2 * DATA),
    (from_an_image, np.full((2, 3, 3), 255)),
]
# Python skips the exit of a `with` that is interrupted just as it ends, so this one is only lost.
PROFILED = (profiled, DATA * 2 + 1)


def check(job):
    compute, expected = job
    np.testing.assert_array_equal(np.asarray(compute()), expected)


def test_an_array_whose_context_is_lost_raises_and_new_work_goes_on():
    old = pk.asarray([1.0, 2.0, 3.0])
    doubled = old * 2
    lose_context()
    for attempt in (doubled.numpy, old.numpy, (old + 1).numpy, lambda: run_sync(old.numpy_async())):
        with pytest.raises(pk.ContextLostError):
            attempt()
    check(JOBS[0])


@pytest.mark.parametrize("job", [0, 2, 5, 7])
def test_work_on_new_arrays_never_notices_an_earlier_loss(job):
    lose_context()
    check(JOBS[job])


def test_a_jitted_function_says_that_an_array_it_captured_is_gone():
    weights = pk.asarray([1.0, 2.0])
    scale = pk.jit(lambda x: x * weights)
    assert scale(2.0).tolist() == [2, 4]
    lose_context()
    with pytest.raises(pk.ContextLostError, match="make the array again"):
        scale(2.0)
    weights = pk.asarray([3.0, 4.0])
    assert scale(2.0).tolist() == [6, 8]


def test_a_model_says_that_it_must_be_loaded_again():
    models = pickle.loads(Path("onnx_models.pickle").read_bytes())["models"]
    file, ((feeds, _), *_) = models["classifier"]
    model = pk.onnx.load(file)
    lose_context()
    with pytest.raises(pk.ContextLostError, match="must be loaded again"):
        model(**feeds)


@pytest.mark.parametrize("losses", [12, pytest.param(200, marks=pytest.mark.slow)])
def test_the_context_may_be_lost_at_any_call(faults, losses):
    chance, raised = random.Random(losses), 0
    while faults.losses < losses:
        job = chance.choice([*JOBS, PROFILED])
        if is_cold := chance.random() < 0.15:  # so that it may go while it is being made
            get_device().retire()
        faults.callsUntilLoss = chance.randrange(150 if is_cold else 100)
        try:
            check(job)
        except pk.ContextLostError:
            raised += 1
        faults.callsUntilLoss = math.inf
        run_sync(faults.noticed())
        check(job)
    assert losses / 2 < raised <= losses


def test_a_failed_allocation_empties_the_pool_and_tries_again(faults, each_allocation_is_checked):
    pk.eval([pk.asarray(MEGABYTE[: 2**power]) for power in (16, 17, 18)])
    cycle = [pk.asarray(MEGABYTE)]
    cycle.append(cycle)
    del cycle
    faults.freeBytes = 0
    assert_identical(pk.asarray(np.arange(3 * 2**17)), np.arange(3 * 2**17))


@pytest.mark.parametrize("size", [4, 2**18])
def test_running_out_of_memory_spares_other_arrays(faults, each_allocation_is_checked, size):
    x = pk.asarray(MEGABYTE[:size])
    pending = x + 1
    faults.freeBytes = 0
    sizes = f"of {4 * size:,} bytes while arrays hold {4 * size:,}"
    for attempt in (pending.numpy, lambda: pk.asarray(MEGABYTE[:size])):
        with pytest.raises(pk.OutOfMemoryError, match=sizes):
            attempt()
    assert_identical(x, MEGABYTE[:size])
    faults.freeBytes = math.inf
    assert_identical(pending, MEGABYTE[:size] + 1)


def test_a_draw_that_failed_is_not_hidden_by_a_later_allocation(faults, each_allocation_is_checked):
    x = pk.asarray(DATA)
    faults.failsNextDraw = True
    pk.eval(y := x + 1)
    with pytest.raises(pk.OutOfMemoryError, match="every array that it held is gone"):
        pk.asarray(MEGABYTE)
    with pytest.raises(pk.ContextLostError):
        y.numpy()


@pytest.mark.parametrize(
    "make",
    [
        lambda: pk.zeros(2**30 + 1),
        lambda: pk.arange(2**30 + 1),
        lambda: pk.asarray(range(2**30 + 1)),
        lambda: pk.asarray(np.broadcast_to(np.uint8(1), (2**15 + 1, 2**15))),
        lambda: pk.ones((2**16, 1)) + pk.ones(2**16),
        lambda: pk.tile(pk.asarray(DATA), (2**14, 2**14)),
        lambda: pk.pad(pk.asarray(DATA), 2**15),
        lambda: pk.random.default_rng(0).random((2**16, 2**16)),
        lambda: mirror(DATA, shape=(2**16, 2**16)),
    ],
)
def test_a_size_past_the_limit_is_refused_at_the_call(make):
    with pytest.raises(pk.OutOfMemoryError, match="the limit is 1,073,741,824"):
        make()


def test_a_draw_that_could_be_long_is_made_in_bands(faults):
    @pk.kernel
    def count_up(limits):
        count = 0
        while count < limits[pk.index()] % 3:
            count += 1
        return count

    limits = np.arange(400_001) % 3
    assert_identical(count_up(limits[:1000]), limits[:1000])
    assert faults.launches == 1
    assert_identical(count_up(limits), limits)
    assert faults.launches == 1 + 3


@pytest.mark.parametrize(("radius", "bands"), [(2, 1), (1000, 3)])
def test_a_kernel_is_split_by_the_length_of_its_ranges(faults, radius, bands):
    @pk.kernel
    def first_corner(radius):
        for dy in range(-radius, radius + 1):
            for dx in range(-radius, radius + 1):
                return dy + dx
        return 0

    assert (first_corner(radius, shape=400_001).numpy() == -2 * radius).all()
    assert faults.launches == bands


@pytest.mark.slow
def test_bands_suit_tiles_layers_and_replays(faults, monkeypatch):
    monkeypatch.setattr(source, "_MOST_WORK_IN_A_DRAW", 1)
    a, b = (sample((260, 260), np.uint8, seed) // np.float32(16) for seed in range(2))
    assert_identical(pk.jit(pk.matmul)(a, b), a @ b)
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=64):
        assert_identical(pk.asarray(a).T + 1, a.T + 1)
    assert faults.launches > 10 * pk.stats().draws


@pytest.mark.webgl
@pytest.mark.parametrize("size", [2**24 + 5, pytest.param(2**28, marks=pytest.mark.slow)])
def test_an_array_may_be_larger_than_a_texture(size):
    data = np.resize(np.arange(251, dtype=np.uint8), size)
    with devices.wrapped(devices.MODEST["2-targets"]):
        info = pk.device_info()
        assert (info.max_texture_size, info.max_samplers, info.max_render_targets) == (2048, 16, 2)
        pk.eval(result := pk.asarray(data) + 1)
        places = np.r_[0 : size : size // 1001, size - 6 : size]
        assert_identical(result[places], data[places] + 1)
        if size < 2**25:
            assert np.array_equal(result.numpy(), data + 1)


def test_concurrent_async_reads_each_get_their_own_data(faults):
    data = [sample(1 + 700 * k, (np.float32, np.uint8, np.int32)[k % 3], k) for k in range(9)]

    async def read_all():
        reads = [asyncio.ensure_future(pk.asarray(x).numpy_async()) for x in data]
        await asyncio.sleep(0)
        reads.pop().cancel()
        for x in data:  # blocking reads come between, and dropped textures are used again
            assert_identical(pk.asarray(~x.view(np.uint8)), ~x.view(np.uint8))
        return await asyncio.gather(*reads)

    run_sync(read_all())
    others = faults.objects - pk.stats().textures
    for actual, expected in zip(run_sync(read_all()), data[:-1], strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)
    assert faults.objects - pk.stats().textures == others


def test_reads_that_are_waiting_raise_when_the_context_is_lost():
    async def read_all():
        reads = asyncio.gather(
            *(pk.asarray(DATA).numpy_async() for _ in "ab"), return_exceptions=True
        )
        await asyncio.sleep(0)
        lose_context()
        return await reads

    assert [type(outcome) for outcome in run_sync(read_all())] == [pk.ContextLostError] * 2


@pytest.mark.webgl
def test_data_that_looks_like_an_unwritten_read_is_still_read():
    words = np.frombuffer(_UNWRITTEN, np.uint32)
    assert_identical(pk.asarray(words), words)


@contextlib.contextmanager
def interrupting_after(count):
    """Python looks for an interrupt as a function starts, and after a call of C."""
    events = itertools.count()

    def listen(frame, event, argument):
        code = frame.f_code
        is_start = event == "call" and not code.co_flags & inspect.CO_GENERATOR  # not its closing
        if "/pykernels/" in code.co_filename and (is_start or event == "c_return"):
            callers = (caller.f_code.co_name for caller, _ in traceback.walk_stack(frame))
            if next(events) >= count and "__del__" not in callers:  # Python would drop it there
                raise KeyboardInterrupt

    sys.setprofile(listen)
    try:
        yield
    finally:
        sys.setprofile(None)


@pytest.mark.parametrize("interrupts", [40, pytest.param(800, marks=pytest.mark.slow)])
def test_an_interrupt_leaves_the_library_and_pending_arrays_usable(interrupts):
    chance, caught = random.Random(interrupts), 0
    while caught < interrupts:
        data = np.arange(6 * chance.randrange(2, 60), dtype=np.float32).reshape(-1, 6)
        x = pk.asarray(data)
        pending = (x - x.max(0)).sum(1)
        retraced = pk.jit(lambda x: x * 2 + 1)
        job = chance.choice([*JOBS, *[(pending.numpy, (data - data.max(0)).sum(1))] * 4])
        job = chance.choice([job, job, (lambda: retraced(DATA), DATA * 2 + 1)])  # noqa: B023
        try:
            with interrupting_after(int(2 ** chance.uniform(0, 12))):
                check(job)
        except KeyboardInterrupt:
            caught += 1
        check(job)
        assert_identical(x, data)


def mixed_work(chance, kept):
    """Twenty-five operations on a shape that is seldom seen twice."""
    data = np.ones((chance.randrange(2, 60), chance.randrange(2, 60)), np.float32)
    x = pk.asarray(data)
    y = pk.abs(x * chance.random() - 2) + x[0]
    y = pk.where(y > 1, pk.sqrt(y), 0).T.copy()
    y[0] = 1
    z = pk.maximum(pk.concatenate([y, y]).sum(1), 0) / 2
    kept[chance.randrange(len(kept))] = z
    steps = pk.clip(mirror(x) * 3, 0, 2).astype("i4") % 5 + jitted(DATA, 0.0).astype("i4")[0]
    pk.eval(z, steps)
    read = run_sync(steps.numpy_async()) if chance.random() < 0.05 else steps.numpy()
    assert (read == 2).all()


@pytest.mark.slow
def test_a_soak_leaves_everything_level(faults):
    module, chance, kept = pyodide_js._module, random.Random(0), [None] * 20

    def levels_after(operations):
        for _ in range(operations // 25):
            mixed_work(chance, kept)
        assert pk.stats().textures < 256
        # Which sizes are held or idle is chance, so what is counted is what outlasts them.
        kept[:] = [None] * len(kept)
        gc.collect()
        get_device().pool.trim(0, 0)
        return {
            "textures": pk.stats().textures,
            "programs": pk.stats().programs,
            "GL objects": faults.objects,
            "JavaScript proxies": module._hiwire_num_refs(),
            "Python objects": len(gc.get_objects()),
            "wasm heap": module.HEAP8.length,
        }

    half, whole = levels_after(50_000), levels_after(50_000)
    print(f"after half: {half}\nafter all: {whole}")
    assert {name: (half[name], n) for name, n in whole.items() if n > 1.05 * half[name]} == {}
