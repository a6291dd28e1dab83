"""`simulate` and the translation of cuda kernels, which need no GPU."""

import numpy as np
import pytest

import pykernels as pk
from pykernels import cuda

ALL_LANES = 0xFFFFFFFF
TABLE = np.zeros(4, np.float32)


def ints(count=8):
    return np.arange(count, dtype=np.int32)


def line_of(kernel, offset):
    """So many lines below the `def`."""
    return kernel.__wrapped__.__code__.co_firstlineno + 1 + offset


@cuda.jit
def reverse(out, a, waits):
    cache = cuda.shared.array(4, cuda.int32)
    own = cuda.threadIdx.x
    cache[own] = 0
    cuda.syncthreads()
    cache[own] = a[cuda.grid(1)]
    if waits:
        cuda.syncthreads()
    out[cuda.grid(1)] = cache[3 - own]


def test_the_record_counts_and_places_every_access():
    record = reverse.simulate[2, 4](out := ints(), ints(), True)
    assert out.tolist() == [3, 2, 1, 0, 7, 6, 5, 4]
    counts = record.global_reads, record.global_writes, record.shared_reads, record.shared_writes
    np.testing.assert_array_equal(counts, np.repeat([[1], [1], [1], [2]], 8, 1))
    assert not record.global_atomics.any()
    np.testing.assert_array_equal(record.touches("a"), np.eye(8))
    np.testing.assert_array_equal(record.touches("cache", "read"), np.tile(np.eye(4)[::-1], (2, 1)))
    assert record.accesses[-1] == (7, "write", "global", "out", (7,), line_of(reverse, 8), 2)


def test_a_missing_barrier_is_a_race_that_names_threads_and_lines():
    out = ints()
    with pytest.raises(cuda.DataRaceError) as caught:
        reverse.simulate[2, 4](out, ints(), False)
    assert str(caught.value).startswith(
        f"a data race: thread 1 of block 0 reads cache[2] on line {line_of(reverse, 8)}, and "
        f"thread 2 of block 0 writes cache[2] on line {line_of(reverse, 5)}; put cuda.syncthreads()"
    )
    assert [access.thread for access in caught.value.accesses] == [1, 2]
    assert caught.value.record.accesses[-1] == caught.value.accesses[-1]
    np.testing.assert_array_equal(out, ints())


@cuda.jit
def touch_twice(a, first, second, has_barrier):
    for turn in range(2):
        kind = second if turn else first
        if cuda.grid(1) == turn * (cuda.gridsize(1) - 1):
            if kind == 0:
                a[1 + turn] = a[0]
            elif kind == 1:
                a[0] = 1
            else:
                cuda.atomic.add(a, 0, 1)
        if has_barrier:
            cuda.syncthreads()


@pytest.mark.parametrize("first", range(3))
@pytest.mark.parametrize("second", range(3))
def test_which_pairs_of_accesses_race(first, second):
    touch_twice.simulate[1, 2](ints(), first, second, True)
    for launch, has_barrier in (((1, 2), False), ((2, 2), True)):
        if first == second != 1:
            touch_twice.simulate[launch](ints(), first, second, has_barrier)
            continue
        with pytest.raises(cuda.DataRaceError, match="two blocks" if has_barrier else "between"):
            touch_twice.simulate[launch](ints(), first, second, has_barrier)


def test_a_race_is_found_behind_the_writers_own_read_and_through_an_alias():
    @cuda.jit
    def last_writes(a, same):
        value = a[0]
        if cuda.threadIdx.y == 1:
            same[0] = value

    last_writes.simulate[1, (1, 2)](ints(), ints())
    with pytest.raises(cuda.DataRaceError, match=r"\(0, 0\) of block 0 reads a\[0\].*same\[0\]"):
        last_writes.simulate[1, (1, 2)](a := ints(), a)


def test_reads_of_what_was_never_written():
    @cuda.jit
    def careless(out, is_shared):
        cache, own = cuda.shared.array(2, cuda.int32), cuda.local.array(2, cuda.int32)
        if cuda.grid(1) == 0:
            cache[1] = own[1] = 1
        cuda.syncthreads()
        out[cuda.grid(1)] = cache[1] if is_shared else own[1]

    careless.simulate[1, 2](ints(), True)
    with pytest.raises(cuda.UndefinedValueError, match=r"thread 0 of block 1 reads cache\[1\] on"):
        careless.simulate[2, 2](ints(), True)
    with pytest.raises(cuda.UndefinedValueError, match=r"thread 1 of block 0 reads own\[1\] on"):
        careless.simulate[1, 2](ints(), False)


