"""4. Shared memory: read once, and tell the block.

Runners race in heats of eight, and each heat has a block. A runner's
place is 1, plus the number in that heat with a lower time. This code is
right, but reads each time from global memory again and again.

cuda.shared.array(8, cuda.int32) makes a fast array that a block's
threads share. cuda.syncthreads() is a barrier: it waits until all of
them get there.

Launch: 3 blocks of 8 threads.
Budget: 1 global read a thread.
"""

from pykernels import cuda


@cuda.jit
def rank(places, times):
    i = cuda.grid(1)
    own = times[i]
    place = 1
    for other in range(8):
        if times[8 * cuda.blockIdx.x + other] < own:  # eight more reads
            place += 1
    places[i] = place
