"""Programs in Numba's CUDA dialect, and what Numba's own simulator makes of them.

Run as a script, it writes those results, and a copy of itself for the tests to import. Each program
is given a function that chooses how a kernel is run.
"""

import math
import os
import shutil
import sys
from pathlib import Path

import numpy as np

if __name__ == "__main__":
    os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
    from numba import cuda
else:
    from pykernels import cuda

PROGRAMS = {}
TILE, BLOCK = 4, 16
WEIGHTS = np.float32([0.25, 0.5, 0.25])


def program(function):
    PROGRAMS[function.__name__] = function
    return function


def integers(low, high, shape, dtype=np.int32):
    return np.random.default_rng(high).integers(low, high, shape).astype(dtype)


def reals(shape, dtype=np.float32):
    return np.random.default_rng(1).normal(size=shape).astype(dtype)


@program
def guards_and_strides(run):
    @cuda.jit
    def scale(out, owners, a, factor):
        for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
            out[i] = factor * a[i] + a[-1 - i]
            owners[i] += 100 * cuda.blockIdx.x + cuda.threadIdx.x

    out, owners = np.zeros(37, np.float32), np.ones(37, np.int32)
    run(scale)[2, 5](out, owners, reals(37), 1.5)
    return out, owners


@program
def three_axes(run):
    @cuda.jit
    def number(out):
        x, y, z = cuda.grid(3)
        across, down, deep = cuda.gridsize(3)
        if z < out.shape[0] and y < out.shape[1] and x < out.shape[2]:
            row = out[z, y, x]
            row[0] = cuda.threadIdx.x + 10 * cuda.threadIdx.y + 100 * cuda.threadIdx.z
            row[1] = cuda.blockIdx.x + 10 * cuda.blockIdx.y + 100 * cuda.blockIdx.z
            row[2] = across + 10 * down + 100 * deep + 1000 * cuda.gridDim.y * cuda.blockDim.z

    out = np.full((3, 5, 7, 3), -1, np.int32)
    run(number)[(2, 3, 2), (4, 2, 2)](out)
    return (out,)


@program
def tiled_matmul(run):
    @cuda.jit
    def multiply(c, a, b):
        left = cuda.shared.array((TILE, TILE), np.float32)
        right = cuda.shared.array(shape=(TILE, TILE), dtype=np.float32)
        column, row = cuda.grid(2)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        total = 0.0
        for start in range(0, a.shape[1], TILE):
            left[y, x] = a[row, start + x] if row < a.shape[0] and start + x < a.shape[1] else 0
            right[y, x] = 0
            if start + y < b.shape[0] and column < b.shape[1]:
                right[y, x] = b[start + y, column]
            cuda.syncthreads()
            for k in range(TILE):
                total += left[y, k] * right[k, x]
            cuda.syncthreads()
        if row < c.shape[0] and column < c.shape[1]:
            c[row, column] = total

    c = np.zeros((5, 7), np.float32)
    run(multiply)[(2, 2), (TILE, TILE)](c, reals((5, 9)), reals((9, 7)))
    return (c,)


@cuda.jit(device=True)
def block_sum(cache, value):
    own = cuda.threadIdx.x
    cache[own] = value
    cuda.syncthreads()
    gap = cuda.blockDim.x // 2
    while gap > 0:
        if own < gap:
            cache[own] += cache[own + gap]
        cuda.syncthreads()
        gap //= 2
    return cache[0]


@program
def reduction_in_a_device_function(run):
    @cuda.jit
    def total(sums, whole, a):
        cache = cuda.shared.array(BLOCK, np.int32)
        i = cuda.grid(1)
        found = block_sum(cache, a[i] if i < len(a) else 0)
        if cuda.threadIdx.x == 0:
            sums[cuda.blockIdx.x] = found
            cuda.atomic.add(whole, 0, found)

    sums, whole = np.zeros(3, np.int32), np.int32([5])
    run(total)[3, BLOCK](sums, whole, integers(-50, 50, 41))
    return sums, whole