def test_an_index_out_of_range_names_its_thread():
    told = rf"thread 2 of block 1 asks for a\[6\] on line {line_of(reverse, 5)}.*\(6,\)"
    with pytest.raises(IndexError, match=told) as caught:
        reverse.simulate[2, 4](ints(), ints(6), True)
    assert caught.value.record.global_reads.tolist() == [1] * 6 + [0] * 2


def test_an_update_finds_its_row_once():
    @cuda.jit
    def tally(table, cursor):
        table[cuda.atomic.add(cursor, 0, 1)][1] += 5

    tally.simulate[1, 2](table := np.zeros((4, 2), np.int32), cursor := ints(1))
    assert (table[:, 1].tolist(), cursor.item()) == ([5, 5, 0, 0], 2)


def test_a_signature_converts_numbers():
    @cuda.jit("void(float64[:], float32, int32)")
    def store(out, x, count):
        out[0], out[1] = x, count

    store.simulate[1, 1](out := np.zeros(2), 0.1, 3.7)
    assert out.tolist() == [np.float32(0.1).item(), 3]


def test_a_divergent_barrier_names_its_threads():
    @cuda.jit
    def parted(out, limit, other):
        if cuda.threadIdx.x < limit:  # noqa: SIM114
            cuda.syncthreads()
        elif other:
            cuda.syncthreads()
        out[cuda.threadIdx.x] = 1

    waits = f"thread 0 of block 0 waits on line {line_of(parted, 2)}, but thread 2 of block 0"
    with pytest.raises(pk.KernelError, match=f"{waits} runs to the end"):
        parted.simulate[1, 4](ints(), 2, False)
    with pytest.raises(pk.KernelError, match=f"{waits} waits on line {line_of(parted, 4)}"):
        parted.simulate[1, 4](ints(), 2, True)
    with pytest.raises(pk.KernelError, match=f"the branch on line {line_of(parted, 1)} may differ"):
        parted.simulate[1, 4](ints(), 4, False)  # all happen to reach it, but no GPU could tell


def test_a_shuffle_from_a_lane_that_takes_no_part():
    @cuda.jit
    def halves(out, mask):
        if cuda.laneid < 16:
            out[cuda.laneid] = cuda.shfl_down_sync(mask, 1, 1)

    with pytest.raises(cuda.UndefinedValueError, match=r"thread 15 .* value of lane 16"):
        halves.simulate[1, 32](ints(32), 0xFFFF)
    with pytest.raises(cuda.UndefinedValueError, match=r"thread 0 .* own mask leaves out"):
        halves.simulate[1, 32](ints(32), 0xFFFF0000)


def test_print_works_in_simulate(capsys):
    @cuda.jit
    def chatty(a):
        cuda.syncthreads()
        print(cuda.threadIdx.x, a[cuda.threadIdx.x], a)

    chatty.simulate[1, 2](ints(2) + 5)
    assert capsys.readouterr().out == "0 5 [5 6]\n1 6 [5 6]\n"


def leaves_a_loop_alone(a):
    for k in range(4):
        cuda.syncthreads()  # here
        if a[cuda.grid(1)] > k:
            break


def strides_by_thread(a):
    for _ in range(cuda.grid(1), 8, 4):
        cuda.syncthreads()  # here


def trusts_written_memory(a):
    a[cuda.grid(1)] = 0
    cuda.syncthreads()
    while a[0]:
        cuda.syncthreads()  # here


def waits_unless(is_done):
    if is_done:
        return
    cuda.syncthreads()  # here


def leaves_a_helper_alone(a):
    waits_unless(cuda.threadIdx.x > 1)


def short_circuits(a):
    a[0] = cuda.threadIdx.x > 0 and cuda.syncthreads_or(True)  # here


def takes_too_much(a):
    cuda.shared.array(4, cuda.int32)[0] = 1
    cuda.shared.array(13_000, cuda.float32)[0] = 1  # here


def takes_too_much_alone(a):
    cuda.local.array(3000, cuda.float32)[0] = 1  # here


