"""Kernels in Numba's dialect, against Numba's simulator and NumPy, on the GPU and in `simulate`."""

import runpy

import devices
import numpy as np
import pytest
from support import assert_identical, counting

import pykernels as pk
from pykernels import cuda

PROGRAMS = runpy.run_path("cuda_programs.py")["PROGRAMS"]
ALL_LANES = 0xFFFFFFFF
slow, on_gpu = pytest.mark.slow, pytest.mark.webgpu
both_ways = pytest.mark.parametrize(
    "run",
    [
        pytest.param(lambda kernel: kernel, id="gpu", marks=on_gpu),
        pytest.param(lambda kernel: kernel.simulate, id="simulated", marks=pytest.mark.webgl),
    ],
)


@cuda.jit
def shift(out, a, amount):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a[i] + amount


@cuda.jit
def advance(position, velocity):
    i = cuda.grid(1)
    if i < position.size:
        velocity[i] += 1
        position[i] += velocity[i]


@cuda.jit
def deposit(bins, keys):
    cuda.atomic.add(bins, keys[cuda.grid(1)], 1)


def counted(count):
    return np.arange(count, dtype=np.float32)


@both_ways
@pytest.mark.parametrize(
    "name", [pytest.param(x, marks=[slow] * (x != "scan_with_an_early_return")) for x in PROGRAMS]
)
def test_a_program_agrees_with_numba(name, run):
    numba = np.load("cuda_results.npz")
    for k, actual in enumerate(PROGRAMS[name](run)):
        expected = numba[f"{name}.{k}"]
        if expected.dtype.kind in "fc":
            rtol = 1e-5 if expected.real.dtype == np.float32 else 0
            np.testing.assert_allclose(actual, expected, rtol, rtol, strict=True)
        else:
            np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.webgl
def test_webgl_points_to_simulate():
    assert not cuda.is_available()
    with pytest.raises(pk.WebGPUUnavailableError, match=r"shift\.simulate\["):
        shift[1, 4](pk.zeros(4), pk.zeros(4), 1.0)


@on_gpu
def test_a_launch_is_lazy_and_mixes_with_array_code():
    a = pk.asarray(counted(9))
    with counting() as change:
        out, before = a * 2, a.copy()
        shift[2, 5](a, out + 1, 0.5)
        total = a + out
    assert change.draws == 0
    assert_identical(total, 4 * counted(9) + 1.5)
    assert_identical(before, counted(9))


@slow
@both_ways
def test_views_are_read_and_written_where_they_lie(run):
    x, expected = pk.asarray(counted(24).reshape(4, 6)), counted(24).reshape(4, 6)
    column = x[::-1, 1]
    run(shift)[1, 4](column, x.T[4], 100.0)
    run(shift)[1, 6](x[2], pk.broadcast_to(pk.ones(1), 6), 1.0)
    expected[::-1, 1], expected[2] = expected[:, 4] + 100, 2
    assert_identical(x, expected)
    assert_identical(column, expected[::-1, 1])
    host = counted(8)
    run(shift)[1, 4](host[::2], host[1::2], x[0, 2])
    np.testing.assert_array_equal(host, [3, 1, 5, 3, 7, 5, 9, 7])
    bits = pk.zeros(2)
    run(shift)[1, 2](bits.view(pk.int32), np.int32([0, 2**23]), 0x3F800000)
    assert_identical(bits, np.float32([1, 2]))


@slow
@on_gpu
def test_arrays_that_only_start_alike_stay_apart():
    position = pk.asarray(counted(5))
    velocity, kept = position.copy(), position + 0
    advance[1, 8](position, velocity)
    assert_identical(position, 2 * counted(5) + 1)
    assert_identical(velocity, counted(5) + 1)
    assert_identical(kept, counted(5))
    advance[1, 8](position, position)
    assert_identical(position, 4 * counted(5) + 4)


@slow
@on_gpu
@pytest.mark.parametrize("transform", [lambda step: step, pk.jit], ids=["plain", "jit"])
def test_a_launch_writes_in_place_unless_the_old_value_is_held(transform):
    @transform
    def step(position, velocity):
        for _ in range(3):
            advance[1, 8](position, velocity)

    def memory():
        pk.eval(position, velocity)
        return [x._node.buffer.handle.id for x in (position, velocity)]

    position, velocity = (pk.asarray(np.zeros(5, np.float32)) for _ in range(2))
    for _ in range(2):
        step(position, velocity)
    first = memory()
    for _ in range(20):
        step(position, velocity)
        pk.eval(position)
    assert memory() == first
    old = velocity.copy()
    step(position, velocity)
    assert memory()[1] != first[1]
    assert_identical(old, np.full(5, 66, np.float32))
    assert_identical(position, np.full(5, 69 * 70 / 2, np.float32))