@program
def scan_with_an_early_return(run):
    @cuda.jit
    def scan(a, finished):
        cache = cuda.shared.array((2, BLOCK), np.int32)
        i, own = cuda.grid(1), cuda.threadIdx.x
        if i >= a.size:
            return
        cache[0, own] = a[i]
        side, gap = 0, 1
        while gap < BLOCK:
            cuda.syncthreads()
            value = cache[side, own]
            if own >= gap:
                value += cache[side, own - gap]
            side, gap = 1 - side, gap * 2
            cache[side, own] = value
        a[i] = cache[side, own]
        cuda.atomic.add(finished, 0, 1)

    a, finished = integers(0, 9, 21), np.zeros(1, np.int32)
    run(scan)[3, BLOCK](a, finished)
    return a, finished


@program
def histogram_of_bytes(run):
    @cuda.jit
    def count(bins, pixels):
        own = cuda.shared.array(8, np.uint32)
        if cuda.threadIdx.x < 8:
            own[cuda.threadIdx.x] = 0
        cuda.syncthreads()
        for i in range(cuda.grid(1), pixels.size, cuda.gridsize(1)):
            cuda.atomic.add(own, pixels[i] // 32, 1)
        cuda.syncthreads()
        if cuda.threadIdx.x < 8:
            cuda.atomic.add(bins, cuda.threadIdx.x, own[cuda.threadIdx.x])

    bins = np.zeros(8, np.int64)
    run(count)[2, BLOCK](bins, integers(0, 256, 203, np.uint8))
    return (bins,)


@program
def atomics_on_integers(run):
    @cuda.jit
    def combine(out, tickets, rings, a):
        i = cuda.grid(1)
        cuda.atomic.add(out, (0, 0), a[i])
        cuda.atomic.sub(out, (0, 1), a[i])
        cuda.atomic.min(out, (0, 2), a[i])
        cuda.atomic.max(out[0], 3, a[i])
        cuda.atomic.and_(out, (1, 0), a[i] | 0x155)
        cuda.atomic.or_(out, (1, 1), a[i] & 0x155)
        cuda.atomic.xor(out, (1, 2), a[i])
        if cuda.atomic.cas(out, (1, 3), -1, 7) == -1:
            cuda.atomic.add(out, (2, 0), 1)
        if cuda.atomic.exch(out, (2, 1), 9) != 9:
            cuda.atomic.add(out, (2, 2), 1)
        tickets[cuda.atomic.add(out, (2, 3), 1) + 1] = 1
        cuda.atomic.inc(rings, 0, 6)
        cuda.atomic.dec(rings, 1, 6)

    out, tickets = np.full((3, 4), -1, np.int32), np.zeros(24, np.int32)
    rings = np.zeros(2, np.uint32)
    run(combine)[3, 8](out, tickets, rings, integers(-999, 999, 24))
    return out, tickets, rings


@program
def atomics_on_floats_and_longs(run):
    @cuda.jit
    def combine(out, sums, a, b):
        i = cuda.grid(1)
        cuda.atomic.add(out, 0, a[i])
        cuda.atomic.sub(out, 1, a[i])
        cuda.atomic.min(out, 2, a[i])
        cuda.atomic.max(out, 3, a[i])
        cuda.atomic.nanmax(out, 4, a[i])
        cuda.atomic.add(sums, i % 2, b[i])
        cuda.atomic.sub(sums, 2, i)

    out, sums = np.float32([1, 1, 0, 0, np.nan]), np.int64([2**32 - 1, -3, 5])
    run(combine)[3, 8](out, sums, reals(24), integers(-(2**40), 2**40, 24, np.int64))
    return out, sums


@program
def compaction_by_a_long_counter(run):
    @cuda.jit
    def keep(out, count, a):
        i = cuda.grid(1)
        if i < a.size and a[i] % 3 == 0:
            out[cuda.atomic.add(count, 0, 1)] = a[i]

    out, count = np.zeros(30, np.int64), np.zeros(1, np.int64)
    run(keep).forall(30)(out, count, integers(1, 99, 30, np.int64))
    return np.sort(out), count


@program
def votes_that_end_a_loop(run):
    @cuda.jit
    def collatz(steps, tallies, a):
        i = cuda.grid(1)
        n, passes = a[i], 0
        while cuda.syncthreads_or(n != 1):
            if n != 1:
                n = n // 2 if n % 2 == 0 else 3 * n + 1
                steps[i] += 1
            passes += 1
        tallies[i, 0] = passes
        tallies[i, 1] = cuda.syncthreads_count(steps[i] > 7)
        tallies[i, 2] = cuda.syncthreads_and(steps[i] > 1)

    steps, tallies = np.zeros(8, np.int32), np.zeros((8, 3), np.int32)
    run(collatz)[2, 4](steps, tallies, np.int32([1, 2, 3, 4, 5, 6, 8, 10]))
    return steps, tallies


@program
def local_arrays_and_constants(run):
    @cuda.jit(device=True)
    def order(values):
        for j in range(1, len(values)):
            while j > 0 and values[j - 1] > values[j]:
                values[j - 1], values[j] = values[j], values[j - 1]
                j -= 1

    @cuda.jit("void(float32[:], float32[:, :], float32)")
    def middle(out, a, shift):
        weights, row = cuda.const.array_like(WEIGHTS), cuda.local.array(3, np.float32)
        i = cuda.grid(1)
        row[0], row[1], row[2] = a[i]
        order(row)
        for k in range(3):
            out[i] += weights[k] * math.tanh(row[k]) + shift

    out = np.zeros(6, np.float32)
    run(middle)[2, 3](out, reals((6, 3)), 2)
    return (out,)


@program
def shared_bytes_from_the_launch(run):
    @cuda.jit
    def reverse(a):
        cache = cuda.shared.array(0, a.dtype)
        cache[cuda.threadIdx.x] = a[cuda.grid(1)]
        cuda.syncthreads()
        a[cuda.grid(1)] = cache[cuda.blockDim.x - 1 - cuda.threadIdx.x] * 0.1

    a = reals(12, np.float64)
    run(reverse)[2, 6, 0, 48](a)
    return (a,)


@program
def narrow_dtypes(run):
    @cuda.jit
    def convert(flags, levels, halves, shorts, a):
        i = cuda.grid(1)
        flags[i] = a[i] > 0 and not flags[i]
        levels[i] = min(abs(a[i]) * 100, 255)
        halves[i] = a[i]
        shorts[i] -= i

    arrays = np.arange(7) % 3 == 0, np.zeros(7, np.uint8), np.zeros(7, np.float16)
    arrays += (integers(-900, 900, 7, np.int16),)
    run(convert)[1, 7](*arrays, reals(7))
    return arrays


@program
def shared_tables_and_indices_from_the_end(run):
    @cuda.jit
    def mingle(out, a):
        cube = cuda.shared.array((2, 2, 3), np.int64)
        sums = cuda.shared.array((2, 3), np.int64)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        cube[0, y, x], cube[1][y][x], sums[y, x] = a[y, x], -a[y, x], 0
        cuda.syncthreads()
        cuda.atomic.add(
            sums, (1 - y, x // 2), cube[y, 1, x - y] if x >= y else cube[0][y - 1, x - y]
        )
        cuda.syncthreads()
        out[y, x] = sums[y, x]

    out = np.zeros((2, 3), np.int64)
    run(mingle)[1, (3, 2)](out, integers(0, 2**40, (2, 3), np.int64))
    return (out,)


@program
def complex_numbers(run):
    @cuda.jit
    def turn(z, wide, angle):
        cache = cuda.shared.array(4, np.complex64)
        i = cuda.grid(1)
        cache[i] = z[i] * angle
        cuda.syncthreads()
        z[i] = cache[3 - i] + 1
        wide[i] += i * 0.5j

    z, wide = reals(8).view(np.complex64), reals(8, np.float64).view(np.complex128)
    run(turn)[1, 4](z, wide, 0.6 + 0.8j)
    return z, wide


@program
def views_of_one_device_array(run):
    @cuda.jit
    def relay(first, second):
        i = cuda.grid(1)
        first[i] += 100
        cuda.syncthreads()
        seen = second[(i + 1) % len(second)]
        cuda.syncthreads()
        first[i] = seen + i

    grid = cuda.to_device(np.arange(16, dtype=np.int32).reshape(4, 4))
    run(relay)[1, 4](grid[:, 1], grid[2])
    run(relay)[1, 4](grid[0], grid[0])
    cuda.synchronize()
    return (grid.copy_to_host(),)


if __name__ == "__main__":
    results = {
        f"{name}.{k}": array
        for name, each in PROGRAMS.items()
        for k, array in enumerate(each(lambda kernel: kernel))
    }
    np.savez(Path(sys.argv[1]) / "cuda_results.npz", **results)
    shutil.copy(__file__, sys.argv[1])
