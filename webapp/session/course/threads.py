"""The second course, in which the threads of a `cuda.jit` kernel work together."""

import numpy as np

from .launches import LaunchExercise


def _ints(*trials, low=1, high=10):
    """Each trial is the shapes of its inputs."""
    return lambda draw: [[draw(shape, low, high) for shape in shapes] for shapes in trials]


def _places(times):
    heats = times.reshape(-1, 8)
    return 1 + (heats[:, None, :] < heats[:, :, None]).sum(axis=2).ravel()


def _views(heights):
    ahead = np.pad(heights, (0, 3))
    return sum(ahead[k : k + len(heights)] > heights for k in (1, 2, 3))


def _packed(x):
    return np.pad(x[x > 0], (0, np.count_nonzero(x <= 0)))


def _after_three_rounds(coins):
    for _ in range(3):
        coins = coins - coins // 2 + np.roll(coins // 2, 1)
    return coins


def _tally(ballots):
    return np.bincount(ballots, minlength=5)


EXERCISES = {
    "01_guard": LaunchExercise(
        kernel="lap_times",
        launch=(3, 8),
        reads=2,
        trials=lambda draw: [[draw(n).cumsum(dtype=np.int32)] for n in (21, 14)],
        reference=np.diff,
        hint="Let a thread go on only if i < laps.size. clock is one longer, so it is no guide.",
        solution="""
            i = cuda.grid(1)
            if i < laps.size:
                laps[i] = clock[i + 1] - clock[i]
        """,
    ),
    "02_stride": LaunchExercise(
        kernel="cartons",
        launch=(2, 4),
        reads=4,
        trials=_ints([29], [19], high=40),
        reference=lambda eggs: -(-eggs // 6),
        hint="range takes a start, an end and a step. Each thread has its own start, and all have "
        "the same step.",
        solution="""
            for i in range(cuda.grid(1), eggs.size, cuda.gridsize(1)):
                needed[i] = (eggs[i] + 5) // 6
        """,
    ),
    "03_grid": LaunchExercise(
        kernel="turn",
        launch=((2, 2), (4, 4)),
        reads=1,
        trials=_ints([(7, 5)], [(5, 7)], low=10, high=100),
        reference=lambda picture: np.rot90(picture, -1),
        hint="threadIdx starts again in each block, so all four work on one corner. cuda.grid(2) "
        "gives x and y in the whole launch. Then some threads are outside the picture.",
        solution="""
            column, row = cuda.grid(2)
            height, width = picture.shape
            if row < height and column < width:
                turned[column, height - 1 - row] = picture[row, column]
        """,
    ),
    "04_shared": LaunchExercise(
        kernel="rank",
        launch=(3, 8),
        reads=1,
        trials=_ints([24], [24], low=50, high=80),
        reference=_places,
        hint="Each thread copies its own time to heat[cuda.threadIdx.x]. After the barrier, the "
        "loop can read heat where it read times.",
        solution="""
            heat = cuda.shared.array(8, cuda.int32)
            i = cuda.grid(1)
            own = times[i]
            heat[cuda.threadIdx.x] = own
            cuda.syncthreads()
            place = 1
            for other in range(8):
                if heat[other] < own:
                    place += 1
            places[i] = place
        """,
    ),
    "05_halo": LaunchExercise(
        kernel="taller_ahead",
        launch=(3, 8),
        reads=2,
        trials=_ints([24], [24], high=30),
        reference=_views,
        hint="Make the shared array 11 long. Threads 0 to 2 each fetch a second height, from 8 "
        "places further on, or write 0 if the street ends before that.",
        solution="""
            near = cuda.shared.array(11, cuda.int32)
            i, t = cuda.grid(1), cuda.threadIdx.x
            near[t] = heights[i]
            if t < 3:
                near[t + 8] = heights[i + 8] if i + 8 < heights.size else 0
            cuda.syncthreads()
            count = 0
            for k in range(1, 4):
                if near[t + k] > near[t]:
                    count += 1
            counts[i] = count
        """,
    ),
    "06_reduction": LaunchExercise(
        kernel="loudest",
        launch=(2, 16),
        reads=1,
        shared_reads=12,
        # The last trial has a peak at each end of a block.
        trials=lambda draw: [[draw(32, -99, 99)], [draw(32, -99, 99)], [np.int32(np.r_[-16:16])]],
        reference=lambda samples: abs(samples).reshape(2, 16).max(axis=1),
        hint="In the first round, each thread t below 8 keeps the larger of level[t] and "
        "level[t + 8]. Then come 4, 2 and 1. The barrier after a round stands outside the if.",
        solution="""
            level = cuda.shared.array(16, cuda.int32)
            t = cuda.threadIdx.x
            level[t] = abs(samples[cuda.grid(1)])
            cuda.syncthreads()
            half = 8
            while half > 0:
                if t < half:
                    level[t] = max(level[t], level[t + half])
                cuda.syncthreads()
                half //= 2
            if t == 0:
                peaks[cuda.blockIdx.x] = level[0]
        """,
    ),
    "07_scan": LaunchExercise(
        kernel="pack",
        launch=(1, 16),
        reads=1,
        shared_reads=12,
        starts_as=0,
        trials=lambda draw: [[draw(16, -9)], [draw(16, -9)], [draw(16)]],
        reference=_packed,
        hint="A round has two halves: all read kept[t - reach], and then all add it to kept[t]. "
        "Each half ends in a barrier. In the end kept[t] counts element t too, so subtract 1.",
        solution="""
            kept = cuda.shared.array(16, cuda.int32)
            t = cuda.threadIdx.x
            own = x[t]
            kept[t] = 1 if own > 0 else 0
            cuda.syncthreads()
            reach = 1
            while reach < 16:
                before = kept[t - reach] if t >= reach else 0
                cuda.syncthreads()
                kept[t] += before
                cuda.syncthreads()
                reach *= 2
            if own > 0:
                packed[kept[t] - 1] = own
        """,
    ),
    "08_tiles": LaunchExercise(
        kernel="routes",
        launch=((2, 2), (4, 4)),
        reads=4,
        trials=_ints([(6, 7), (7, 5)], [(5, 3), (3, 7)], low=0, high=4),
        reference=np.matmul,
        hint="For start in 0, 4, ...: copy a[row, start + x] and b[start + y, column] to [y, x] of "
        "two tiles, or 0 if that is outside. Wait, add four products, and wait again. A thread "
        "outside the result still has copying to do.",
        solution="""
            a_tile = cuda.shared.array((4, 4), cuda.int32)
            b_tile = cuda.shared.array((4, 4), cuda.int32)
            column, row = cuda.grid(2)
            x, y = cuda.threadIdx.x, cuda.threadIdx.y
            height, width = ways.shape
            hubs = a.shape[1]
            total = 0
            for start in range(0, hubs, 4):
                a_tile[y, x] = b_tile[y, x] = 0
                if row < height and start + x < hubs:
                    a_tile[y, x] = a[row, start + x]
                if start + y < hubs and column < width:
                    b_tile[y, x] = b[start + y, column]
                cuda.syncthreads()
                for k in range(4):
                    total += a_tile[y, k] * b_tile[k, x]
                cuda.syncthreads()
            if row < height and column < width:
                ways[row, column] = total
        """,
    ),
    "09_atomics": LaunchExercise(
        kernel="count_votes",
        launch=(3, 8),
        reads=1,
        atomics=1,
        starts_as=0,
        trials=_ints([22], [17], low=0, high=5),
        reference=_tally,
        hint="The array and the index are separate arguments: the index is the ballot's value.",
        solution="""
            i = cuda.grid(1)
            if i < ballots.size:
                cuda.atomic.add(votes, ballots[i], 1)
        """,
    ),
    "10_contention": LaunchExercise(
        kernel="count_votes",
        launch=(2, 8),
        reads=4,
        atomics=1,
        starts_as=0,
        trials=_ints([61], [50], low=0, high=5),
        reference=_tally,
        hint="Three steps, with barriers between. Threads 0 to 4 zero a shared tally. All count "
        "into it, with atomics. Threads 0 to 4 each add one of its totals to votes.",
        solution="""
            tally = cuda.shared.array(5, cuda.int32)
            t = cuda.threadIdx.x
            if t < 5:
                tally[t] = 0
            cuda.syncthreads()
            for i in range(cuda.grid(1), ballots.size, cuda.gridsize(1)):
                cuda.atomic.add(tally, ballots[i], 1)
            cuda.syncthreads()
            if t < 5:
                cuda.atomic.add(votes, t, tally[t])
        """,
    ),
    "11_race": LaunchExercise(
        kernel="pass_coins",
        launch=(1, 12),
        reads=1,
        trials=_ints([12], [12], high=60),
        reference=_after_three_rounds,
        hint="The barrier keeps a read from coming before its write. What keeps the next round's "
        "write from coming before this round's read?",
        solution="""
            table = cuda.shared.array(12, cuda.int32)
            t = cuda.threadIdx.x
            purse = before[t]
            for _ in range(3):
                gift = purse // 2
                table[(t + 1) % 12] = gift
                cuda.syncthreads()
                purse += table[t] - gift
                cuda.syncthreads()
            after[t] = purse
        """,
    ),
}