def sizes_by_an_argument(a):
    cuda.shared.array(a.size, cuda.float32)  # here


def has_no_bytes(a):
    cuda.shared.array(0, cuda.float32)  # here


def adds_doubles(a):
    cuda.atomic.add(cuda.shared.array(1, cuda.float64), 0, 1)  # here


def compares_longs(a):
    cuda.atomic.max(cuda.shared.array(1, cuda.int64), 0, 1)  # here


def fences(a):
    cuda.threadfence()  # here


def returns_a_value(a):
    return a[0]  # here


def writes_outside(a):
    TABLE[0] = 1  # here


def writes_a_row(a):
    cuda.shared.array((2, 2), a.dtype)[0] = 1  # here


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (leaves_a_loop_alone, "the break on line"),
        (strides_by_thread, "the loop on line"),
        (trusts_written_memory, "syncthreads_or"),
        (leaves_a_helper_alone, "the return on line"),
        (short_circuits, "the branch on line"),
        (takes_too_much, "52,016 bytes of shared memory"),
        (takes_too_much_alone, "12,000 bytes of local memory"),
        (sizes_by_an_argument, "must be fixed"),
        (has_no_bytes, r"kernel\[blocks, threads, 0, bytes\]"),
        (adds_doubles, "no atomic add for float64; make this array int32 or uint32 or float32"),
        (compares_longs, "no atomic max for int64"),
        (fences, "second launch"),
        (returns_a_value, "write the result to an array"),
        (writes_outside, "pass it as an argument"),
        (writes_a_row, "index every axis"),
    ],
)
def test_what_webgpu_cannot_do_marks_its_line(function, advice):
    with pytest.raises(pk.KernelError, match=advice) as caught:
        cuda.jit(function).wgsl[2, 4](ints())
    assert caught.value.text.endswith("# here")
    with pytest.raises(pk.KernelError):
        cuda.jit(function).simulate[1, 4](np.int32([0, 9, 9, 9]))


@pytest.mark.parametrize(
    ("launch", "error", "message"),
    [
        (lambda: reverse(ints(), ints(), True), ValueError, r"reverse\[blocks, threads\]"),
        (lambda: reverse[4], ValueError, "brackets"),
        (lambda: reverse[0, 4], ValueError, "positive"),
        (lambda: reverse[8 / 4, 4], TypeError, "blocks must be an int"),
        (lambda: reverse[2**30, 4], ValueError, "32 bits"),
        (lambda: reverse[1, 4](ints(), ints(), True), pk.WebGPUUnavailableError, "simulate"),
        (lambda: reverse.simulate[1, (32, 33)](), pk.KernelError, "1,056 threads"),
        (lambda: reverse.simulate[1, 4]([0] * 4, ints(), True), ValueError, "read-only"),
        (lambda: reverse.simulate[1, 4]((a := ints())[1:], a, True), ValueError, "shares memory"),
        (lambda: cuda.jit(link=[]), TypeError, "no option link"),
        (
            lambda: cuda.jit(device=True)(fences).simulate[1, 1](ints()),
            TypeError,
            "device function",
        ),
        (lambda: cuda.jit("void(int64[:])")(fences).simulate[1, 1](ints()), TypeError, "declared"),
        (lambda: cuda.jit("void(int32[:], int32)")(fences), TypeError, "1 parameters"),
        (lambda: cuda.grid(1), RuntimeError, "only inside"),
    ],
)
def test_a_bad_launch(launch, error, message):
    with pytest.raises(error, match=message):
        launch()


def test_a_guarded_reduction_needs_no_check():
    @cuda.jit
    def total(sums, a):
        cache = cuda.shared.array(64, cuda.float32)
        own, i, gap = cuda.threadIdx.x, cuda.grid(1), 32
        cache[own] = a[i] if i < a.size else 0
        while gap > 0:
            cuda.syncthreads()
            if own < gap:
                cache[own] += cache[own + gap]
            gap //= 2
        if own == 0:
            sums[cuda.blockIdx.x] = cache[0]

    a = np.ones(100, np.float32)
    assert "pk_fault" not in total.wgsl[2, 64](a[:2].copy(), a)
    assert "pk_fault" in total.wgsl[2, 64](a[:1].copy(), a)