@slow
@on_gpu
def test_a_long_chain_of_launches():
    position, velocity = pk.zeros(5), pk.zeros(5)
    for _ in range(150):
        advance[1, 8](position, velocity)
    assert_identical(velocity, np.full(5, 150, np.float32))
    assert_identical(position, np.full(5, 150 * 151 / 2, np.float32))


@slow
@on_gpu
def test_a_launch_replays_under_jit():
    compilations = []

    @pk.jit
    def count(keys, amount):
        bins, out = cuda.device_array(3, pk.int32), cuda.device_array(3)
        deposit[1, 4](bins, keys)
        shift[1, 4](out, bins.astype(pk.float32), amount)
        return out

    for keys, amount in (([0, 0, 2, 1], 0.5), ([1, 1, 1, -1], 2.0), ([2, 2, 2, 2], 0.25)):
        with counting() as change:
            result = count(pk.asarray(np.int32(keys)), amount)
        compilations.append(change.compilations)
        assert_identical(result, np.float32(np.bincount(np.mod(keys, 3), minlength=3) + amount))
    assert compilations[1:] == [0, 0]
    with pytest.raises(IndexError, match="deposit"):
        count(pk.asarray(np.int32([0, 3, 0, 0])), 1.0).numpy()
    with pytest.raises(pk.TracedValueError, match="NumPy array"):
        pk.jit(lambda x: shift[1, 4](np.zeros(4, np.float32), x, 1.0))(pk.zeros(4))


@slow
@on_gpu
def test_sizes_may_keep_changing_under_jit():
    @pk.jit
    def bumped(x, amount):
        out = x * 2
        shift[1, 32](out[1:], x, amount)
        return out

    for size in range(3, 14):
        expected = np.float32([0, *(counted(size - 1) + size)])
        assert_identical(bumped(pk.asarray(counted(size)), size), expected)


