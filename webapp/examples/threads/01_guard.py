"""1. Guard: keep spare threads from doing harm.

In this course a kernel returns nothing. Each thread runs it once, and
writes where it likes. cuda.grid(1) is the thread's number. Run launches
the kernel for you, and draws what each thread touched.

clock holds the time at the start of a race, and after each lap. Find how
long each lap took. Threads come in whole blocks, so there are more than
laps.

Launch: 3 blocks of 8 threads.
Budget: 2 global reads a thread. Each read of an argument counts.
"""

from pykernels import cuda


@cuda.jit
def lap_times(laps, clock):
    i = cuda.grid(1)
    laps[i] = clock[i + 1] - clock[i]  # not every thread should do this