@slow
@on_gpu
def test_a_loop_of_unknown_length_does_not_split_the_launch(faults):
    @cuda.jit
    def sweep(out):
        for tile in range(out.size // 16):
            for k in range(16):
                out[cuda.grid(1)] = tile + k

    sweep[8, 8](out := pk.asarray(counted(64)))
    assert_identical(out, np.full(64, 18, np.float32))
    assert faults.launches == 1


@slow
@on_gpu
def test_a_fault_is_raised_by_a_read_or_by_synchronize():
    bins = cuda.device_array(3, pk.int32)
    deposit[1, 4](bins, np.int32([0, 3, 0, 0]))
    with pytest.raises(IndexError, match=r"deposit: an index.*cuda.atomic.add\(bins.*line \d+"):
        (bins + 1).numpy()
    with pytest.raises(IndexError):
        cuda.synchronize()
    cuda.synchronize()


@cuda.jit(max_iterations=50)
def troubled(out, a, case):
    i = cuda.grid(1)
    if case == 0:
        out[i - 5] = 1
    elif case == 1:
        out[i] = 7 // a[i]
    elif case == 2:
        out[i] = a[i] * 2**30
    elif case == 3:
        assert a[i] < 3, "too large"
    while case == 4 and a[i] != 1:
        out[i] += 1


@slow
@both_ways
@pytest.mark.parametrize(
    ("case", "error"),
    [*enumerate([IndexError, ZeroDivisionError, OverflowError, AssertionError, RuntimeError])],
)
def test_an_error_leaves_numpy_arguments_alone(run, case, error):
    out = np.zeros(4, np.int32)
    with pytest.raises(error):
        run(troubled)[1, 4](out, np.int32([1, 0, 2, 3]), case)
    assert not out.any()


@slow
@both_ways
def test_an_inexact_old_value_of_a_long_counter_raises(run):
    @cuda.jit
    def draw(tickets, counter):
        tickets[cuda.grid(1)] = cuda.atomic.add(counter, 0, 1)

    tickets = np.zeros(4, np.int64)
    run(draw)[1, 4](tickets, np.int64([2**40]))
    assert sorted(tickets) == [2**40 + k for k in range(4)]
    with pytest.raises(OverflowError, match="upper 32 bits"):
        run(draw)[1, 4](tickets, np.int64([2**32 - 2]))


@slow
@both_ways
def test_an_arrays_dtype_is_its_own_though_its_values_are_small(run):
    @cuda.jit
    def total(out, a):
        held = cuda.shared.array(1, a.dtype)
        if cuda.threadIdx.x == 0:
            held[0] = 0
        cuda.syncthreads()
        cuda.atomic.add(held, 0, a[cuda.threadIdx.x])
        cuda.syncthreads()
        if cuda.threadIdx.x == 0:
            out[0], out[1] = held[0], out.dtype == cuda.int64

    run(total)[1, 8](out := np.zeros(2, np.int64), np.full(8, 2**30, np.int64))
    assert out.tolist() == [2**33, 1]


@slow
@both_ways
def test_threads_that_have_returned_do_nothing_more(run):
    @cuda.jit
    def drain(out, turns):
        own, turn = cuda.threadIdx.x, 0
        if own >= len(turns):
            return
        spin = turns[own]
        while spin != 0:  # which would never end for the others
            spin -= 1 if own < len(turns) else 0
        while True:
            if turn == turns[own]:
                return
            out[own] += cuda.syncthreads_count(True)
            turn += 1

    out = np.zeros(3, np.int32)
    run(drain)[1, 8](out, np.int32([1, 3, 2]))
    assert out.tolist() == [3, 6, 5]


@slow
@both_ways
def test_shuffles_and_votes(run):
    @cuda.jit
    def exchange(moved, votes, wide, a):
        i = cuda.grid(1)
        moved[0, i] = cuda.shfl_sync(ALL_LANES, a[i], 3 * cuda.laneid)
        moved[1, i] = cuda.shfl_up_sync(ALL_LANES, a[i], 3)
        moved[2, i] = cuda.shfl_down_sync(ALL_LANES, a[i], 5)
        moved[3, i] = cuda.shfl_xor_sync(-1, a[i], 9)
        wide[i] = cuda.shfl_xor_sync(ALL_LANES, wide[i], 1)
        ballot = cuda.ballot_sync(ALL_LANES, a[i] % 3 == 0)
        votes[0, i], votes[1, i], votes[2, i] = ballot, cuda.popc(ballot), cuda.brev(ballot)
        votes[3, i] = cuda.ffs(ballot) + 100 * cuda.clz(ballot)
        votes[4, i] = cuda.any_sync(ALL_LANES, i == 40) + 2 * cuda.all_sync(ALL_LANES, i != 70)
        votes[5, i] = cuda.eq_sync(ALL_LANES, i < 40)

    a, lane = counted(128).reshape(4, 32) + 1, np.arange(32)
    moved, votes = np.zeros((4, 128), np.float32), np.zeros((6, 128), np.uint32)
    wide = np.arange(128, dtype=np.int64) * -(2**33 + 1)
    expected = wide[np.arange(128) ^ 1]
    run(exchange)[2, 64](moved, votes, wide, a.ravel())
    sources = [
        3 * lane % 32,
        np.where(lane < 3, lane, lane - 3),
        np.where(lane > 26, lane, lane + 5),
    ]
    np.testing.assert_array_equal(moved, [a[:, each].ravel() for each in (*sources, lane ^ 9)])
    np.testing.assert_array_equal(wide, expected)
    bits, powers = a % 3 == 0, 2 ** lane.astype(np.int64)
    ends = bits.argmax(1) + 1 + 100 * bits[:, ::-1].argmax(1)
    each_warp = [bits @ powers, bits.sum(1), bits @ powers[::-1], ends, [2, 3, 0, 2], [1, 0, 1, 1]]
    np.testing.assert_array_equal(votes, np.repeat(each_warp, 32, 1))


@slow
@both_ways
def test_a_warp_operation_in_a_branch(run):
    @cuda.jit(device=True)
    def warp_sum(value):
        gap = cuda.warpsize // 2
        while gap:
            value += cuda.shfl_down_sync(ALL_LANES, value, gap)
            gap >>= 1
        return value

    @cuda.jit
    def total(sums, others, a):
        parts = cuda.shared.array(32, cuda.int32)
        warp, own = cuda.threadIdx.x // 32, a[cuda.grid(1)]
        value = warp_sum(own)
        if cuda.laneid == 0:
            parts[warp] = value
        cuda.syncthreads()
        if warp == 0:
            own = warp_sum(parts[cuda.laneid] if cuda.laneid < cuda.blockDim.x // 32 else 0)
            if cuda.laneid > 0:
                return
            sums[cuda.blockIdx.x] = own
        else:
            own = cuda.shfl_sync(ALL_LANES, own, 1)
        others[cuda.grid(1)] = own

    a = np.arange(192, dtype=np.int32).reshape(2, 3, 32) ** 2
    sums, others = np.zeros(2, np.int32), np.zeros(192, np.int32)
    run(total)[2, 96](sums, others, a.ravel())
    expected = np.broadcast_to(a[..., 1:2], a.shape) * (np.arange(3) > 0)[:, None]
    expected[:, 0, 0] = a.sum((1, 2))
    np.testing.assert_array_equal(sums, a.sum((1, 2)))
    np.testing.assert_array_equal(others, expected.ravel())


@slow
@both_ways
def test_empty_arrays_and_random_numbers(run):
    @cuda.jit
    def noise(out, unused):
        out[cuda.grid(1)] = pk.rand(7)
        for i in range(unused.size):
            unused[i] = 1

    out = np.zeros(6, np.float32)
    run(noise)[2, 3](out, pk.zeros(0))
    np.testing.assert_array_equal(out, pk.kernel(lambda: pk.rand(7)).simulate(shape=6))


@slow
@on_gpu
def test_the_devices_own_limits_hold():
    most = cuda.get_current_device().MAX_THREADS_PER_BLOCK
    out = pk.zeros(most)
    shift[1, most](out, counted(most), 1.0)
    assert_identical(out, counted(most) + 1)
    with pytest.raises(pk.KernelError, match=rf"(?s)limit here is {most:,}.*shift\[1, most \+ 1\]"):
        shift[1, most + 1](out, out, 1.0)
    many = pk.zeros(70_000)  # more blocks than one dispatch takes
    shift[70_000, 1](many, counted(70_000), 1.0)
    assert_identical(many, counted(70_000) + 1)

    @cuda.jit
    def roomy(out):
        cache = cuda.shared.array(5000, cuda.float32)
        cache[0] = 1
        out[0] = cache[0]

    with devices.wrapped(devices.MODEST["default-limits"]):
        with pytest.raises(pk.KernelError, match=r"20,000 bytes of shared memory.*16,384"):
            roomy[1, 1](pk.zeros(1))
        with pytest.raises(pk.KernelError, match="limit here is 256"):
            shift[1, 512](pk.zeros(1), pk.zeros(1), 1.0)


@slow
@on_gpu
def test_a_launch_has_only_a_gradient_that_it_is_given():
    def shifted(x):
        out = pk.zeros_like(x)
        shift[1, 4](out, x, 1.0)
        return out

    x = pk.asarray(counted(4))
    with pytest.raises(NotImplementedError, match=r"shift is a cuda kernel.*custom_vjp"):
        pk.grad(lambda x: shifted(x).sum())(x)
    with pytest.raises(NotImplementedError, match=r"shift is a cuda kernel.*custom_vjp"):
        pk.jvp(shifted, (x,), (x,))
    with pytest.raises(NotImplementedError, match=r"shift is a cuda kernel.*vmap"):
        pk.vmap(shifted)(pk.stack([x, x]))
    assert_identical(pk.vmap(lambda y: y + shifted(x))(pk.zeros((1, 4))), counted(4)[None] + 1)
    assert_identical(pk.grad(lambda x: (x * shifted(pk.stop_gradient(x))).sum())(x), counted(4) + 1)


@slow
@on_gpu
def test_a_launch_in_the_body_of_a_loop():
    def step(i, state):
        position, velocity = (x.copy() for x in state)
        advance[1, 8](position, velocity)
        return position, velocity

    position, _ = pk.fori_loop(0, 6, step, (pk.zeros(5), pk.zeros(5)))
    assert_identical(position, np.full(5, 21, np.float32))


@slow
@on_gpu
def test_a_launch_can_be_given_a_gradient():
    @pk.custom_vjp
    def shifted(x):
        shift[1, 4](out := pk.zeros_like(x), x, 1.0)
        return out

    shifted.defvjp(lambda x: (shifted(x), None), lambda _, dy: (dy,))
    gradient = pk.grad(lambda x: (shifted(x) ** 2).sum())(pk.asarray(counted(4)))
    assert_identical(gradient, 2 * counted(4) + 2)


@slow
@on_gpu
def test_copies_between_host_and_device():
    x = cuda.to_device(host := counted(4))
    with (stream := cuda.stream()).auto_synchronize():
        shift.forall(4, stream=stream)(out := cuda.device_array_like(x), x, 1.0)
    assert out.copy_to_host(host, stream=stream) is host
    assert cuda.to_device(host, to=x) is x
    assert_identical(x, counted(4) + 1)
    with pytest.raises(ValueError, match="shapes"):
        x.copy_to_host(np.zeros((2, 4), np.float32))
